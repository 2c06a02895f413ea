import numpy as np
import pandas as pd

from engine.alarms.previews import preview
from engine.alarms.replay import Replay, breaches_as_met
from engine.domain.watching.alarms import Cause, Condition
from engine.domain.watching.limits import Basis
from tests.engine.alarms.made import CLASS_III, DAY, HOUR, LATER, PERMIT, START, evidence


def replay(probabilities, *breaches, limit=CLASS_III, readings=None, step=HOUR, dated=False):
    """Fifty steps, looking three ahead. Probabilities, readings and the breaches' two ends go by step number."""
    times = pd.date_range(START, periods=50, freq=step)
    found = [Condition(Cause.BREACH, "TN", times[start], times[end]) for start, end in breaches]
    known = pd.DataFrame({"time": times, "date_only": dated, "known": times + int(dated) * DAY})
    chances, levels = (
        pd.Series([given.get(row, 0.0) for row in range(50)], times) for given in (probabilities, readings or {})
    )
    return Replay(limit, chances, levels, 3 * step, breaches_as_met(found, known, limit, 3 * step))


def counts(score):
    return score.warned, score.missed, score.warnings, score.false_warnings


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


def test_a_run_of_results_in_breach_counts_once():
    assert counts(replay({9: 0.9, 10: 1, 11: 1}, (10, 11), (11, 12), (12, 13)).score(0.5)) == (1, 0, 1, 0)


def test_a_dated_result_can_be_warned_of_until_the_end_of_its_day():
    score = replay({10: 0.9}, (10, 11), step=DAY, dated=True).score(0.5)
    assert (counts(score), score.median_lead) == ((1, 0, 1, 0), DAY)


def test_each_period_counts_and_is_warned_of_while_the_one_before_stands():
    days = (8, 12), (12, 16), (16, 20)
    score = replay({9: 0.9, 13: 0.9, 19: 1}, *days, limit=PERMIT, step=6 * HOUR).score(0.5)
    assert counts(score) == (2, 1, 3, 1), "a warning at a day's last reading comes too late"
    assert score.median_lead == 12 * HOUR


def test_the_pre_alarm_is_the_threshold_that_warns_about_as_often():
    readings = {5: 0.6, 9: 0.9, 10: 1.2, 20: 0.8, 30: 0.7, 39: 0.5, 40: 1.3}
    past = replay({9: 0.9, 25: 0.9, 39: 0.9}, (10, 11), (40, 41), readings=readings)
    plain = past.pre_alarm_like(past.score(0.5))
    assert (plain.setting, counts(plain), plain.median_lead) == (0.6, (1, 1, 3, 2), HOUR)
    assert counts(past.pre_alarm_like(past.score(0.95))) == (0, 2, 0, 0)


def test_a_pre_alarm_that_always_stands_is_not_offered():
    past = replay({9: 0.9}, (10, 11), readings={row: 0.5 + 0.2 * (row % 10 == 5) for row in range(1, 50)})
    assert past.pre_alarm_like(past.score(0.5)).setting >= 0.5


def test_a_limit_that_is_nearly_always_broken_comes_with_offers():
    values = np.random.default_rng(0).normal(3, 0.5, 2000)
    always = preview(evidence(values), CLASS_III, LATER)
    shares = {offer.limit.basis: offer.share_beyond for offer in always.offers}
    assert always.share_beyond > 0.99
    assert 0.03 < shares[Basis.ACTION] < 0.07
    assert 0 < shares[Basis.UNUSUAL] < 0.02
    assert not preview(evidence(values / 4), CLASS_III, LATER).offers
