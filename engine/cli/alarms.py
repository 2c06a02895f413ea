"""The `clearwell alarms` commands: list, acknowledge, shelve, and look back."""

from typing import Annotated

import pandas as pd
import typer

from engine.alarms.wording.alarms import describe_entry, describe_with_note
from engine.alarms.wording.limits import describe_limit, describe_replay
from engine.alarms.wording.names import describe_state, name_of
from engine.cli.shared import options
from engine.cli.shared.changes import checked_plant
from engine.cli.shared.output import output_csv, print_table, progress_bar
from engine.domain.clock import format_time
from engine.domain.durations import parse_duration
from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.workflows.alarms import handling, shelving
from engine.workflows.alarms.limits import get_limit
from engine.workflows.alarms.review import USUAL_PROBABILITIES, replay_rows, replay_table, replay_warnings
from engine.workflows.plants.opening import open_plant
from engine.workflows.workspace import Workspace

command = typer.Typer(help="List, acknowledge, shelve and replay alarms.", no_args_is_help=True, rich_markup_mode=None)

_NUMBERS = typer.Argument(metavar="NUMBER...", help="As `alarms list` shows them.")
Numbers = Annotated[list[int], _NUMBERS]
SinceOption = Annotated[str | None, typer.Option(metavar="TIME", help="Leave out what is older.")]


@command.command("list")
def list_alarms(
    plant: options.Plant,
    history: Annotated[bool, typer.Option("--history", help="Include those that are over.")] = False,
    since: SinceOption = None,
    out: options.Out = None,
) -> None:
    """Show the alarms that stand or wait to be acknowledged."""
    with checked_plant(plant) as workspace:
        found, now = handling.open_alarms(workspace), workspace.clock.now()
        if history or since:
            found = [record.alarm for record in handling.alarm_history(workspace, _time(workspace, since))]
        rows = [
            (
                alarm.id,
                name_of(alarm.kind),
                name_of(alarm.priority),
                describe_state(alarm),
                alarm.condition.started,
                describe_with_note(alarm.condition, now),
            )
            for alarm in found
        ]
        if out:
            columns = ["number", "kind", "priority", "state", "began", "alarm"]
            output_csv(workspace, pd.DataFrame(rows, columns=columns), out)
        elif rows:
            headings = [tr("Number"), tr("Kind"), tr("Priority"), tr("State"), tr("Began"), tr("Alarm")]
            print_table(headings, [(*cells, format_time(began), text) for *cells, began, text in rows])
        else:
            print(tr("No alarms."))


@command.command()
def acknowledge(
    plant: options.Plant,
    numbers: Annotated[list[int] | None, _NUMBERS] = None,
    every: Annotated[bool, typer.Option("--all", help="All that were waiting when they were last listed.")] = False,
    by: options.By = "",
    comment: options.Comment = "",
) -> None:
    """Acknowledge alarms, with a name and a comment."""
    if not numbers and not every:
        raise ClearwellError(tr("Give the numbers of the alarms, or --all."))
    with open_plant(plant) as workspace:
        numbers = numbers or [alarm.id for alarm in handling.open_alarms(workspace) if alarm.needs_acknowledging]
        handling.acknowledge(workspace, numbers, by, comment)
    print(tr("Acknowledged: {count}.", count=len(set(numbers))))


@command.command()
def shelve(
    plant: options.Plant,
    numbers: Numbers,
    duration: Annotated[str, typer.Option("--for", metavar="D", help="How long, such as 8h.")],
    by: options.By = "",
    comment: options.Comment = "",
) -> None:
    """Silence alarms, and their recurrences, for a while."""
    with open_plant(plant) as workspace:
        span = parse_duration(duration)
        shelving.shelve(workspace, numbers, span, by, comment)
        print(tr("Shelved until {time}.", time=format_time(workspace.clock.now() + span)))


@command.command("out-of-service")
def out_of_service(plant: options.Plant, numbers: Numbers, by: options.By = "", comment: options.Comment = "") -> None:
    """Silence the tags or sources behind these alarms until they are restored."""
    with open_plant(plant) as workspace:
        shelving.take_out_of_service(workspace, numbers, by, comment)
    print(tr("Taken out of service"))


@command.command()
def restore(plant: options.Plant, numbers: Numbers, by: options.By = "", comment: options.Comment = "") -> None:
    """Unshelve alarms, or return their tags or sources to service."""
    with open_plant(plant) as workspace:
        for number in numbers:
            while suppression := handling.alarm_record(workspace, number).alarm.suppression:
                shelving.end_suppression(workspace, suppression.target, by, comment)
    print(tr("They can sound again."))


@command.command()
def journal(plant: options.Plant, since: SinceOption = None, out: options.Out = None) -> None:
    """Write the journal as CSV: what happened to alarms and limits, and who did it."""
    with checked_plant(plant) as workspace:
        rows = [
            (each.time, each.event, each.alarm_id, each.subject, each.by, each.comment, describe_entry(each))
            for each in handling.journal_entries(workspace, _time(workspace, since))
        ]
        columns = ["time", "event", "alarm", "subject", "name", "comment", "details"]
        output_csv(workspace, pd.DataFrame(rows, columns=columns), out)


@command.command()
def replay(
    plant: options.Plant,
    number: Annotated[int, typer.Argument(metavar="LIMIT", help="The limit's number, as `limits list` shows it.")],
    warn_at: Annotated[
        list[int] | None, typer.Option(metavar="PERCENT", min=1, max=99, help="A warning probability to score.")
    ] = None,
    test_from: options.TestFrom = None,
    out: options.Out = None,
) -> None:
    """Count the past breaches that forecasts would have warned of, and the false warnings, beside a plain pre-alarm."""
    probabilities = [percent / 100 for percent in warn_at] if warn_at else USUAL_PROBABILITIES
    with open_plant(plant) as workspace:
        limit = get_limit(workspace, number)
        with progress_bar() as progress:
            past = replay_warnings(workspace, limit, _time(workspace, test_from), progress)
        if out:
            output_csv(workspace, replay_table(past, probabilities), out)
    print(f"{describe_limit(limit)}\n{describe_replay(past)}")
    print_table(*replay_rows(past, probabilities))


def _time(workspace: Workspace, text: str | None) -> pd.Timestamp | None:
    return workspace.clock.parse(text) if text else None
