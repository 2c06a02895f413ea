"""At-CBiLSTM's training against paper A's 256 fixed epochs through Keras's own `fit`.

It runs on a simulated year. For real readings: `python -m tests.benchmarks.bench_networks FILE.csv TARGET`, where
the file's first column holds regular times.
"""

import sys
import time
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from engine.domain.forecasts import ForecastTask, ModelChoice
from engine.domain.progress import Progress
from engine.example.instruments import INTAKE_TN, scada_readings
from engine.example.scenario import Scenario
from engine.forecasting.recipes import choice_named
from engine.forecasting.training import prepare
from engine.models.networks.backend import keras
from engine.models.networks.network import sizes_of
from engine.models.networks.recurrent import AtCBiLstm
from engine.models.networks.training import arrays_of
from tests.benchmarks.measure import Result
from tests.driven import grid_of


def run(scratch: Path) -> Iterator[Result]:
    readings = scada_readings(Scenario(), pd.Timestamp("2024-01-01"), pd.Timestamp("2025-01-01"))
    yield from compare(readings.resample("4h").mean(), INTAKE_TN.name)


def compare(values: pd.DataFrame, target: str) -> Iterator[Result]:
    grid = grid_of(values.tz_localize("UTC"), target)
    for inputs, choice in (("paper A's", choice_named("paper-a")), ("the product's", ModelChoice("at-cbilstm"))):
        lessons = prepare(grid, ForecastTask(1, choice), Progress())
        training = lessons.training.take(lessons.training.weights.all(axis=1))
        validation = lessons.validation

        start, ours = time.process_time(), AtCBiLstm({})
        ours.fit(training, validation, Progress())
        our_seconds = time.process_time() - start

        start, fixed = time.process_time(), AtCBiLstm({})
        fixed.build(sizes_of(training.inputs))
        fixed.graph.compile(keras.optimizers.Adam(0.001), "mse")
        fixed.graph.fit(arrays_of(training.inputs), training.outcomes, batch_size=256, epochs=256, verbose=0)
        fixed_seconds = time.process_time() - start

        our_error, fixed_error = (validation.error(model.predict(validation.inputs)) for model in (ours, fixed))
        detail = f"{our_seconds:.1f} s against {fixed_seconds:.1f} s of CPU, {len(training)} examples"
        yield Result(f"At-CBiLSTM on {inputs} inputs", fixed_seconds / our_seconds, "x faster", None, 5, detail)
        yield Result("  its validation error, against the 256 epochs'", our_error / fixed_error, "x", at_most=1)


if __name__ == "__main__":
    for result in compare(pd.read_csv(sys.argv[1], index_col=0, parse_dates=True).astype(float), sys.argv[2]):
        print(result, flush=True)
