"""What is known of the camera apart from the tracks, and guides their fit."""

import hashlib
import json
from dataclasses import dataclass

from ..gyro.data import Gyro
from ..gyro.prediction import Prediction
from ..lens.bending import Bending
from ..lens.model import Lens


@dataclass(frozen=True, eq=False)
class Guide:
    """The gyro and the lens that a fit was made with.

    Its steps mean the same as without them. Its mesh residuals leave out the lens's bending and the wobble
    of the gyro's rows, which the warp corrects by themselves.
    """

    gyro: Gyro | None = None  # with the user's offset and readout
    prediction: Prediction | None = None  # of that gyro
    bending: Bending | None = None

    @property
    def lens(self) -> Lens | None:
        return self.bending.lens if self.bending else None


NO_GUIDE = Guide()


def guide_key(gyro: Gyro | None, lens: Lens | None) -> str:
    """Text that differs for another guide, and is empty for none."""
    parts = gyro and (gyro.start, len(gyro.known), gyro.calibration.as_json()), lens and lens.as_json()
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest() if any(parts) else ""
