"""A drag is one step of the history."""

from pathlib import Path

from stabilizer.batch.projects.clip import ProjectClip
from stabilizer.gui.models.project.project import Project


def turn(project, *rolls):
    for roll in rolls:
        project.edit([project.clips[0].with_settings(roll=roll)])


def history(project):
    return [clips[0].settings.roll for clips in (*project.undo_stack, project.clips, *project.redo_stack)]


def test_each_drag_is_one_step_and_one_that_comes_to_nothing_is_none():
    project = Project((ProjectClip(Path("a.mp4")),))
    for rolls in (1, 2, 3), (4, 5):
        project.begin_drag()
        turn(project, *rolls)
        project.end_drag()
    assert history(project) == [0, 3, 5]

    project.undo()
    for rolls, cancel in ((6, 7), True), ((8, 3), False):
        project.begin_drag()
        turn(project, *rolls)
        project.end_drag(cancel=cancel)
        assert (project.clips[0].settings.roll, history(project)) == (3, [0, 3, 5])
