"""A click becomes a mark in the frame and the clip that were clicked."""

import threading

import pytest

from stabilizer.gui.models.editors import picking

pytestmark = pytest.mark.slow


@pytest.fixture
def user(session_user):
    return session_user


def picked(user, kind, x, y):
    before = user.session.marks.all
    user.session.picker.pick(kind, x, y)
    user.wait(lambda: user.session.marks.all != before)
    return user.session.marks.selected


def test_a_click_marks_the_scene_and_replaces_one_in_the_same_frame(user, shaky):
    session = user.session
    user.open(shaky)
    session.playhead.seek(0.5)
    user.frame()
    picked(user, "scene", 0.2, 0.3)
    mark = picked(user, "scene", 0.7, 0.6)
    assert session.marks.all == [mark]
    assert (mark.kind, mark.start) == ("scene", 0.5)
    assert mark.shape[:2] == pytest.approx((0.65, 0.5), abs=0.12)
    assert user.frame().request.plan.settings.scene == (mark.region,)
    assert not session.preview.plan_summary.scene_warnings

    session.change_setting("start", 0.7)
    assert session.clip.used_settings.scene == ()


def test_a_late_box_goes_to_the_clicked_frame_and_to_no_other_clip(
    user, shaky, copy_of_shaky, tmp_path, monkeypatch
):
    session, may_answer, answers = user.session, threading.Semaphore(0), []

    def slowly(*_):
        may_answer.acquire(timeout=60)
        session.post(lambda: session.post(lambda: answers.append(1)))
        return 0.1, 0.1, 0.2, 0.2

    monkeypatch.setattr(picking, "layer_box", slowly)
    user.open(shaky)
    session.playhead.seek(0.2)
    user.frame()
    session.picker.pick("scene", 0.5, 0.5)
    session.playhead.seek(0.8)
    may_answer.release()
    user.wait(lambda: session.marks.all)
    assert session.marks.selected.start == 0.2

    user.frame()
    session.picker.pick("scene", 0.5, 0.5)
    user.open(copy_of_shaky(tmp_path / "other.mp4"))
    assert session.clip.source.name == "other.mp4"
    may_answer.release()
    user.wait(lambda: len(answers) == 2)
    session.picker._runner.wait()
    session.post(lambda: answers.append(1))  # behind all that the picker has posted
    user.wait(lambda: len(answers) == 3)
    assert not session.marks.all
