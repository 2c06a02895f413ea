import numpy as np

from engine.domain.progress import Progress
from engine.models import dense
from engine.models.dense import Dense
from engine.models.linear import Linear
from engine.models.protocol import Examples, Inputs


def make_examples(outcome, count=4000):
    rng = np.random.default_rng(0)
    table, by_step = rng.normal(size=(count, 3)).astype(np.float32), rng.normal(size=(count, 2, 1)).astype(np.float32)
    outcomes = outcome(table, by_step[..., 0])
    return Examples(Inputs(table, by_step, np.empty((count, 0, 0))), outcomes, np.ones_like(outcomes))


def error_of(model, examples):
    model.fit(examples.take(slice(-500)), examples.take(slice(0)), Progress())
    judged = examples.take(slice(-500, None))
    return judged.error(model.predict(judged.inputs))


def test_the_dense_network_learns_bends_and_gates_that_a_line_cannot():
    examples = make_examples(lambda table, by_step: np.abs(table[:, :1]) + by_step * (table[:, 1:2] > 0))
    assert error_of(Dense({}), examples) < 0.25 * error_of(Linear({}), examples)


def test_the_linear_model_is_not_pulled_by_spikes():
    examples = make_examples(lambda table, by_step: 2 * table[:, :1] - by_step)
    examples.outcomes[:3000:20] += 100 * examples.inputs.table[:3000:20, 2:]
    assert error_of(Linear({}), examples) < 0.05


def test_the_dense_network_predicts_and_has_gradients_as_the_same_layers_do_in_keras():
    from engine.models.networks.backend import keras, tf

    rng = np.random.default_rng(1)
    batch = make_examples(lambda table, by_step: table[:, :1] * by_step, 64)
    batch.weights[:] = rng.integers(0, 3, batch.weights.shape)
    inputs, columns = batch.inputs, dense._columns(batch.inputs)
    untrained = dense._initial(columns.shape[1], inputs, rng)
    weights = {name: rng.normal(0, 0.05, array.shape).astype(np.float32) for name, array in untrained.items()}
    kept = (rng.random((len(batch), len(weights["second"]))) > 0.1).astype(np.float32) / 0.9

    ops, variables = keras.ops, {name: tf.Variable(array) for name, array in weights.items()}
    with tf.GradientTape() as tape:
        first = ops.relu(ops.matmul(columns, variables["first"]) + variables["first_bias"])
        second = ops.relu(ops.matmul(first, variables["second"]) + variables["second_bias"])
        changes, gates = ops.split(ops.matmul((first + second) * kept, variables["output"]), [inputs.steps], axis=1)
        by_step = ops.sum(inputs.by_step * (variables["by_step"] + 0.3 * gates[:, None]), axis=-1)
        predicted = changes + ops.matmul(inputs.table, variables["table"]) + by_step
        huber = keras.losses.huber(batch.outcomes[..., None], predicted[..., None], delta=0.1) / 0.1
        loss = ops.sum(huber * batch.weights) / len(batch)

    np.testing.assert_allclose(dense._forward(weights, columns, inputs, kept)[-1], predicted, atol=1e-5)
    ours = dense._gradients(weights, columns, batch, kept)
    for name, gradient in tape.gradient(loss, variables).items():
        np.testing.assert_allclose(ours[name], gradient, atol=1e-5, err_msg=name)
