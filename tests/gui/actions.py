"""Small things that a user does or reads, for several tests."""

from PyQt6.QtCore import QMimeData, QPointF, Qt, QUrl
from PyQt6.QtGui import QAction, QDropEvent
from PyQt6.QtWidgets import (
    QListWidget,
    QMessageBox,
)

from stabilizer.gui.models.wording.filters import FILTER_WORDS
from stabilizer.gui.widgets.controls.value import ValueControl

Key, Answer = Qt.Key, QMessageBox.StandardButton


def rgb(image):
    return image.bgra[..., 2::-1]


def drop(window, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    left, plain = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    window.dropEvent(QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, data, left, plain))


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
