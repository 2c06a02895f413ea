"""Shows how many alarms sounded, which ones, and how quickly they were acknowledged."""

from functools import partial

import numpy as np
import pandas as pd
import pyqtgraph as pg
from PySide6.QtWidgets import QGridLayout, QWidget

from engine.alarms.figures import AlarmFigures
from engine.alarms.wording.alarms import describe_point
from engine.alarms.wording.names import name_of
from engine.domain.display.numbers import format_number
from engine.domain.durations import describe_duration
from engine.domain.language import tr
from engine.domain.watching.alarms import AlarmKind
from engine.service.events import Change
from engine.workflows.alarms.handling import alarm_figures
from gui.alarms.history.look_back_picker import LookBackPicker
from gui.plots.chart import Chart
from gui.plots.time_axis import TimeAxis, to_axis
from gui.screen import Screen
from gui.session import PlantSession
from gui.theme import colours
from gui.widgets.basics import STRETCH, Card, column, label, row
from gui.widgets.empty_state import EmptyStateStack
from gui.widgets.table import TableView

_DAY_SECONDS = 86_400
_FEWEST_DAYS_SHOWN = 7


class MetricTile(Card):
    """A card with one large `value` above its caption."""

    def __init__(self, caption: str) -> None:
        super().__init__()
        self.value = label(variant="figure")
        self.setLayout(column(self.value, label(caption, "muted", wrap=True)))


class FiguresTab(Screen):
    depends_on = Change.ALARMS

    def __init__(self, session: PlantSession) -> None:
        super().__init__(session)
        self.period = LookBackPicker(days=30)
        self.period.activated.connect(self.refresh)
        self.count, self.per_day = MetricTile(tr("Alarms that sounded")), MetricTile(tr("Alarms a day"))
        self.usual_wait = MetricTile(tr("Median time to acknowledge"))
        self.longest_wait = MetricTile(tr("Longest time to acknowledge"))
        self.frequent, self.standing = TableView(), TableView()
        self.plot = Chart(TimeAxis())
        self.plot.set_labels(y_label=tr("Alarms a day"))
        self._bars = {}
        for kind in AlarmKind:
            colour = colours().of_kind(kind)
            self._bars[kind] = pg.BarGraphItem(
                x0=[], height=[], width=0.9 * _DAY_SECONDS, brush=colour, pen=colours().panel
            )
            self.plot.addItem(self._bars[kind])
            self.plot.add_to_legend(self._bars[kind], name_of(kind))

        content = QWidget()
        grid = QGridLayout(content)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.addLayout(row(self.count, self.per_day, self.usual_wait, self.longest_wait), 0, 0, 1, 2)
        grid.addWidget(self.plot, 1, 0, 1, 2)
        grid.addWidget(label(tr("Most frequent"), "heading"), 2, 0)
        grid.addWidget(label(tr("Standing for over a day"), "heading"), 2, 1)
        grid.addWidget(self.frequent, 3, 0)
        grid.addWidget(self.standing, 3, 1)
        grid.setRowStretch(1, 1)
        grid.setRowStretch(3, 1)
        self.pages = EmptyStateStack(content)
        self.setLayout(column(row(self.period, STRETCH), self.pages, grow=self.pages))

    def refresh(self) -> None:
        start = self.period.start(self.session.workspace.clock.now())
        self.session.load("alarm figures", partial(alarm_figures, self.session.workspace, start), self._show)

    def _show(self, figures: AlarmFigures) -> None:
        if not figures.count and not figures.standing:
            self.pages.show_advice(tr("No alarm sounded in this time. Choose a longer period."))
            return
        self.pages.show_content()
        self.count.value.setText(str(figures.count))
        self.per_day.value.setText(format_number(figures.per_day, 2))
        self.usual_wait.value.setText(describe_wait(figures.median_to_acknowledge))
        self.longest_wait.value.setText(describe_wait(figures.longest_to_acknowledge))
        frequent = [(count, describe_point(alarm.condition)) for alarm, count in figures.most_frequent]
        self.frequent.show_rows([tr("Count"), tr("Alarm")], frequent)
        standing = [(alarm.raised_at, describe_point(alarm.condition)) for alarm in figures.standing]
        self.standing.show_rows([tr("Raised"), tr("Alarm")], standing)
        self._draw(figures.by_day)

    def _draw(self, by_day: pd.DataFrame) -> None:
        days, below = to_axis(pd.DatetimeIndex(by_day.index)), np.zeros(len(by_day))
        for kind, bars in self._bars.items():
            bars.setOpts(x0=days, y0=below, height=by_day[kind].to_numpy())
            below = below + by_day[kind].to_numpy()
        if len(days):
            first = min(days[0], days[-1] - _FEWEST_DAYS_SHOWN * _DAY_SECONDS)
            self.plot.setRange(xRange=(first, days[-1] + _DAY_SECONDS), yRange=(0, max(below.max() * 1.1, 5)))


def describe_wait(wait: pd.Timedelta | None) -> str:
    return "–" if wait is None else describe_duration(wait)
