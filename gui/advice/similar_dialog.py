"""Overlays the past situations that were most like the present or an alarm, with what was done and said then."""

from functools import partial

import pandas as pd
from PySide6.QtWidgets import QWidget

from engine.advice.precedents import Precedents, Situation
from engine.domain.clock import format_time
from engine.domain.language import tr
from engine.workflows.advice.precedents import like_an_alarm, like_the_present
from gui.advice.limit_chart import LimitChart
from gui.dialogs.base import Dialog
from gui.plots.static_plot import shorten
from gui.session import PlantSession
from gui.theme import colours, translucent
from gui.widgets.basics import STRETCH, Card, TitledCard, button, column, drop_down, label, panel, row
from gui.widgets.elided_label import ElidedLabel
from gui.widgets.empty_state import EmptyStateStack
from gui.widgets.result_pane import ResultPane
from gui.widgets.table import TableView, WrappingTable

_HOUR, _DAY = pd.Timedelta(hours=1), pd.Timedelta(days=1)
_SIDE_WIDTH = 380


def open_similar(session: PlantSession, parent: QWidget, tag_id: int, alarm_id: int = 0) -> "SimilarDialog":
    """Open the dialog on a tag's present or, given one of its alarms, on that alarm's start."""
    dialog = SimilarDialog(session, parent, tag_id, alarm_id)
    dialog.open()
    return dialog


class SimilarDialog(Dialog):
    def __init__(self, session: PlantSession, parent: QWidget, tag_id: int, alarm_id: int = 0) -> None:
        super().__init__(parent, tr("Like this before"))
        workspace = session.workspace
        self._search = (
            partial(like_an_alarm, workspace, alarm_id) if alarm_id else partial(like_the_present, workspace, tag_id)
        )
        self._own_name = tr("This alarm") if alarm_id else tr("Now")
        self.precedents: Precedents

        self.conclusion, self._basis = ElidedLabel(variant="heading", lines=2), ElidedLabel(variant="muted", lines=2)
        self.tags, self.chart, self.situations = drop_down(on_pick=self._draw, letters=22), LimitChart(), TableView()
        self.situations.selection_changed.connect(self._show_chosen)
        plot = Card()
        plot.setLayout(column(row(label(tr("Show")), self.tags, STRETCH), self.chart, grow=self.chart))
        self.drivers, self.happenings = TableView(), WrappingTable()
        self._record = EmptyStateStack(self.happenings)
        self._side = TitledCard("", self.drivers, self._record, grow=self._record)
        self._side.setFixedWidth(_SIDE_WIDTH)
        body = row(plot, self._side, grow=plot)
        self.pane = ResultPane(
            session,
            panel(column(self.conclusion, self._basis, body, self.situations, grow=body, margins=False)),
            self._load,
        )
        self.arrange(column(self.pane), row(STRETCH, button(tr("Close"), self.reject)))
        self.resize(1180, 670)
        self.finished.connect(self.pane.abandon)
        self._load()

    @property
    def _chosen(self) -> Situation:
        return self.situations.selected_among(self.precedents.found) or self.precedents.found[0]

    def _load(self) -> None:
        self.pane.show_advice(tr("Searching the history…"))
        self.pane.calculate("", self._search, self._show)

    def _show(self, precedents: Precedents) -> None:
        self.precedents = precedents
        self.setWindowTitle(tr("Like this before: {tag}", tag=precedents.target.name))
        if not precedents.found:
            self.pane.show_advice(precedents.conclusion)
            return
        self.conclusion.setText(precedents.conclusion)
        self._basis.setText(precedents.basis)
        self.tags.addItems(list(precedents.tags))
        self.situations.show_rows(*precedents.rows())
        _fit_height(self.situations)
        self.situations.selectRow(0)

    def _show_chosen(self) -> None:
        chosen, asked, tags = self._chosen, self.precedents.asked, self.precedents.tags
        self._side.title.setText(tr("Around {time}", time=format_time(chosen.origin)))
        rows = [(shorten(tag.label), float(chosen.then[name]), float(asked.then[name])) for name, tag in tags.items()]
        self.drivers.show_rows([tr("Tag"), tr("Then"), self._own_name], rows)
        _fit_height(self.drivers)
        said = [(f"{format_time(each.time)} · {each.kind}\n{each.text}",) for each in chosen.happenings]
        self.happenings.show_rows([tr("Alarms, comments and notes")], said)
        self._record.show_content_if(said, tr("No alarm, comment or note from that time."))
        self._draw()

    def _draw(self) -> None:
        precedents, theme, name = self.precedents, colours(), self.tags.currentText()
        asked, in_days = precedents.asked, precedents.horizon > 2 * _DAY
        unit = _DAY if in_days else _HOUR
        x = asked.values.index / unit
        axis = tr("Days before and after") if in_days else tr("Hours before and after")
        self.chart.restart(axis, shorten(precedents.tags[name].label))
        is_target = name == precedents.target.name
        self.chart.line(x, asked.values[name], theme.reading, self._own_name, width=3).setZValue(1)
        if is_target and (forecast := precedents.forecast):
            ahead = (pd.DatetimeIndex([forecast.origin, *forecast.times]) - asked.origin) / unit
            self.chart.band(ahead, forecast, theme.muted, tr("Forecast"), dashed=True)
        for situation, colour in zip(precedents.found, (*theme.series[:4], theme.series[5]), strict=False):
            is_chosen = situation is self._chosen
            pen = translucent(colour, 1 if is_chosen or situation.is_close else 0.45)
            self.chart.line(x, situation.values[name], pen, f"{situation.origin:%Y-%m-%d}", width=3 if is_chosen else 1)
        self.chart.mark_origin(0)
        self.chart.mark_limits(precedents.limits if is_target else (), precedents.target.unit, asked.then.iloc[0])
        self.chart.setXRange(x[0], x[-1], padding=0)


def _fit_height(table: TableView) -> None:
    """Give a short table just the height of its rows."""
    rows = table.verticalHeader().length()
    table.setFixedHeight(table.horizontalHeader().sizeHint().height() + rows + 2 * table.frameWidth() + 2)
