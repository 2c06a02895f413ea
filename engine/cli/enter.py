"""The `clearwell enter` command."""

from typing import Annotated

import typer

from engine.cli.shared import options
from engine.cli.shared.changes import changing_plant
from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.workflows.data.watches import find_tag
from engine.workflows.ingest.lab_results import ResultExistsError, correct_result, enter_result


def command(
    plant: options.Plant,
    target: options.Target,
    time: Annotated[str, typer.Option("--time", metavar="TIME", help="When the sample was taken, or only the date.")],
    result: Annotated[str, typer.Option(metavar="VALUE", help="Such as 1.8, <0.05 or 1800 µg/L.")],
    new_tag: Annotated[bool, typer.Option("--new-tag", help='Create the tag, such as "Outlet TN (mg/L)".')] = False,
    further: Annotated[bool, typer.Option("--second-sample", help="Keep the results that this time has.")] = False,
    corrects: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Replace that result of this time: 1 for the first.")
    ] = None,
    by: options.By = "",
    comment: options.Comment = "",
) -> None:
    """Type in a lab result. `undo` takes it back."""
    if corrects and (further or new_tag):
        raise ClearwellError(tr("--corrects cannot go with --second-sample or --new-tag."))
    with changing_plant(plant) as workspace:
        if corrects:
            correct_result(workspace, find_tag(workspace, target).id, time, result, by, comment, corrects - 1)
        else:
            tag = target if new_tag else find_tag(workspace, target).id
            try:
                enter_result(workspace, tag, time, result, further_sample=further)
            except ResultExistsError as asked:
                raise ClearwellError(tr("{question} Add --corrects 1 or --second-sample.", question=asked)) from None
        print(tr("The result is stored."))
