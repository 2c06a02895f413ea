"""Which models there are, and which one is in service for a tag."""

from collections.abc import Sequence
from dataclasses import replace

from engine.domain.display.numbers import format_value
from engine.domain.errors import ClearwellError, NotEnoughHistoryError
from engine.domain.forecasts import ModelChoice
from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.domain.watching.alarms import Event
from engine.domain.watching.watches import Watch
from engine.forecasting.evaluation.scores import Score, SimpleRule
from engine.forecasting.features.recipes import choice_named, choice_names, choice_title
from engine.models.registry import MODELS, make_model
from engine.plant.tags import get_tag
from engine.workflows.analysis.study_records import measured_scores
from engine.workflows.analysis.tuning import past_tunings
from engine.workflows.data.watches import save_watch, watch_of
from engine.workflows.forecasts.grids import resolve_timing
from engine.workflows.forecasts.headlines import worse_than_simple_rule
from engine.workflows.signing import journal_change
from engine.workflows.workspace import Workspace

_QUICK_MODELS = ("auto", "seasonal", "linear", "xgboost")


def usual_rivals(workspace: Workspace, tag_id: int) -> list[ModelChoice]:
    """List the models that a leaderboard compares unless others are chosen."""
    return models_on_offer(workspace, tag_id, _QUICK_MODELS)


def models_on_offer(workspace: Workspace, tag_id: int, names: Sequence[str] = choice_names()) -> list[ModelChoice]:
    """List the model in service, the one before it, any that were tuned, and then those named."""
    watch = watch_of(workspace, tag_id)
    tuned = (tuning.best for tuning in past_tunings(workspace, tag_id))
    choices = [watch.model, watch.previous_model, *tuned, *map(choice_named, names)]
    return [choice for index, choice in enumerate(choices) if choice and choice not in choices[:index]]


def unavailable_models(workspace: Workspace, progress: Progress) -> tuple[str, ...]:
    """Name the networks if TensorFlow does not load here. On an old processor it ends the child that tries."""
    networks = tuple(name for name, entry in MODELS.items() if entry.path.startswith("networks."))
    try:
        workspace.heavy.run(_load, networks[0], progress=progress)
    except ClearwellError:
        return networks
    return ()


def previous_model(workspace: Workspace, tag_id: int) -> ModelChoice:
    previous = watch_of(workspace, tag_id).previous_model
    if previous is None:
        raise ClearwellError(tr("No other model has been in service for this tag."))
    return previous


def describe_change(workspace: Workspace, tag_id: int, choice: ModelChoice) -> str:
    """Say what will follow from putting this model in service, and how its error compares where that was measured."""
    watch, tag = watch_of(workspace, tag_id), get_tag(workspace.plant, tag_id)
    names = {"model": choice_title(choice), "present": choice_title(watch.model), "tag": tag.name}
    if choice == watch.model:
        return tr("{model} is in service for {tag} already, so nothing will change.", **names)
    sentences = [tr("The forecasts, risks and warnings of {tag} will come from {model} instead of {present}.", **names)]
    score, present = _scores(workspace, watch, [choice, watch.model])
    if score is None:
        unmeasured = tr("Its error has not been measured on this tag, so it may be worse. Compare models to find out.")
        return " ".join([*sentences, unmeasured])
    sentences.append(
        tr(
            "On {count} past readings it was typically off by {error}, and repeating the last reading by {last}.",
            count=score.count,
            error=format_value(score.errors.mae, tag.unit, 2),
            last=format_value(score.rules[SimpleRule.PERSISTENCE].mae, tag.unit, 2),
        )
    )
    if present:
        error = format_value(present.errors.mae, tag.unit, 2)
        sentences.append(tr("The present model was off by {error}.", error=error))
    return " ".join([*sentences, *worse_than_simple_rule(score.gain)])


def put_in_service(workspace: Workspace, tag_id: int, choice: ModelChoice, by: str, comment: str = "") -> None:
    """Change the tag's model, and record in the journal who did it and what they were told."""
    with workspace.plant.transaction():
        watch, tag = watch_of(workspace, tag_id), get_tag(workspace.plant, tag_id)
        if choice != watch.model:
            told = describe_change(workspace, tag_id, choice)
            journal_change(workspace, Event.MODEL_CHANGED, tag.name, by, comment, told)
            save_watch(workspace, replace(watch, model=choice, previous_model=watch.model))


def save_forecast_settings(workspace: Workspace, watch: Watch) -> None:
    """Save a watch's step, horizon and estimate, unless the step and horizon cannot be used for its tag."""
    resolve_timing(workspace, watch)
    save_watch(workspace, watch)


def _scores(workspace: Workspace, watch: Watch, choices: list[ModelChoice]) -> list[Score | None]:
    try:
        timing = resolve_timing(workspace, watch)
    except NotEnoughHistoryError:
        return [None] * len(choices)
    return measured_scores(workspace, watch.tag_id, timing.step, timing.steps, choices)


def _load(name: str, progress: Progress) -> None:
    make_model(name, {})
