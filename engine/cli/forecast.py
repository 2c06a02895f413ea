"""The `clearwell forecast` command."""

from engine.cli.shared.options import HorizonOption, ModelOption, OutOption, PlantArgument, StepOption, TargetOption
from engine.cli.shared.output import note, output_csv, progress_bar
from engine.cli.shared.watches import chosen_watch
from engine.workflows.forecasts.forecasting import Forecaster
from engine.workflows.forecasts.headlines import cautions, forecast_table
from engine.workflows.plants.opening import open_plant


def command(
    plant: PlantArgument,
    target: TargetOption,
    step: StepOption = None,
    horizon: HorizonOption = None,
    model: ModelOption = None,
    out: OutOption = None,
) -> None:
    """Forecast a tag from its last complete step: the median and the central 90 % interval."""
    with open_plant(plant) as workspace:
        watch = chosen_watch(workspace, target, step, horizon, model)
        with progress_bar() as progress:
            forecast = Forecaster(workspace, watch).forecast(progress)
        output_csv(workspace, forecast_table(forecast), out)
        for caution in cautions(forecast, workspace.clock.now()):
            note(caution)
