"""Which models there are, and which one is in service for a tag."""

from collections.abc import Sequence
from dataclasses import replace

from engine.domain.errors import ClearwellError
from engine.domain.forecasts import ModelChoice
from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.forecasting.recipes import choice_named, choice_names, describe_choice, describe_departures
from engine.models.protocol import EpochLoss
from engine.models.registry import MODELS, make_model
from engine.workflows.tuning import past_tunings
from engine.workflows.watches import save_watch, watch_of
from engine.workflows.workspace import Workspace

__all__ = [
    "EpochLoss",
    "describe_choice",
    "describe_departures",
    "models_on_offer",
    "put_in_service",
    "restore_previous",
    "unavailable_models",
    "usual_rivals",
]

_QUICK_MODELS = ("auto", "seasonal", "linear", "xgboost")


def usual_rivals(workspace: Workspace, tag_id: int) -> list[ModelChoice]:
    """A leaderboard's rows, unless others are chosen."""
    return models_on_offer(workspace, tag_id, _QUICK_MODELS)


def models_on_offer(workspace: Workspace, tag_id: int, names: Sequence[str] = choice_names()) -> list[ModelChoice]:
    """The one in service, the one before it, any that were tuned, then those named."""
    watch = watch_of(workspace, tag_id)
    tuned = (tuning.best for tuning in past_tunings(workspace, tag_id))
    choices = [watch.model, watch.previous_model, *tuned, *map(choice_named, names)]
    return [choice for index, choice in enumerate(choices) if choice and choice not in choices[:index]]


def unavailable_models(workspace: Workspace, progress: Progress) -> tuple[str, ...]:
    """The networks, if TensorFlow does not load here. On an old processor it ends the child process that tries."""
    networks = tuple(name for name, entry in MODELS.items() if entry.path.startswith("networks."))
    try:
        workspace.heavy.run(_load, networks[0], progress=progress)
    except ClearwellError:
        return networks
    return ()


def put_in_service(workspace: Workspace, tag_id: int, choice: ModelChoice) -> None:
    watch = watch_of(workspace, tag_id)
    if choice != watch.model:
        save_watch(workspace, replace(watch, model=choice, previous_model=watch.model))


def restore_previous(workspace: Workspace, tag_id: int) -> ModelChoice:
    previous = watch_of(workspace, tag_id).previous_model
    if previous is None:
        raise ClearwellError(tr("No other model has been in service for this tag."))
    put_in_service(workspace, tag_id, previous)
    return previous


def _load(name: str, progress: Progress) -> None:
    make_model(name, {})
