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

_SHORTLIST = 12
_LEAST_SHAP_SHARE = 0.05
"""Of the leading tag's."""


def select(evidence: Dataset, progress: Progress) -> tuple[str, ...]:
    """The tags that pass all three stages, the most important first."""
    if not evidence.tags or len(evidence.outcome) < FEWEST_ROWS:
        return ()
    shortlist = evidence.only(screen(evidence, _SHORTLIST, progress.part(0, 0.5)))
    losses = shuffle_losses(shortlist, progress.part(0.5, 1))
    confirmed = [tag for tag in shortlist.tags if _confirms(losses[tag], evidence.lags[tag])]
    if not confirmed:
        return ()
    shap = shap_values.score(shortlist, progress)
    least = _LEAST_SHAP_SHARE * max(shap[tag] for tag in confirmed)
    return tuple(sorted((tag for tag in confirmed if shap[tag] >= least), key=lambda tag: -shap[tag]))


def screen(evidence: Dataset, count: int, progress: Progress) -> tuple[str, ...]:
    """The `count` tags that either measure places highest. Neither may veto: each is blind to what the other sees."""
    if len(evidence.tags) <= count:
        return evidence.tags
    scores = {"mi": mutual_information.score(evidence, progress), "mdi": impurity.score(evidence, progress)}
    places = pd.DataFrame(scores).rank(ascending=False)
    order = places.assign(best=places.min(axis=1)).sort_values(["best", "mdi"], kind="stable")
    return tuple(order.index[:count])


def _confirms(loss: PermutationLoss, lag: Lag) -> bool:
    """A tag that does no better than a shifted copy of itself may match by chance, so it must show more."""
    least_relative, least_steadiness = (0.002, 1.5) if lag.beats_shifted_copy else (0.02, 2.5)
    return loss.relative >= least_relative and loss.steadiness >= least_steadiness
