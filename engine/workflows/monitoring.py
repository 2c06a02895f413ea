"""Keeping every watched tag's forecast and estimate current. One tag's trouble never stops another's."""

from collections.abc import Callable

from engine.domain.errors import ClearwellError
from engine.domain.forecasts import Forecast
from engine.domain.progress import Progress
from engine.domain.watches import Watch
from engine.plant.connection import PlantFileError
from engine.plant.forecasts import latest_forecast
from engine.plant.records import Records
from engine.workflows.estimating import Estimator, for_estimates
from engine.workflows.forecasting import Forecaster
from engine.workflows.watches import list_watches
from engine.workflows.workspace import Workspace

_OBSTACLES = Records("forecast obstacle", str)


def update_forecasts(workspace: Workspace, progress: Progress) -> None:
    """Forecast with the models as they are, which never waits for training."""
    _for_each_model(workspace, lambda model, part: model.issue(part) is not None, progress)


def any_model_is_due(workspace: Workspace, progress: Progress) -> bool:
    due = []
    _for_each_model(workspace, lambda model, part: due.append(model.is_due(part)), progress)
    return any(due)


def refit_models(workspace: Workspace, progress: Progress) -> None:
    """Train each model that is missing or due, and forecast with it. Each forecast is reported as a partial."""

    def refit(model: Forecaster, part: Progress) -> bool:
        part.report(1, partial=model.forecast(part))
        return True

    _for_each_model(workspace, refit, progress)


def current_forecast(workspace: Workspace, tag_id: int, *, estimate: bool = False) -> Forecast | None:
    if forecast_obstacle(workspace, tag_id, estimate=estimate):
        return None
    return latest_forecast(workspace.plant, tag_id, estimate=estimate)


def forecast_obstacle(workspace: Workspace, tag_id: int, *, estimate: bool = False) -> str:
    """Why the tag cannot be forecast, such as too little history; empty if it can."""
    return _OBSTACLES.get(workspace.plant, _key(tag_id, estimate)) or ""


def _for_each_model(
    workspace: Workspace, act: Callable[[Forecaster, Progress], bool | None], progress: Progress
) -> None:
    """`act` returns true once it has issued a forecast."""
    watches = [watch for _, watch in list_watches(workspace)]
    jobs = [(watch, False) for watch in watches] + [(watch, True) for watch in watches if watch.estimate]
    for index, (watch, estimate) in enumerate(jobs):
        try:
            model = Estimator(workspace, for_estimates(watch)) if estimate else Forecaster(workspace, watch)
            if act(model, progress.share(index, len(jobs))):
                _note_obstacle(workspace, watch, estimate, "")
        except PlantFileError:
            raise
        except ClearwellError as obstacle:
            _note_obstacle(workspace, watch, estimate, str(obstacle))


def _note_obstacle(workspace: Workspace, watch: Watch, estimate: bool, obstacle: str) -> None:
    if obstacle != forecast_obstacle(workspace, watch.tag_id, estimate=estimate):
        _OBSTACLES.put(workspace.plant, _key(watch.tag_id, estimate), obstacle)


def _key(tag_id: int, estimate: bool) -> str:
    return f"{tag_id}/{'estimate' if estimate else 'forecast'}"
