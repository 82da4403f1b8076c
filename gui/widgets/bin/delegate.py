"""Painting a row of the bin."""

from enum import StrEnum

from PyQt6.QtCore import QModelIndex, QRect, QRectF, QSize, Qt
from PyQt6.QtGui import QColor, QFont, QFontMetrics, QIcon, QPainter, QPainterPath
from PyQt6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from ...models.analysis.status import AnalysisState
from ...models.bin.rows import Attention, ExportBadge, Row
from ...models.bin.sources import Fault
from ...models.session import Session
from ...models.wording.formatting import format_length
from ..kit.builders import MARGIN, SPACING, TIGHT, scaled_font, to_qimage
from ..kit.icons import icon
from ..kit.theme import ACCENT, DARK, ERROR, WARNING, colours
from .list_model import ClipListModel

Align = Qt.AlignmentFlag
SMALL_TEXT = 0.9  # of the usual size
THUMBNAIL_ASPECT = 16 / 10
FILLING_TOLERANCE = 0.35  # a picture whose aspect is this near is cut to fill the thumbnail
RADIUS, BAR_WIDTH = 3, 3  # pixels
SHADE = QColor(0, 0, 0, 170)  # behind what is written on a thumbnail, which is dark in both themes
_EXPORT_ICONS = {
    ExportBadge.QUEUED: ("tray-full", DARK.text),
    ExportBadge.RUNNING: ("progress-upload", DARK.link),
    ExportBadge.FAILED: ("export-variant", DARK.error),
    ExportBadge.DONE: ("export-variant", DARK.success),
    ExportBadge.OUTDATED: ("export-variant", DARK.warning),
}
_SIGNS = {Attention.WARNING: ("alert", WARNING), Attention.ERROR: ("alert-circle", ERROR)}


class Link(StrEnum):
    """A command that a row offers. The value is its label."""

    FIND = "Find…"
    RETRY = "Try again"
    REMOVE = "Remove"


class ClipDelegate(QStyledItemDelegate):
    """A thumbnail with its badges, and beside it three lines: the name, and the state or the figures."""

    def __init__(self, session: Session, model: ClipListModel, view: QWidget) -> None:
        super().__init__(view)
        self._session = session
        self._model = model
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex) -> QSize:  # noqa: N802
        return QSize(0, 3 * self._line_height + 2 * SPACING)

    def links(self, row: Row, rect: QRect) -> dict[Link, QRect]:
        """The commands in a row that has this rectangle, and where they are."""
        if not row.can_retry:
            return {}
        offered = [Link.FIND if row.source.fault else Link.RETRY, Link.REMOVE]
        line, metrics, places = self._line(rect, 2), QFontMetrics(self._small_font), {}
        for link in offered:
            places[link] = QRect(
                line.left(), line.top(), metrics.horizontalAdvance(link) + TIGHT, line.height()
            )
            line.setLeft(places[link].right() + 2 * SPACING)
        return places

    def paint(self, painter: QPainter | None, option: QStyleOptionViewItem, index: QModelIndex) -> None:
        assert painter
        row, rect, theme = self._model.row_at(index), option.rect, colours()
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(rect, QColor(theme.selection))
        elif option.state & QStyle.StateFlag.State_MouseOver:
            painter.fillRect(rect, QColor(theme.window))
        if (current := self._session.clip) and current.key == row.clip.key:
            painter.fillRect(QRect(rect.left(), rect.top(), BAR_WIDTH, rect.height()), QColor(theme.link))
        elif option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(QColor(theme.link))
            painter.drawRect(QRectF(rect).adjusted(0.5, 0.5, -0.5, -0.5))
        self._paint_name(painter, row, index.data(), self._line(rect, 0))
        painter.setFont(self._small_font)
        self._paint_details(painter, row, rect)
        self._paint_thumbnail(painter, row, self._thumbnail(rect))
        painter.restore()

    @property
    def _line_height(self) -> int:
        return self._view.fontMetrics().height() + 1

    @property
    def _small_font(self) -> QFont:
        return scaled_font(self._view, SMALL_TEXT)

    def _thumbnail(self, rect: QRect) -> QRect:
        height = 3 * self._line_height
        left = rect.left() + MARGIN
        return QRect(left, rect.top() + SPACING, round(height * THUMBNAIL_ASPECT), height)

    def _line(self, rect: QRect, number: int) -> QRect:
        left, top = self._thumbnail(rect).right() + SPACING + TIGHT, rect.top() + SPACING
        return QRect(left, top + number * self._line_height, rect.right() - SPACING - left, self._line_height)

    def _paint_name(self, painter: QPainter, row: Row, name: str, line: QRect) -> None:
        if row.attention:
            side = line.height()
            line.setRight(line.right() - side)
            icon(*_SIGNS[row.attention]).paint(painter, QRect(line.right() + TIGHT, line.top(), side, side))
        painter.setFont(self._view.font())
        if painter.fontMetrics().horizontalAdvance(name) > line.width():  # its ending says the least
            name = "".join(name.rsplit(row.clip.source.suffix or "/", 1))
        _write(painter, line, name, colours().text, Qt.TextElideMode.ElideMiddle)

    def _paint_details(self, painter: QPainter, row: Row, rect: QRect) -> None:
        theme, upper, lower = colours(), self._line(rect, 1), self._line(rect, 2)
        if figures := row.figures:
            has_room = painter.fontMetrics().horizontalAdvance("Shake removed 99%") + TIGHT <= upper.width()
            _write_pair(
                painter, upper, "Shake removed" if has_room else "Less shake", f"{figures.shake_removed:.0%}"
            )
            _write_pair(painter, lower, "Picture kept", f"{figures.share_kept:.0%}")
        elif row.is_broken:
            is_plain = row.source.fault in (Fault.MISSING, Fault.OFFLINE)
            _write(painter, upper, row.state if is_plain else row.reasons[0], theme.error)
        else:
            _write(painter, upper, row.state, theme.muted)
        if row.share is not None:
            seconds = row.analysis.seconds_left if row.analysis.state == AnalysisState.RUNNING else None
            _write_pair(painter, lower, "", "" if seconds is None else f"{format_length(seconds)} left")
            room = painter.fontMetrics().horizontalAdvance("00:00 left")  # so that the bar keeps its length
            bar = QRectF(lower.left(), lower.center().y() - 1, lower.width() - room, 4)
            _fill(painter, bar, QColor(theme.outline))
            bar.setWidth(bar.width() * row.share)
            _fill(
                painter, bar, QColor(ACCENT if row.analysis.state == AnalysisState.RUNNING else theme.muted)
            )
        for link, place in self.links(row, rect).items():
            _write(painter, place, link, theme.link)

    def _paint_thumbnail(self, painter: QPainter, row: Row, box: QRect) -> None:
        outline = QPainterPath()
        outline.addRoundedRect(QRectF(box), RADIUS, RADIUS)
        painter.setClipPath(outline, Qt.ClipOperation.IntersectClip)
        if poster := row.source.poster:
            painter.fillRect(box, QColor("black"))
            image, ratio, modes = to_qimage(poster.image), self._view.devicePixelRatioF(), Qt.AspectRatioMode
            is_alike = abs(image.width() / image.height() - THUMBNAIL_ASPECT) < FILLING_TOLERANCE
            mode = modes.KeepAspectRatioByExpanding if is_alike else modes.KeepAspectRatio
            image = image.scaled(box.size() * ratio, mode, Qt.TransformationMode.SmoothTransformation)
            place = QRect(box.topLeft(), image.size() / ratio)
            place.moveCenter(box.center())
            painter.drawImage(place, image)
            if row.source.fault:
                painter.fillRect(box, SHADE)
        else:
            painter.fillRect(box, QColor(colours().line))
            inset = box.height() // 4
            placeholder = icon("movie-off-outline" if row.is_broken else "movie-outline", colours().disabled)
            placeholder.paint(painter, box.adjusted(inset, inset, -inset, -inset))
        if row.clip.later_parts:
            _badge(
                painter,
                box,
                Align.AlignLeft | Align.AlignTop,
                icon("link-variant", DARK.text),
                str(len(row.clip.parts)),
            )
        if row.export:
            _badge(painter, box, Align.AlignRight | Align.AlignTop, icon(*_EXPORT_ICONS[row.export]), "")
        if row.length is not None:
            scissors = icon("content-cut", DARK.text) if row.clip.is_trimmed else None
            _badge(painter, box, Align.AlignRight | Align.AlignBottom, scissors, format_length(row.length))


def _write(
    painter: QPainter,
    rect: QRect,
    text: str,
    colour: str,
    elide: Qt.TextElideMode = Qt.TextElideMode.ElideRight,
) -> None:
    painter.setPen(QColor(colour))
    shown = painter.fontMetrics().elidedText(" ".join(text.splitlines()), elide, rect.width())
    painter.drawText(rect, Align.AlignLeft | Align.AlignVCenter, shown)


def _write_pair(painter: QPainter, line: QRect, title: str, value: str) -> None:
    """A title on the left, and its value on the right."""
    _write(
        painter,
        line.adjusted(0, 0, -painter.fontMetrics().horizontalAdvance(value) - TIGHT, 0),
        title,
        colours().muted,
    )
    painter.setPen(QColor(colours().text))
    painter.drawText(line, Align.AlignRight | Align.AlignVCenter, value)


def _fill(painter: QPainter, rect: QRectF, colour: QColor) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawRoundedRect(rect, TIGHT, TIGHT)


def _badge(painter: QPainter, box: QRect, corner: Align, sign: QIcon | None, text: str) -> None:
    """An icon, a text or both, in a corner of the thumbnail."""
    metrics = painter.fontMetrics()
    side = metrics.height()
    size = QSize(side * bool(sign) + metrics.horizontalAdvance(text) + 2 * TIGHT, side)
    place = QStyle.alignedRect(Qt.LayoutDirection.LeftToRight, corner, size, box.adjusted(1, 1, -1, -1))
    _fill(painter, QRectF(place), SHADE)
    if sign:
        sign.paint(painter, QRect(place.left() + TIGHT, place.top(), side, side))
    painter.setPen(QColor(DARK.text))
    painter.drawText(place.adjusted(0, 0, -TIGHT, 0), Align.AlignRight | Align.AlignVCenter, text)
