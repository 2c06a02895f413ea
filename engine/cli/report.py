"""`clearwell report`"""

from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Annotated

import pandas as pd
import typer

from engine.cli.shared import options
from engine.cli.shared.changes import service_for
from engine.cli.shared.output import progress_bar
from engine.domain.durations import parse_duration
from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.reports.periods import NamedPeriod, ReportPeriod, Shifts, calendar_period, parse_period, resolve_period
from engine.workflows.alarms.checks import evaluate_alarms
from engine.workflows.data.watches import find_tag
from engine.workflows.plants.opening import open_plant
from engine.workflows.reports import saving
from engine.workflows.workspace import Workspace


def command(
    plant: options.Plant,
    out: Annotated[list[Path], typer.Option(metavar="FILE", help="F.pdf or F.xlsx. Repeat it for both.")],
    period: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="this-shift, last-shift, day, week or latest, which is the default. For a compliance report: "
            "this-month, last-month, last-quarter, last-year, or one such as 2025-03, 2025-Q1 or 2025.",
        ),
    ] = None,
    start: Annotated[str | None, typer.Option("--from", metavar="TIME", help="Instead of --period.")] = None,
    end: Annotated[str | None, typer.Option("--to", metavar="TIME", help="Not included; now if left out.")] = None,
    target: Annotated[
        list[str] | None, typer.Option(metavar="TAG", help="Repeat it for several; the watched tags if left out.")
    ] = None,
    limit: Annotated[
        list[int] | None,
        typer.Option(
            metavar="NUMBER", help="For a compliance report. Repeat it for several; the permit's if left out."
        ),
    ] = None,
    shift_starts: Annotated[
        datetime | None, typer.Option(formats=["%H:%M"], metavar="HH:MM", help="When a shift starts. It is remembered.")
    ] = None,
    shift_length: Annotated[str | None, typer.Option(metavar="D", help="Such as 8h. It is remembered.")] = None,
) -> None:
    """Write a shift, period or compliance report as PDF or Excel, after bringing the alarms up to date."""
    for path in out:
        saving.check_report_path(path)
    if (end and not start) or (start and period):
        raise ClearwellError(tr("Give either --period, or --from with or without --to."))
    name = parse_period(period or NamedPeriod.LATEST)
    with open_plant(plant) as workspace, progress_bar() as progress:
        tags = [find_tag(workspace, name) for name in target or ()]
        shifts, clock = _shifts(workspace, shift_starts, shift_length), workspace.clock
        if start:
            chosen = ReportPeriod(clock.parse(start), clock.parse(end) if end else clock.now())
        elif isinstance(name, NamedPeriod):
            chosen = resolve_period(name, clock.now(), shifts, saving.newest_reading(workspace))
        else:
            chosen = calendar_period(name, clock.tz)
        if limit and not chosen.calendar:
            raise ClearwellError(tr("--limit is for a compliance report. Give a --period such as last-month."))
        chosen.up_to(clock.now())  # refuse a period that has not begun before the slow work
        if chosen.calendar:  # it rests on measurements alone, so no model need be trained for it
            evaluate_alarms(workspace, progress.part(0, 0.7))
        else:
            service_for(workspace).catch_up(progress.part(0, 0.7))
        saving.save_report(workspace, chosen, out, progress.part(0.7, 1), tags, limit or ())
        saving.save_shifts(workspace, shifts)
    for path in out:
        print(tr("Wrote {file}.", file=path))


def _shifts(workspace: Workspace, starts: datetime | None, length: str | None) -> Shifts:
    shifts = saving.plant_shifts(workspace)
    if starts:
        shifts = replace(shifts, first_starts=pd.Timedelta(hours=starts.hour, minutes=starts.minute))
    return replace(shifts, length=parse_duration(length)) if length else shifts
