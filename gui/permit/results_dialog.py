"""Shows the results behind a figure, and those that were left out and why."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from PySide6.QtWidgets import QWidget

from engine.alarms.wording.limits import describe_limit
from engine.alarms.wording.names import amount
from engine.domain.language import tr
from engine.domain.measurements.readings import Qualifier
from engine.permits.figures import PeriodFigure
from engine.workflows.permits.compliance import LimitRecord, period_results
from gui.dialogs.base import Dialog
from gui.session import PlantSession
from gui.widgets.basics import STRETCH, button, column, label, row, tab_widget
from gui.widgets.elided_label import ElidedLabel
from gui.widgets.table import TableView


class ResultsDialog(Dialog):
    def __init__(
        self, session: PlantSession, parent: QWidget, record: LimitRecord, period: PeriodFigure, summary: str
    ) -> None:
        super().__init__(parent, tr("Results behind the figure"))
        self._unit = record.tag.unit
        self.went_in, self.left_out = TableView(), TableView()
        self.tabs = tab_widget({self.went_in: tr("Loading…"), self.left_out: ""})
        self.summary = label(summary, "strong", wrap=True)
        subject = ElidedLabel(f"{record.tag.name} · {describe_limit(record.limit)}", "heading", lines=2)
        above = subject, self.summary, label(record.method, "muted", wrap=True)
        self.arrange(column(*above, self.tabs, grow=self.tabs), row(STRETCH, button(tr("Close"), self.accept)))
        self.resize(820, 560)
        self.finished.connect(lambda: session.abandon(self))

        def load() -> tuple[pd.DataFrame, pd.DataFrame]:
            results = period_results(session.workspace, record.tag, period)
            return results[results["counts"]], results[~results["counts"]]

        session.load(self, load, self._show)

    def _show(self, loaded: tuple[pd.DataFrame, pd.DataFrame]) -> None:
        went_in, left_out = loaded
        headings = [tr("Time"), tr("Tag"), f"{tr('Result')} ({self._unit})" if self._unit else tr("Result")]
        self.went_in.show_rows([*headings, tr("Counts as"), tr("Remark")], _Rows(went_in))
        self.left_out.show_rows([*headings, tr("Why it is left out")], _Rows(left_out))
        self.tabs.setTabText(0, tr("Went in ({count})", count=f"{len(went_in):,}"))
        self.tabs.setTabText(1, tr("Left out ({count})", count=f"{len(left_out):,}"))
        self.tabs.setCurrentIndex(int(went_in.empty and not left_out.empty))


class _Rows(Sequence[tuple[object, ...]]):
    """Makes each row only when it is looked at, since a year of an online signal has half a million."""

    def __init__(self, results: pd.DataFrame) -> None:
        self._columns = {name: results[name].array for name in results}

    def __len__(self) -> int:
        return len(self._columns["time"])

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[each] for each in range(*index.indices(len(self)))]
        result = {name: values[index] for name, values in self._columns.items()}
        time = f"{result['time']:%Y-%m-%d}" if result["date_only"] else result["time"]
        qualifier, number = Qualifier(result["qualifier"]), float(result["value"])
        value = qualifier.marking(number, amount(number, "")) if qualifier else number
        counts_as = (float(result["counts_as"]),) if result["counts"] else ()
        return time, result["tag"], value, *counts_as, result["remark"]
