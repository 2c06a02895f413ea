import numpy as np
import pytest

from engine.forecasting.features import series
from engine.forecasting.features.seasonality import Seasonality
from engine.forecasting.pretrained.network import prior_of
from engine.forecasting.pretrained.simulation import Simulator


def rhythm_of(values, cycle):
    return Seasonality(cycle, True, series.usual_size(series.change(values, 1)))


def test_on_series_that_it_has_not_seen_it_beats_the_last_value_and_its_interval_holds():
    simulator, ratios, inside = Simulator(seed=99, rows=600), [], []
    for _ in range(30):
        values, cycle = simulator.series()
        origins = np.arange(300, 580, 7)
        prior = prior_of(values, origins, 12, rhythm_of(values, cycle))
        changes = series.ahead_of(values, origins, 12) - values[origins, None]
        errors, known = changes - prior.change, ~np.isnan(changes)
        ratios.append(np.abs(errors[known]).sum() / np.abs(changes[known]).sum())
        inside.append(((-prior.below <= errors) & (errors <= prior.above))[known].mean())
    assert np.mean(ratios) < 0.9
    assert np.mean(inside) == pytest.approx(0.9, abs=0.04)


def test_it_does_not_depend_on_the_unit_or_the_level():
    values, cycle = Simulator(seed=98, rows=400).series()
    one, other = (prior_of(each, np.array([399]), 30, rhythm_of(each, cycle)) for each in (values, 1000 * values + 500))
    np.testing.assert_allclose(other.change, 1000 * one.change, atol=1e-3 * other.above.max())
