"""Options and output that several commands share."""

import getpass
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import pandas as pd
import rich.progress
import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from engine.domain.durations import parse_duration
from engine.domain.progress import Progress, Update
from engine.domain.watches import Watch
from engine.forecasting.features.recipes import choice_named
from engine.workflows.data.watches import find_tag, watch_of
from engine.workflows.reports.csv_output import csv_text, write_csv
from engine.workflows.workspace import Workspace

_PIPED_WIDTH = 1000  # a row stays on one line, for grep and the like

PlantArgument = Annotated[Path, typer.Argument(metavar="PLANT", help="The plant file.")]
TargetOption = Annotated[str, typer.Option(metavar="TAG", help="A tag's name, or a parameter such as TN.")]
StepOption = Annotated[str | None, typer.Option(metavar="D", help="Time between forecast points, such as 4h.")]
HorizonOption = Annotated[str | None, typer.Option(metavar="D", help="How far ahead, such as 1d.")]
ModelOption = Annotated[str | None, typer.Option(metavar="NAME", help="The model; auto unless another is in service.")]
TestFromOption = Annotated[
    str | None, typer.Option(metavar="TIME", help="Start of the test period; the last quarter if left out.")
]
OutOption = Annotated[Path | None, typer.Option(metavar="F.csv", help="Write the table here instead of printing it.")]
ByOption = Annotated[
    str,
    typer.Option(
        metavar="NAME",
        help="Who does it, for the journal; the login name if left out.",
        callback=lambda name: name.strip() or getpass.getuser(),
    ),
]
CommentOption = Annotated[str, typer.Option(metavar="TEXT", help="Why, for the journal.")]


def chosen_watch(
    workspace: Workspace, target: str, step: str | None = None, horizon: str | None = None, model: str | None = None
) -> Watch:
    return overridden(watch_of(workspace, find_tag(workspace, target).id), step, horizon, model)


def overridden(watch: Watch, step: str | None = None, horizon: str | None = None, model: str | None = None) -> Watch:
    """A saved watch, with whatever the options override."""
    return replace(
        watch,
        step=watch.step if step is None else parse_duration(step),
        horizon=watch.horizon if horizon is None else parse_duration(horizon),
        model=watch.model if model is None or model == watch.model.label else choice_named(model),
    )


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Shown on standard error, and only in a terminal."""
    console = Console(stderr=True)
    columns = rich.progress.TextColumn("{task.description}", markup=False), rich.progress.BarColumn()
    with rich.progress.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=1)

        def show(update: Update) -> None:
            bar.update(task, completed=update.fraction, description=update.message or None)

        yield Progress(show)


def output_csv(workspace: Workspace, table: pd.DataFrame, out: Path | None) -> None:
    if out is None:
        sys.stdout.write(csv_text(table, workspace.clock))
    else:
        write_csv(workspace, [table], out)


def note(text: str) -> None:
    """On standard error, which keeps standard output a clean table."""
    print(text, file=sys.stderr)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=None)
    for heading in headings:
        table.add_column(Text(heading), overflow="fold")
    for row in rows:
        table.add_row(*(Text(f"{cell:.4g}" if isinstance(cell, float) else str(cell)) for cell in row))
    Console(width=None if Console().is_terminal else _PIPED_WIDTH).print(table)
