"""What every network has in common: its inputs, its output layer, and how it is trained and stored."""

from abc import abstractmethod

import numpy as np

from engine.domain.progress import Progress
from engine.models.networks.backend import keras
from engine.models.networks.blocks import Tensor, correction, layers
from engine.models.networks.training import TrainingSchedule, arrays_of, train
from engine.models.protocol import SEED, Array, Examples, Inputs, Model, State

_ORIGINS_AT_ONCE = 2048


class Network(Model):
    @abstractmethod
    def summarise(self, window: Tensor) -> Tensor:
        """Reduce the window to one vector for each origin, by the layers that set this architecture apart."""

    def fit(self, training: Examples, validation: Examples, progress: Progress) -> None:
        self.build(sizes_of(training.inputs))
        train(self.graph, training, validation, TrainingSchedule.of(self.settings), progress)

    def predict(self, inputs: Inputs) -> Array:
        parts = [
            self.graph(arrays_of(inputs.take(slice(start, start + _ORIGINS_AT_ONCE)))).numpy()
            for start in range(0, len(inputs), _ORIGINS_AT_ONCE)
        ]
        return np.concatenate([np.empty((0, inputs.steps), np.float32), *parts])

    def state(self) -> State:
        weights = {f"weights{index}": values for index, values in enumerate(self.graph.get_weights())}
        return {"sizes": self._sizes, **weights}

    def restore(self, state: State) -> None:
        self.build(state["sizes"])
        self.graph.set_weights([state[f"weights{index}"] for index in range(len(self.graph.weights))])

    def build(self, sizes: Array) -> None:
        """Make `graph`, untrained."""
        keras.utils.set_random_seed(SEED)
        rows, channels, columns, steps, step_columns = sizes.tolist()
        window, table, by_step = (keras.Input(shape) for shape in ((rows, channels), (columns,), (steps, step_columns)))
        summary = layers.Dropout(self.settings.get("dropout", 0.1))(self.summarise(window))
        # Linear, where paper A has a ReLU that can die at zero. Starting at zero, it first predicts no change.
        output = layers.Dense(steps, kernel_initializer="zeros")(summary)
        if columns and step_columns:
            output += correction(summary, table, by_step)
        self.graph = keras.Model([window, table, by_step], output)
        self._sizes = sizes


def sizes_of(inputs: Inputs) -> Array:
    """Return the sizes of the inputs' axes other than the origins, from which `Network.build` makes the graph."""
    return np.array([size for part in arrays_of(inputs) for size in part.shape[1:]])
