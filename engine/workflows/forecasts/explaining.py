"""Why a forecast is what it is, and what a model leans on over many forecasts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.domain.display.numbers import format_value
from engine.domain.durations import describe_duration, format_duration
from engine.domain.errors import ClearwellError
from engine.domain.forecasts import Forecast, InputRole
from engine.domain.language import tr
from engine.domain.measurements.grid import Grid
from engine.domain.progress import Progress
from engine.domain.watching.watches import Watch
from engine.explanation.wording import source_name
from engine.forecasting.attribution import Attribution, attribute
from engine.forecasting.serving import FORECASTER
from engine.forecasting.training.trained import MOST_ROWS
from engine.workflows.alarms.limits import limits_of
from engine.workflows.data.watches import watch_of
from engine.workflows.forecasts.estimating import Estimator
from engine.workflows.forecasts.forecasting import Forecaster
from engine.workflows.forecasts.grids import load_grid
from engine.workflows.forecasts.headlines import cautions, headline
from engine.workflows.forecasts.updates import current_forecast
from engine.workflows.workspace import Workspace

_ORIGINS = 200  # past forecasts that are explained; a judgement, enough to fill a plot in seconds


@dataclass(frozen=True)
class CurrentForecast:
    """A tag's latest forecast or estimate, with what to know before leaning on it."""

    forecast: Forecast
    step: int
    """The point that the Overview's sentence speaks of."""
    cautions: list[str]


@dataclass(frozen=True)
class Influences:
    """The model's SHAP values at origins spread over its history. Sources are indexed as in `shap.tags`."""

    target: str
    unit: str
    step: pd.Timedelta
    names: tuple[str, ...]
    level_labels: tuple[str, ...]
    """What each source's `shap.levels` are, with the unit."""
    shap: Attribution

    @property
    def steps(self) -> int:
        return self.shap.values.shape[1]

    def mean_sizes(self, step: int) -> np.ndarray:
        """Return each source's mean absolute SHAP value at this step ahead."""
        return np.abs(self.shap.values[:, step]).mean(axis=0)

    def by_size(self, step: int) -> list[int]:
        """Order the sources from the most influential at this step ahead to the least."""
        return np.argsort(-self.mean_sizes(step), kind="stable").tolist()

    def conclusion(self, step: int) -> str:
        """Name the input that the model leans on most at this step ahead, with the usual size of its part."""
        first, sizes = self.by_size(step)[0], self.mean_sizes(step)
        if not sizes[first]:
            return tr("This model leans on none of its inputs.")
        values = {"span": describe_duration(self.step * (step + 1)), "size": format_value(sizes[first], self.unit, 2)}
        return tr(
            "{span} ahead, the model leans most on: {tag}, by {size} on average.", tag=self.names[first], **values
        )

    def mean_interactions(self, step: int) -> np.ndarray | None:
        """Return each pair's mean absolute interaction, both halves together. A source with itself is NaN."""
        if self.shap.interactions is None:
            return None
        sizes = np.abs(self.shap.interactions[:, step]).mean(axis=0)
        return np.where(np.eye(len(sizes), dtype=bool), np.nan, sizes + sizes.T)


def current_explanations(workspace: Workspace, tag_id: int) -> list[CurrentForecast]:
    """Return the tag's latest forecast and then its latest estimate, as far as it has them."""
    now, limits = workspace.clock.now(), limits_of(workspace, tag_id)
    kinds = (Forecaster, Estimator) if watch_of(workspace, tag_id).estimate else (Forecaster,)
    issued = filter(None, (current_forecast(workspace, tag_id, kind) for kind in kinds))
    return [CurrentForecast(each, headline(each, limits, now).step, cautions(each, now)) for each in issued]


def explain_many(workspace: Workspace, watch: Watch, progress: Progress) -> Influences:
    """Explain forecasts from across the history, after training the model if it needs it."""
    model = Forecaster(workspace, watch).ready_model(progress.part(0, 0.4))
    grid = load_grid(workspace, watch, last_rows=MOST_ROWS, progress=progress.part(0.4, 0.5))
    return workspace.heavy.run(_influences, model, grid, progress=progress.part(0.5, 1))


def step_at(forecast: Forecast, ahead: pd.Timedelta) -> int:
    """Find the index of the forecast's point that is nearest to that long after the origin."""
    aheads = pd.DatetimeIndex(forecast.times) - forecast.origin
    # Half a step of slack, as a day with a clock change is not 24 hours long.
    if not aheads[0] / 2 <= ahead <= aheads[-1] + aheads[0] / 2:
        raise ClearwellError(
            tr(
                "The forecast runs from {first} to {last} ahead. Choose a time between them, or a longer horizon.",
                first=format_duration(aheads[0]),
                last=format_duration(aheads[-1]),
            )
        )
    return int(abs(aheads - ahead).argmin())


def explanation_table(forecast: Forecast) -> pd.DataFrame:
    """Tabulate the explanation. For each point of the forecast, the rows' `value` adds up to `forecast`."""
    explanation = forecast.explanation
    parts = [("", "base", explanation.base), *((c.tag, str(c.role), c.values) for c in explanation.contributions)]
    rows = [
        (forecast.origin, time, forecast.median[step], tag, role, values[step], forecast.unit)
        for step, time in enumerate(forecast.times)
        for tag, role, values in parts
    ]
    return pd.DataFrame(rows, columns=["origin", "time", "forecast", "tag", "role", "value", "unit"])


def _influences(model: bytes, grid: Grid, progress: Progress) -> Influences:
    progress.report(0, tr("Explaining past forecasts"))
    shap = attribute(FORECASTER.restore(model), grid, _ORIGINS, progress)
    sources = list(zip(shap.tags, shap.roles, strict=True))
    names = tuple(source_name(tag, role) for tag, role in sources)
    labels = tuple(
        tr("Hour of the day") if role is InputRole.CALENDAR else grid.tags[tag].label for tag, role in sources
    )
    return Influences(grid.target, grid.tags[grid.target].unit, grid.step, names, labels, shap)
