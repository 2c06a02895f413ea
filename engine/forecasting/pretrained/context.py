"""What the pretrained network reads: one tag's recent past, free of unit and level."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.forecasting.features import series
from engine.models.protocol import Array

# The shipped weights were trained on exactly these inputs, so a change to any number in this file needs a new
# pretraining. The numbers are judgements that span from a few rows to several cycles.
STEPS = 24  # the network's horizon
BASE_FORECASTS = 7
MAX_FILL_ROWS = 256  # a gap is filled with the value before it for at most this many rows

_LAGS = 52
_ORDER = 26
_CYCLES = 8
_AUTOCORRELATION_ROWS = 256


@dataclass(frozen=True)
class ContextWindow:
    columns: Array
    """(origins, columns): the inputs of the first layer."""
    base_forecasts: Array
    """(origins, STEPS, BASE_FORECASTS): simple forecasts of the change, which the network weighs."""
    scale: Array
    """(origins,): the unit of changes, in the tag's unit."""


def rows_needed(cycle: int) -> int:
    return _CYCLES * cycle + STEPS + 500


def context_window(values: Array, origins: Array, cycle: int, usual_move: float) -> ContextWindow:
    """Build the network's inputs at each origin.

    `cycle` is the number of rows in a day or week. `usual_move` stands in for the size of a move where none is recent.
    """
    level = series.forward_fill(values, MAX_FILL_ROWS)
    moves = {rows: series.change(values, rows) for rows in (1, 2, 3, 6, 12, 24)}
    scale = (_running_size(moves[1], usual_move) + _running_size(moves[6], usual_move)) / 2
    last, unit = level[origins, None], scale[origins, None]

    past = np.nan_to_num((series.at(level, origins[:, None] - np.arange(_LAGS + 1)) - last) / unit)
    recent_moves = past[:, :-1] - past[:, 1:]
    levels = np.nan_to_num((_levels(values, origins, cycle) - last) / unit)
    correlations = _autocorrelations(moves[1], origins, usual_move)
    autoregression = _autoregress(correlations[:, :_ORDER], recent_moves[:, :_ORDER])
    changes = series.cycle_changes(values, origins, STEPS, cycle, _CYCLES)
    usual_cycle = np.nan_to_num(series.median_of_known(changes) / unit)
    recent_cycle = np.nan_to_num(series.mean_of_known(changes, 0.65 ** np.arange(_CYCLES)) / unit)

    shapes = np.hstack([past[:, 1:], recent_moves[:, :8], levels, autoregression, usual_cycle, recent_cycle[:, 1::2]])
    statistics = np.nan_to_num(_statistics(values, moves, scale, cycle)[origins])
    columns = np.hstack([0.6 * np.arcsinh(shapes), 3 * correlations, np.clip(statistics, -5, 5)], dtype=np.float32)
    steady = [levels[:, [column]].repeat(STEPS, axis=1) for column in (1, 4, 6, -1)]
    base_forecasts = np.stack([*steady, autoregression, usual_cycle, recent_cycle], axis=-1, dtype=np.float32)
    return ContextWindow(columns, base_forecasts, unit[:, 0])


def _running_size(moves: Array, usual: float) -> Array:
    """Return the recent size of moves, with spikes capped."""
    sizes = np.abs(moves)
    return series.ewma(np.minimum(sizes, 4 * series.ewma(sizes, 192)), 96, usual, 0.03)


def _levels(values: Array, origins: Array, cycle: int) -> Array:
    """Return levels that the tag may go back to. The last is its mean at this point of earlier cycles."""
    column = pd.Series(values)
    running = [
        *(series.running_median(values, rows) for rows in (3, 5, 9, 17, 33, 65, 129, 256)),
        *(column.rolling(rows, min_periods=1).quantile(share).to_numpy() for rows in (32, 200) for share in (0.1, 0.9)),
        *(series.ewma(values, rows) for rows in (12, 48, 192)),
    ]
    earlier = series.at(values, origins[:, None] - cycle * np.arange(1, _CYCLES))
    same_point = series.mean_of_known(earlier, 0.8 ** np.arange(_CYCLES - 1))
    return np.column_stack([*(level[origins] for level in running), earlier[:, 0], same_point])


def _autocorrelations(moves: Array, origins: Array, usual: float) -> Array:
    """Return (origins, lags): the autocorrelation of the recent moves."""
    standardised = np.clip(moves / series.ewma(np.abs(moves), 48, usual, 0.03), -3, 3)
    back = np.arange(_AUTOCORRELATION_ROWS)
    window = np.nan_to_num(series.at(standardised, origins[:, None] - back)) * np.exp(-back / 160)
    spectrum = np.fft.rfft(window, 320)
    products = np.fft.irfft(spectrum.real**2 + spectrum.imag**2)
    return products[:, 1 : _LAGS + 1] / (products[:, :1] + 1)


def _autoregress(correlations: Array, moves: Array) -> Array:
    """Return (origins, STEPS): the change that an autoregression foresees, fitted at each origin (Levinson-Durbin)."""
    shrunk = np.ascontiguousarray(correlations.T) / 1.05
    weights, unexplained = np.zeros_like(shrunk), np.ones(len(correlations))
    for order in range(_ORDER):
        gain = (shrunk[order] - (weights[:order] * shrunk[:order][::-1]).sum(axis=0)) / unexplained
        weights[:order] -= gain * weights[:order][::-1]
        weights[order] = gain
        unexplained *= 1 - gain**2
    path = np.vstack([moves.T[::-1], np.zeros((STEPS, len(moves)))])
    for step in range(STEPS):
        path[_ORDER + step] = (weights[::-1] * path[step : step + _ORDER]).sum(axis=0)
    return np.cumsum(path[_ORDER:], axis=0).T


def _statistics(values: Array, moves: dict[int, Array], scale: Array, cycle: int) -> Array:
    """Return (rows, columns): how rough and how skewed the tag has been, and how well it has kept to its cycle."""
    rows = np.arange(len(values))
    spans = ((1, 8), (1, 32), (1, 200), (2, 200), (3, 200), (6, 32), (6, 200), (12, 200), (24, 200))
    columns = [np.log(series.ewma(np.abs(moves[lag]), span) / scale + 0.02) for lag, span in spans]
    columns.append(series.ewma(np.clip(moves[1] / scale, -6, 6) ** 3, 200) / 10)
    columns.append(4 * series.ewma(np.sign(moves[1]), 200))
    for lag in (1, 3, 12):
        expected = series.mean_of_known(series.at(moves[lag], rows[:, None] - cycle * np.arange(1, _CYCLES)))
        missed, moved = np.abs(moves[lag] - expected), np.abs(moves[lag])
        for span in (48, 400):
            ratio = (series.ewma(missed, span) + scale / 50) / (series.ewma(moved, span) + scale / 50)
            columns.append(2 * np.log(ratio))
    columns.append(np.log1p(np.minimum(rows - series.last_known_row(values), MAX_FILL_ROWS)))
    columns.append(np.full(len(values), np.log(min(cycle, 144) / 12) / 2))
    return np.column_stack(columns)
