"""The lens: its model and its profiles. `self_calibration` estimates one from tracks."""
