"""Robust fits of the camera's motion to the tracks. Start at `fitter`, which runs the rest.

guide        a gyro and a lens, if they are known. `rectifying` takes what the gyro explains out of the tracks
ripple       a quick vibration through a rolling shutter, which comes out of the tracks first
scene        which motion layer is the scene: `layers` splits the tracks, `linking` follows the layers through
             time, `evidence` and `gyro_evidence` score them, and `viterbi` chooses
steps        the similarity from each picture to the next, by the estimators in `robust`
reference    lock mode: steps corrected against a reference picture
subject      a marked subject, followed by its points
residuals    the acceleration that the steps leave: a similarity, and a mesh from `thin_plate`
background   each point's role and weight in those fits
masks        the regions that the user ignores or holds
picture_fit  the result
"""
