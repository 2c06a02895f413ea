"""Works out the period means that a trend draws, by the same arithmetic as the permit's."""

from dataclasses import replace

import pandas as pd

from engine.domain.display.trends import MeanPeriod, PeriodMeans
from engine.domain.forecasts import Side
from engine.domain.watching.limits import Averaging, Calendar, Level, Limit, Statistic
from engine.permits.figures import period_figures
from engine.permits.periods import period_of
from engine.workflows.alarms.evidence import TagEvidence
from engine.workflows.alarms.limits import limits_of
from engine.workflows.workspace import Workspace

_AVERAGING: dict[MeanPeriod, Averaging] = {
    MeanPeriod.HOUR: pd.Timedelta(hours=1),
    MeanPeriod.DAY: pd.Timedelta(days=1),
    MeanPeriod.WEEK: Calendar.WEEK,
    MeanPeriod.MONTH: Calendar.MONTH,
}


def limit_means(
    workspace: Workspace, evidence: TagEvidence, limit: Limit, start: pd.Timestamp | None, until: pd.Timestamp | None
) -> PeriodMeans:
    """Give an averaged limit's figure for each period from `start`'s on, from the readings up to `until`."""
    first = start and period_of(limit).bounds(start, start)[0]
    if first and limit.averaging is Calendar.ROLLING_YEAR:
        first -= pd.DateOffset(years=1)
    last = min(filter(None, (until, workspace.clock.now())))
    figures = period_figures(evidence.for_limit(limit, first).until(last), limit, last).dropna(subset="value")
    return PeriodMeans(
        pd.DatetimeIndex(figures["time"]), pd.DatetimeIndex(figures["end"]), figures["value"].to_numpy(float)
    )


def period_means(
    workspace: Workspace, evidence: TagEvidence, period: MeanPeriod, start: pd.Timestamp | None
) -> PeriodMeans | None:
    """Give a tag's means. Where it has a limit on a mean, they follow that limit's days and rules."""
    averaging, tag = _AVERAGING[period], evidence.tag
    limits = [each for each in limits_of(workspace, tag.id) if each.averaging and each.is_on_tag_scale]
    limits = sorted(
        (each for each in limits if each.statistic is Statistic.MEAN), key=lambda each: each.averaging != averaging
    )
    if not evidence.last_time:
        return None
    if limits:
        limit = replace(limits[0], averaging=averaging, season=None, applies_from=None, applies_until=None)
    else:  # a level that no reading passes, so that only the sound ones count
        highest = evidence.since(start).readings["value"].abs().max()
        limit = Limit(
            tag.id, Side.ABOVE, (Level(2 * highest + 1 if pd.notna(highest) else 1),), tag.unit, averaging=averaging
        )
    return limit_means(workspace, evidence, limit, start, None)
