"""The `clearwell forecast` command."""

from engine.cli.shared import options
from engine.cli.shared.output import note, output_csv, progress_bar
from engine.cli.shared.watches import chosen_watch
from engine.workflows.forecasts.forecasting import Forecaster
from engine.workflows.forecasts.headlines import cautions, forecast_table
from engine.workflows.plants.opening import open_plant


def command(
    plant: options.Plant,
    target: options.Target,
    step: options.Step = None,
    horizon: options.Horizon = None,
    model: options.Model = None,
    out: options.Out = None,
) -> None:
    """Forecast a tag from its last complete step: the median and the central 90 % interval."""
    with open_plant(plant) as workspace:
        watch = chosen_watch(workspace, target, step, horizon, model)
        with progress_bar() as progress:
            forecast = Forecaster(workspace, watch).forecast(progress)
        output_csv(workspace, forecast_table(forecast), out)
        note(*cautions(forecast, workspace.clock.now()))
