"""The Gyro tab."""

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QSlider, QWidget

from stabilizer.settings.schema import FILES
from stabilizer.settings.values import Switch

from ...models.advice import camera_lines
from ...models.session import Session
from ..controls.settings import SettingControls
from ..controls.value import ValueControl
from ..kit.builders import STRETCH, column, container, label, row, tooltip
from .gyro_plot import FIRST_ZOOM, SPANS, GyroPlot

GYRO_SETTINGS = (*FILES, "gyro_offset", "straighten")
PLOT_HELP = "Where the offset is right, the dots lie on the line. The wheel zooms, and a click goes there."


class GyroPanel(QWidget):
    """The gyro and the lens: what is used, how well it fits, and the ways to change that."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._report = label(wrap=True)
        self._report.setAccessibleName("Gyro report")
        self._report.setMinimumWidth(1)  # a long name must not widen the panel
        self._switch = ValueControl(
            "Use the gyro", Switch(), True, "Off leaves it to the picture alone.", session.camera.switch_gyro
        )
        self._files = SettingControls(session, FILES)
        self._offset = SettingControls(session, ["gyro_offset"])
        self._plot_area = self._build_plot_area()
        layout = column(
            self._report,
            self._plot_area,
            self._switch,
            self._offset,
            self._files,
            SettingControls(session, ["straighten"]),
            STRETCH,
        )
        layout.setStretch(1, 100)
        self.setLayout(layout)
        session.events.subscribe(self._refresh, "project", "plan", "analysis")

    def _build_plot_area(self) -> QWidget:
        span, zoom = label(), QSlider(Qt.Orientation.Horizontal)
        plot = GyroPlot(self._session, on_wheel=lambda steps: zoom.setValue(zoom.value() + steps))
        plot.setToolTip(tooltip(PLOT_HELP))
        span.setFixedWidth(self.fontMetrics().horizontalAdvance("500 ms"))
        zoom.setAccessibleName("Zoom the gyro plot")
        zoom.setRange(0, len(SPANS) - 1)
        zoom.setPageStep(1)

        def set_zoom(value: int) -> None:
            plot.set_zoom(value)
            span.setText(f"{plot.span:g} s" if plot.span >= 1 else f"{1000 * plot.span:g} ms")

        zoom.valueChanged.connect(set_zoom)
        zoom.setValue(FIRST_ZOOM)
        layout = column(plot, row(label("Line: gyro. Dots: picture."), zoom, span))
        layout.setStretch(0, 1)
        return container(layout)

    def _refresh(self) -> None:
        clip, summary = self._session.clip, self._session.preview.plan_summary
        if clip:
            has_gyro, is_on = bool(summary and summary.gyro_curves), self._session.camera.uses_gyro
            self._report.setText("\n".join(camera_lines(self._session.preview)))
            self._plot_area.setVisible(has_gyro)
            self._switch.show_value(is_on)
