"""Computes SHAP values for a few players, each a whole tag with all the columns made from it.

A tag that is left out of a coalition takes its usual values. Up to `MOST_EXACT` players every coalition is
evaluated, so the values are exact; beyond that Kernel SHAP samples them, and they still add up.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from engine.models.protocol import SEED, Array

MOST_EXACT = 9  # a judgement: 512 predictions for each forecast, and every further player doubles them


@dataclass(frozen=True)
class CoalitionDesign:
    """The coalitions to evaluate, and the weights that turn their worths into SHAP values."""

    coalitions: Array
    """(coalitions, players) of bool. The first is empty and the second holds everyone."""
    shares: Array
    """(players, coalitions): multiply by the coalitions' worths to get the SHAP values."""


@cache
def coalition_design(players: int) -> CoalitionDesign:
    """Solve Kernel SHAP once. It is linear in the worths, so this serves every origin and step ahead."""
    import shap

    seen: dict[bytes, int] = {}
    most = 2 ** min(players, MOST_EXACT)

    def worth(members: Array) -> Array:
        """Play a game with one output for each coalition, worth 1 to that coalition alone."""
        return np.eye(most + 2)[[seen.setdefault(row.tobytes(), len(seen)) for row in members.astype(bool)]]

    worth(np.array([[0] * players, [1] * players]))
    # The library draws its samples from NumPy's global generator.
    np.random.seed(SEED)  # noqa: NPY002
    explainer = shap.KernelExplainer(worth, np.zeros((1, players)))
    shares = explainer.shap_values(np.ones(players), nsamples=most, l1_reg=False, silent=True)
    return CoalitionDesign(np.array([np.frombuffer(key, bool) for key in seen]), shares[:, : len(seen)])


def interactions(design: CoalitionDesign, worths: Array) -> Array:
    """Turn (coalitions, ...) worths into (players, players, ...) interaction values, whose rows sum to SHAP's.

    What i gains from j is its value with j always present less its value with j always absent.
    """
    players = design.coalitions.shape[1]
    position = {row.tobytes(): index for index, row in enumerate(design.coalitions)}
    result = np.zeros((players, players, *worths.shape[1:]))
    for other in range(players):
        present, absent = (
            [position[row.tobytes()] for row in np.where(np.arange(players) == other, state, design.coalitions)]
            for state in (True, False)
        )
        result[:, other] = np.tensordot(design.shares, worths[present] - worths[absent], 1) / 2
    own = np.arange(players)
    result[own, own] = np.tensordot(design.shares, worths, 1) - result.sum(axis=1)
    return result
