"""Keeping every watched tag's forecast and estimate current. One tag's trouble never stops another's."""

import logging
from collections.abc import Callable

from engine.domain.errors import CancelledError, ClearwellError, NotEnoughHistoryError, PlantFileError
from engine.domain.forecasts import Forecast
from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.domain.watches import Watch
from engine.plant.forecasts import latest_forecast
from engine.plant.records import Records
from engine.workflows.data.watches import list_watches
from engine.workflows.forecasts.estimating import Estimator, for_estimates
from engine.workflows.forecasts.forecasting import Forecaster
from engine.workflows.workspace import Workspace

_OBSTACLES = Records("forecast obstacle", str)
_FAILURES = Records("forecast failure", int)
"""The tag's id, under a key for each step of its forecasting that failed when it was last tried."""


def update_forecasts(workspace: Workspace, progress: Progress) -> None:
    """Forecast with the models as they are, which never waits for training."""
    _for_each_model(workspace, "issue", lambda model, part: model.issue(part) is not None, progress)


def any_model_is_due(workspace: Workspace, progress: Progress) -> bool:
    due = []
    _for_each_model(workspace, "review", lambda model, part: due.append(model.is_due(part)), progress)
    return any(due) or any(key.endswith("refit") for key in _FAILURES.keys(workspace.plant))


def refit_models(workspace: Workspace, progress: Progress) -> None:
    """Train each model that is missing or due, and forecast with it. Each forecast is reported as a partial."""

    def refit(model: Forecaster, part: Progress) -> bool:
        part.report(1, partial=model.forecast(part))
        return True

    _for_each_model(workspace, "refit", refit, progress)


def current_forecast(workspace: Workspace, tag_id: int, *, estimate: bool = False) -> Forecast | None:
    if forecast_obstacle(workspace, tag_id, estimate=estimate):
        return None
    return latest_forecast(workspace.plant, tag_id, estimate=estimate)


def forecast_obstacle(workspace: Workspace, tag_id: int, *, estimate: bool = False) -> str:
    """Why the tag cannot be forecast, such as too little history; empty if it can."""
    return _OBSTACLES.get(workspace.plant, _key(tag_id, estimate)) or ""


def forecast_failures(workspace: Workspace) -> set[int]:
    """Give the ids of the tags whose forecasting has failed, as against those that only lack history."""
    return set(_FAILURES.all(workspace.plant))


def _for_each_model(
    workspace: Workspace, step: str, act: Callable[[Forecaster, Progress], bool | None], progress: Progress
) -> None:
    """`act` returns true once it has issued a forecast."""
    plant, watches = workspace.plant, [watch for _, watch in list_watches(workspace)]
    jobs = [(watch, False) for watch in watches] + [(watch, True) for watch in watches if watch.estimate]
    failed_before, failures = _FAILURES.keys(plant), {}
    for index, (watch, estimate) in enumerate(jobs):
        key = f"{_key(watch.tag_id, estimate)}/{step}"
        try:
            model = Estimator(workspace, for_estimates(watch)) if estimate else Forecaster(workspace, watch)
            if act(model, progress.share(index, len(jobs))):
                _note_obstacle(workspace, watch, estimate, "")
        except (CancelledError, PlantFileError):
            raise
        except NotEnoughHistoryError as obstacle:
            _note_obstacle(workspace, watch, estimate, str(obstacle))
        except Exception as failure:
            if key not in failed_before:
                logging.getLogger(__name__).exception("Forecasting failed at %s", key)
            failures[key] = watch.tag_id
            said = str(failure) if isinstance(failure, ClearwellError) else tr("The forecast failed. The log says why.")
            _note_obstacle(workspace, watch, estimate, said)
    _FAILURES.put_many(plant, {key: tag_id for key, tag_id in failures.items() if key not in failed_before})
    # A refit does all that the other steps do, so its success settles their failures too.
    for key in failed_before - failures.keys():
        if key.endswith(step) or (step == "refit" and f"{key.rpartition('/')[0]}/refit" not in failures):
            _FAILURES.remove(plant, key)


def _note_obstacle(workspace: Workspace, watch: Watch, estimate: bool, obstacle: str) -> None:
    if obstacle != forecast_obstacle(workspace, watch.tag_id, estimate=estimate):
        _OBSTACLES.put(workspace.plant, _key(watch.tag_id, estimate), obstacle)


def _key(tag_id: int, estimate: bool) -> str:
    return f"{tag_id}/{'estimate' if estimate else 'forecast'}"
