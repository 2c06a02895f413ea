"""Chooses a forecast's step and horizon from the tag's update interval, and checks those that are given."""

from dataclasses import dataclass
from math import ceil, log

import pandas as pd

from engine.domain.durations import describe_duration, format_duration, parse_duration
from engine.domain.errors import ClearwellError
from engine.domain.language import tr

MOST_STEPS = 200  # in one horizon; a judgement, since models predict every step and training grows with them
_USUAL_MOST_STEPS = 48  # when the program chooses; a judgement that keeps training quick
_MOST_STEPS_PER_RESULT = 200  # a judgement: with more, nearly every row of the grid would be a gap
_MINUTE, _HOUR, _DAY = pd.Timedelta(minutes=1), pd.Timedelta(hours=1), pd.Timedelta(days=1)
_SHORTEST_STEP, _LONGEST_STEP = _MINUTE, 92 * _DAY  # a quarter of a year, the longest usual gap between samples
_LONGEST_HORIZON = 731 * _DAY  # two years; anything longer is taken for a slip of the keyboard
_ROUND_STEPS = tuple(map(parse_duration, ("15min", "30min", "1h", "2h", "4h", "6h", "12h", "1d", "7d", "14d", "30d")))


@dataclass(frozen=True)
class Timing:
    step: pd.Timedelta
    steps: int

    @property
    def horizon(self) -> pd.Timedelta:
        return self.step * self.steps


def choose_timing(interval: pd.Timedelta, step: pd.Timedelta | None, horizon: pd.Timedelta | None) -> Timing:
    """Fill in a missing step or horizon, and refuse a pair that cannot work. The horizon is rounded up to steps."""
    if horizon is not None and not _SHORTEST_STEP <= horizon <= _LONGEST_HORIZON:
        raise ClearwellError(
            tr("A horizon of {horizon} cannot be used. Choose from 1min to 731d.", horizon=format_duration(horizon))
        )
    if step is None:
        step = _step_for(interval, horizon)
    else:
        check_step(step)
        _check_fit(interval, step, horizon)
    steps = ceil((horizon or _default_horizon(step)) / step)
    if steps > MOST_STEPS:
        raise ClearwellError(
            tr(
                "That horizon is {steps} steps of {step}; the most is {most}. Shorten it, or choose a longer step.",
                steps=steps,
                step=format_duration(step),
                most=MOST_STEPS,
            )
        )
    return Timing(step, steps)


def default_step(interval: pd.Timedelta) -> pd.Timedelta:
    """Return the update interval if it is a round one, or else the nearest that is, but at least 15 minutes."""
    whole = interval.round("D" if interval > 0.9 * _DAY else "min")
    if whole and abs(whole - interval) <= 0.05 * whole and (not _DAY % whole or _DAY < whole <= 7 * _DAY):
        return whole * ceil(_ROUND_STEPS[0] / whole)
    return min(_ROUND_STEPS, key=lambda step: abs(log(step / interval)))


def estimate_step(input_intervals: list[pd.Timedelta], *, date_only: bool) -> pd.Timedelta:
    """Choose a step that keeps pace with an estimate's inputs, and is no finer than its samples' times."""
    steps = sorted(default_step(interval) for interval in input_intervals)
    return max(steps[len(steps) // 4] if steps else _DAY, _DAY if date_only else _HOUR)


def check_step(step: pd.Timedelta) -> None:
    if not _SHORTEST_STEP <= step <= _LONGEST_STEP:
        raise ClearwellError(
            tr("A step of {step} cannot be used. Choose from 1min to 92d.", step=format_duration(step))
        )


def _step_for(interval: pd.Timedelta, horizon: pd.Timedelta | None) -> pd.Timedelta:
    step = default_step(interval)
    if horizon is None:
        return step
    if horizon < step and interval <= horizon:
        return horizon
    longer = (candidate for candidate in (step, *_ROUND_STEPS) if candidate >= step)
    return next((candidate for candidate in longer if horizon / candidate <= _USUAL_MOST_STEPS), step)


def _default_horizon(step: pd.Timedelta) -> pd.Timedelta:
    return max(3 * step, min(_USUAL_MOST_STEPS * step, 6 * _HOUR if step < _HOUR else _DAY))


def _check_fit(interval: pd.Timedelta, step: pd.Timedelta, horizon: pd.Timedelta | None) -> None:
    if horizon is not None and horizon < step:
        raise ClearwellError(
            tr(
                "The horizon of {horizon} is shorter than one step of {step}. Lengthen it, or choose a shorter step.",
                horizon=format_duration(horizon),
                step=format_duration(step),
            )
        )
    if interval / step > _MOST_STEPS_PER_RESULT:
        raise ClearwellError(
            tr(
                "A step of {step} is far too short for a tag with a new value every {interval}. Try {better}.",
                step=format_duration(step),
                interval=describe_duration(interval),
                better=format_duration(default_step(interval)),
            )
        )
