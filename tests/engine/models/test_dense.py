import numpy as np

from engine.domain.progress import Progress
from engine.models.dense import Dense
from engine.models.linear import Linear
from engine.models.protocol import Examples, Inputs


def examples_of(outcome, count=4000):
    rng = np.random.default_rng(0)
    table, by_step = rng.normal(size=(count, 3)).astype(np.float32), rng.normal(size=(count, 2, 1)).astype(np.float32)
    outcomes = outcome(table, by_step[..., 0])
    return Examples(Inputs(table, by_step, np.empty((count, 0, 0))), outcomes, np.ones_like(outcomes))


def error_of(model, examples):
    model.fit(examples.take(slice(-500)), examples.take(slice(0)), Progress())
    judged = examples.take(slice(-500, None))
    return judged.error(model.predict(judged.inputs))


def test_the_dense_network_learns_bends_and_gates_that_a_line_cannot():
    examples = examples_of(lambda table, by_step: np.abs(table[:, :1]) + by_step * (table[:, 1:2] > 0))
    assert error_of(Dense({}), examples) < 0.25 * error_of(Linear({}), examples)


def test_the_linear_model_is_not_pulled_by_spikes():
    examples = examples_of(lambda table, by_step: 2 * table[:, :1] - by_step)
    examples.outcomes[:3000:20] += 100 * examples.inputs.table[:3000:20, 2:]
    assert error_of(Linear({}), examples) < 0.05
