"""A ridge regression for each step ahead, under an almost absolute loss."""

import numpy as np

from engine.domain.progress import Progress
from engine.models.protocol import Array, Examples, Inputs, Model

_ROUNDS = 5  # the least squares are reweighted this many times; a judgement, since later rounds change little
_HUBER_DELTA = 0.2  # errors below this count squared, and larger ones by size; small, by judgement, to fit a median


class Linear(Model):
    def fit(self, training: Examples, validation: Examples, progress: Progress) -> None:
        steps, penalty = training.inputs.steps, self.settings.get("penalty", 150.0)
        fitted = []
        for step in range(steps):
            progress.report(step / steps)
            columns = training.inputs.at_step(step)
            fitted.append(_robust_ridge(columns, training.outcomes[:, step], training.weights[:, step], penalty))
        self._state = {"coefficients": np.array(fitted)}

    def predict(self, inputs: Inputs) -> Array:
        shared, own = np.split(self._state["coefficients"], [inputs.table.shape[1]], axis=1)
        return inputs.table @ shared.T + np.einsum("osc,sc->os", inputs.by_step, own)


def _robust_ridge(columns: Array, outcomes: Array, weights: Array, penalty: float) -> Array:
    """Fit the coefficients by iteratively reweighted least squares, starting from "no change"."""
    coefficients = np.zeros(columns.shape[1], np.float32)
    ridge = np.eye(columns.shape[1]) * penalty
    for _ in range(_ROUNDS):
        root = np.sqrt(weights / np.maximum(np.abs(outcomes - columns @ coefficients), _HUBER_DELTA))
        weighted = columns * root[:, None]
        coefficients = np.linalg.solve(weighted.T @ weighted + ridge, weighted.T @ (outcomes * root)).astype(np.float32)
    return coefficients
