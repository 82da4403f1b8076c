"""The queue of exports."""

import shutil

import pytest

from tests.media import colours

pytestmark = pytest.mark.slow


def test_the_queue_carries_on_past_a_failure_and_can_cancel_retry_and_join(
    user, shaky, motion, with_cached_motion, tmp_path
):
    user.open(shaky, late := tmp_path / "late.mp4")
    user.tab("Export")
    user.find("Format").setCurrentText("csv")
    user.click("Apply to all")
    user.choose("Move clip later")
    user.click("Export all")
    user.choose("Queue")
    user.exported()
    assert [each.state for each in user.session.queue.items] == ["Failed", "Done"]
    with_cached_motion(shutil.copy(shaky, late), motion)
    user.find("Export queue").setCurrentRow(0)
    user.click("Retry")
    user.click("Cancel export")
    assert user.session.queue.items[0].state == "Cancelled"
    (tmp_path / "late.csv").write_text("mine")
    user.click("Retry")
    user.find("Length of the transition").setValue(0.5)
    user.click("Join all")
    assert len(colours(user.exported().output)) == 40 + 40 - 15
    assert (tmp_path / "late.csv").read_text() == "mine"
    assert (tmp_path / "late-2.csv").exists()
    assert not [*tmp_path.glob(".stabilizer*")]
