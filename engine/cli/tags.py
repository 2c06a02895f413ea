"""The `clearwell tags` commands: list, describe, merge and derive tags, and set their readings aside."""

from dataclasses import replace
from typing import Annotated

import pandas as pd
import typer

from engine.alarms.wording.tags import describe_edit
from engine.cleaning.derived.wording import describe_derivation, describe_method
from engine.cli.shared import options
from engine.cli.shared.changes import changing_plant
from engine.cli.shared.output import output_csv, print_table
from engine.domain.durations import format_duration, parse_duration
from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.measurements.tags import Place, Tag
from engine.domain.quantities.parameters import parameter_codes
from engine.workflows.alarms import limits
from engine.workflows.data import derived, exclusions, merges, tags, watches
from engine.workflows.data.watches import find_tag, find_tags
from engine.workflows.forecasts.models import save_forecast_settings
from engine.workflows.plants.opening import open_plant
from engine.workflows.workspace import Workspace

command = typer.Typer(help="List, describe, merge and derive tags.", no_args_is_help=True, rich_markup_mode=None)

TagArgument = Annotated[str, typer.Argument(metavar="TAG", help="A tag's name, or a parameter such as TN.")]
Targets = Annotated[
    list[str], typer.Option(metavar="TAG", help='A tag, or a pattern such as "Outlet*"; may be repeated.')
]
NameArgument = Annotated[str, typer.Argument(metavar="NAME", help="The name to give it.")]

_COLUMNS = ["tag", "unit", "parameter", "place", "site", "lab_delay", "known_ahead", "watched", "comes_from"]
_NONE = "none"


@command.command("list")
def list_tags(plant: options.Plant, out: options.Out = None) -> None:
    """Show the plant's tags, and the periods that are excluded."""
    with open_plant(plant) as workspace:
        found, watched = watches.list_tags(workspace), {tag.id for tag, _ in watches.list_watches(workspace)}
        rows = [_cells(tag, tag.id in watched, found) for tag in found]
        if out:
            output_csv(workspace, pd.DataFrame(rows, columns=_COLUMNS), out)
            return
        described = [tr("Name"), tr("Unit"), tr("Parameter"), tr("Place"), tr("Site"), tr("Lab delay")]
        print_table([*described, tr("In advance"), tr("Watched"), tr("Comes from")], rows)
        offered = tags.offered_units(workspace)
        for tag in (tag for tag in found if tag.id in offered):
            words = {"tag": tag.name, "unit": offered[tag.id]}
            print(tr("{tag} has no unit, and its limit is in {unit}. `tags set --unit-of-limit` takes that.", **words))
        for each in exclusions.list_exclusions(workspace):
            words = {"number": str(each.id), "note": each.note, **exclusions.exclusion_words(workspace, each)}
            print(tr("Exclusion {number}: {tags}, from {start} to {end}: {note}", **words))


@command.command("set")
def set_tag(
    plant: options.Plant,
    target: Targets,
    unit: Annotated[str | None, typer.Option(metavar="U", help="What the numbers already are in.")] = None,
    unit_of_limit: Annotated[
        bool, typer.Option("--unit-of-limit", help="Give a tag with no unit its limit's.")
    ] = False,
    parameter: Annotated[str | None, typer.Option(metavar="CODE", help="Such as TN or NH3N, or none.")] = None,
    place: Annotated[str | None, typer.Option(metavar="WHERE", help="inlet, process, outlet or none.")] = None,
    lab_delay: Annotated[str | None, typer.Option(metavar="D", help="Until a result is known; 0 for none.")] = None,
    known_ahead: Annotated[bool | None, typer.Option(help="Its values are given in advance.")] = None,
    watch: Annotated[bool | None, typer.Option(help="Forecast it, and show it on the Overview.")] = None,
    step: Annotated[str | None, typer.Option(metavar="D", help="The time between forecast points, or none.")] = None,
    horizon: Annotated[str | None, typer.Option(metavar="D", help="How far ahead to forecast, or none.")] = None,
    estimate: Annotated[bool | None, typer.Option(help="Also estimate its present value from other tags.")] = None,
    by: options.By = "",
    comment: options.Comment = "",
) -> None:
    """Say what some tags measure, where and when, or watch them."""
    if any(option is not None for option in (step, horizon, estimate)):
        if watch is False:
            raise ClearwellError(tr("--step, --horizon and --estimate are for a watched tag. Leave out --no-watch."))
        watch = True
    if not unit_of_limit and all(option is None for option in (unit, parameter, place, lab_delay, known_ahead, watch)):
        raise ClearwellError(
            tr("Say what to set: --unit, --parameter, --place, --lab-delay, --known-ahead or --watch.")
        )
    with changing_plant(plant) as workspace, workspace.plant.transaction():
        chosen, offered = find_tags(workspace, target), tags.offered_units(workspace) if unit_of_limit else {}
        if all(tag.parts for tag in chosen) and (lab_delay is not None or known_ahead is not None):
            raise ClearwellError(
                tr("{tag} is derived, and is known when its parts are. Set theirs.", tag=chosen[0].name)
            )
        if unit_of_limit and offered.keys().isdisjoint(tag.id for tag in chosen):
            raise ClearwellError(tr("None of these tags both lacks a unit and has a limit that states one."))
        edited = [
            replace(
                tag,
                unit=offered.get(tag.id, tag.unit if unit is None else unit),
                parameter=tag.parameter if parameter is None else _chosen(parameter, parameter_codes()),
                place=tag.place if place is None else Place(_chosen(place, tuple(filter(None, Place)))),
                delay=tag.delay if lab_delay is None or tag.parts else tags.parse_delay(lab_delay),
                known_ahead=tag.known_ahead if known_ahead is None or tag.parts else known_ahead,
            )
            for tag in chosen
        ]
        for tag in chosen if watch is not None else ():
            _set_watched(workspace, tag, bool(watch))
            _set_forecasting(workspace, tag, step, horizon, estimate)
        _save(workspace, chosen, edited, by, comment)
        for tag in chosen if watch is not None else ():
            print(tr("{tag} is watched.", tag=tag.name) if watch else tr("{tag} is not watched.", tag=tag.name))


@command.command()
def rename(
    plant: options.Plant, tag: TagArgument, name: NameArgument, by: options.By = "", comment: options.Comment = ""
) -> None:
    """Rename a tag. Exports with the old heading still reach it."""
    with changing_plant(plant) as workspace:
        found = find_tag(workspace, tag)
        _save(workspace, [found], [replace(found, name=name)], by, comment)


@command.command()
def merge(
    plant: options.Plant,
    tag: TagArgument,
    into: Annotated[str, typer.Argument(metavar="INTO", help="The tag whose name is kept.")],
    by: options.By = "",
    comment: options.Comment = "",
) -> None:
    """Make one tag of two names for the same measurement."""
    with changing_plant(plant) as workspace:
        ids = find_tag(workspace, into).id, find_tag(workspace, tag).id
        description = merges.describe_merge(workspace, *ids)
        merges.merge_tags(workspace, *ids, by, comment)
        print(description)


@command.command()
def separate(plant: options.Plant, tag: TagArgument, by: options.By = "", comment: options.Comment = "") -> None:
    """Take back the merges into a tag."""
    with changing_plant(plant) as workspace:
        tag_id = find_tag(workspace, tag).id
        description = merges.describe_separation(workspace, tag_id)
        merges.separate_tags(workspace, tag_id, by, comment)
        print(description)


@command.command()
def derive(
    plant: options.Plant,
    name: NameArgument,
    added: Annotated[
        list[str] | None, typer.Option("--sum", metavar="TAG", help="The tags to add up, in turn.")
    ] = None,
    others: Annotated[list[str] | None, typer.Argument(metavar="[TAG...]", help="The rest of those tags.")] = None,
    load: Annotated[
        tuple[str, str] | None, typer.Option(metavar="TAG FLOW", help="A concentration and a flow.")
    ] = None,
    formula: Annotated[str | None, typer.Option(metavar="TEXT", help='Such as "[COD] / [TN]".')] = None,
    unit: Annotated[str, typer.Option(metavar="U", help="kg/d or lb/d for a load; what a formula gives.")] = "",
    by: options.By = "",
    comment: options.Comment = "",
) -> None:
    """Add a tag that is a sum, a load or a formula of others, as in: derive PLANT TN --sum TKN NO3-N NO2-N"""
    if [bool(added), load is not None, formula is not None].count(True) != 1 or (others and not added):
        raise ClearwellError(tr("Give one of --sum TAG TAG..., --load TAG FLOW or --formula TEXT."))
    with changing_plant(plant) as workspace, workspace.plant.transaction():
        ids = [find_tag(workspace, part).id for part in (*(added or load or ()), *(others or ()))]
        if formula is not None:
            tag = derived.derive_formula(workspace, name, formula, unit, by, comment)
        elif load:
            tag = derived.derive_load(workspace, name, ids[0], ids[1], unit or derived.LOAD_UNITS[0], by, comment)
        else:
            tag = derived.derive_sum(workspace, name, ids, by, comment)
            tag = tags.save_tag(workspace, replace(tag, unit=unit), by, comment) if unit else tag
        print(describe_method(tag, {each.id: each for each in watches.list_tags(workspace)}))


@command.command()
def remove(plant: options.Plant, tag: TagArgument, by: options.By = "", comment: options.Comment = "") -> None:
    """Remove a derived tag, with its limits. Its parts stay."""
    with changing_plant(plant) as workspace:
        tag_id = find_tag(workspace, tag).id
        description = derived.describe_removal(workspace, tag_id)
        derived.remove_derived(workspace, tag_id, by, comment)
        print(description)


@command.command()
def exclude(
    plant: options.Plant,
    target: Targets,
    first: Annotated[str, typer.Option("--from", metavar="TIME", help="The period's first minute or day.")],
    last: Annotated[str, typer.Option("--to", metavar="TIME", help="Its last minute or day.")],
    comment: options.Comment,
    by: options.By = "",
) -> None:
    """Set a period's readings aside, as for a calibration."""
    with changing_plant(plant) as workspace:
        chosen = find_tags(workspace, target)
        exclusion = exclusions.exclude_period(workspace, chosen, first, last, comment, by)
        print(tr("Set as exclusion {number}.", number=exclusion.id))
        print(exclusions.describe_excluding(workspace, chosen))


@command.command()
def include(
    plant: options.Plant,
    number: Annotated[int, typer.Argument(help="The exclusion's, as `tags list` shows it.")],
    by: options.By = "",
    comment: options.Comment = "",
) -> None:
    """Take an exclusion back."""
    with changing_plant(plant) as workspace:
        exclusion = next((each for each in exclusions.list_exclusions(workspace) if each.id == number), None)
        if exclusion is None:
            raise ClearwellError(tr("There is no exclusion {number}. `tags list` shows them.", number=number))
        exclusions.take_back_exclusion(workspace, exclusion, by, comment)
        print(exclusions.describe_taking_back(workspace, exclusion))


def _save(workspace: Workspace, stored: list[Tag], edited: list[Tag], by: str, comment: str) -> None:
    saved = tags.save_tags(workspace, edited, by, comment)
    changes = {tag: edit for tag, after in zip(stored, saved, strict=True) if (edit := describe_edit(tag, after))}
    for tag, edit in changes.items():
        print(f"{tag.name} · {edit}")
    if follows := tags.describe_editing(workspace, *(tag.id for tag in changes)):
        print(follows)


def _chosen(text: str, choices: tuple[str, ...]) -> str:
    """Return the choice that the text spells, or "" for none."""
    spelt = {"": "", _NONE: "", **{choice.casefold(): choice for choice in choices}}
    if (key := text.strip().casefold().replace("-", "")) not in spelt:
        raise ClearwellError(tr('"{text}" is not one of {choices}.', text=text, choices=", ".join((*choices, _NONE))))
    return spelt[key]


def _cells(tag: Tag, is_watched: bool, plant_tags: list[Tag]) -> list[str]:
    delay = format_duration(tag.delay) if tag.delay else "0"
    ticks = ["yes" if ticked else "no" for ticked in (tag.known_ahead, is_watched)]
    parts = describe_derivation(tag, {each.id: each for each in plant_tags})
    return [tag.name, tag.unit, tag.parameter, tag.place, tag.site, delay, *ticks, parts or ", ".join(tag.imported_as)]


def _set_watched(workspace: Workspace, tag: Tag, is_watched: bool) -> None:
    if is_watched:
        watches.save_watch(workspace, watches.watch_of(workspace, tag.id))
    elif any(owner.id == tag.id for owner, _ in limits.all_limits(workspace)):
        raise ClearwellError(tr("{tag} is watched as long as it has limits. Remove them first.", tag=tag.name))
    else:
        limits.stop_watching(workspace, tag.id)


def _set_forecasting(
    workspace: Workspace, tag: Tag, step: str | None, horizon: str | None, estimate: bool | None
) -> None:
    def duration(text: str | None, saved: pd.Timedelta | None) -> pd.Timedelta | None:
        return saved if text is None else None if text.casefold() == _NONE else parse_duration(text)

    saved = watches.watch_of(workspace, tag.id)
    changed = replace(
        saved,
        step=duration(step, saved.step),
        horizon=duration(horizon, saved.horizon),
        estimate=saved.estimate if estimate is None else estimate,
    )
    if changed != saved:
        save_forecast_settings(workspace, changed)
