"""The lens: its model and its profiles. `lens_calibration` estimates one from tracks."""
