"""The `clearwell trends` command."""

from typing import Annotated

import typer

from engine.cli.shared import options
from engine.cli.shared.output import print_table
from engine.domain.display.trends import Earlier, MeanPeriod, TrendGroup
from engine.domain.durations import format_duration, parse_duration
from engine.domain.language import tr
from engine.workflows.data.watches import find_tag, list_tags
from engine.workflows.plants.opening import open_plant
from engine.workflows.trends.groups import list_groups, remove_group, save_group

command = typer.Typer(help="The saved groups of the Trends screen.")
Name = Annotated[str, typer.Argument(metavar="NAME", help="The group's name.")]


@command.command("list")
def list_all(plant: options.Plant) -> None:
    """List the groups, each with its tags and its way of showing them."""
    with open_plant(plant) as workspace:
        names = {tag.id: tag.name for tag in list_tags(workspace)}
        rows = [
            (
                group.name,
                ", ".join(names[tag_id] for tag_id in group.tag_ids),
                tr("Overlaid") if group.overlaid else tr("Stacked"),
                ", ".join(names[tag_id] for tag_id in group.right_axis),
                format_duration(group.span) if group.span else tr("All"),
                group.mean or "",
                group.earlier or "",
            )
            for group in list_groups(workspace)
        ]
    if rows:
        print_table(
            (tr("Group"), tr("Tags"), tr("Shown"), tr("Second axis"), tr("Span"), tr("Mean"), tr("Earlier")), rows
        )
    else:
        print(tr("No group is saved."))


@command.command("save")
def save(
    plant: options.Plant,
    name: Name,
    tags: Annotated[list[str], typer.Argument(metavar="TAG...", help="In the order in which they are shown.")],
    overlay: Annotated[bool, typer.Option("--overlay", help="Draw them over one another.")] = False,
    right: Annotated[
        list[str] | None, typer.Option(metavar="TAG", help="Overlay this tag on the second axis. May be repeated.")
    ] = None,
    span: Annotated[str, typer.Option(metavar="D", help="How much of the latest time to show, or all.")] = "7d",
    mean: Annotated[MeanPeriod | None, typer.Option(help="Also draw the mean of each such period.")] = None,
    earlier: Annotated[Earlier | None, typer.Option(help="Also draw the readings of this much earlier.")] = None,
) -> None:
    """Save a group, in place of any that has this name."""
    shown = None if span.strip().casefold() == "all" else parse_duration(span)
    with open_plant(plant) as workspace:
        listed, second = (tuple(find_tag(workspace, each).id for each in names) for names in (tags, right or ()))
        group = TrendGroup(name, listed + second, overlay or bool(second), second, shown, mean, earlier)
        print(tr('The group "{name}" is saved.', name=save_group(workspace, group).name))


@command.command("remove")
def remove(plant: options.Plant, name: Name) -> None:
    """Remove a group. Its tags and their readings stay."""
    with open_plant(plant) as workspace:
        remove_group(workspace, name)
    print(tr('The group "{name}" is removed.', name=name))
