"""`auto` as whole processes on a simulated hourly year, and one live forecast from a model that is already loaded."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from engine.domain.forecasts import ForecastTask, Side, Threshold
from engine.domain.progress import Progress
from engine.example.instruments import INTAKE_TN, scada_readings
from engine.example.scenario import Scenario
from engine.forecasting.issuing import issue
from engine.forecasting.training import train
from tests.benchmarks.measure import Result, seconds
from tests.driven import grid_of


def clearwell(*arguments: object) -> None:
    main = Path(__file__).parents[2] / "main.py"
    subprocess.run([sys.executable, main, *map(str, arguments)], check=True, capture_output=True)


def run(scratch: Path) -> Iterator[Result]:
    values = scada_readings(Scenario(), pd.Timestamp("2024-01-01"), pd.Timestamp("2025-01-01")).resample("1h").mean()
    values.to_csv(scratch / "readings.csv", index_label="time")
    plant = scratch / "plant.clearwell"
    clearwell("import", plant, scratch / "readings.csv", "--timezone", "UTC")
    task = (plant, "--target", INTAKE_TN.name, "--step", "1h", "--horizon", "24h")
    yield Result("First forecast, whole process", seconds(lambda: clearwell("forecast", *task)), "s", at_most=15)
    yield Result("Backtest, whole process", seconds(lambda: clearwell("backtest", *task)), "s", at_most=60)

    grid = grid_of(values.tz_localize("UTC"), INTAKE_TN.name)
    trained = train(grid, ForecastTask(24), Progress())
    latest, limits = grid.rows(-trained.rows_needed, None), [Threshold(value, Side.ABOVE) for value in (1, 1.5, 2)]
    live = seconds(lambda: issue(trained, latest, limits, Progress()), repeats=3)
    yield Result("A live forecast with its explanation and risks", live, "s", at_most=0.5)
