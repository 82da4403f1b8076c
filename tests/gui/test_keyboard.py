"""The keyboard: playback's keys after any control, and every control by Tab."""

import re
from collections import Counter

import pytest
from PyQt6.QtCore import QPoint, Qt, QTimer
from PyQt6.QtGui import QAction, QKeySequence, QShortcut
from PyQt6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QCheckBox,
    QComboBox,
    QLabel,
    QLineEdit,
    QMenu,
    QPushButton,
    QScrollArea,
    QSlider,
    QTabBar,
    QWidget,
)
from superqt import QCollapsible

from stabilizer.gui.widgets.controls.form import ancestors
from stabilizer.gui.widgets.keyboard import tab_stops
from tests.gui.actions import Key, press

pytestmark = pytest.mark.slow

LEFT, SHIFT = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier
CONTROLS = QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QSlider, QTabBar


def can_play(user):
    speeds = []
    for key in Key.Key_Space, Key.Key_K, Key.Key_L, Key.Key_Space:
        press(user, key)
        speeds.append(user.session.playhead.speed)
    user.session.playhead.pause()
    return speeds == [1, 0, 1, 0]


def states(user):
    """Bring each panel into view with all of it unfolded, and then the queue."""
    for section in user.window.findChildren(QCollapsible):
        section.expand(animate=False)
    tabs = user.find("Panels")
    for index in range(tabs.count()):
        tabs.setCurrentIndex(index)
        QApplication.processEvents()
        yield
    user.choose("Queue")
    yield


def controls(window):
    """Those in view, without the inner parts of a field or a table."""
    found = (each for each in window.findChildren(CONTROLS) if each.isVisible() and each.isEnabled())
    return [each for each in found if not isinstance(each.parentWidget(), CONTROLS)]


def close_menu():
    if menu := QApplication.activePopupWidget():
        menu.close()


def use_with_the_mouse(user, control):
    """Do what ends in each kind's trap. A button is let go of beside it, so that its command does not run."""
    if isinstance(control, QComboBox):
        user.bot.mouseClick(control, LEFT, pos=QPoint(control.width() - 5, control.height() // 2))
        user.bot.keyClick(control.view(), Key.Key_Return)
        control.hidePopup()
    elif isinstance(control, QLineEdit | QAbstractSpinBox):
        user.bot.mouseClick(control.findChild(QLineEdit) or control, LEFT)
        press(user, Key.Key_Return)
    elif isinstance(control, QAbstractItemView):
        user.bot.mouseClick(control.viewport(), LEFT, pos=QPoint(control.viewport().width() // 2, 5))
    elif isinstance(control, QAbstractButton):
        QTimer.singleShot(0, close_menu)  # some versions of Qt wait in the press for a menu to close
        user.bot.mousePress(control, LEFT)
        QApplication.processEvents()
        user.bot.mouseRelease(control, LEFT, pos=QPoint(-9, -9))
    else:
        user.bot.mousePress(control, LEFT, pos=QPoint(control.width() - 1, 0))
        user.bot.mouseRelease(control, LEFT, pos=QPoint(control.width() - 1, 0))


def test_playback_has_its_keys_after_every_control(user, shaky):
    user.open(shaky)
    user.session.analyses.stop(user.session.clip)
    (trap := QLineEdit(user.window.status)).show()  # each is used while a field has the keyboard
    used, dead = {trap}, []
    for _ in states(user):
        for control in controls(user.window):
            if control not in used and control.isVisible() and control.isEnabled():
                used.add(control)
                clips = user.session.project.clips
                for page in ancestors(control, QScrollArea):
                    page.ensureWidgetVisible(control)
                trap.setFocus()
                use_with_the_mouse(user, control)
                user.window.activateWindow()  # off screen, a menu takes that away
                user.wait(user.window.isActiveWindow)
                dead += [control.accessibleName()] * (not can_play(user))
                user.session.editor.edit(clips)
    assert not dead, ", ".join(dead)
    assert len(used) > 60


@pytest.mark.parametrize("leave", [Key.Key_Return, Key.Key_Escape])
def test_controls_made_later_are_worked_by_keys_and_tab_goes_on_from_a_field(user, shaky, leave):
    user.open(shaky)
    made = field, box, slider, button = QLineEdit("1"), QCheckBox(), QSlider(), QPushButton()
    for each in reversed(made):
        user.window.status.layout().insertWidget(0, each)
        each.show()
    field.setFocus()
    press(user, Key.Key_L)
    press(user, leave)
    assert field.text() == ("1l" if leave == Key.Key_Return else "1")
    assert can_play(user)

    press(user, Key.Key_Tab)
    press(user, Key.Key_Space)
    assert (box.isChecked(), user.session.playhead.speed) == (True, 0)
    press(user, Key.Key_Tab)
    press(user, Key.Key_Right)
    assert (slider.value(), can_play(user)) == (1, True)
    press(user, Key.Key_Tab)
    assert button.hasFocus()
    user.bot.mouseClick(button, LEFT)
    assert can_play(user)

    user.bot.mouseClick(slider, LEFT)
    value, index = slider.value(), user.session.playhead.index
    press(user, Key.Key_Right)
    assert (slider.value(), user.session.playhead.index) == (value, index + 1)


def test_tab_reaches_every_control_and_each_has_a_name(user, shaky):
    window = user.window

    def check():
        stops, visited = tab_stops(window), []
        stops[-1].setFocus()
        for _ in stops:
            press(user, Key.Key_Tab)
            visited.append(QApplication.focusWidget())
        assert [each.accessibleName() for each in visited] == [each.accessibleName() for each in stops]
        # Of buttons that exclude each other Tab takes one, and the arrows the rest.
        missed = (each for each in controls(window) if each not in visited)
        alone = [each for each in missed if not (isinstance(each, QAbstractButton) and each.group())]
        assert [each.accessibleName() for each in alone] == []
        named = (each.parent() if isinstance(each, QTabBar) else each for each in {*stops, *controls(window)})
        assert [each for each in named if not each.accessibleName()] == []
        bare = (each for each in controls(window) if isinstance(each, QAbstractButton) and not each.text())
        assert [each.accessibleName() for each in bare if not (each.toolTip() or each.isCheckable())] == []

    check()
    user.open(shaky)
    user.session.notices.show_error("lost", clip_is_unreadable=True)
    for _ in states(user):
        check()


def test_f6_goes_round_the_panes(user, shaky):
    user.open(shaky)
    panes = [*user.window.workspace.areas, user.window.status]
    visited = []
    for modifier in [Qt.KeyboardModifier.NoModifier] * len(panes) + [SHIFT]:
        press(user, Key.Key_F6, modifier)
        visited += [
            index for index, pane in enumerate(panes) if pane.isAncestorOf(QApplication.focusWidget())
        ]
    assert visited == [3, 4, 5, 0, 1, 2, 1]


def test_no_two_shortcuts_or_mnemonics_clash(user):
    window = user.window
    everywhere = Qt.ShortcutContext.WindowShortcut, Qt.ShortcutContext.ApplicationShortcut
    actions = [each for each in window.findChildren(QAction) if each.shortcutContext() in everywhere]
    keys = [key for action in actions for key in action.shortcuts()]
    keys += [key for each in window.findChildren(QShortcut) for key in each.keys()]  # noqa: SIM118
    texts = [action.text() for action in window.menuBar().actions()]
    texts += [each.text() for each in window.findChildren(QAbstractButton)]
    texts += [each.text() for each in window.findChildren(QLabel) if isinstance(each.buddy(), QWidget)]
    texts += [bar.tabText(index) for bar in window.findChildren(QTabBar) for index in range(bar.count())]
    keys += map(QKeySequence.mnemonic, texts)
    counts = Counter(key.toString() for key in keys if not key.isEmpty())
    assert counts["Space"] == counts["Alt+F"] == 1
    assert [key for key, count in counts.items() if count > 1 and key != "Del"] == []
    for menu in window.findChildren(QMenu):
        letters = re.findall("&([^&])", " ".join(action.text() for action in menu.actions()).lower())
        assert len(letters) == len(set(letters)), menu.title()
