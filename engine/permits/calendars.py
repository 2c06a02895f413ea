"""Averaging the days' means over weeks, months and years. A day without a result is not filled in."""

from functools import cached_property

import numpy as np
import pandas as pd

from engine.domain.watching.limits import Calendar, Limit, Statistic, outward
from engine.permits.failures import allowed_failures, worst_not_allowed
from engine.permits.periods import DAY, ROLLING_MONTHS, period_of

_QUARTER_DAYS = 91
_RECENT_RESULTS = 13  # a quarter of weekly samples, or a year of monthly ones, shows how often they come
_FIRST_GAP_DAYS = 7  # assumed until there is a second result


def calendar_means(days: pd.DataFrame, limit: Limit) -> pd.DataFrame:
    """Turn daily means, which are not empty, into the same columns for each longer period, with these added.

    start      where what it is judged on begins, which for a rolling year is before its `time`
    days       its length
    pull       how far `value` moves for each unit by which the results still to come differ from `so_far`
    most_pull  the same, were there a result on every day that is left
    so_far     the mean that those results join: the period's own, or a rolling year's last month's
    is_young   it is a rolling year that reaches back to before the first day's month
    measured   the share of a rolling year that its months with a figure make up
    """
    periods = _Periods(days, limit)
    means = periods.means()
    return periods.with_failures(means) if limit.statistic is Statistic.FAILURES else means


class _Periods:
    def __init__(self, days: pd.DataFrame, limit: Limit) -> None:
        self._days, self._limit, period = days, limit, period_of(limit)
        self._bounds = bounds = period.bounds(days["time"].iloc[0], days["time"].iloc[-1])
        self._starts = period.reach_back(bounds[:-1])
        self._period_of_day = bounds.searchsorted(days["time"], "right") - 1
        self._window = ROLLING_MONTHS if limit.averaging is Calendar.ROLLING_YEAR else 1
        self._own_length, self._length = (_days_between(each, bounds[1:]) for each in (bounds[:-1], self._starts))
        self._measured = days["value"].notna()

    def means(self) -> pd.DataFrame:
        days, measured, bounds = self._days, self._measured, self._bounds
        is_sample = self._share(days["is_sample"], days["taken"] > 0) > 0.5
        flow = days.get("flow")
        value, so_far = self._average(days["value"], flow)
        means = pd.DataFrame(
            {
                "time": bounds[:-1],
                "end": bounds[1:],
                "start": self._starts,
                "days": self._length,
                "value": value,
                "so_far": so_far,
                "sound": self._average(days["sound"], flow)[0],
                "allowance": self._share(days["allowance"], measured),
                "open_ended": self._sum(days["open_ended"]) > 0,
                "results": self._sum(days["results"]).astype(int),
                "lacking": self._sum(days["lacking"]).astype(int),
                "coverage": self._coverage(days["coverage"], days["taken"] > 0, is_sample),
                "with_flow": self._share(days["with_flow"], measured).fillna(1),
                "left": self._days_left / self._length,
                "is_sample": is_sample,
                "pull": self._pull(self._results_to_come, so_far),
                "most_pull": self._pull(self._days_left, so_far),
                "is_young": (self._window > 1) & (self._starts + pd.DateOffset(months=1) <= bounds[0]),
                "measured": self._rolled(self._month_weights(so_far)) / self._whole_weight,
            }
        )
        if "influent" in days:
            taken = days["influent_taken"] > 0
            is_sampled = self._share(days["influent_is_sample"], taken) > 0.5
            means["influent"] = self._average(days["influent"], flow)[0]
            means["influent_coverage"] = self._coverage(days["influent_coverage"], taken, is_sampled)
        return means

    def with_failures(self, means: pd.DataFrame) -> pd.DataFrame:
        """Replace each mean by the worst day that is not an allowed failure, and count the failures.

        A running year is allowed as many as its usual sampling will earn it, and is lost once none could be enough.
        """
        limit, sign, rows = self._limit, outward(self._limit.side), []
        unmeasured = np.where(means["is_young"], self._length, np.ceil(self._days_left))
        for within, to_come, at_most in zip(self._slices, self._results_to_come, unmeasured, strict=True):
            values, sound = (self._days[name].iloc[within].dropna().to_numpy() for name in ("value", "sound"))
            row: dict[str, float] = {"failures": int((sign * values > sign * limit.value).sum())}
            for ending, more in (("", 0), ("_running", to_come), ("_at_best", at_most)):
                allowed = allowed_failures(len(values) + more)
                row |= {f"allowed{ending}": allowed, f"value{ending}": worst_not_allowed(values, allowed, limit)}
            rows.append(row | {"sound": worst_not_allowed(sound, allowed_failures(len(values)), limit)})
        return means.assign(**pd.DataFrame(rows), pull=np.nan, most_pull=np.nan)

    def _average(self, values: pd.Series, flow: pd.Series | None) -> tuple[pd.Series, pd.Series]:
        """Give each period's mean, and that of its own days. A day of unknown flow counts at the period's mean flow."""
        weights = values.notna().astype(float)
        if flow is not None:
            usual = flow.where(values.notna()).groupby(self._period_of_day).transform("mean")
            weights *= flow.fillna(usual).fillna(1)
        is_geometric = self._limit.statistic is Statistic.GEOMEAN
        own = self._own_sum(weights * (np.log(values) if is_geometric else values)) / self._own_sum(weights)
        months = self._month_weights(own)
        whole = self._rolled((own * months).fillna(0)) / self._rolled(months)
        return (np.exp(whole), np.exp(own)) if is_geometric else (whole, own)

    def _month_weights(self, own: pd.Series) -> pd.Series:
        """Weigh a rolling year's months alike, but by their days in a total, which is then the sum of theirs."""
        return own.notna() * (self._own_length if self._limit.statistic is Statistic.TOTAL else 1.0)

    @property
    def _whole_weight(self) -> np.ndarray | int:
        return self._length if self._limit.statistic is Statistic.TOTAL else self._window

    def _pull(self, to_come: np.ndarray, so_far: pd.Series) -> pd.Series:
        had = self._own_sum(self._measured * (1 - self._days["left"].where(self._days.index == self._last_day, 0)))
        months = self._month_weights(so_far)
        return to_come / (had + to_come) * months / self._rolled(months)

    def _coverage(self, coverage: pd.Series, taken: pd.Series, is_sample: pd.Series) -> pd.Series:
        """Give the share of the time, or of the samples, that is sound. A year also needs samples in its quarters."""
        of_samples = self._share(coverage, taken).fillna(0)
        for number in np.flatnonzero(self._length > 2 * _QUARTER_DAYS):
            sampled = self._days["time"].iloc[self._slices[number]][taken]
            quarters = round(self._length[number] / _QUARTER_DAYS)
            reached = _days_between(self._starts[number], pd.DatetimeIndex(sampled)) * quarters // self._length[number]
            of_samples[number] = min(of_samples[number], len(set(reached)) / quarters)
        return of_samples.where(is_sample, self._sum(coverage) / self._length)

    @cached_property
    def _slices(self) -> list[slice]:
        times = self._days["time"]
        return list(map(slice, times.searchsorted(self._starts), times.searchsorted(self._bounds[1:])))

    @cached_property
    def _last_day(self) -> int:
        return int(max(np.flatnonzero(self._days["taken"] > 0), default=0))

    @cached_property
    def _days_left(self) -> np.ndarray:
        """The days of each period that come after the last reading."""
        last = self._days.iloc[self._last_day]
        return np.clip(_days_between(last["end"], self._bounds[1:]) + last["left"], 0, self._own_length) * (
            self._bounds[1:] > last["time"]
        )

    @cached_property
    def _results_to_come(self) -> np.ndarray:
        """How many of those days will have a result, at the rate at which they have lately come."""
        if not self._days["is_sample"].iloc[self._last_day]:
            return self._days_left
        sampled = pd.DatetimeIndex(self._days["time"][self._days["taken"] > 0])[-_RECENT_RESULTS:]
        gaps = _days_between(sampled[:-1], sampled[1:])
        return np.floor(self._days_left / (gaps.mean() if len(gaps) else _FIRST_GAP_DAYS))

    def _share(self, values: pd.Series, among: pd.Series) -> pd.Series:
        return self._sum(values * among) / self._sum(among)

    def _sum(self, values: pd.Series) -> pd.Series:
        return self._rolled(self._own_sum(values))

    def _own_sum(self, values: pd.Series) -> pd.Series:
        return pd.Series(np.bincount(self._period_of_day, np.nan_to_num(values.to_numpy(float)), len(self._length)))

    def _rolled(self, values: pd.Series) -> pd.Series:
        return pd.Series(np.convolve(values, np.ones(self._window))[: len(values)])


def _days_between(starts: pd.DatetimeIndex | pd.Timestamp, ends: pd.DatetimeIndex) -> np.ndarray:
    """Count whole days, whatever the clocks did in between."""
    return np.round(((ends - starts) / DAY).to_numpy())
