"""Shows a study's table, and the plots of its rows."""

import math

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QSplitter, QStyleOptionViewItem, QWidget

from engine.domain.display.numbers import format_percent
from engine.domain.durations import describe_duration
from engine.domain.language import tr, translatable
from engine.forecasting.studies.plans import StudyKind
from engine.forecasting.studies.results import StudyResult
from engine.models.protocol import EpochLoss
from engine.workflows.analysis.studies import Study
from gui.models.error_plots import HorizonPlot, TaylorDiagram
from gui.models.learning_plots import LossCurve
from gui.models.model_styles import SWATCH_PIXELS, row_style, swatch
from gui.models.replay_plots import AgreementPlot, ResidualPlot
from gui.plots.chart import Chart
from gui.plots.plot import with_unit
from gui.session import PlantSession
from gui.widgets.basics import panel, row
from gui.widgets.lazy_tabs import LazyTab, LazyTabs
from gui.widgets.table import Index, TableDelegate, TableView


class StudyView(QSplitter):
    by_horizon = LazyTab(translatable("Error by horizon"), lambda _: HorizonPlot(long_legend=True))
    agreement = LazyTab(translatable("Predicted against observed"), lambda _: AgreementPlot())
    residuals = LazyTab(translatable("Residuals over time"), lambda _: ResidualPlot())
    taylor = LazyTab(translatable("Taylor diagram"), lambda _: TaylorDiagram())
    loss = LazyTab(translatable("Loss curve"), lambda _: LossCurve())

    def __init__(self, session: PlantSession, beside_plots: QWidget) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self.session = session
        self._study: Study | None = None
        self._results: list[StudyResult | None] = []
        """For each row of the table; None for a simple rule, or a row that is still to run."""
        self._learning = False
        self.table, self.tabs = _StudyTable(), LazyTabs(self)
        self.table.selection_changed.connect(lambda: self._draw_built(AgreementPlot, ResidualPlot))
        self.tabs.page_built.connect(self._draw)
        self.addWidget(self.table)
        self.addWidget(panel(row(beside_plots, self.tabs, grow=self.tabs, margins=False)))
        self.setSizes([460, 540])

    @property
    def chosen(self) -> StudyResult | None:
        return self.table.selected_among(self._results)

    def show_study(self, study: Study | None) -> None:
        earlier, chosen = self._study, self.chosen
        self._study = study
        self._fill_table(study)
        if not (study and earlier and study.key == earlier.key):
            for plot in self.tabs.built_pages:
                if isinstance(plot, LossCurve):
                    plot.forget()
            self.tabs.setTabVisible(0, not study or study.kind is not StudyKind.REDUCED)
            self.tabs.setCurrentWidget(self._usual_plot())
        self._draw_built(HorizonPlot, TaylorDiagram, AgreementPlot, ResidualPlot)
        if study is None or not study.results:
            return
        entrants = [result and result.entrant for result in self._results]
        wanted = chosen.entrant if chosen and chosen.entrant in entrants else next(filter(None, entrants))
        self.table.selectRow(entrants.index(wanted))

    def show_loss(self, loss: EpochLoss) -> None:
        """Add to the loss curve. It comes to the front once in each run, and then leaves the choice to the user."""
        if not self._learning:
            self._learning = True
            self.tabs.setCurrentWidget(self.loss)
        self.loss.add(loss)

    def show_plots(self) -> None:
        """Turn from the loss curve back to the results, once the work is over."""
        self._learning = False
        if isinstance(self.tabs.currentWidget(), LossCurve):
            self.tabs.setCurrentWidget(self._usual_plot())

    def _usual_plot(self) -> TaylorDiagram | HorizonPlot:
        return self.taylor if self._study and self._study.task.steps == 1 else self.by_horizon

    def _fill_table(self, study: Study | None) -> None:
        if study is None:
            self._results = []
            self.table.show_rows([], [])
            return
        headings, board = _headings(study), study.scoreboard
        if study.kind is StudyKind.LEADERBOARD and study.results:
            board = board.sort_values("mae", kind="stable")
        rows = [[_cell(name, record[name]) for name in headings] for record in board.to_dict("records")]
        waiting = [[study.label(entrant), *[None] * (len(headings) - 1)] for entrant in study.waiting]
        self._results = [dict(enumerate(study.results)).get(index) for index in board.index] + [None] * len(waiting)
        entrants = [*(result.entrant if result else None for result in self._results[: len(rows)]), *study.waiting]
        self.table.swatches = [swatch(*row_style(study, entrant)) if entrant else None for entrant in entrants]
        for cells, entrant in zip(rows, entrants, strict=False):
            cells[0] = study.label(entrant) if entrant else cells[0]
        self.table.show_rows(list(headings.values()), rows + waiting)

    def _draw_built(self, *kinds: type[Chart]) -> None:
        for plot in self.tabs.built_pages:
            if isinstance(plot, kinds):
                self._draw(plot)

    def _draw(self, plot: Chart) -> None:
        """Draw every row, or in a plot of one row the chosen one. The loss curve is drawn as a run goes on."""
        study, chosen = self._study, self.chosen
        named = [(study.label(r.entrant), row_style(study, r.entrant), r) for r in study.results] if study else []
        if study and named and isinstance(plot, HorizonPlot):
            plot.show_results(named, study.tag.unit)
        elif named and isinstance(plot, TaylorDiagram):
            plot.show_results(named)
        elif study and chosen and isinstance(plot, AgreementPlot):
            plot.show_points(_points_name(study, chosen), chosen.points, study.tag)
        elif study and chosen and isinstance(plot, ResidualPlot):
            plot.show_points(_points_name(study, chosen), chosen.points, study.tag, study.period.until.tz)
        elif not isinstance(plot, LossCurve):
            plot.blank()


class _StudyTable(TableView):
    """A table whose rows begin with their model's colour."""

    def __init__(self) -> None:
        super().__init__()
        self.swatches: list[QIcon | None] = []
        self.setIconSize(QSize(SWATCH_PIXELS, SWATCH_PIXELS))
        self.setItemDelegateForColumn(0, _SwatchDelegate(self))


class _SwatchDelegate(TableDelegate[_StudyTable]):
    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.features |= QStyleOptionViewItem.ViewItemFeature.HasDecoration
        option.icon = self.table.swatches[index.row()] or QIcon()


def _points_name(study: Study, result: StudyResult) -> str:
    name, ahead = study.label(result.entrant), result.points.ahead
    return tr("{model}, {ahead} ahead", model=name, ahead=describe_duration(ahead)) if ahead else name


def _headings(study: Study) -> dict[str, str]:
    unit = study.tag.unit
    tuned = study.kind in (StudyKind.LEADERBOARD, StudyKind.ABLATION)
    return {
        "model": tr("Model"),
        "relative_mae": tr("Against last\nreading"),
        "mae": with_unit("MAE", unit).replace(" ", "\n", 1),
        "mse": f"MSE\n({unit})²" if unit else "MSE",
        "rmse": with_unit("RMSE", unit).replace(" ", "\n", 1),
        "mape": "MAPE\n(%)",
        "r2": "R²",
        "explained_variance": tr("Explained\nvariance"),
        "coverage": tr("90 % band\nheld"),
        "seconds": tr("Training\ntime (s)"),
        **({"settings": tr("Settings")} if tuned else {"inputs": tr("Inputs")}),
    }


def _cell(name: str, value: object) -> object:
    if not isinstance(value, float):
        return value
    if math.isnan(value):
        return None
    formats = {"coverage": format_percent(value), "relative_mae": f"{value:.3f} ×", "seconds": f"{value:.1f}"}
    return formats.get(name, value)
