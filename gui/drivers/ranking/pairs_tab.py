"""Shows the heat maps of papers A and B, and the scatter plot behind any of their cells."""

from functools import partial

import pyqtgraph as pg
from PySide6.QtWidgets import QGridLayout

from engine.domain.language import tr
from engine.selection.measures.distance_correlation import describe_band
from engine.selection.relations import Relations
from engine.workflows.analysis.ranking import relate_tags
from gui.plots.heat_map import HeatMap
from gui.plots.plot import Plot, with_unit
from gui.session import PlantSession
from gui.tabs import CalculatedTab
from gui.theme import colours, translucent
from gui.widgets.basics import STRETCH, button, drop_down, label, row


class PairsTab(CalculatedTab):
    _relations: Relations

    def __init__(self, session: PlantSession) -> None:
        super().__init__(session)
        measures = tr("Distance correlation (DCC)"), tr("Maximal information (MIC)")
        self.measures = drop_down(measures, on_pick=self._show_map)
        self.heat_map = HeatMap()
        self.heat_map.cell_clicked.connect(self._show_pair)
        self.scatter = Plot()
        self.points = pg.ScatterPlotItem(size=4, pen=None, brush=translucent(colours().accent, 0.4))
        self.scatter.addItem(self.points)
        self.verdict = label()

        layout = QGridLayout(self.content)
        layout.setContentsMargins(0, 0, 0, 0)
        hint = label(tr("At the same time, with no lag. Click a cell to plot it."), "muted")
        layout.addLayout(row(self.measures, hint, STRETCH), 0, 0)
        layout.addLayout(row(self.verdict, STRETCH, button(tr("Update"), self.refresh)), 0, 1)
        layout.addWidget(self.heat_map, 1, 0)
        layout.addWidget(self.scatter, 1, 1)
        layout.setColumnStretch(0, 3)
        layout.setColumnStretch(1, 2)

    def refresh(self) -> None:
        self.calculate(tr("Comparing tags"), partial(relate_tags, self.session.workspace), self._show)

    def _show(self, relations: Relations) -> None:
        self._relations = relations
        self._show_map()
        self._show_pair(0, 1)

    def _show_map(self) -> None:
        matrix = (self._relations.dcc, self._relations.mic)[self.measures.currentIndex()]
        self.heat_map.show_values(list(matrix), matrix.to_numpy(), darkest=1, decimals=2)

    def _show_pair(self, up: int, across: int) -> None:
        relations = self._relations
        pair = relations.sample.iloc[:, [across, up]].dropna()
        self.points.setData(*pair.to_numpy().T)
        self.scatter.set_labels(*(with_unit(name, relations.units[name]) for name in pair.columns))
        self.scatter.enableAutoRange()
        dcc, mic = relations.dcc.iat[up, across], relations.mic.iat[up, across]
        self.verdict.setText(
            tr("DCC {dcc} ({band}), MIC {mic}", dcc=f"{dcc:.2f}", band=describe_band(dcc), mic=f"{mic:.2f}")
        )
