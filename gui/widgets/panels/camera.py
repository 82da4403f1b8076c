"""The Camera tab."""

from PyQt6.QtWidgets import QWidget

from stabilizer.settings.values import Switch

from ...models.panels.advice import camera_lines
from ...models.session import Session
from ...models.wording.words import Words
from ..controls.group import Group
from ..controls.inputs import Slider
from ..controls.labels import hint
from ..controls.settings import SettingControls
from ..controls.value import ValueControl
from ..kit.builders import column, container, label, row, tooltip
from .gyro_plot import FIRST_ZOOM, SPANS, GyroPlot
from .panel import Panel

PLOT_HELP = (
    "Where the offset is right, the dots lie on the line. A click goes there. Ctrl and the wheel zoom."
)


class CameraPanel(Panel):
    """The gyro, the lens and the tracker: what is used, how well it fits, and the ways to change that."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._report = hint()
        self._report.setAccessibleName("Gyro report")
        words = Words("Use the gyro", "Off leaves it to the picture alone.")
        self._switch = ValueControl(words, Switch(), True, session.camera.switch_gyro)
        self._plot_area = self._build_plot_area()
        gyro = SettingControls(session, ["gyro", "gyro_offset"])
        self._lay_out(
            Group("Gyro", self._switch, gyro, self._plot_area, self._report, expanded=True),
            Group(
                "Lens and sensor", SettingControls(session, ["lens", "straighten", "readout"]), expanded=True
            ),
            Group("Tracking", SettingControls(session, ["detector", "track_pre"])),
        )
        session.events.subscribe(self._refresh, "project", "plan", "analysis")

    def _build_plot_area(self) -> QWidget:
        span, zoom = label(role="muted"), Slider(0, len(SPANS) - 1)
        plot = GyroPlot(self._session, on_wheel=lambda steps: zoom.setValue(zoom.value() + steps))
        plot.setToolTip(tooltip(PLOT_HELP))
        span.setFixedWidth(self.fontMetrics().horizontalAdvance("500 ms"))
        zoom.setAccessibleName("Zoom the gyro plot")

        def set_zoom(value: int) -> None:
            plot.set_zoom(value)
            span.setText(f"{plot.span:g} s" if plot.span >= 1 else f"{1000 * plot.span:g} ms")

        zoom.valueChanged.connect(set_zoom)
        zoom.setValue(FIRST_ZOOM)
        return container(column(plot, row(label("Line: gyro. Dots: picture.", role="muted"), zoom, span)))

    def _refresh(self) -> None:
        if self._session.clip:
            summary = self._session.preview.plan_summary
            self._report.setText("\n".join(camera_lines(self._session.preview)))
            self._plot_area.setVisible(bool(summary and summary.gyro_curves))
            self._switch.show_value(self._session.camera.uses_gyro)
