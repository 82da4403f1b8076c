"""The panels' tabs."""

from PyQt6.QtCore import QPointF, QRect, QSize, Qt
from PyQt6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent, QWheelEvent
from PyQt6.QtWidgets import QTabBar

from ..kit.builders import ICON_SIZE, TIGHT, scaled_font
from ..kit.theme import ACCENT, colours

TEXT_SCALE = 0.82
SIGN_RADIUS = 2.5  # pixels


class IconTabBar(QTabBar):
    """Each tab has its icon over its title, so that all fit. A dot says that something in it is changed."""

    def __init__(self) -> None:
        super().__init__()
        self.setExpanding(True)
        self.setUsesScrollButtons(False)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def show_sign(self, index: int, is_changed: bool) -> None:
        if is_changed != bool(self.tabData(index)):
            self.setTabData(index, is_changed)
            self.setAccessibleTabName(index, self.tabText(index) + ", changed" * is_changed)
            self.update()

    def tabSizeHint(self, index: int) -> QSize:  # noqa: N802
        """Any spare width is shared out evenly."""
        spare = max(self.width() - self.minimumSizeHint().width(), 0) // self.count()
        return self.minimumTabSizeHint(index) + QSize(spare, 0)

    def minimumTabSizeHint(self, index: int) -> QSize:  # noqa: N802
        metrics = QFontMetrics(scaled_font(self, TEXT_SCALE))
        width = metrics.horizontalAdvance(self.tabText(index)) + 2 * TIGHT
        return QSize(width, ICON_SIZE + metrics.height() + 6 * TIGHT)

    def minimumSizeHint(self) -> QSize:  # noqa: N802
        sizes = [self.minimumTabSizeHint(index) for index in range(self.count())]
        return QSize(sum(size.width() for size in sizes), sizes[0].height() if sizes else 0)

    def wheelEvent(self, event: QWheelEvent | None) -> None:  # noqa: N802
        if event:
            event.ignore()

    def paintEvent(self, _: QPaintEvent | None) -> None:  # noqa: N802
        with QPainter(self) as painter:
            painter.setFont(scaled_font(self, TEXT_SCALE))
            painter.fillRect(0, self.height() - 1, self.width(), 1, QColor(colours().line))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index in range(self.count()):
                self._paint_tab(painter, index)

    def _paint_tab(self, painter: QPainter, index: int) -> None:
        area, theme, is_current = self.tabRect(index), colours(), index == self.currentIndex()
        if is_current and self.hasFocus():
            painter.fillRect(area, QColor(theme.selection))
        elif self.underMouse() and area.contains(self.mapFromGlobal(self.cursor().pos())):
            painter.fillRect(area, QColor(theme.hover))
        if is_current:
            painter.fillRect(area.adjusted(0, area.height() - 2, 0, 0), QColor(ACCENT))
        picture = QRect(area.center().x() - ICON_SIZE // 2 + 1, area.top() + 2 * TIGHT, ICON_SIZE, ICON_SIZE)
        painter.setOpacity(1 if is_current else 0.7)
        self.tabIcon(index).paint(painter, picture)
        painter.setOpacity(1)
        painter.setPen(QColor(theme.text if is_current else theme.muted))
        below = area.adjusted(0, ICON_SIZE + 3 * TIGHT, 0, 0)
        painter.drawText(below, Qt.AlignmentFlag.AlignHCenter, self.tabText(index))
        if self.tabData(index):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.link))
            painter.drawEllipse(QPointF(picture.right() + 5, picture.top() + 2), SIGN_RADIUS, SIGN_RADIUS)
