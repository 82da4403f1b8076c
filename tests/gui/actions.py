"""Small things that a user does or reads, for several tests."""

from PyQt6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PyQt6.QtGui import QAction, QDropEvent, QWheelEvent
from PyQt6.QtWidgets import QApplication, QListWidget, QMessageBox

from stabilizer.gui.models.wording.filters import FILTER_WORDS
from stabilizer.gui.widgets.controls.value import ValueControl

Key, Modifier, Answer = Qt.Key, Qt.KeyboardModifier, QMessageBox.StandardButton


def rgb(image):
    return image.bgra[..., 2::-1]


def drop(window, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    left, plain = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    window.dropEvent(QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, data, left, plain))


def press(user, key, modifier=Modifier.NoModifier):
    """Press a key in the open menu, or else wherever the focus is."""
    focus = QApplication.activePopupWidget() or QApplication.focusWidget() or user.window.focusWidget()
    user.bot.keyClick(focus, key, modifier)


def turn_wheel(widget, point, notches, modifier=Modifier.NoModifier):
    turn, phase, none = QPoint(0, 120 * notches), Qt.ScrollPhase.NoScrollPhase, Qt.MouseButton.NoButton
    wheel = QWheelEvent(point, widget.mapToGlobal(point), QPoint(), turn, none, modifier, phase, False)
    QApplication.sendEvent(widget, wheel)


def add_filter(user, name):
    user.tab("Filters")
    offered = user.find("Add a filter").menu().findChildren(QAction)
    next(each for each in offered if each.text() == FILTER_WORDS[name].title).trigger()


def answer(monkeypatch, choice):
    asked = []
    monkeypatch.setattr(QMessageBox, "exec", lambda box: asked.append(box.text()) or choice)
    return asked


def go_to(user, frame):
    user.session.playhead.seek(frame / 30)


def editor(user, name):
    return user.window.findChild(ValueControl, name).editor


def keyframes(user):
    return [str(key) for key in user.session.clip.settings.keyframe]


def rows(user, name):
    widget = user.find(name, [QListWidget])
    return [widget.item(row).text() for row in range(widget.count())]


def click_row(user, name, row):
    widget = user.find(name, [QListWidget])
    at = widget.visualItemRect(widget.item(row)).center()
    user.bot.mouseClick(widget.viewport(), Qt.MouseButton.LeftButton, pos=at)
