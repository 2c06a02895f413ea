"""clearwell import"""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

import typer

from engine.cli.shared import options
from engine.cli.shared.changes import print_alarm_changes, service_for
from engine.cli.shared.output import print_table, progress_bar
from engine.cli.shared.wildcards import expand_wildcards
from engine.domain.clock import format_time
from engine.domain.durations import format_duration
from engine.domain.errors import ClearwellError, NeedsAnswerError, Question
from engine.domain.language import tr
from engine.domain.watching.alarms import Alarm
from engine.importing.reader import LayoutError
from engine.workflows.alarms.handling import open_alarms
from engine.workflows.ingest.importing import HeldBackError, ImportOptions, import_files
from engine.workflows.ingest.summary import FileSummary, ImportSummary, TagChange
from engine.workflows.plants.opening import open_or_create_plant
from engine.workflows.workspace import Workspace

_OWN_OPTIONS = {"date-order": "dmy|mdy", "year": "N", "encoding": "E"}
_TAGS_SHOWN = 60
_PLACES_SHOWN = 5


def command(
    plant: options.Plant,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Exports, or folders of them.")],
    date_order: Annotated[
        Literal["dmy", "mdy", "ymd"] | None, typer.Option(help="For dates such as 03/04/2025.")
    ] = None,
    year: Annotated[int | None, typer.Option(metavar="N", help="Of the earliest reading, if dates have none.")] = None,
    timezone: Annotated[str | None, typer.Option(metavar="ZONE", help="A new plant's, such as Asia/Shanghai.")] = None,
    encoding: Annotated[str | None, typer.Option(metavar="E", help="Of text files, such as gb18030.")] = None,
    answer: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=VALUE",
            help="Answers a question, or says what a column holds (role:HEADING=ROLE); may be repeated.",
        ),
    ] = None,
) -> None:
    """Import exports, then check the alarms, forecast and back up. Creates the plant if need be."""
    named = {"date-order": date_order, "year": year, "encoding": encoding}
    answers = dict(map(key_and_value, answer or ())) | {k: str(v) for k, v in named.items() if v is not None}
    try:
        with open_or_create_plant(plant, timezone) as workspace:
            _import(workspace, expand_wildcards(files), answers)
    except NeedsAnswerError as asked:
        raise ClearwellError(with_remedy(asked.question)) from None
    except LayoutError as refusal:
        hint = tr(
            'To say how it is laid out, add answers such as --answer column:A=time, --answer "role:HEADING=ignore", '
            '--answer "time-format=DD_MM_YYYY hhmm" or --answer unreadable-rows=skip.'
        )
        raise ClearwellError(f"{refusal} {hint}") from None


def _import(workspace: Workspace, files: list[Path], answers: dict[str, str]) -> None:
    before = open_alarms(workspace)
    try:
        with progress_bar() as progress:
            summary = import_files(workspace, files, ImportOptions(answers, refuses_unused_answers=True), progress)
    except HeldBackError as held:
        if held.summary.import_ids:
            _follow_up(workspace, held.summary, before)
        raise
    _follow_up(workspace, summary, before)


def _follow_up(workspace: Workspace, summary: ImportSummary, before: list[Alarm]) -> None:
    _print(summary)
    with progress_bar() as progress:
        service_for(workspace).catch_up(progress)
    if (after := open_alarms(workspace)) or before:
        print_alarm_changes(before, after)


def key_and_value(answer: str) -> tuple[str, str]:
    key, equals, value = answer.rpartition("=")
    if not equals:
        raise ClearwellError(tr('Write --answer as KEY=VALUE, such as header-row=3, not "{answer}".', answer=answer))
    return key.strip(), value


def with_remedy(question: Question, own_options: Mapping[str, str] = _OWN_OPTIONS) -> str:
    choices = "|".join((*question.choices, "…") if question.is_free else question.choices)
    if question.key in own_options:
        option = f"--{question.key} {choices or own_options[question.key]}"
    else:
        option = f'--answer "{question.key}={choices or "VALUE"}"'
    return tr("{file}: {question} Answer with {option}", file=question.file, question=question.text, option=option)


def _print(summary: ImportSummary) -> None:
    print(summary.headline())
    changes = [change for change in summary.tags if change.added or change.corrected]
    if changes:
        headings = (tr("Tag"), tr("Added"), tr("Corrected"), tr("From"), tr("To"), tr("Lab delay"))
        print_table(headings, map(_cells, changes[:_TAGS_SHOWN]))
    if len(changes) > _TAGS_SHOWN:
        print(tr("… and {count} more tags.", count=len(changes) - _TAGS_SHOWN))
    for file in summary.files:
        _print_skips(file)
    for note in summary.notes():
        print(note)


def _cells(change: TagChange) -> tuple[object, ...]:
    period = format_time(change.earliest), format_time(change.latest)
    delay = format_duration(change.tag.delay) if change.tag.delay else "0"
    return change.tag.label, change.added, change.corrected, *period, delay


def _print_skips(file: FileSummary) -> None:
    for (sheet, reason), count in Counter((skip.sheet, skip.reason) for skip in file.skips).items():
        runs = [skip for skip in file.skips if (skip.sheet, skip.reason) == (sheet, reason)][:_PLACES_SHOWN]
        places = ", ".join(skip.describe_place() for skip in runs) + (", …" if count > len(runs) else "")
        where = f"{file.path.name} [{sheet}]" if sheet else file.path.name
        print(tr("{file}: skipped {places}: {reason}.", file=where, places=places, reason=tr(reason.value)))
