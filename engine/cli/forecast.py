"""The `clearwell forecast` command."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from engine.advice.comparison import WhatIf
from engine.alarms.wording.limits import describe_limit
from engine.cli.shared import options
from engine.cli.shared.changes import service_for
from engine.cli.shared.output import note, output_csv, progress_bar
from engine.cli.shared.watches import chosen_watch
from engine.domain.display.numbers import format_chance
from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.watching.watches import Watch
from engine.workflows.advice.plans import describe_plan, use_as_plan
from engine.workflows.advice.what_if import Planner
from engine.workflows.data.watches import find_tag
from engine.workflows.forecasts.forecasting import Forecaster
from engine.workflows.forecasts.headlines import cautions, forecast_table
from engine.workflows.plants.opening import open_plant
from engine.workflows.workspace import Workspace


def command(
    plant: options.Plant,
    target: options.Target,
    step: options.Step = None,
    horizon: options.Horizon = None,
    model: options.Model = None,
    courses: Annotated[
        list[str] | None,
        typer.Option(
            "--if",
            metavar="TAG=VALUE",
            help="A what-if, which stores nothing: a tag known in advance, at one value or at 1,2,3 for each step.",
        ),
    ] = None,
    as_plan: Annotated[bool, typer.Option("--use-as-plan", help="Save the --if values as the plan.")] = False,
    by: options.By = "",
    comment: options.Comment = "",
    out: options.Out = None,
) -> None:
    """Forecast a tag from its last complete step: the median and the central 90 % interval."""
    if as_plan and not courses:
        raise ClearwellError(tr("--use-as-plan saves a what-if. Give one with --if TAG=VALUE."))
    given = [_read_course(text) for text in courses or ()]
    with open_plant(plant) as workspace:
        watch = chosen_watch(workspace, target, step, horizon, model)
        if given:
            what_if = _try(workspace, watch, given, out)
            if as_plan:
                _save(workspace, what_if, by, comment)
            return
        with progress_bar() as progress:
            forecast = Forecaster(workspace, watch).forecast(progress)
        output_csv(workspace, forecast_table(forecast), out)
        note(*cautions(forecast, workspace.clock.now()))


def _read_course(text: str) -> tuple[str, list[float]]:
    name, _, values = text.rpartition("=")
    try:
        if name.strip():
            return name.strip(), [float(value) for value in values.split(",")]
    except ValueError:
        pass
    raise ClearwellError(tr('"{text}" is not a what-if. Write it like Dose=2.5, with no unit.', text=text))


def _try(workspace: Workspace, watch: Watch, given: Sequence[tuple[str, list[float]]], out: Path | None) -> WhatIf:
    by_tag = {find_tag(workspace, name): values for name, values in given}
    if len(by_tag) < len(given):
        raise ClearwellError(tr("Give --if only once for each tag."))
    with progress_bar() as progress:
        planner = Planner(workspace, watch, progress.part(0, 0.9))
        what_if = planner.what_if({planner.lever(tag): each for tag, each in by_tag.items()}, progress.part(0.9, 1))
    output_csv(workspace, what_if.table, out)
    note(what_if.conclusion)
    for each in what_if.chances:
        note(f"{describe_limit(each.limit)} · {format_chance(each.present)} → {format_chance(each.tried)}")
    note(*what_if.cautions, *cautions(what_if.tried, workspace.clock.now()))
    return what_if


def _save(workspace: Workspace, what_if: WhatIf, by: str, comment: str) -> None:
    note(describe_plan(workspace, what_if))
    use_as_plan(workspace, what_if, by, comment)
    with progress_bar() as progress:
        service_for(workspace).follow_change(progress)
    note(tr("The plan is saved. `undo` takes it back."))
