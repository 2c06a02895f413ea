"""The watch that a command works on, and changing its model."""

from dataclasses import replace

from engine.domain.durations import parse_duration
from engine.domain.forecasts import ModelChoice
from engine.domain.language import tr
from engine.domain.watching.watches import Watch
from engine.forecasting.features.recipes import choice_named, choice_title
from engine.workflows.data.watches import find_tag, watch_of
from engine.workflows.forecasts.models import describe_change, put_in_service
from engine.workflows.workspace import Workspace


def chosen_watch(
    workspace: Workspace, target: str, step: str | None = None, horizon: str | None = None, model: str | None = None
) -> Watch:
    return with_options(watch_of(workspace, find_tag(workspace, target).id), step, horizon, model)


def with_options(watch: Watch, step: str | None = None, horizon: str | None = None, model: str | None = None) -> Watch:
    """Return the watch with whatever the command's options override."""
    return replace(
        watch,
        step=watch.step if step is None else parse_duration(step),
        horizon=watch.horizon if horizon is None else parse_duration(horizon),
        model=watch.model if model is None or model == watch.model.label else choice_named(model),
    )


def change_model(workspace: Workspace, tag_id: int, choice: ModelChoice, by: str, comment: str) -> None:
    """Say what will follow from the model, and put it in service."""
    print(describe_change(workspace, tag_id, choice))
    put_in_service(workspace, tag_id, choice, by, comment)
    print(tr("{model} is in service.", model=choice_title(choice)))
