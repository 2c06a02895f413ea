"""Shows descriptive statistics for every tag, with a histogram, box plots and the Pearson matrix."""

import pandas as pd

from engine.cleaning.statistics import PlantStatistics, TagStatistics
from engine.domain.language import tr, translatable
from engine.service.events import Change
from engine.workflows.analysis.statistics import plant_statistics
from gui.data.statistics.distribution_plots import BoxPlots, Histogram
from gui.data.tab import DataTab
from gui.plots.heat_map import HeatMap
from gui.session import PlantSession
from gui.widgets.basics import STRETCH, button, column, drop_down, label, panel, row, splitter, tab_widget
from gui.widgets.table import TableView

_STEPS = {translatable("of daily means"): pd.Timedelta(days=1), translatable("of hourly means"): pd.Timedelta(hours=1)}
# The most tags in the box plots and the matrix: a judgement of how many names and numbers stay legible.
_MOST_DRAWN = 12
# The conventional level, below which the Shapiro-Wilk test rejects a normal distribution.
_SIGNIFICANCE = 0.05


class StatisticsTab(DataTab):
    uses_period = True

    def __init__(self, session: PlantSession) -> None:
        super().__init__(session)
        self.statistics: PlantStatistics | None = None
        self.table = TableView()
        self.table.selection_changed.connect(self._draw)
        self.histogram, self.boxes, self.pearson = Histogram(), BoxPlots(), HeatMap()
        self.step = drop_down(map(tr, _STEPS), on_pick=self.refresh)
        self.plots = tab_widget(
            {self.histogram: tr("Histogram"), self.boxes: tr("Box plots"), self.pearson: tr("Pearson matrix")}
        )
        self.plots.currentChanged.connect(lambda: self._draw())
        self.caption = label(variant="muted")
        self._lay_out()

    def refresh(self) -> None:
        workspace, length = self.session.workspace, self.selection.length
        step = list(_STEPS.values())[self.step.currentIndex()]
        self.pages.calculate(
            tr("Working out statistics"),
            lambda progress: plant_statistics(workspace, length, step, progress),
            self._show,
        )

    def note_change(self, change: Change) -> None:
        """Leave new readings until the tab is next opened, since a large plant takes seconds to describe."""
        if self.isVisible() and self.pages.has_content:
            self._outdated |= bool(change & self.depends_on)
        else:
            super().note_change(change)

    def _lay_out(self) -> None:
        body = splitter(self.table, self.plots, [370, 630])
        self.plots.setCornerWidget(panel(row(self.caption, self.step, margins=False)))
        note = tr("Without faults and held repeats. Shapiro-Wilk uses up to 5,000 readings, spread over the period.")
        top = row(label(note, "muted"), STRETCH, button(tr("Update"), self.refresh))
        self.content.setLayout(column(top, body, grow=body))

    def _show(self, statistics: PlantStatistics) -> None:
        if not statistics.descriptions:
            self.pages.show_advice(tr("There are no sound readings in this period. Choose a longer one above."))
            return
        chosen = min([*self.table.selected_rows(), len(statistics.descriptions) - 1]) if self.statistics else 0
        self.statistics = statistics
        headings = [tr("Tag"), tr("Count"), tr("Mean"), tr("SD"), tr("Lowest"), "25 %", tr("Median"), "75 %"]
        headings += [tr("Highest"), tr("Skewness"), tr("Excess kurtosis"), "Shapiro-Wilk W", "p", tr("Normal?")]
        self.table.show_rows(headings, [_cells(each) for each in statistics.descriptions])
        self.table.selectRow(chosen)

    def _draw(self) -> None:
        if not self.statistics or not self.table.selected_rows():
            return
        descriptions, plot = self.statistics.descriptions, self.plots.currentWidget()
        chosen = descriptions[self.table.selected_rows()[0]]
        # With many tags, those that go most closely with the chosen one.
        closeness = self.statistics.pearson[chosen.tag.name].abs().fillna(0)
        closeness[chosen.tag.name] = 2
        closest = set(closeness.nlargest(_MOST_DRAWN).index)
        drawn = [each for each in descriptions if each.tag.name in closest]
        if plot is self.histogram:
            self.histogram.show_description(chosen)
        elif plot is self.boxes:
            self.boxes.show_descriptions(drawn)
        else:
            names = [each.tag.name for each in drawn]
            self.pearson.show_values(names, self.statistics.pearson.loc[names, names].to_numpy(), 1, 2)
        some = plot is not self.histogram and len(drawn) < len(descriptions)
        self.caption.setText(tr("The chosen tag and those most correlated with it") if some else "")
        self.step.setVisible(plot is self.pearson)


def _cells(each: TagStatistics) -> list[object]:
    box, p = each.box, each.shapiro_p
    spread = [each.deviation, each.lowest, box.lower_quartile, box.median, box.upper_quartile, each.highest]
    test: list[object] = [None] * 3
    if p is not None:
        test = [
            each.shapiro_w,
            "< 0.001" if p < 0.001 else f"{p:.3f}",
            tr("No") if p < _SIGNIFICANCE else tr("Plausibly"),
        ]
    return [each.tag.label, each.count, each.mean, *spread, each.skewness, each.kurtosis, *test]
