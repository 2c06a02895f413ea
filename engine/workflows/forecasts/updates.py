"""Keeping every watched tag's forecast and estimate current. One tag's trouble never stops another's."""

import logging
from collections.abc import Callable, Collection
from typing import Any

from engine.domain.errors import CancelledError, ClearwellError, NotEnoughHistoryError, PlantFileError
from engine.domain.forecasts import Forecast
from engine.domain.language import from_stored_text, to_stored_text, tr
from engine.domain.progress import Progress
from engine.domain.watching.watches import Watch
from engine.plant.records import Records
from engine.workflows.data.watches import list_watches
from engine.workflows.forecasts.estimating import Estimator
from engine.workflows.forecasts.forecasting import Forecaster
from engine.workflows.forecasts.predictor import Predictor
from engine.workflows.workspace import Workspace

_OBSTACLES: Records[Any] = Records("forecast obstacle", Any)
"""Why a tag has no forecast, in the form that `to_stored_text` gives. Earlier releases stored the finished sentence."""
_FAILURES = Records("forecast failure", int)
"""Holds the tag's id under a key for each step of its forecasting that failed when it was last tried."""


def update_forecasts(workspace: Workspace, progress: Progress, unchanged: Collection[int] = ()) -> None:
    """Forecast with the models as they are, which never waits for training. `unchanged` tags keep their forecast."""
    _for_each_model(workspace, "issue", lambda model, part: model.issue(part) is not None, progress, unchanged)


def renew_forecasts(workspace: Workspace, progress: Progress) -> None:
    """Forecast as `update_forecasts` does, but train a model that a change has voided if its forecast can still warn.

    That forecast may rest on readings or settings that are gone, so it cannot be left until the next refit.
    """

    def renew(model: Predictor, part: Progress) -> bool:
        if model.model is None and model.has_current_forecast():
            model.train(part.part(0, 0.9))
        return model.issue(part.part(0.9, 1)) is not None

    _for_each_model(workspace, "issue", renew, progress)


def any_model_is_due(workspace: Workspace, progress: Progress) -> bool:
    """Tell whether any model is missing, is due for a refit, or failed its last one."""
    due = []
    _for_each_model(workspace, "review", lambda model, part: due.append(model.is_due(part)), progress)
    return any(due) or any(key.endswith("refit") for key in _FAILURES.keys(workspace.plant))


def refit_models(workspace: Workspace, progress: Progress) -> None:
    """Train each model that is missing or due, and forecast with it. Each forecast is reported as a partial."""

    def refit(model: Predictor, part: Progress) -> bool:
        part.report(1, partial=model.forecast(part))
        return True

    _for_each_model(workspace, "refit", refit, progress)


def current_forecast(workspace: Workspace, tag_id: int, kind: type[Predictor] = Forecaster) -> Forecast | None:
    """Return the tag's latest forecast or estimate, unless something has since stopped the next one."""
    return None if forecast_obstacle(workspace, tag_id, kind) else kind.log.latest(workspace.plant, tag_id)


def forecast_obstacle(workspace: Workspace, tag_id: int, kind: type[Predictor] = Forecaster) -> str:
    """Say why the tag cannot be forecast or estimated, such as too little history. It is empty if nothing stops it."""
    return from_stored_text(_OBSTACLES.get(workspace.plant, _key(tag_id, kind)) or "")


def forecast_failures(workspace: Workspace) -> set[int]:
    """Give the ids of the tags whose forecasting has failed, as against those that only lack history."""
    return set(_FAILURES.all(workspace.plant))


def _for_each_model(
    workspace: Workspace,
    step: str,
    act: Callable[[Predictor, Progress], bool | None],
    progress: Progress,
    not_forecast: Collection[int] = (),
) -> None:
    """Run one step for every watched tag's models, and record what stopped any of them.

    `act` returns true once it has issued a forecast, which clears that tag's obstacle.
    """
    plant, watches = workspace.plant, [watch for _, watch in list_watches(workspace)]
    jobs: list[tuple[Watch, type[Predictor]]] = [
        *((watch, Forecaster) for watch in watches if watch.tag_id not in not_forecast),
        *((watch, Estimator) for watch in watches if watch.estimate),
    ]
    failed_before, failures = _FAILURES.keys(plant), {}
    for index, (watch, kind) in enumerate(jobs):
        key = f"{_key(watch.tag_id, kind)}/{step}"
        try:
            if act(kind(workspace, kind.settings_of(watch)), progress.share(index, len(jobs))):
                _note_obstacle(workspace, watch.tag_id, kind, "")
        except (CancelledError, PlantFileError):
            raise
        except NotEnoughHistoryError as obstacle:
            _note_obstacle(workspace, watch.tag_id, kind, obstacle)
        except Exception as failure:
            if key not in failed_before:
                logging.getLogger(__name__).exception("Forecasting failed at %s", key)
            failures[key] = watch.tag_id
            reason = failure if isinstance(failure, ClearwellError) else tr("The forecast failed. The log says why.")
            _note_obstacle(workspace, watch.tag_id, kind, reason)
    _FAILURES.put_many(plant, {key: tag_id for key, tag_id in failures.items() if key not in failed_before})
    # A refit does all that the other steps do, so its success settles their failures too.
    for key in failed_before - failures.keys():
        if key.endswith(step) or (step == "refit" and f"{key.rpartition('/')[0]}/refit" not in failures):
            _FAILURES.remove(plant, key)


def _note_obstacle(workspace: Workspace, tag_id: int, kind: type[Predictor], obstacle: object) -> None:
    key, stored = _key(tag_id, kind), to_stored_text(obstacle)
    if stored != (_OBSTACLES.get(workspace.plant, key) or ""):
        _OBSTACLES.put(workspace.plant, key, stored)


def _key(tag_id: int, kind: type[Predictor]) -> str:
    return f"{tag_id}/{kind.record_key}"
