"""The `clearwell export` command."""

from pathlib import Path
from typing import Annotated

import typer

from engine.cli.shared import options
from engine.cli.shared.output import progress_bar
from engine.workflows.data.exporting import export_readings
from engine.workflows.plants.opening import open_plant


def command(
    plant: options.Plant, out: Annotated[Path, typer.Argument(metavar="OUT.csv", help="The file to write.")]
) -> None:
    """Write all readings as CSV: time,tag,value,unit,qualifier,quality."""
    with open_plant(plant) as workspace, progress_bar() as progress:
        export_readings(workspace, out, progress)
