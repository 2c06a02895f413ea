"""Whatever a forecast's numbers, the sentences beside them must not contradict them."""

import re

import numpy as np
import pandas as pd
import pytest

from engine.advice.comparison import WhatIf
from engine.alarms.warnings import find_warning
from engine.alarms.wording.alarms import describe_condition
from engine.domain.forecasts import BreachRisk, Contribution, Explanation, Forecast, InputRole, Side
from engine.domain.watching.limits import Level, Limit
from engine.explanation.waterfall import waterfall
from engine.workflows.forecasts.headlines import headline

NOW = pd.Timestamp("2025-03-04 08:00", tz="UTC")
TIMES = tuple(NOW + pd.Timedelta(hours=hours) for hours in range(1, 7))
NUMBER = r"(-?\d[\d.e+-]*\d|\d)"
UP, DOWN = r"TN already (high and )?rising|TN usually comes back up", r"TN already (low and )?falling|TN usually falls"
ROLES = {"TN": InputRole.OWN_PAST, "Flow": InputRole.OTHER_TAG, "Rain": InputRole.OTHER_TAG, "": InputRole.CALENDAR}


def random_forecast(rng, limit=None):
    """A forecast of any size, whose base need not be its last reading and whose parts may be nothing at all."""
    size = rng.choice([1e-15, 0.02, 1, 30, 5000])
    last = size * rng.choice([0, 1, 10])

    def contribution(tag, role):
        values = size * rng.choice([0, 0.001, 0.1, 1]) * rng.normal(size=len(TIMES))
        coming = rng.choice([0, 0, 4.0], len(TIMES)) if tag == "Rain" else ()
        change, latest = rng.choice([0, 1, -1]), rng.choice([0, 4.0])
        since = NOW - pd.Timedelta(hours=6)
        return Contribution(tag, role, tuple(values), change, since, rng.random(), latest, "mm", tuple(coming))

    parts = tuple(contribution(tag, role) for tag, role in ROLES.items())
    base = last + size * rng.choice([0, 0, 1]) * rng.normal(size=len(TIMES))
    median, half = base + sum(np.array(part.values) for part in parts), size * rng.choice([0.001, 0.3, 3])
    side = rng.choice(list(Side), 1).tolist()[0]
    limit = limit or Limit(1, Side(side), (Level(round(last + (1.005 if side == "above" else -1.005), 3)),), "mg/L")
    risk = BreachRisk(limit.thresholds[0], rng.choice([0, 0.497, 1, rng.random()]), TIMES[rng.integers(len(TIMES))])
    band = (tuple(median + offset) for offset in (0, -half, half))
    return Forecast("TN", "mg/L", "auto", NOW, last, TIMES, *band, Explanation(tuple(base), parts), (risk,)), limit


@pytest.fixture(scope="module")
def forecasts():
    rng = np.random.default_rng(0)
    return [random_forecast(rng) for _ in range(1500)]


def test_a_headline_agrees_with_its_forecast(forecasts):
    for forecast, limit in forecasts:
        said, [risk] = headline(forecast, [limit], NOW), forecast.risks
        move = forecast.median[said.step] - forecast.last_value
        assert not re.search(r"\de-|-0\b(?!\.)|nan", said.text), said
        assert not (re.search(UP, said.text) and move <= 0), said
        assert not (re.search(DOWN, said.text) and move >= 0), said
        if threat := re.search(
            rf"(likely|may) \((\d+) %\) [a-z ]+{NUMBER} mg/L, .+, by (\S+)\. .+ about (\S+)\.", said.text
        ):
            word, percent, value, end, likeliest = threat.groups()
            assert int(percent) == min(round(100 * risk.probability), 99)
            assert (word == "likely") == (int(percent) >= 50)
            assert (float(value), end, likeliest) == (limit.value, "14:00", f"{risk.likely_time:%H:%M}")
            assert not re.search(DOWN if limit.side is Side.ABOVE else UP, said.text), said
        else:
            [way] = re.findall(r"TN is expected to (rise|fall|be)", said.text)
            assert {"rise": move > 0, "fall": move < 0, "be": "Mainly" not in said.text}[way], said
            shown = [float(each) for each in re.search(rf"{NUMBER} mg/L \({NUMBER} to {NUMBER}\)", said.text).groups()]
            actual = [part[said.step] for part in (forecast.median, forecast.lower, forecast.upper)]
            assert shown == pytest.approx(actual, rel=0.005, abs=max(1e-10, max(map(abs, actual)) / 2000))


def test_a_reason_agrees_with_its_bar(forecasts):
    for forecast, _ in forecasts:
        shown, rain = waterfall(forecast, 3), forecast.explanation.contributions[2]
        for bar in shown.bars:
            if float(shown.amount(bar.value).split()[0]) == 0:
                assert bar.reason == "no clear effect"
            assert not (re.search(UP, bar.reason) and bar.value < 0)
            assert not (re.search(DOWN, bar.reason) and bar.value > 0)
        assert "no clear effect" not in shown.sentence
        [reason] = (bar.reason for bar in shown.bars if bar.name == "Rain")
        if reason != "no clear effect" and rain.latest == 0:
            assert (reason == "Rain expected to rise to 4.00 mm") == any(rain.coming[:4])


def test_a_warning_gives_its_chance_for_the_horizon_and_the_likeliest_time_apart(forecasts):
    warnings = [(each, warning) for each, limit in forecasts[:200] if (warning := find_warning(each, limit, 0, None))]
    assert warnings
    for forecast, warning in warnings:
        likeliest = f"{forecast.risks[0].likely_time:%H:%M}"
        assert f"by 2025-03-04 14:00. The likeliest time is about 2025-03-04 {likeliest}" in describe_condition(warning)


def test_a_what_if_agrees_with_its_two_forecasts(forecasts):
    rng = np.random.default_rng(1)
    for present, limit in forecasts[:300]:
        what_if = WhatIf(present, random_forecast(rng, limit)[0], {}, [limit])
        if change := re.search(rf"(higher|lower): about {NUMBER} mg/L instead of {NUMBER}", what_if.conclusion):
            assert (change[1] == "higher") == (float(change[2]) > float(change[3]))
        if chances := re.search(r"from (.+ %) to (.+ %)", what_if.conclusion):
            assert chances[1] != chances[2]
