"""At-CBiLSTM's training against paper A's 256 fixed epochs through Keras's own `fit`.

It runs on a simulated year. For real readings: `python -m tests.benchmarks.bench_networks FILE.csv TARGET`, where
the file's first column holds regular times.
"""

import math
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from engine.domain.forecasts import ForecastTask, ModelChoice
from engine.domain.progress import Progress, Update
from engine.example.instruments import INTAKE_TN, scada_readings
from engine.example.scenario import Scenario
from engine.forecasting.features.recipes import choice_named
from engine.forecasting.training.training_set import make_training_set
from engine.models.networks.architectures import AtCBiLstm
from engine.models.networks.backend import keras
from engine.models.networks.network import sizes_of
from engine.models.networks.training import arrays_of
from engine.models.protocol import EpochLoss, Examples, Settings
from tests.benchmarks.measure import Result
from tests.driven import grid_of

_JUDGED = 1000
"""Few enough that the training loop judges on all of them, so that both errors are of the same examples."""


def run(scratch: Path) -> Iterator[Result]:
    readings = scada_readings(Scenario(), pd.Timestamp("2024-01-01"), pd.Timestamp("2025-01-01"))
    yield from compare(readings.resample("4h").mean(), INTAKE_TN.name)


def compare(values: pd.DataFrame, target: str) -> Iterator[Result]:
    grid = grid_of(values.tz_localize("UTC"), target)
    for inputs, choice in (("paper A's", choice_named("paper-a")), ("the product's", ModelChoice("at-cbilstm"))):
        training_set = make_training_set(grid, ForecastTask(1, choice), Progress())
        training = training_set.training.take(training_set.training.weights.all(axis=1))
        validation = training_set.validation.take(slice(_JUDGED))

        start, fixed = time.process_time(), AtCBiLstm({})
        fixed.build(sizes_of(training.inputs))
        fixed.graph.compile(keras.optimizers.Adam(0.001), "mse")
        fixed.graph.fit(arrays_of(training.inputs), training.outcomes, batch_size=256, epochs=256, verbose=0)
        fixed_seconds = time.process_time() - start
        fixed_error = validation.error(fixed.predict(validation.inputs))

        curve = learning_curve(choice.settings, training, validation)
        reached = next((seconds for seconds, error in curve if error <= fixed_error), math.inf)
        detail = f"{reached:.1f} s against {fixed_seconds:.1f} s of CPU, {len(training)} examples"
        work = f"At-CBiLSTM on {inputs} inputs, to the 256 epochs' error"
        yield Result(work, fixed_seconds / reached, "x faster", None, 5, detail)
        yield Result("  until it stops by itself", fixed_seconds / curve[-1][0], "x faster")
        yield Result("  its validation error then", min(error for _, error in curve) / fixed_error, "x", at_most=1)


def learning_curve(settings: Settings, training: Examples, validation: Examples) -> list[tuple[float, float]]:
    """The CPU seconds gone, and the validation error, after each epoch."""
    start, curve = time.process_time(), []

    def note(update: Update) -> None:
        if isinstance(update.partial, EpochLoss):
            curve.append((time.process_time() - start, update.partial.validation))

    AtCBiLstm(settings).fit(training, validation, Progress(note))
    return curve


if __name__ == "__main__":
    for result in compare(pd.read_csv(sys.argv[1], index_col=0, parse_dates=True).astype(float), sys.argv[2]):
        print(result, flush=True)
