"""Paper C's hybrid selection, in sequence.

1. Mutual information and impurity screen the candidates down to a shortlist.
2. Permutation importance, from trees refitted on the shortlist, confirms a tag on later data. It has the last word.
3. SHAP drops what is confirmed but negligible, and orders the rest.
"""

import pandas as pd

from engine.domain.progress import Progress
from engine.selection.dataset import FEWEST_ROWS, Dataset
from engine.selection.lags import Lag
from engine.selection.measures import impurity, mutual_information, shap_values
from engine.selection.measures.permutation import PermutationLoss, shuffle_losses

# These and the thresholds in `_confirms` are judgements.
_SHORTLIST = 12  # more tags than a model is likely to use, and few enough to shuffle within every fit
_LEAST_SHAP_SHARE = 0.05  # a tag with less than this share of the leader's importance is negligible


def select(dataset: Dataset, progress: Progress) -> tuple[str, ...]:
    """Return the tags that pass all three stages, the most important first."""
    if not dataset.tags or len(dataset.outcome) < FEWEST_ROWS:
        return ()
    shortlist = dataset.only(screen(dataset, _SHORTLIST, progress.part(0, 0.5)))
    losses = shuffle_losses(shortlist, progress.part(0.5, 1))
    confirmed = [tag for tag in shortlist.tags if _confirms(losses[tag], dataset.lags[tag])]
    if not confirmed:
        return ()
    shap = shap_values.score(shortlist, progress)
    least = _LEAST_SHAP_SHARE * max(shap[tag] for tag in confirmed)
    return tuple(sorted((tag for tag in confirmed if shap[tag] >= least), key=lambda tag: -shap[tag]))


def screen(dataset: Dataset, count: int, progress: Progress) -> tuple[str, ...]:
    """Return the `count` tags that either measure places highest. Each is blind to what the other sees."""
    if len(dataset.tags) <= count:
        return dataset.tags
    scores = {"mi": mutual_information.score(dataset, progress), "mdi": impurity.score(dataset, progress)}
    places = pd.DataFrame(scores).rank(ascending=False)
    order = places.assign(best=places.min(axis=1)).sort_values(["best", "mdi"], kind="stable")
    return tuple(order.index[:count])


def _confirms(loss: PermutationLoss, lag: Lag) -> bool:
    # A tag that does no better than a shifted copy of itself may match by chance, so it must show more.
    least_relative, least_t = (0.002, 1.5) if lag.beats_shifted_copy else (0.02, 2.5)
    return loss.relative >= least_relative and loss.t_statistic >= least_t
