"""BP: a multilayer perceptron trained by back-propagation, with an output for each step ahead."""

import numpy as np
from sklearn.neural_network import MLPRegressor

from engine.domain.progress import Progress
from engine.models.layouts import wide
from engine.models.protocol import SEED, Array, Examples, Inputs, Model, State
from engine.models.stopping import EarlyStopping

_EPOCHS = 200  # the most, which is scikit-learn's default
_PATIENCE = 15  # epochs without a gain that are judged enough to stop
_HUBER_DELTA = 0.3  # a scaled error counts as no more than this, by judgement, so that spikes do not dominate


class Perceptron(Model):
    def fit(self, training: Examples, validation: Examples, progress: Progress) -> None:
        regressor = MLPRegressor(
            hidden_layer_sizes=(round(self.settings.get("units", 64)), 32),
            alpha=self.settings.get("penalty", 0.1),
            learning_rate_init=self.settings.get("learning_rate", 0.002),
            random_state=np.random.RandomState(SEED),
        )
        columns, judged = wide(training.inputs), validation if validation.weights.any() else training
        predicted = np.zeros_like(training.outcomes)
        stopping = EarlyStopping[State]({}, _EPOCHS, _PATIENCE, progress)
        while not stopping.finished:
            # The library knows only squared error with every outcome given. Aiming at the present prediction plus
            # a capped, weighted error makes that Huber's loss, on which an unknown outcome has no pull.
            targets = predicted + training.weights * np.clip(training.outcomes - predicted, -_HUBER_DELTA, _HUBER_DELTA)
            regressor.partial_fit(columns, targets if targets.shape[1] > 1 else targets[:, 0])
            self._state = layers_of(regressor)
            predicted = self._forward(columns)
            stopping.record(self._state, training.error(predicted), judged.error(self.predict(judged.inputs)))
        self._state = stopping.best

    def predict(self, inputs: Inputs) -> Array:
        return self._forward(wide(inputs))

    def _forward(self, signal: Array) -> Array:
        for name in ("first", "second"):
            signal = np.maximum(self._through(name, signal), 0)
        return self._through("output", signal)

    def _through(self, name: str, signal: Array) -> Array:
        return signal @ self._state[name][:-1] + self._state[name][-1]


def layers_of(regressor: MLPRegressor) -> State:
    """Return each layer's weights, with its biases as the last row. The library's object would need pickle."""
    layers = zip(("first", "second", "output"), regressor.coefs_, regressor.intercepts_, strict=True)
    return {name: np.vstack([weights, biases]) for name, weights, biases in layers}
