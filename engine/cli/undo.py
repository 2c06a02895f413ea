"""The `clearwell undo` command."""

from typing import Annotated

import typer

from engine.cli.shared import options
from engine.cli.shared.changes import changing_plant
from engine.cli.shared.output import print_table
from engine.domain.clock import format_time
from engine.domain.errors import ClearwellError
from engine.domain.imports import Import
from engine.domain.language import tr
from engine.workflows.ingest.history import describe_undo, import_name, last_import, list_imports, undo_import
from engine.workflows.plants.opening import open_plant

_LARGEST_NUMBER = 2**31 - 1  # the most that the plant file's integers hold


def command(
    plant: options.Plant,
    number: Annotated[
        int | None,
        typer.Option("--import", metavar="NUMBER", min=1, max=_LARGEST_NUMBER, help="As --list shows it."),
    ] = None,
    listing: Annotated[bool, typer.Option("--list", help="Only list the imports, with their numbers.")] = False,
    by: options.By = "",
    comment: options.Comment = "",
) -> None:
    """Take back the last import, or the one that is named. Limits stay."""
    if listing:
        if number is not None:
            raise ClearwellError(tr("Give either --list or --import."))
        with open_plant(plant) as workspace:
            headings = [tr("Number"), tr("Imported"), tr("File"), tr("Added"), tr("Corrected"), tr("State")]
            print_table(headings, map(_cells, reversed(list_imports(workspace, _LARGEST_NUMBER))))
        return
    with changing_plant(plant) as workspace:
        number = number or last_import(workspace).id
        print(describe_undo(workspace, number))
        undo_import(workspace, number, by=by, comment=comment)
        print(tr("Import {number} is undone.", number=number))


def _cells(found: Import) -> list[object]:
    counts = ["", "", tr("Undone")] if found.undone else [found.added, found.corrected, ""]
    return [found.id, format_time(found.imported_at), import_name(found), *counts]
