"""The `clearwell estimate` command."""

from pathlib import Path
from typing import Annotated

import typer

from engine.cli.shared import options
from engine.cli.shared.output import note, output_csv, progress_bar
from engine.cli.shared.watches import chosen_watch, with_options
from engine.forecasting.evaluation.track_record import describe_estimates
from engine.workflows.forecasts.estimating import Estimator
from engine.workflows.forecasts.headlines import cautions, describe_estimate, forecast_table
from engine.workflows.plants.opening import open_plant


def command(
    plant: options.Plant,
    target: options.Target,
    step: options.Step = None,
    model: options.Model = None,
    test_from: Annotated[
        str | None, typer.Option(metavar="TIME", help="Score it on results from then on; the later half if left out.")
    ] = None,
    out: options.Out = None,
    replay: Annotated[
        Path | None, typer.Option(metavar="F.csv", help="Also write the estimate of each result that was scored.")
    ] = None,
) -> None:
    """Estimate a tag's present value from other tags, and score that beside the last known result."""
    with open_plant(plant) as workspace:
        watch = with_options(Estimator.settings_of(chosen_watch(workspace, target)), step, model=model)
        estimator = Estimator(workspace, watch)
        start = None if test_from is None else workspace.clock.parse(test_from)
        with progress_bar() as progress:
            estimate = estimator.forecast(progress)
        # The estimate is given first, since scoring it takes about ten more fits.
        output_csv(workspace, forecast_table(estimate), out)
        now = workspace.clock.now()
        note(describe_estimate(estimate, now), *cautions(estimate, now))
        with progress_bar() as progress:
            replayed = estimator.replay(start, progress) if replay else None
            score = replayed.score if replayed else estimator.score(start, progress)
        if replayed:
            output_csv(workspace, replayed.table[["time", "forecast", "lower", "upper"]], replay)
    note(describe_estimates(score, estimate.unit))
