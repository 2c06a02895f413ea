"""The `clearwell limits` commands: list, set and remove limits."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import time
from typing import Annotated

import pandas as pd
import typer

from engine.alarms.profiles import standard_limits, standards
from engine.alarms.wording.limits import describe_limit, describe_preview, describe_proposed, describe_settings
from engine.alarms.wording.periods import describe_period
from engine.cli.shared import options
from engine.cli.shared.changes import changing_plant
from engine.cli.shared.output import print_table
from engine.domain.durations import parse_duration
from engine.domain.errors import ClearwellError
from engine.domain.forecasts import Side
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.watching.limits import (
    WARN_PROBABILITY,
    Basis,
    Calendar,
    Level,
    Limit,
    NonDetects,
    Priority,
    Statistic,
)
from engine.permits.parsing import parse_averaging, parse_choice, parse_date, parse_season, parse_weekday
from engine.workflows.alarms import limits
from engine.workflows.data.watches import find_tag
from engine.workflows.permits.standards import Proposal, apply_standard, find_standard, propose_standard
from engine.workflows.plants.opening import open_plant
from engine.workflows.workspace import Workspace

command = typer.Typer(
    help="List, set and remove limits, or apply a standard.", no_args_is_help=True, rich_markup_mode=None
)

_WARN_AT = round(100 * WARN_PROBABILITY)


def _number(about: str) -> object:
    return typer.Option(metavar="VALUE", help=about)


def _duration(about: str) -> object:
    return typer.Option(metavar="D", help=about)


def _text(metavar: str, about: str, *names: str) -> object:
    return typer.Option(*names, metavar=metavar, help=about)


@command.command("list")
def list_limits(plant: options.Plant) -> None:
    """Show the plant's limits, and how each averaged one stands."""
    with open_plant(plant) as workspace:
        found = limits.all_limits(workspace)
        if not found:
            print(tr("No limits are set. Add one with `clearwell limits set`."))
            return
        print_table(
            [tr("Number"), tr("Tag"), tr("Limit"), tr("Settings")],
            [(each.id, tag.name, describe_limit(each), describe_settings(each)) for tag, each in found],
        )
        for tag in dict.fromkeys(tag for tag, _ in found):
            for period in limits.periods_so_far(workspace, tag):
                print(f"{tag.name} · {describe_period(period)}")


@command.command("set")
def set_limit(
    plant: options.Plant,
    target: options.Target,
    grade: Annotated[
        str | None, typer.Option("--class", "--grade", metavar="GRADE", help="A class, I to V, or a grade, 1A or 1B.")
    ] = None,
    lakes: Annotated[bool, typer.Option("--lakes", help="Take the class values for lakes, where they differ.")] = False,
    above: Annotated[float | None, _number("Alarm above this.")] = None,
    below: Annotated[float | None, _number("Alarm below this.")] = None,
    rise: Annotated[float | None, _number("Alarm this far above the recent median.")] = None,
    fall: Annotated[float | None, _number("Alarm this far below the recent median.")] = None,
    unit: Annotated[str, typer.Option(help="The unit of these values, if not the tag's.")] = "",
    average: Annotated[str | None, _duration("The period: such as 1d, or week, month, year or rolling-year.")] = None,
    statistic: Annotated[str, _text("NAME", "mean, geomean, total, or failures for the EU's table.")] = "",
    ceiling: Annotated[float | None, _number("No failure past this is allowed.")] = None,
    week_starts: Annotated[str, _text("DAY", "The first day of a week; monday if left out.")] = "",
    months: Annotated[str, _text("4-10", "The season in which it applies.")] = "",
    non_detects: Annotated[str, _text("RULE", "What a non-detect counts as: zero, half or limit.")] = "",
    weight_by: Annotated[str, _text("FLOW", "Weight the mean by this tag.")] = "",
    removal_from: Annotated[str, _text("TAG", "Judge the per cent removed from this influent.")] = "",
    applies_from: Annotated[str, _text("DATE", "Its first day in force.", "--from")] = "",
    applies_until: Annotated[str, _text("DATE", "Its last day in force.", "--until")] = "",
    day_starts: Annotated[str, typer.Option(metavar="HH:MM", help="When the averaging day starts.")] = "00:00",
    temperature: Annotated[str, typer.Option(metavar="TAG", help="For a permit that eases in cold water.")] = "",
    deadband: Annotated[float | None, _number("How far back inside ends an alarm.")] = None,
    on_delay: Annotated[str, _duration("How long a breach must last to alarm.")] = "0s",
    off_delay: Annotated[str | None, _duration("How long a return must last to end it.")] = None,
    priority: Annotated[str, typer.Option(metavar="LEVEL", help="low, medium, high or urgent.")] = "high",
    warn_at: Annotated[int, typer.Option(metavar="PERCENT", help="Warn when a breach is this likely.")] = _WARN_AT,
    note: Annotated[str, typer.Option(metavar="TEXT", help="What to do when it alarms.")] = "",
    replaces: Annotated[int, typer.Option(metavar="NUMBER", help="The limit that this one takes the place of.")] = 0,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show how often history would have alarmed.")] = False,
    by: options.By = "",
    comment: options.Comment = "",
) -> None:
    """Give a tag a class, a permit grade or a limit of the plant's own."""
    with (open_plant if dry_run else changing_plant)(plant) as workspace:
        tag = find_tag(workspace, target)
        own = (
            (Side.ABOVE, Basis.OWN, above),
            (Side.BELOW, Basis.OWN, below),
            (Side.ABOVE, Basis.UNUSUAL, rise),
            (Side.BELOW, Basis.UNUSUAL, fall and -fall),
        )
        wanted = [
            *(_standard(tag, grade, lakes) if grade else ()),
            *(Limit(tag.id, side, (Level(at),), unit, basis) for side, basis, at in own if at is not None),
        ]
        if not wanted:
            raise ClearwellError(
                tr("Say what {tag} must meet: --class, --above, --below, --rise or --fall.", tag=tag.name)
            )
        thermometer = find_tag(workspace, temperature).id if temperature else 0
        wanted = [
            replace(
                limit,
                averaging=parse_averaging(average) if average else limit.averaging,
                statistic=parse_choice(statistic, Statistic) if statistic else limit.statistic,
                ceiling=limit.ceiling if ceiling is None else ceiling,
                week_starts=parse_weekday(week_starts) if week_starts else 0,
                season=parse_season(months) if months else None,
                non_detects=parse_choice(non_detects, NonDetects) if non_detects else None,
                flow_tag_id=find_tag(workspace, weight_by).id if weight_by else 0,
                influent_tag_id=find_tag(workspace, removal_from).id if removal_from else 0,
                applies_from=parse_date(applies_from) if applies_from else None,
                applies_until=parse_date(applies_until) if applies_until else None,
                day_starts=_time_of_day(day_starts),
                cold_water=limit.cold_water and replace(limit.cold_water, temperature_tag_id=thermometer),
                deadband=deadband,
                on_delay=parse_duration(on_delay),
                off_delay=parse_duration(off_delay) if off_delay else None,
                priority=_priority(priority),
                warn_probability=warn_at / 100,
                note=note,
                id=0 if index else replaces,
            )
            for index, limit in enumerate(wanted)
        ]
        if week_starts and wanted[0].averaging is not Calendar.WEEK:
            raise ClearwellError(tr("--week-starts goes with --average week."))
        _print_previews(workspace, tag, wanted)
        if not dry_run:
            for stored in limits.set_limits(workspace, wanted, by, comment):
                print(tr("Set as limit {number}.", number=stored.id))


@command.command("standard")
def set_standard(
    plant: options.Plant,
    name: Annotated[str, typer.Argument(help="Such as us-secondary. Leave it out to list them.")] = "",
    tags: Annotated[
        list[str] | None, _text("TAG", "Only this tag, wherever it is. It can be repeated.", "--tag")
    ] = None,
    applies_from: Annotated[str, _text("DATE", "Its first day in force.", "--from")] = "",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would be set.")] = False,
    by: options.By = "",
    comment: options.Comment = "",
) -> None:
    """Set all of a standard's limits on the matching tags."""
    if not name:
        print_table([tr("Name"), tr("Standard")], [(each.code, each.title) for each in standards()])
        return
    standard, starts = find_standard(name), parse_date(applies_from) if applies_from else None
    with (open_plant if dry_run else changing_plant)(plant) as workspace:
        proposal, named = propose_standard(workspace, standard), [find_tag(workspace, tag) for tag in tags or ()]
        for tag in named:
            if all(each.tag != tag for each in proposal.limits):
                raise ClearwellError(tr("This standard has no limit for {tag}.", tag=tag.label))
        chosen = [each for each in proposal.limits if (each.tag in named if named else each.is_suggested)]
        print(f"{standard.title}\n{tr(standard.profile.source)}")
        rows = [(each.tag.name, describe_proposed(each.limit, each.influent), each.source) for each in chosen]
        print_table([tr("Tag"), tr("Limit"), tr("Source")], rows)
        if not named:
            _print_left_out(proposal)
        if not dry_run:
            for stored in apply_standard(workspace, chosen, starts, by, comment):
                print(tr("Set as limit {number}.", number=stored.id))


@command.command("remove")
def remove_limit(
    plant: options.Plant,
    number: Annotated[int, typer.Argument(help="As `limits list` shows it.")],
    by: options.By = "",
    comment: options.Comment = "",
) -> None:
    """Remove a limit. The journal keeps it, and its alarms."""
    with open_plant(plant) as workspace:
        limits.remove_limit(workspace, number, by, comment)
    print(tr("Limit {number} is removed.", number=number))


def _standard(tag: Tag, grade: str, lakes: bool) -> Sequence[Limit]:
    choices = [each for each in standard_limits(tag) if each.grades]
    if not choices:
        raise ClearwellError(tr("No class or permit applies to {tag}. Use --above or --below.", tag=tag.label))
    matches = [each for each in choices if grade.upper() in each.grades]
    if not matches:
        grades = ", ".join(dict.fromkeys(name for each in choices for name in each.grades))
        raise ClearwellError(
            tr('{tag} has no grade "{grade}". Choose from {grades}.', tag=tag.name, grade=grade, grades=grades)
        )
    return matches[-1 if lakes else 0].limits


def _print_left_out(proposal: Proposal) -> None:
    for remark in proposal.remarks:
        print(remark)
    if others := dict.fromkeys(each.tag.name for each in proposal.limits if not each.is_suggested):
        print(tr("Left out, as they may be at another place: {tags}. Name one with --tag.", tags=", ".join(others)))


def _print_previews(workspace: Workspace, tag: Tag, wanted: Sequence[Limit]) -> None:
    for preview in limits.preview_limits(workspace, wanted):
        print(f"{tag.name} · {describe_limit(preview.limit)}\n{describe_preview(preview)}")
        if preview.offers:
            print(tr("This limit is broken most of the time, and one standing alarm can hide real events."))
        for offer in preview.offers:
            print(f"  {_option_for(offer.limit)}: {describe_limit(offer.limit)}")
            print(f"    {describe_preview(offer)}")


def _option_for(limit: Limit) -> str:
    if limit.basis is Basis.UNUSUAL:
        return f"--{'rise' if limit.side is Side.ABOVE else 'fall'} {abs(limit.value):g}"
    return f"--{limit.side} {limit.value:g}"


def _time_of_day(text: str) -> pd.Timedelta:
    try:
        start = time.fromisoformat(text.zfill(5))
    except ValueError:
        raise ClearwellError(tr('"{text}" is not a time of day. Write it like 08:00.', text=text)) from None
    return pd.Timedelta(hours=start.hour, minutes=start.minute)


def _priority(text: str) -> Priority:
    if text.upper() not in Priority.__members__:
        raise ClearwellError(tr('"{text}" is not a priority. Use low, medium, high or urgent.', text=text))
    return Priority[text.upper()]
