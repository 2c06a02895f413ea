"""The papers' models, each on a problem whose answer is known."""

import io
import subprocess
import sys
from functools import cache

import numpy as np
import pytest

from engine.domain.errors import CancelledError
from engine.domain.progress import Progress
from engine.models.protocol import EpochLoss, Examples, Inputs
from engine.models.registry import MODELS, make_model
from engine.models.stopping import EarlyStopping

NETWORKS = [name for name, entry in MODELS.items() if entry.path.startswith("networks.")]
FLAT = ["bp", "svr", "random-forest"]
SMALL = {"units": 12, "filters": 8, "trees": 20, "batch": 32, "epochs": 8, "learning_rate": 0.01, "colsample": 1}


def examples(count, seed, windowed):
    """The first step's outcome is one input and the second's another, negated. A network finds them in its window."""
    rng = np.random.default_rng(seed)
    signal = rng.normal(size=(count, 2)).astype(np.float32)
    empty = np.empty((count, 2, 0), np.float32)
    window = (signal[:, None] + rng.normal(0, 0.1, (count, 3, 2))).astype(np.float32)
    inputs = Inputs(signal[:, :0], empty, window) if windowed else Inputs(signal, empty, window[:, :0])
    weights = (rng.random((count, 2)) > 0.3).astype(np.float32)
    return Examples(inputs, (signal * [1, -1] + 1).astype(np.float32) * weights, weights)


def fit(name):
    model, losses = make_model(name, SMALL), []
    progress = Progress(lambda update: losses.extend([update.partial] if update.partial else []))
    model.fit(examples(600, 0, name in NETWORKS), examples(100, 1, name in NETWORKS), progress)
    return model, losses


fitted = cache(fit)


@pytest.mark.parametrize("name", FLAT + NETWORKS)
def test_learns_each_step_and_takes_no_unknown_outcome_for_zero(name):
    test = examples(200, 2, name in NETWORKS)
    predicted = fitted(name)[0].predict(test.inputs)
    assert test.error(predicted) < 0.35 * test.error(np.ones_like(predicted))
    assert abs(np.average(predicted - test.outcomes, weights=test.weights)) < 0.12


@pytest.mark.parametrize("name", FLAT + NETWORKS)
def test_gives_the_same_answers_after_storage_without_pickle(name):
    model, inputs, file = fitted(name)[0], examples(20, 2, name in NETWORKS).inputs, io.BytesIO()
    np.savez(file, allow_pickle=False, **model.state())
    file.seek(0)
    restored = make_model(name, SMALL)
    restored.restore(dict(np.load(file, allow_pickle=False)))
    np.testing.assert_array_equal(restored.predict(inputs), model.predict(inputs))
    np.testing.assert_allclose(restored.predict(inputs.take(slice(3, 4))), model.predict(inputs)[3:4], atol=1e-5)


@pytest.mark.parametrize("name", [*FLAT, "cnn-lstm"])
def test_training_repeats_exactly_and_prints_nothing(name, capfd):
    inputs = examples(20, 2, name in NETWORKS).inputs
    np.testing.assert_array_equal(fit(name)[0].predict(inputs), fitted(name)[0].predict(inputs))
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", ["bp", "lstm"])
def test_keeps_the_epoch_with_the_lowest_point_on_its_loss_curve(name):
    model, losses = fitted(name)
    validation = examples(100, 1, name in NETWORKS)
    assert [loss.epoch for loss in losses] == list(range(1, len(losses) + 1))
    lowest = min(loss.validation for loss in losses)
    assert validation.error(model.predict(validation.inputs)) == pytest.approx(lowest, rel=1e-4)


@pytest.mark.parametrize("name", [*FLAT, "cnn-gru-attention"])
def test_cancel_stops_training_at_once(name):
    updates = []
    progress = Progress(lambda update: (updates.append(update), progress.cancel()))
    with pytest.raises(CancelledError):
        make_model(name, SMALL).fit(examples(200, 0, name in NETWORKS), examples(50, 1, name in NETWORKS), progress)
    assert len(updates) == 1


def test_early_stopping_waits_out_its_patience_and_keeps_the_best():
    seen = []
    stopping = EarlyStopping("untrained", 100, 3, Progress(lambda update: seen.append(update.partial)))
    losses = iter([5, 3, 4, 2, 2.5, 2.6, 2.7, 0.1])
    while not stopping.finished:
        loss = next(losses)
        stopping.record(f"at {loss}", 1, loss)
    assert (stopping.best, seen[-1]) == ("at 2", EpochLoss(7, 1, 2.7))


@pytest.mark.parametrize("growth", [1, 0, 3], ids=["bushy trees", "single leaves", "trees as deep as they may be"])
def test_stored_trees_predict_as_scikit_learn_does(growth):
    from sklearn.ensemble import RandomForestRegressor

    from engine.models.forest import mean_of_trees, nodes_of

    columns = np.random.default_rng(0).normal(size=(300, 4)).round(1).astype(np.float32)
    outcomes = growth * columns[:, 0] * columns[:, 1]
    if growth > 1:
        columns[:, 0] = np.arange(300) % 70
        outcomes = float(growth) ** columns[:, 0].astype(float)
    forest = RandomForestRegressor(7, max_depth=32, random_state=0).fit(columns[:200], outcomes[:200])
    assert (forest.estimators_[0].get_depth() == 32) is (growth > 1)
    np.testing.assert_allclose(mean_of_trees(nodes_of(forest), columns), forest.predict(columns), 1e-6, 1e-5)


def test_a_stored_perceptron_predicts_as_scikit_learn_does():
    from sklearn.neural_network import MLPRegressor

    from engine.models.perceptron import layers_of

    data, model = examples(50, 0, windowed=False), make_model("bp", {})
    regressor = MLPRegressor(hidden_layer_sizes=(8, 4), random_state=0).partial_fit(data.inputs.table, data.outcomes)
    model.restore(layers_of(regressor))
    np.testing.assert_allclose(model.predict(data.inputs), regressor.predict(data.inputs.table), atol=1e-6)


def test_the_tcn_is_causal_and_its_oldest_row_reaches_the_newest():
    from engine.models.networks.backend import keras
    from engine.models.networks.blocks import temporal_convolutions

    keras.utils.set_random_seed(0)
    window = keras.Input((20, 2))
    graph = keras.Model(window, temporal_convolutions(window, 16, 2))
    rows = np.random.default_rng(0).normal(size=(1, 20, 2)).astype(np.float32).repeat(3, axis=0)
    rows[1, 12:] += 1
    rows[2, 0] += 5
    plain, later_changed, oldest_changed = graph(rows).numpy()
    np.testing.assert_allclose(later_changed[:12], plain[:12], atol=1e-6)
    assert np.abs(oldest_changed[-1] - plain[-1]).max() > 1e-4


def test_the_lstm_has_paper_a_s_sizes():
    model = make_model("lstm", {})
    model.build(np.array([6, 3, 0, 1, 0]))
    assert model.graph.count_params() == 4 * 64 * (3 + 64 + 1) + 4 * 16 * (64 + 16 + 1) + 16 + 1


def run_python(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    return done.returncode, done.stdout, done.stderr


def test_a_network_loads_and_trains_silently_with_no_console():
    code = """
import sys
sys.stdout = sys.stderr = None
from tests.engine.models.test_learners import fit
assert fit("cnn-gru-attention")[1]
"""
    assert run_python(code) == (0, "", "")


def test_without_tensorflow_the_networks_are_named_and_the_rest_works():
    code = """
import sys, types
sys.modules["tensorflow"] = None
from engine.domain.progress import Progress
from engine.workflows.forecasts.models import unavailable_models
from engine.runtime.runner import InlineRunner
from tests.engine.models.test_learners import fit
fit("svr")
print(*unavailable_models(types.SimpleNamespace(heavy=InlineRunner()), Progress()))
"""
    assert run_python(code) == (0, " ".join(NETWORKS) + "\n", "")
