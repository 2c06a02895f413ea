"""Support vector regression with a Gaussian kernel: one for each step ahead, all on one kernel matrix."""

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVR

from engine.domain.progress import Progress
from engine.models.layouts import wide
from engine.models.protocol import SEED, Array, Examples, Inputs, Model

_MOST_ORIGINS = 2500  # that it learns from; a judgement, since time and memory grow with their square
_ORIGINS_AT_ONCE = 2048


class SupportVectors(Model):
    def fit(self, training: Examples, validation: Examples, progress: Progress) -> None:
        sample = training.take(np.random.default_rng(SEED).permutation(len(training))[:_MOST_ORIGINS])
        vectors = wide(sample.inputs).astype(float)
        gamma = self.settings.get("sharpness", 0.3) / (vectors.var(axis=0).sum() or 1)
        kernel = rbf_kernel(vectors, gamma=gamma)
        cost, epsilon = self.settings.get("cost", 1.0), self.settings.get("epsilon", 0.05)
        duals, intercepts = np.zeros(sample.outcomes.shape), np.zeros(sample.inputs.steps)
        for step in np.flatnonzero(sample.weights.any(axis=0)):
            progress.report(step / sample.inputs.steps)
            known = np.flatnonzero(sample.weights[:, step])
            machine = SVR(kernel="precomputed", C=cost, epsilon=epsilon)
            machine.fit(kernel[np.ix_(known, known)], sample.outcomes[known, step], sample.weights[known, step])
            duals[known[machine.support_], step], intercepts[step] = machine.dual_coef_[0], machine.intercept_[0]
        self._state = {"vectors": vectors, "gamma": np.array(gamma), "duals": duals, "intercepts": intercepts}

    def predict(self, inputs: Inputs) -> Array:
        columns, state = wide(inputs).astype(float), self._state
        predicted = np.empty((len(inputs), inputs.steps))
        for start in range(0, len(inputs), _ORIGINS_AT_ONCE):
            part = slice(start, start + _ORIGINS_AT_ONCE)
            predicted[part] = rbf_kernel(columns[part], state["vectors"], gamma=float(state["gamma"])) @ state["duals"]
        return predicted + state["intercepts"]
