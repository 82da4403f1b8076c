"""Finding a clip's gyro and lens, calibrating them against its motion, and reporting on them."""
