from itertools import combinations

import numpy as np
import pytest
from numpy.random import RandomState

from engine.domain.progress import Progress
from engine.selection.features import unlagged_dataset
from engine.selection.measures import impurity, permutation, shap_values
from engine.selection.measures.distance_correlation import describe_band, distance_correlation
from engine.selection.measures.maximal_information import mic
from engine.selection.measures.mutual_information import mutual_information
from engine.selection.measures.partitions import least_entropy
from engine.selection.measures.registry import MEASURES
from engine.selection.ranking import rank_by
from tests.engine.selection.series import frame_of

X = np.linspace(0, 1, 1000)
WAVE = np.sin(10 * np.pi * X) + X
NOISY = X + RandomState(1).normal(0, 0.3, 1000)


@pytest.mark.parametrize(
    ("x", "y", "from_minepy"),
    [
        (X, np.zeros(1000), 0),
        (X, X, 1),
        (X, (X - 0.5) ** 2, 1),
        (X, WAVE, 1),
        (X, WAVE + RandomState(0).uniform(-1, 1, 1000), 0.505716693),
        (X, X + RandomState(1).normal(0, 0.1, 1000), 0.831687477),
        (X, NOISY, 0.438720830),
        (X.round(1), NOISY.round(1), 0.334399678),
        (RandomState(2).rand(1000), RandomState(3).rand(1000), 0.126694503),
    ],
)
def test_mic_matches_the_reference_values(x, y, from_minepy):
    assert mic(x, y) == pytest.approx(from_minepy, abs=1e-6)


def test_mic_ignores_order_axis_and_monotone_scale():
    order = RandomState(0).permutation(1000)
    x, y = X.round(2), NOISY.round(1)
    assert mic(np.exp(y[order]), x[order]) == pytest.approx(mic(x, y), abs=1e-12)


@pytest.mark.parametrize("seed", range(5))
def test_the_best_cut_is_the_best_of_all_cuts(seed):
    counts = RandomState(seed).randint(1, 9, (3, 8))
    running = np.pad(counts.cumsum(axis=1), ((0, 0), (1, 0)))
    sizes = np.arange(counts.sum() + 1)

    def disorder(cuts):
        columns = [part.sum(axis=1) for part in np.split(counts, cuts, axis=1)]
        return -sum(column @ np.log(column / column.sum()) for column in columns)

    by_trying_all = [min(map(disorder, combinations(range(1, 8), cuts))) for cuts in range(4)]
    assert least_entropy(running, 4, sizes * np.log(np.maximum(sizes, 1))) == pytest.approx(by_trying_all)


@pytest.mark.parametrize("offset", [0, 1e9])
def test_dcc_matches_its_definition_even_for_a_meter_total(offset):
    x, y = X[::5].round(1), NOISY[::5] ** 2

    def centred(values):
        distances = np.abs(values[:, None] - values)
        return distances - distances.mean(0) - distances.mean(1)[:, None] + distances.mean()

    a, b = centred(x), centred(y)
    by_definition = np.sqrt((a * b).mean() / np.sqrt((a * a).mean() * (b * b).mean()))
    assert distance_correlation(x + offset, y) == pytest.approx(by_definition, abs=1e-6)


def test_dcc_bands_are_those_of_paper_a():
    bands = [describe_band(dcc) for dcc in (0.9, 0.796, 0.79, 0.59, 0.4, 0.2, 0.13)]
    assert bands == ["Extremely strong"] * 2 + ["Good", "Moderate", "Moderate", "Weak", "Extremely weak or none"]


@pytest.mark.parametrize("correlation", [0, 0.4, 0.8])
def test_mutual_information_is_near_the_gaussian_formula(correlation):
    x, y = RandomState(0).multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], 20_000).T
    assert mutual_information(x, y) == pytest.approx(-np.log(1 - correlation**2) / 2, rel=0.1, abs=0.003)


@pytest.mark.parametrize("on", [0.03, 0.5, 0.97])
def test_a_switch_tells_its_whole_entropy_about_itself(on):
    switch = (on > X).astype(float)
    entropy = -on * np.log(on) - (1 - on) * np.log(1 - on)
    assert mutual_information(switch, switch) == pytest.approx(entropy, abs=0.005)


@pytest.fixture(scope="module")
def weighted_sum():
    """y = 2a + b, exactly."""
    a, b, idle = RandomState(0).normal(size=(3, 3000))
    return frame_of({"y": 2 * a + b, "idle": idle, "b": b, "a": a})


def test_impurity_shares_out_the_variance(weighted_sum):
    shares = impurity.score(unlagged_dataset(weighted_sum, "y"), Progress())
    assert shares == pytest.approx({"a": 0.8, "b": 0.2, "idle": 0}, abs=0.04)


def test_shap_importance_is_the_mean_size_of_each_term(weighted_sum):
    sizes = shap_values.score(unlagged_dataset(weighted_sum, "y"), Progress())
    mean_size = np.sqrt(2 / np.pi)
    assert sizes == pytest.approx({"a": 2 * mean_size, "b": mean_size, "idle": 0}, rel=0.1, abs=0.05)


def test_shuffling_costs_the_mean_gap_between_two_draws_less_the_error_already_there(weighted_sum):
    losses = permutation.score(unlagged_dataset(weighted_sum, "y"), Progress())
    mean_gap = 2 / np.sqrt(np.pi)
    assert losses["a"] == pytest.approx(2 * mean_gap - 0.1, abs=0.15)
    assert losses["b"] == pytest.approx(mean_gap - 0.1, abs=0.15)
    assert losses["idle"] == pytest.approx(0, abs=0.01)


def test_near_duplicates_do_not_hide_each_other(weighted_sum):
    twinned = weighted_sum.assign(twin=-weighted_sum["a"] + RandomState(1).normal(0, 0.01, 3000))
    alone = permutation.score(unlagged_dataset(weighted_sum, "y"), Progress())
    together = permutation.score(unlagged_dataset(twinned, "y"), Progress())
    assert together["a"] == together["twin"] == pytest.approx(alone["a"], rel=0.05)


@pytest.mark.parametrize("measure", MEASURES)
def test_every_measure_orders_tags_despite_gaps_and_dead_ones(weighted_sum, measure):
    values = weighted_sum[:600].mask(RandomState(0).rand(600, 4) < 0.1).assign(flat=1.0, dead=np.nan)
    scores = rank_by(measure, values, "y", Progress())
    assert list(scores.index[:2]) == ["a", "b"]
    assert scores["flat"] == scores["dead"] == 0
