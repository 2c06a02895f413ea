"""Ranking the tags that may bear on a target, and overruling the choice."""

from dataclasses import replace
from enum import StrEnum

import pandas as pd

from engine.domain.errors import ClearwellError
from engine.domain.forecasts import InputRole
from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.domain.watching.watches import Watch
from engine.plant.records import Records
from engine.selection.drivers import Driver, describe_drivers
from engine.selection.features import LATEST_STEPS, level_dataset
from engine.selection.ranking import Ranking, RankingGoal, rank
from engine.selection.relations import Relations, relate
from engine.workflows.data.watches import list_watches, save_watch, watch_of
from engine.workflows.forecasts.grids import load_grid, resolve_timing
from engine.workflows.forecasts.updates import current_forecast
from engine.workflows.workspace import Workspace

_RANKINGS = Records("ranking", Ranking)


class InputOverride(StrEnum):
    """What the engineer has said about a tag as an input."""

    AUTOMATIC = "automatic"
    PINNED = "pinned"
    BARRED = "barred"


def rank_tags(workspace: Workspace, watch: Watch, goal: RankingGoal, progress: Progress) -> Ranking:
    """Rank the candidates, and keep the result in place of the last."""
    grid = load_grid(workspace, watch, last_rows=LATEST_STEPS, progress=progress.part(0, 0.1))
    steps = resolve_timing(workspace, watch).steps
    ranking = workspace.heavy.run(rank, grid, goal, steps, progress=progress.part(0.1, 1))
    _RANKINGS.put(workspace.plant, f"{watch.tag_id}/{goal}", ranking)
    return ranking


def last_ranking(workspace: Workspace, tag_id: int, goal: RankingGoal) -> Ranking | None:
    return _RANKINGS.get(workspace.plant, f"{tag_id}/{goal}")


def main_drivers(workspace: Workspace, tag_id: int, progress: Progress) -> str:
    """Say which way and how soon a tag follows the inputs of its forecast, the strongest first. It loads no model."""
    forecast = current_forecast(workspace, tag_id)
    if forecast is None:
        return ""
    inputs = [each.tag for each in forecast.explanation.contributions if each.role is InputRole.OTHER_TAG]
    grid = load_grid(workspace, watch_of(workspace, tag_id), last_rows=LATEST_STEPS, inputs=inputs, progress=progress)
    lags = level_dataset(grid, progress).lags
    clear = ((name, lags[name]) for name in inputs if name in lags and lags[name].beats_shifted_copy)
    if drivers := [Driver(name, lag.steps * grid.step, lag.direction) for name, lag in clear]:
        return describe_drivers(grid.target, drivers)
    return tr("No input of the forecast clearly leads {tag}.", tag=grid.target)


def ranking_table(ranking: Ranking) -> pd.DataFrame:
    table = ranking.scores.rename_axis("tag").reset_index()
    return table.assign(rank=table.index + 1, selected=[tag.selected for tag in ranking.tags])


def relate_tags(workspace: Workspace, watch: Watch, progress: Progress) -> Relations:
    grid = load_grid(workspace, watch, last_rows=LATEST_STEPS, progress=progress.part(0, 0.1))
    return workspace.heavy.run(relate, grid, progress=progress.part(0.1, 1))


def input_override(watch: Watch, tag_id: int) -> InputOverride:
    if tag_id in watch.barred:
        return InputOverride.BARRED
    return InputOverride.PINNED if tag_id in watch.pinned else InputOverride.AUTOMATIC


def set_input_override(workspace: Workspace, target_id: int, tag_id: int, override: InputOverride) -> None:
    if tag_id == target_id:
        raise ClearwellError(tr("A tag's own past is always an input. Name another tag."))
    with workspace.plant.transaction():
        watch = next((watch for tag, watch in list_watches(workspace) if tag.id == target_id), None)
        if watch is None:
            raise ClearwellError(tr("Watch this tag before you pin or bar its inputs."))
        pinned = {*watch.pinned, tag_id} if override == InputOverride.PINNED else set(watch.pinned) - {tag_id}
        barred = {*watch.barred, tag_id} if override == InputOverride.BARRED else set(watch.barred) - {tag_id}
        save_watch(workspace, replace(watch, pinned=tuple(sorted(pinned)), barred=tuple(sorted(barred))))
