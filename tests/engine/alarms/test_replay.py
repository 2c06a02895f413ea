import numpy as np
import pandas as pd

from engine.alarms.previews import preview
from engine.alarms.replay import Replay
from engine.domain.alarms import Cause, Condition
from engine.domain.limits import Basis
from tests.engine.alarms.made import CLASS_III, HOUR, LATER, START, evidence


def replay(probabilities, *breaches):
    series = pd.Series(0.0, index=pd.date_range(START, periods=50, freq=HOUR))
    for hour, probability in probabilities.items():
        series.iloc[hour] = probability
    return Replay(
        series, 3 * HOUR, [Condition(Cause.BREACH, "TN", START + a * HOUR, START + b * HOUR) for a, b in breaches]
    )


def test_counts_warned_missed_false_and_lead_time():
    past = replay({8: 0.6, 9: 0.4, 10: 1, 11: 1, 20: 0.9, 21: 0.9, 39: 0.3}, (10, 12), (40, 42))
    score = past.score(0.5)
    assert (score.warned, score.missed, score.warnings, score.false_warnings) == (1, 1, 2, 1)
    assert score.median_lead == 2 * HOUR
    assert past.score(0.25).missed == 0


def test_saying_so_during_a_breach_is_no_warning_of_it_or_of_the_next():
    score = replay({9: 0.9, 10: 1}, (10, 11), (12, 13)).score(0.5)
    assert (score.warned, score.missed) == (1, 1)
    assert replay({10: 1, 11: 1}, (10, 12)).score(0.5).warnings == 0


def test_a_limit_that_is_nearly_always_broken_comes_with_offers():
    values = np.random.default_rng(0).normal(3, 0.5, 2000)
    always = preview(evidence(values), CLASS_III, LATER)
    shares = {offer.limit.basis: offer.share_beyond for offer in always.offers}
    assert always.share_beyond > 0.99
    assert 0.03 < shares[Basis.ACTION] < 0.07
    assert 0 < shares[Basis.UNUSUAL] < 0.02
    assert not preview(evidence(values / 4), CLASS_III, LATER).offers
