"""The `clearwell notes` commands: write and search the logbook, and hand a shift over."""

from dataclasses import replace
from textwrap import indent
from typing import Annotated

import pandas as pd
import typer

from engine.cli.shared import options
from engine.cli.shared.changes import checked_plant
from engine.cli.shared.output import output_csv, print_table
from engine.domain.clock import format_time
from engine.domain.display.style import SYMBOLS
from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.logbook.handovers import TOPICS, Handover
from engine.domain.logbook.notes import Note
from engine.workflows.data.watches import find_tag, find_tags, list_tags
from engine.workflows.logbook import handovers, notes
from engine.workflows.logbook.gathering import draft_handover
from engine.workflows.plants.opening import open_plant
from engine.workflows.workspace import Workspace

command = typer.Typer(help="Write and search the logbook; hand over.", no_args_is_help=True, rich_markup_mode=None)

Number = Annotated[int, typer.Argument(metavar="NUMBER", help="The note's, as `notes list` shows it.")]
Targets = Annotated[list[str] | None, typer.Option(metavar="TAG", help="A tag that it is about; may be repeated.")]
From = Annotated[str | None, typer.Option("--from", "--time", metavar="TIME", help="The moment, or the span's start.")]
To = Annotated[str | None, typer.Option("--to", metavar="TIME", help="The span's last minute or day.")]
Message = Annotated[str, typer.Option("--comment", metavar="TEXT", help="A message for the other shift.")]

_COLUMNS = ["number", "start", "end", "tags", "text", "by", "written", "state"]
_HANDOVERS_LISTED = 100


@command.command()
def add(
    plant: options.Plant,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="What happened, or what was done.")],
    target: Targets = None,
    first: From = None,
    last: To = None,
    by: options.By = "",
) -> None:
    """Write a note. It is about now and the whole plant, unless a time or tags are given."""
    with open_plant(plant) as workspace:
        tag_ids = [tag.id for tag in find_tags(workspace, target or ())]
        note = notes.add_note(workspace, text, by, *_span(workspace, first, last), tag_ids)
        print(tr("Stored as note {number}.", number=note.id))


@command.command("list")
def list_notes(
    plant: options.Plant,
    search: Annotated[str, typer.Option(metavar="WORDS", help="Only the notes that hold all of these.")] = "",
    target: Annotated[str | None, typer.Option(metavar="TAG", help="Only this tag's, and the whole plant's.")] = None,
    first: Annotated[str | None, typer.Option("--from", metavar="TIME", help="The first minute or day.")] = None,
    last: Annotated[str | None, typer.Option("--to", metavar="TIME", help="The last minute or day.")] = None,
    history: Annotated[bool, typer.Option("--history", help="Also earlier versions and withdrawn notes.")] = False,
    out: options.Out = None,
) -> None:
    """Show the notes, the earliest first."""
    with open_plant(plant) as workspace:
        tags, tag_id = list_tags(workspace), find_tag(workspace, target).id if target else None
        found = notes.list_notes(workspace, *_span(workspace, first, last), tag_id, withdrawn=history)
        versions = [
            (version, "replaced" if version is not note else "withdrawn" if note.withdrawn else "current")
            for note in notes.search_notes(found, tags, search)
            for version in (*(note.earlier if history else ()), note)
        ]
        if out:
            rows = [
                (each.id, each.start, each.end, notes.tag_names(each, tags), each.text, each.by, each.written_at, state)
                for each, state in versions
            ]
            times = dict.fromkeys(("start", "end", "written"), pd.DatetimeTZDtype("us", workspace.clock.tz))
            output_csv(workspace, pd.DataFrame(rows, columns=_COLUMNS).astype(times), out)
        elif versions:
            cells = [
                (each.id, each.when, notes.tag_names(each, tags), *_signed(each, state)) for each, state in versions
            ]
            print_table([tr("Number"), tr("Time"), tr("Tags"), tr("By"), tr("Note")], cells)
        else:
            print(tr("No notes were found."))


@command.command()
def edit(
    plant: options.Plant,
    number: Number,
    text: Annotated[str | None, typer.Argument(metavar="[TEXT]", help="The new text.")] = None,
    target: Targets = None,
    whole_plant: Annotated[bool, typer.Option("--whole-plant", help="Take its tags off.")] = False,
    first: From = None,
    last: To = None,
    withdraw: Annotated[bool | None, typer.Option("--withdraw/--restore", help="Strike it out, or undo that.")] = None,
    by: options.By = "",
) -> None:
    """Change a note, or strike it out. The earlier version is kept."""
    with open_plant(plant) as workspace:
        note, (start, end) = notes.get_note(workspace, number), _span(workspace, first, last)
        edited = replace(
            note,
            text=note.text if text is None else text,
            start=start or note.start,
            end=end if start or end else note.end,
            tag_ids=tuple(tag.id for tag in find_tags(workspace, target or ()))
            or (() if whole_plant else note.tag_ids),
            withdrawn=note.withdrawn if withdraw is None else withdraw,
        )
        if notes.edit_note(workspace, edited, by) == note:
            raise ClearwellError(tr("Nothing would change. Give a new text, tags or times, or --withdraw."))
        print(tr("Note {number} is changed. The earlier version is kept.", number=number))


@command.command()
def handover(
    plant: options.Plant,
    number: Annotated[int | None, typer.Argument(metavar="[NUMBER]", help="An earlier handover's.")] = None,
    listed: Annotated[bool, typer.Option("--list", help="List the latest handovers instead.")] = False,
) -> None:
    """Show the handover that waits to be signed for, or else this shift so far."""
    with checked_plant(plant) as workspace:
        if listed:
            found = handovers.list_handovers(workspace, _HANDOVERS_LISTED)
            rows = [
                (each.id, each.when, *(one.by if one else "" for one in (each.given, each.taken))) for each in found
            ]
            print_table([tr("Number"), tr("Shift"), tr("Handed over by"), tr("Signed for by")], rows[::-1])
        elif number is not None:
            _print(handovers.get_handover(workspace, number))
        else:
            _print(handovers.waiting_handover(workspace) or draft_handover(workspace))


@command.command("hand-over")
def hand_over(plant: options.Plant, by: options.By = "", message: Message = "") -> None:
    """Sign this shift over to the next."""
    with checked_plant(plant) as workspace:
        _print(handovers.give_handover(workspace, draft_handover(workspace), by, message))


@command.command("take-over")
def take_over(plant: options.Plant, by: options.By = "", message: Message = "") -> None:
    """Sign for the handover that is waiting."""
    with open_plant(plant) as workspace:
        if (waiting := handovers.waiting_handover(workspace)) is None:
            raise ClearwellError(tr("No handover is waiting to be signed for."))
        _print(handovers.take_handover(workspace, waiting.id, by, message))


def _span(workspace: Workspace, first: str | None, last: str | None) -> tuple[pd.Timestamp | None, pd.Timestamp | None]:
    return workspace.clock.parse(first) if first else None, workspace.clock.parse_end(last) if last else None


def _signed(note: Note, state: str) -> tuple[str, str]:
    """Give who wrote a version and its text. One that no longer stands also says so, and when it was written."""
    if state == "current":
        return note.signers, note.text
    mark = tr("Withdrawn") if state == "withdrawn" else tr("Earlier version")
    return note.by, f"({mark}, {format_time(note.written_at)}) {note.text}"


def _print(shown: Handover) -> None:
    print(shown.when)
    for sentence, message in shown.signatures:
        print(f"{sentence}: {message}" if message else sentence)
    for topic, items in shown.sections:
        print(f"\n{tr(TOPICS[topic])}")
        for item in items:
            text = f"{SYMBOLS[item.kind]} {item.text}" if item.kind else item.text
            print(indent(f"{text} ({item.detail})" if item.detail else text, "  "))
        if not items:
            print(f"  {tr('None')}")
