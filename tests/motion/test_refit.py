import pickle

import cv2
import numpy as np

import stabilizer
from stabilizer.api.planning import plan_data


def test_planning_under_masks_leaves_the_motion_as_it_was(motion):
    before, plain = pickle.dumps(motion), stabilizer.plan(motion).mesh(7)
    masked = stabilizer.plan(motion, stabilizer.Settings(ignore=(0, 0, 0.7, 1)))
    assert not np.array_equal(masked.mesh(7), plain)
    assert pickle.dumps(motion) == before
    np.testing.assert_array_equal(stabilizer.plan(motion).mesh(7), plain)


def test_a_fit_is_made_again_only_when_its_mask_changes(motion, tmp_path):
    def fit(**changes):
        return plan_data(stabilizer.plan(motion, stabilizer.Settings(ignore=mask, **changes))).fit

    cv2.imwrite(mask := tmp_path / "mask.png", np.uint8([[255, 0, 0]]))
    first = fit()
    assert fit(smoothness=2) is first
    cv2.imwrite(mask, np.uint8([[0, 0, 255]]))
    assert not np.array_equal(fit().steps, first.steps)
