"""The `clearwell waiting` command."""

from pathlib import Path
from typing import Annotated

import typer

from engine.cli.shared import options
from engine.cli.shared.output import print_table
from engine.domain.clock import format_time
from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.workflows.ingest.waiting import set_aside, waiting_files
from engine.workflows.plants.opening import open_plant

command = typer.Typer(help="Files whose readings wait on an answer, or that a watched folder could not import.")


@command.command("list")
def list_files(plant: options.Plant) -> None:
    """List the files that wait, and why. To answer for one, import it again with --answer."""
    with open_plant(plant) as workspace:
        rows = [(held.path, format_time(held.since), held.reason) for held in waiting_files(workspace)]
    if rows:
        print_table((tr("File"), tr("Since"), tr("Why")), rows)
    else:
        print(tr("No file waits to be imported."))


@command.command("ignore")
def ignore(
    plant: options.Plant,
    files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE...]", help="As they are listed.")] = None,
    every: Annotated[bool, typer.Option("--all", help="Every file that waits.")] = False,
) -> None:
    """Stop waiting for files. The readings that were held back stay out of the plant."""
    if bool(files) == every:
        raise ClearwellError(tr("Name the files to ignore, or give --all."))
    with open_plant(plant) as workspace, workspace.plant.transaction():
        paths = files or [Path(held.path) for held in waiting_files(workspace)]
        for path in dict.fromkeys(paths):
            set_aside(workspace, path)
    print(tr("Files ignored: {count}.", count=len(paths)))
