"""The one training loop: Adam on shuffled batches, judged after each epoch on later examples."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from itertools import islice

import numpy as np

from engine.domain.progress import Progress
from engine.models.networks.backend import keras, tf
from engine.models.networks.blocks import Tensor
from engine.models.protocol import SEED, Array, Examples, Inputs, Settings
from engine.models.stopping import EarlyStopping

_MOST_PER_EPOCH = 4096  # examples; a judgement, so that the time to train does not grow with the history
_MOST_VALIDATED = 1024  # examples that each epoch is judged on, so that judging stays quicker than training
_HUBER_DELTA = 0.1  # scaled errors well below this count squared, and larger ones by size; small, to fit a median


@dataclass(frozen=True)
class TrainingSchedule:
    """How a network is trained. The defaults are judgements, whose speed and error `bench_networks` measures."""

    learning_rate: float = 0.005
    batch: float = 128
    epochs: float = 30
    patience: float = 4
    squared_loss: float = 0
    """It is 1 for the papers' squared error, and 0 for a smooth Huber loss, which a spike cannot dominate."""
    averaging: float = 0.9
    """The weights that are kept are a moving average over batches with this decay, which evens out jitter."""

    @classmethod
    def of(cls, settings: Settings) -> "TrainingSchedule":
        return cls(**{field.name: settings[field.name] for field in fields(cls) if field.name in settings})


def arrays_of(inputs: Inputs) -> list[Array]:
    return [inputs.window, inputs.table, inputs.by_step]


def train(
    network: keras.Model, training: Examples, validation: Examples, schedule: TrainingSchedule, progress: Progress
) -> None:
    """Train the network, and leave it with the weights that did best on `validation`, or on `training` without any."""
    judged = validation if validation.weights.any() else training
    judged = judged.take(np.sort(np.random.default_rng(SEED).permutation(len(judged))[:_MOST_VALIDATED]))
    size = min(int(schedule.batch), len(training))
    batches = _batches(training, size)
    per_epoch = -(-min(len(training), _MOST_PER_EPOCH) // size)
    learner = _Learner(network, schedule)
    stopping = EarlyStopping(learner.averaged(), int(schedule.epochs), int(schedule.patience), progress)
    while not stopping.finished:
        errors = []
        for batch in islice(batches, per_epoch):
            progress.check()
            errors.append(batch.error(learner.learn(batch)))
        weights = learner.averaged()
        stopping.record(weights, float(np.mean(errors)), judged.error(learner.predict(weights, judged.inputs)))
    for variable, value in zip(network.trainable_variables, stopping.best, strict=True):
        variable.assign(value)


class _Learner:
    """A network with its optimiser, as two TensorFlow graphs that are each traced once."""

    def __init__(self, network: keras.Model, schedule: TrainingSchedule) -> None:
        self._network = network
        self._schedule = schedule
        self._adam = keras.optimizers.Adam(schedule.learning_rate)
        self._adam.build(network.trainable_variables)
        self._averages = [tf.Variable(variable.value) for variable in network.trainable_variables]
        self._step = tf.function(self._train_step, autograph=False)
        self._call = tf.function(network.stateless_call, autograph=False)

    def learn(self, batch: Examples) -> Array:
        """Take one step, and return what was predicted before it."""
        return self._step(arrays_of(batch.inputs), batch.outcomes, batch.weights).numpy()

    def averaged(self) -> list[Array]:
        return [average.numpy() for average in self._averages]

    def predict(self, weights: list[Array], inputs: Inputs) -> Array:
        fixed = [variable.numpy() for variable in self._network.non_trainable_variables]
        return self._call(weights, fixed, arrays_of(inputs))[0].numpy()

    def _train_step(self, inputs: list[Tensor], outcomes: Tensor, weights: Tensor) -> Tensor:
        with tf.GradientTape() as tape:
            predicted = self._network(inputs, training=True)
            squares = tf.square(predicted - tf.cast(outcomes, tf.float32))
            losses = squares if self._schedule.squared_loss else tf.sqrt(squares + _HUBER_DELTA**2)
            loss = tf.reduce_mean(losses * tf.cast(weights, tf.float32))
        self._adam.apply(tape.gradient(loss, self._network.trainable_variables))
        for average, variable in zip(self._averages, self._network.trainable_variables, strict=True):
            average.assign_add((1 - self._schedule.averaging) * (variable - average))
        return predicted


def _batches(examples: Examples, size: int) -> Iterator[Examples]:
    """Yield shuffled batches without end. All have one size, since each new size would be traced anew."""
    rng = np.random.default_rng(SEED)
    usable = np.flatnonzero(examples.weights.any(axis=1))
    waiting = usable[:0]
    while True:
        while len(waiting) < size:
            waiting = np.concatenate([waiting, rng.permutation(usable)])
        yield examples.take(waiting[:size])
        waiting = waiting[size:]
