"""Finds out whether a tag's history can show what changing it would do.

A dose that is raised whenever the target rises goes with a high target, so a model learns that dosing makes things
worse. Granger's test shows such a loop: the target's past predicts the dose's next move, beyond what its own past
and the time of day do. A dose that is paced to another of the model's inputs misleads in the same way.
"""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
import pandas as pd

from engine.domain.measurements.grid import Grid
from engine.forecasting.features import series
from engine.models.protocol import Array

_WEATHER = ("rainfall", "air_temperature")  # nothing at a plant moves these, though its instruments may see them coming
_MOST_ROWS = 10_000  # of history that are tested; a judgement that keeps a test to some hundredths of a second
_OWN_LAGS = 12
_SPANS = (1, 2, 4, 8, 24, 72)  # a tag's past is its means over this many rows, which covers quick and slow control
_TAIL = 0.05  # and how far it is into this top or bottom share of its values, for control that acts only there
_BEYOND_CHANCE = 31.8  # chi-squared with a degree of freedom for each of those passes this once in 10,000 times
_SUSPICIOUS, _FEW_MOVES = 20.1, 40  # and this once in 100, which is enough to decline on where there are few moves

# These were chosen on the simulated plants of the tests, to lie between those with a loop and those without.
_FEWEST_MOVES = 15  # with fewer, even a dose that moved only in answer to the target was not found out
_SHARE_BY_TARGET = 0.015  # the share of a tag's moves that the target must account for
_SHARE_BY_OTHER = 0.05  # and that another input must, since any two tags of one plant share a little
_LOCKSTEP = 0.95  # a controller that acts within one step leaves no other trace than this share of common movement
_SAME_QUANTITY = 0.5  # two tags are one quantity if they differ by less than this share of its spread


class Confounding(Enum):
    """Why a tag's history says nothing about its effect."""

    FOLLOWS = auto()
    """It is moved in answer to another tag."""
    LOCKSTEP = auto()
    """It moves with another tag within each step, so that nothing shows which of them leads."""
    SELDOM_MOVED = auto()


@dataclass(frozen=True)
class Feedback:
    kind: Confounding
    leader: str = ""
    """The tag that it follows: the target, or another of the model's inputs."""


def find_feedback(grid: Grid, tag: str, steps: int) -> Feedback | None:
    """Test a tag against the target and the grid's other measured tags. Return None if it moves of its own accord."""
    if grid.tags[tag].parameter in _WEATHER:
        return None
    recent = grid.values.iloc[-_MOST_ROWS:]
    values = _filled(recent[tag], known_ahead=True)
    if np.count_nonzero(np.nan_to_num(np.diff(values))) < _FEWEST_MOVES:
        return Feedback(Confounding.SELDOM_MOVED)
    own_past = _own_past(values, recent.index, grid.step)
    for leader in (grid.target, *(name for name in recent if name != grid.target and name not in grid.ahead)):
        other = _filled(recent[leader])
        if leader != grid.target and _is_measured_by(values, other):
            continue
        least_share = _SHARE_BY_TARGET if leader == grid.target else _SHARE_BY_OTHER
        if any(_share_led(values, own_past, other, span) > least_share for span in {1, steps}):
            return Feedback(Confounding.FOLLOWS, leader)
        if _share_in_lockstep(values, own_past, other) > _LOCKSTEP:
            return Feedback(Confounding.LOCKSTEP, leader)
    return None


def _share_led(values: Array, own_past: Array, leader: Array, span: int) -> float:
    """Return the share of a tag's moves over the next `span` rows that the leader's past alone accounts for.

    It is 0 where chance would do as well. Only the rows in which the tag moved count towards the share, so that a dose
    which is set once a day is judged like one that is set at every step.
    """
    move = _shifted(values, -span) - values
    rows, share = _partial_share(move, own_past, np.column_stack([_past_means(leader), _in_tails(leader)]))
    is_thin = np.count_nonzero(move[rows]) < _FEW_MOVES
    if share * np.count_nonzero(rows) / span < (_SUSPICIOUS if is_thin else _BEYOND_CHANCE):
        return 0.0
    return share / np.mean(move[rows] != 0)


def _share_in_lockstep(values: Array, own_past: Array, other: Array) -> float:
    """Return the share of the tag's next move that the other tag's move in the same step accounts for.

    A tag that mostly stands still while the other moves is no controller's output, however quick its effect.
    """
    move, other_move = _shifted(values, -1) - values, _shifted(other, -1) - other
    rows, share = _partial_share(move, np.column_stack([own_past, _past_means(other)]), other_move[:, None])
    return share if 2 * np.count_nonzero(move[rows]) > np.count_nonzero(other_move[rows]) else 0.0


def _partial_share(outcome: Array, given: Array, added: Array) -> tuple[Array, float]:
    """Return the rows that could be used, and how much of what `given` leaves unexplained `added` explains."""
    table = np.column_stack([given, added, outcome])
    rows = ~np.isnan(table).any(axis=1)
    table = table[rows]
    if len(table) < 2 * table.shape[1] or not np.ptp(table[:, -1]):
        return rows, 0.0
    table = (table - table.mean(axis=0)) / np.maximum(table.std(axis=0), np.finfo(float).tiny ** 0.5)
    products = table.T @ table / len(table)

    def unexplained(columns: int) -> float:
        fitted = np.linalg.lstsq(products[:columns, :columns], products[:columns, -1], rcond=1e-10)[0]
        return float(1 - fitted @ products[:columns, -1])

    before = unexplained(given.shape[1])
    if before < 1e-6:  # a fixed schedule, which its own past gives exactly
        return rows, 0.0
    return rows, 1 - unexplained(table.shape[1] - 1) / before


def _own_past(values: Array, times: pd.DatetimeIndex, step: pd.Timedelta) -> Array:
    """Return the columns that predict a tag's moves without any other: its lags, its means and the time of day."""
    columns = [_shifted(values, lag) for lag in range(_OWN_LAGS)]
    day = pd.Timedelta(days=1) // step
    if day > 1:
        columns += [_shifted(values, day - lag) for lag in (0, 1)]
        turns = 2 * np.pi * (times.hour + times.minute / 60).to_numpy() / 24
        columns += [wave(harmonic * turns) for harmonic in (1, 2, 3, 4) for wave in (np.sin, np.cos)]
    columns += [times.day_of_week == weekday for weekday in range(6)]
    table = np.column_stack([*columns, _past_means(values)])
    return np.where(np.isnan(table), values[:, None], table)


def _past_means(values: Array) -> Array:
    return np.column_stack([pd.Series(values).rolling(span, min_periods=1).mean() for span in _SPANS])


def _in_tails(values: Array) -> Array:
    low, high = pd.Series(values).quantile([_TAIL, 1 - _TAIL])
    return np.column_stack([np.minimum(values, low), np.maximum(values, high)])


def _is_measured_by(values: Array, other: Array) -> bool:
    """Tell whether another tag is the same quantity, as a flow meter's reading is of the planned flow."""
    return bool(pd.Series(values - other).abs().mean() < _SAME_QUANTITY * pd.Series(values).std())


def _filled(column: pd.Series, *, known_ahead: bool = False) -> Array:
    values = column.to_numpy(float)
    return series.forward_fill(values, series.max_gap_rows(values, known_ahead))


def _shifted(values: Array, rows: int) -> Array:
    return series.at(values, np.arange(len(values)) - rows)
