"""Trees that learn when errors to one side run larger or smaller than usual."""

import numpy as np
import xgboost

from engine.domain.progress import Progress
from engine.models.boosting import Boosting
from engine.models.layouts import long_sample
from engine.models.protocol import Array, Examples, Inputs, Settings

_TAIL_SHARE = 0.05  # the share of errors that lie beyond each end of the 90 % interval
_MOST_ROWS = 30_000  # the trees learn from at most this many errors; a judgement that keeps a fit to seconds
_CURVATURE = 0.1  # the second derivative that the trees are given: about the smoothed quantile loss's near its least
_SHRINKAGE = 0.5  # only this share of what is learnt is applied, by judgement, since one error in twenty is little


class Tail(Boosting):
    """Predicts the outcomes' 95 % quantile as a multiple of its usual value."""

    def __init__(self, settings: Settings) -> None:
        super().__init__({"trees": 60, "depth": 4, "min_child_weight": 100 * _CURVATURE, "l2": 50})

    def fit(self, training: Examples, validation: Examples, progress: Progress) -> None:
        columns, outcomes, _ = long_sample(training, _MOST_ROWS)
        matrix = xgboost.DMatrix(columns, nthread=1)
        outcomes /= max(np.quantile(outcomes, 1 - _TAIL_SHARE), 0.05)
        self._booster = xgboost.Booster(self._parameters, [matrix])
        for tree in range(self._trees):
            progress.report(tree / self._trees)
            quantile = np.exp(self._booster.predict(matrix, output_margin=True))
            is_beyond = (1 + np.tanh(4 * (outcomes / quantile - 1))) / 2
            self._booster.boost(matrix, tree, grad=_TAIL_SHARE - is_beyond, hess=np.full(len(outcomes), _CURVATURE))

    def predict(self, inputs: Inputs) -> Array:
        return np.exp(_SHRINKAGE * super().predict(inputs))
