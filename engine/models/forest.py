"""One random forest for all steps ahead, with the step as an input.

scikit-learn grows the trees, but they are stored and walked as plain arrays. That library restores a tree only through
pickle's interface, and its C code then follows the nodes' indices unchecked, which is unsafe for a plant file from
elsewhere. The tests check the walk against its predictions.
"""

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from engine.domain.progress import Progress
from engine.models.layouts import long, long_sample
from engine.models.protocol import SEED, Array, Examples, Inputs, Model, State

_MOST_ROWS = 40_000  # outcomes that the forest learns from; this judgement and the next keep a fit to seconds
_MOST_ROWS_IN_A_TREE = 8_000
_TREES_BETWEEN_REPORTS = 5
_DEEPEST = 32  # no tree grows deeper than this, so that walking a damaged one ends


class Forest(Model):
    def fit(self, training: Examples, validation: Examples, progress: Progress) -> None:
        columns, outcomes, weights = long_sample(training, _MOST_ROWS)
        if not self.settings.get("squared_loss"):
            # Leaves hold means, which one spike would otherwise drag far from the usual outcome.
            outcomes = np.clip(outcomes, *np.quantile(outcomes, [0.02, 0.98]))
        forest = RandomForestRegressor(
            max_depth=min(round(self.settings.get("depth", 12)), _DEEPEST),
            min_samples_leaf=round(self.settings.get("leaf", 10)),
            max_features=float(self.settings.get("colsample", 0.33)),
            max_samples=min(len(columns), _MOST_ROWS_IN_A_TREE),
            warm_start=True,
            random_state=SEED,
        )
        trees = round(self.settings.get("trees", 100))
        for grown in range(0, trees, _TREES_BETWEEN_REPORTS):
            progress.report(grown / trees)
            forest.set_params(n_estimators=min(grown + _TREES_BETWEEN_REPORTS, trees))
            forest.fit(columns, outcomes, weights)
        self._state = nodes_of(forest)

    def predict(self, inputs: Inputs) -> Array:
        return mean_of_trees(self._state, long(inputs)).reshape(len(inputs), inputs.steps)


def nodes_of(forest: RandomForestRegressor) -> State:
    """Lay all the trees' nodes end to end. A leaf is its own child, so a row that has arrived stays."""
    trees = [estimator.tree_ for estimator in forest.estimators_]
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    children = []
    for root, tree in zip(roots, trees, strict=True):
        both = np.column_stack([tree.children_left, tree.children_right])
        children.append(root + np.where(both < 0, np.arange(tree.node_count)[:, None], both))
    return {
        "roots": roots,
        "children": np.vstack(children).astype(np.int32),
        "column": np.concatenate([tree.feature.clip(0) for tree in trees]).astype(np.int32),
        "threshold": np.concatenate([tree.threshold for tree in trees]),
        "value": np.concatenate([tree.value[:, 0, 0] for tree in trees]).astype(np.float32),
    }


def mean_of_trees(nodes: State, columns: Array) -> Array:
    """Walk each row down every tree, and return the mean of the leaves that it reaches."""
    rows, total = np.arange(len(columns)), np.zeros(len(columns))
    for root in nodes["roots"]:
        at = np.full(len(columns), root)
        for _ in range(_DEEPEST):
            goes_right = columns[rows, nodes["column"][at]] > nodes["threshold"][at]
            before, at = at, nodes["children"][at, goes_right.view(np.int8)]
            if np.array_equal(before, at):
                break
        total += nodes["value"][at]
    return total / len(nodes["roots"])
