"""The arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

from engine.runtime.process import login_name

Plant = Annotated[Path, typer.Argument(metavar="PLANT", help="The plant file.")]
Target = Annotated[str, typer.Option(metavar="TAG", help="A tag's name, or a parameter such as TN.")]
Step = Annotated[str | None, typer.Option(metavar="D", help="Time between forecast points, such as 4h.")]
Horizon = Annotated[str | None, typer.Option(metavar="D", help="How far ahead, such as 1d.")]
Model = Annotated[str | None, typer.Option(metavar="NAME", help="The model; auto unless another is in service.")]
TestFrom = Annotated[
    str | None, typer.Option(metavar="TIME", help="Start of the test period; the last quarter if left out.")
]
Out = Annotated[Path | None, typer.Option(metavar="F.csv", help="Write the table here instead of printing it.")]
By = Annotated[
    str,
    typer.Option(
        metavar="NAME",
        help="Who does it, for the journal; the login name if left out.",
        callback=lambda name: name.strip() or login_name(),
    ),
]
Comment = Annotated[str, typer.Option(metavar="TEXT", help="Why, for the journal.")]
