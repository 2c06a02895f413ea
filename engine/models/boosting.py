"""One XGBoost model for all steps ahead, with the step as an input."""

import numpy as np
import xgboost

from engine.domain.progress import Progress
from engine.models.layouts import long, long_sample
from engine.models.protocol import SEED, Array, EpochLoss, Examples, Inputs, Model, Settings, State

_MOST_ROWS = 40_000  # the trees learn from at most this many outcomes; a judgement that keeps a fit to seconds
_PATIENCE = 20  # training stops after this many trees with no gain; a judgement, a sixth of the default number
_HUBER_DELTA = 0.2  # scaled errors below this count squared, and larger ones by their size, as in the linear model


class Boosting(Model):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._trees = int(settings.get("trees", 120))
        # The defaults are judgements, regularised heavily because neighbouring origins say much the same.
        self._parameters = {
            "max_depth": int(settings.get("depth", 5)),
            "eta": settings.get("learning_rate", 0.1),
            "min_child_weight": settings.get("min_child_weight", 30),
            "subsample": settings.get("subsample", 1.0),
            "colsample_bytree": settings.get("colsample", 0.4),
            "lambda": settings.get("l2", 30),
            "max_bin": 64,
            "base_score": 0,
            "seed": SEED,
            "nthread": 1,
        }

    def fit(self, training: Examples, validation: Examples, progress: Progress) -> None:
        fitted = _LongExamples(training)
        judged = _LongExamples(validation) if len(validation) else None
        booster = xgboost.Booster(self._parameters, [part.matrix for part in (fitted, judged) if part])
        losses: list[float] = []
        errors, squared = fitted.errors(booster), self.settings.get("squared_loss")
        for tree in range(self._trees):
            # Reweighted least squares: each leaf takes a safe step towards its weighted median.
            curvature = fitted.weights / (1 if squared else np.maximum(np.abs(errors), _HUBER_DELTA))
            booster.boost(fitted.matrix, tree, grad=errors * curvature, hess=curvature)
            errors = fitted.errors(booster)
            loss = None
            if judged:
                losses.append(judged.loss(judged.errors(booster)))
                loss = EpochLoss(tree + 1, fitted.loss(errors), losses[-1])
            progress.report((tree + 1) / self._trees, partial=loss)
            if losses and tree - np.argmin(losses) >= _PATIENCE:
                break
        self._booster = booster[: int(np.argmin(losses)) + 1 if losses else self._trees]

    def predict(self, inputs: Inputs) -> Array:
        return self._booster.inplace_predict(long(inputs)).reshape(len(inputs), inputs.steps)

    def state(self) -> State:
        return {"booster": np.frombuffer(self._booster.save_raw("ubj"), np.uint8)}

    def restore(self, state: State) -> None:
        self._booster = xgboost.Booster({"nthread": 1}, model_file=bytearray(state["booster"]))


class _LongExamples:
    """The known outcomes, one to a row, as XGBoost reads them."""

    def __init__(self, examples: Examples) -> None:
        columns, self.outcomes, self.weights = long_sample(examples, _MOST_ROWS)
        self.matrix = xgboost.DMatrix(columns, nthread=1)

    def errors(self, booster: xgboost.Booster) -> Array:
        return booster.predict(self.matrix, output_margin=True) - self.outcomes

    def loss(self, errors: Array) -> float:
        return float(np.average(np.abs(errors), weights=self.weights))
