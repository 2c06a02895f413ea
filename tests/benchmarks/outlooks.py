"""The outlook replayed on real series: `python -m tests.benchmarks.outlooks FILE... [--period month] [--warnings]`.

Each file is a CSV with the time in its first column, and its second column is replayed. For a week or longer a series
is first made daily, and is passed over if it spans less than two years. Limits are set at the 50th, 75th and 90th
percentile of each series' own periods. Halfway through each period, the outlook sees only what came before, and no
forecast. The exit status is 1 unless its Brier score beats both simple rules.
"""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from engine.alarms.warnings import warning_of_period
from engine.domain.forecasts import Side
from engine.domain.measurements.readings import make_readings
from engine.domain.watching.limits import Calendar, Level, Limit, Statistic
from engine.permits.evidence import evidence_of
from engine.permits.figures import PeriodFigure, period_figures
from engine.permits.means import short_means
from engine.permits.outlook.endings import possible_endings, standing_of, with_endings
from engine.permits.outlook.rest import step_of
from engine.permits.periods import DAY, AveragingPeriod

PERIODS = {"day": DAY, "week": Calendar.WEEK, "month": Calendar.MONTH, "year": Calendar.YEAR}
PERCENTILES = (0.5, 0.75, 0.9)
CHANCES = (0, 0.05, 0.2, 0.4, 0.6, 0.8, 0.95, 1)
TWO_YEARS = 729 * DAY
MOST_DAYS = 300  # replayed of each series, for a daily mean
TIME_TO_ACT = 7 * DAY


def load(arguments: argparse.Namespace) -> Iterator[tuple[str, pd.Series]]:
    for path in arguments.files:
        table = pd.read_csv(path, index_col=0, parse_dates=True).tz_localize("UTC").sort_index()
        for name in table.columns[1:] if arguments.other_columns else table.columns[:1]:
            series = table[name].dropna()
            if arguments.period == "day":
                if series.index.diff().median() <= DAY / 6:
                    yield f"{path.stem} {name}", series[series.index > series.index[-1] - MOST_DAYS * DAY]
            elif len(series) and series.index[-1] - series.index[0] >= TWO_YEARS:
                yield f"{path.stem} {name}", series.resample("D").mean().iloc[:: arguments.every].dropna()


def replay(series: pd.Series, limit: Limit, every_step: bool) -> Iterator[dict]:
    """Give a row for each limit at the middle of each period that has results in both halves, or at its every step."""
    is_daily = isinstance(limit.averaging, Calendar)
    readings = make_readings(series.index, series.to_numpy()).assign(flags=np.uint16(0), date_only=is_daily)
    evidence, steps = evidence_of(readings, series.index.diff().median()), AveragingPeriod(step_of(limit, False))
    means, periods = short_means(evidence, limit, steps), period_figures(evidence, limit, series.index[-1])
    periods = periods[periods["value"].notna() & (periods["end"] <= means["end"].iloc[-1])].iloc[1:]
    levels = periods["value"].quantile(PERCENTILES)
    for start, end, final in periods[["start", "end", "value"]].itertuples(index=False):
        within = means[(means["time"] >= start) & (means["time"] < end)]
        middle = within["time"].iloc[len(within) // 2]
        halves = within.groupby(within["time"] < middle)["value"].count()
        for now in within["time"].iloc[1:] if every_step else [middle] * bool(halves.all()):
            figure = PeriodFigure(limit, start, end)
            endings = possible_endings(means[means["end"] <= now].tail(1461 if is_daily else 144), steps, figure)
            values = within.loc[within["end"] <= now, "value"].dropna()
            is_geometric = limit.statistic is Statistic.GEOMEAN
            so_far = np.exp(np.log(values.where(values > 0, 1)).mean()) if is_geometric else values.mean()
            for percentile, level in levels.items() if len(endings) else ():
                own = replace(limit, levels=(Level(level),))
                outlook = with_endings(standing_of(replace(figure, limit=own), ""), own, endings)
                yield {
                    "percentile": percentile,
                    "end": end,
                    "now": now,
                    "limit": own,
                    "outlook": outlook,
                    "chance": outlook.chance,
                    "holds": so_far > level,
                    "breach": final > level,
                    "in_range": outlook.lower <= final <= outlook.upper,
                }


def scores(rows: pd.DataFrame) -> pd.Series:
    """Give Brier scores. The base rate is each limit's own over the whole replay, which no constant can beat."""
    breach = rows["breach"].astype(float)
    base_rate = breach.groupby([rows["series"], rows["percentile"]]).transform("mean")
    rules = {"outlook": rows["chance"], "mean so far holds": rows["holds"].astype(float), "base rate": base_rate}
    briers = {name: ((chance - breach) ** 2).mean() for name, chance in rules.items()}
    return pd.Series({"periods": len(rows) / len(PERCENTILES), **briers, "in 90 % range": rows["in_range"].mean()})


def warnings_in(period: pd.DataFrame) -> pd.Series:
    """Follow one period's warning from day to day, as the check of the alarms does."""
    warned, raised = None, []
    for limit, outlook, now in period[["limit", "outlook", "now"]].itertuples(index=False):
        warning = warning_of_period(outlook, limit, None, warned, "", now)
        raised += [now] * bool(warning and not warned)
        warned = warning
    lead = (outlook.end - raised[0]) / DAY if raised else np.nan
    return pd.Series({"breach": period["breach"].iloc[0], "warnings": len(raised), "days ahead": lead})


def describe_warnings(rows: pd.DataFrame) -> str:
    periods = rows.groupby(["series", "percentile", "end"]).apply(warnings_in).astype(float)
    breaches, sound = periods[periods["breach"] == 1], periods[periods["breach"] == 0]
    warned = periods[periods["warnings"] > 0]
    return (
        f"Of {len(breaches)} periods in breach, {(breaches['warnings'] > 0).mean():.0%} were warned of, and "
        f"{(breaches['days ahead'] >= TIME_TO_ACT / DAY).mean():.0%} at least a week before their end "
        f"(median {breaches['days ahead'].median():.0f} days). Of {len(sound)} that complied, "
        f"{(sound['warnings'] > 0).mean():.0%} had a warning. {(warned['warnings'] > 1).mean():.0%} of the periods "
        f"with a warning had more than one, and the most was {warned['warnings'].max():.0f}."
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--period", choices=PERIODS, default="month")
    parser.add_argument("--statistic", choices=("mean", "geomean"), default="mean")
    parser.add_argument("--every", type=int, default=1, metavar="DAYS", help="keep one day in so many, as a lab would")
    parser.add_argument("--other-columns", action="store_true", help="replay every column but the second")
    parser.add_argument("--warnings", action="store_true", help="replay every day, and count the warnings")
    arguments = parser.parse_args()
    averaging, statistic = PERIODS[arguments.period], Statistic(arguments.statistic)
    limit = Limit(1, Side.ABOVE, (Level(10.0),), averaging=averaging, statistic=statistic)
    rows = pd.DataFrame(
        row | {"series": name} for name, series in load(arguments) for row in replay(series, limit, arguments.warnings)
    )
    if rows.empty:
        parser.error("no file has a series that is long enough")
    if arguments.warnings:
        print(describe_warnings(rows))
        return 0
    table = pd.DataFrame({name: scores(part) for name, part in (*rows.groupby("series"), ("all", rows))}).T
    print(table.round(3).to_string(), end="\n\n")
    bins = rows.groupby(pd.cut(rows["chance"], CHANCES, include_lowest=True), observed=True)
    print(bins.agg(cases=("breach", "size"), said=("chance", "mean"), came=("breach", "mean")).round(3).to_string())
    return int(table.loc["all", "outlook"] >= table.loc["all", ["mean so far holds", "base rate"]].min())


if __name__ == "__main__":
    sys.exit(main())
