"""Summing over stretches of time: samples count once each, and an online signal by the time that it stands for."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from engine.cleaning.times import microseconds


def weighted_sums(readings: pd.DataFrame, terms: Mapping[str, np.ndarray], bounds: pd.DatetimeIndex) -> pd.DataFrame:
    """Sum each term from each bound up to the next. The readings are all samples or all online, and are not empty.

    A sample's weight is 1, and an online reading's is the microseconds for which it stands between those bounds.
    """
    edges = microseconds(bounds)
    if readings["is_sample"].iloc[0]:
        period = np.searchsorted(edges, microseconds(readings["time"]), "right")
        return pd.DataFrame({name: np.bincount(period, term, len(edges) + 1)[1:-1] for name, term in terms.items()})
    starts, lengths = readings["stands_from"].to_numpy(), readings["stands_for"].to_numpy()
    lengths = np.minimum(lengths, np.append(np.diff(starts), lengths[-1]))
    last = np.maximum(np.searchsorted(starts, edges, "right") - 1, 0)
    part = np.clip(edges - starts[last], 0, lengths[last])

    def integral(term: np.ndarray) -> np.ndarray:
        whole = np.concatenate([[0], np.cumsum(term * lengths, dtype=np.longdouble)])
        return np.diff(whole[last] + term[last] * part).astype(float)

    return pd.DataFrame({name: integral(term) for name, term in terms.items()})


def mean_between(readings: pd.DataFrame, weights: np.ndarray, bounds: pd.DatetimeIndex) -> float | None:
    """Give the weighted mean of the readings between two times: the online signal's, or else the samples'."""
    for kind in by_kind(readings.assign(weight=weights)):
        terms = {"weight": kind["weight"].to_numpy(), "total": (kind["weight"] * kind["value"]).to_numpy()}
        weight, total = weighted_sums(kind, terms, bounds).iloc[0]
        if weight:
            return float(total / weight)
    return None


def by_kind(readings: pd.DataFrame) -> list[pd.DataFrame]:
    """Part the online readings from the samples, and leave out a kind that has none."""
    is_sample = readings["is_sample"].to_numpy()
    return [readings if kind.all() else readings[kind] for kind in (~is_sample, is_sample) if kind.any()]
