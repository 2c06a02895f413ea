"""How each limit that is in force stands now, for the bars of the Permit screen and the Overview."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from engine.alarms.profiles import in_unit_of
from engine.alarms.status import LimitStatus
from engine.alarms.wording.alarms import describe_condition
from engine.alarms.wording.names import amount
from engine.alarms.wording.outlooks import describe_outlook, outlook_in_brief
from engine.alarms.wording.periods import describe_figure, describe_period, describe_verdict, figure_name, period_name
from engine.domain.forecasts import Side
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.watching.alarms import AlarmKind, Condition, Status
from engine.domain.watching.limits import Calendar, Limit, Statistic
from engine.domain.watching.outlooks import PeriodOutlook
from engine.permits.figures import PeriodFigure, Verdict, figure_at
from engine.permits.periods import INSTANT, applies_at, period_of
from engine.plant.journal import open_alarms
from engine.workflows.alarms.evidence import TagEvidence
from engine.workflows.permits.compliance import permit_limits
from engine.workflows.permits.figures import TagFigures
from engine.workflows.permits.outlooks import period_outlooks
from engine.workflows.workspace import Workspace


@dataclass(frozen=True)
class Standing:
    tag: Tag
    limit: Limit
    period: PeriodFigure
    """The running period, or if there is nothing to tell of that, the last with a figure."""
    applies: bool
    """Whether the limit is in force now."""
    status: LimitStatus | None = None
    """None until the alarms have been checked."""
    outlook: PeriodOutlook | None = None
    """Where `period` is heading, if it is running."""
    warning: Condition | None = None
    """A standing warning that the outlook does not tell of, as of a single reading or of tomorrow's mean."""

    @property
    def kind(self) -> AlarmKind | None:
        """The kind of alarm whose symbol and colour it takes, if it is abnormal."""
        if not self.applies:
            return None
        if self.period.verdict is Verdict.BREACH:
            return AlarmKind.MEASURED
        outlook = self.outlook
        if self.warning or (outlook and (self.period.beyond if outlook.chance is None else outlook.is_warning)):
            return AlarmKind.FORECAST
        return AlarmKind.FAULT if self.is_unknown else None

    @property
    def has_failed_before(self) -> bool:
        """Whether the breach of an earlier period still stands."""
        return bool(self.status and self.status.status is Status.BREACH) and self.kind is not AlarmKind.MEASURED

    @property
    def is_unknown(self) -> bool:
        """Whether something other than its figure so far keeps the limit from being known to be met."""
        is_figure = self.period.beyond and not self.period.is_over
        return self.status is None or (self.status.status is Status.UNKNOWN and not is_figure)

    @property
    def so_far(self) -> float | None:
        """The figure, but of a running total only what has come so far."""
        if self.outlook:
            return self.outlook.so_far
        return None if math.isnan(self.period.value) else self.period.value

    @property
    def expected(self) -> float | None:
        return self.outlook.expected if self.outlook else None

    @property
    def title(self) -> str:
        """Name the figure and its bound, such as "Mean ≤ 12 mg/L · March 2026"."""
        limit, period = self.limit, self.period
        figure = tr("With allowed failures") if limit.statistic is Statistic.FAILURES else figure_name(limit)
        title = f"{figure} {'≤' if limit.side is Side.ABOVE else '≥'} {amount(period.threshold, period.unit, 6)}"
        if not self.applies and math.isnan(period.value):
            return title
        return f"{title} · {period_name(limit, period.start, period.end)}"

    @property
    def remark(self) -> str:
        """Say in a few words how the period stands."""
        if self.warning and self.kind is AlarmKind.FORECAST:
            return tr("{first}; {second}", first=tr("A breach is forecast"), second=self._period_in_brief)
        return self._period_in_brief

    @property
    def _period_in_brief(self) -> str:
        period = self.period
        if not self.applies:
            return tr("Not in force at present")
        if self.outlook:
            return outlook_in_brief(self.outlook, self.limit)
        if self.so_far is None:
            return tr("No results yet")
        if period.verdict is Verdict.INCOMPLETE and not period.is_over:
            return tr("{value} so far", value=describe_figure(period))
        figure = f"{describe_figure(period)} · {describe_verdict(period)}"
        return tr("{first}; {second}", first=figure, second=tr("not known at present")) if self.is_unknown else figure

    @property
    def description(self) -> str:
        """Say in full how the period stands, and why the limit is unknown or in breach if that is not the reason."""
        if not self.applies:
            return tr("It is not in force at present.")
        period, outlook = self.period, self.outlook
        own = describe_period(period)
        if outlook:
            name = period_name(self.limit, period.start, period.end)
            own = tr("{period}: {outlook}", period=name, outlook=describe_outlook(outlook, self.limit))
        reason = self.status.reason if self.status and (self.is_unknown or self.has_failed_before) else ""
        said = reason if describe_period(period) in reason else f"{own} {reason}".strip()
        return f"{describe_condition(self.warning)} {said}" if self.warning else said


def standings(workspace: Workspace, tag_id: int | None = None, *, every_limit: bool = False) -> list[Standing]:
    """Tell how the limits in force stand, of one tag or of all. With `every_limit` the others follow."""
    now, figures, found = workspace.clock.now(), dict[int, TagFigures](), []
    limits = [(tag, limit) for tag, limit in permit_limits(workspace) if tag_id in (None, tag.id)]
    statuses = {each.limit.id: each for each in workspace.checks.statuses}
    outlooks = period_outlooks(workspace) if any(limit.averaging for _, limit in limits) else {}
    active = (alarm for alarm in open_alarms(workspace.plant) if alarm.active)
    warnings = {alarm.condition.limit_id: alarm.condition for alarm in active if alarm.kind is AlarmKind.FORECAST}
    for tag, limit in limits:
        if every_limit or applies_at(limit, now):
            if tag.id not in figures:
                figures[tag.id] = TagFigures(workspace, TagEvidence(workspace, tag))
            standing = _standing(figures[tag.id], limit, now, statuses.get(limit.id), outlooks.get(limit.id))
            is_told = standing.outlook and standing.outlook.is_warning
            found.append(standing if is_told else replace(standing, warning=warnings.get(limit.id)))
    order = list(figures)
    return sorted(found, key=lambda each: (not each.applies, order.index(each.tag.id), _length(each.limit)))


def summarise_standings(found: Sequence[Standing]) -> tuple[str, AlarmKind | None]:
    """Answer in a sentence whether the plant will pass, and give the gravest kind of what it tells of."""
    applying = [each for each in found if each.applies]
    breaches, risks = (
        [each for each in applying if each.kind is kind] for kind in (AlarmKind.MEASURED, AlarmKind.FORECAST)
    )
    failed = [each for each in found if each.has_failed_before]
    unknown = [each for each in applying if each.is_unknown]
    groups = (
        (breaches, AlarmKind.MEASURED, tr("In breach: {tags}.", tags=_names(breaches))),
        (failed, AlarmKind.MEASURED, tr("Failed in the last period: {tags}.", tags=_names(failed))),
        (risks, AlarmKind.FORECAST, tr("At risk: {tags}.", tags=_names(risks))),
        (unknown, AlarmKind.FAULT, tr("Not known at present: {tags}.", tags=_names(unknown))),
    )
    if said := [(sentence, kind) for members, kind, sentence in groups if members]:
        return " ".join(sentence for sentence, _ in said), said[0][1]
    return tr("No limit is in breach or at risk.") if applying else tr("No limit is in force at present."), None


def _standing(
    figures: TagFigures, limit: Limit, now: pd.Timestamp, status: LimitStatus | None, outlook: PeriodOutlook | None
) -> Standing:
    tag, last = figures.evidence.tag, min(figures.evidence.last_time or now, now)
    table = figures.periods(limit, now, period_of(limit).bounds(last, last)[0] - INSTANT)
    table = table[table["in_force"] & (table["time"] <= now) & (in_unit_of(tag, limit) is not None)]
    with_figure = table["time"][table["value"].notna()]
    # A month is worth showing before its first result, but a day that may never have a sample is not.
    is_ahead = isinstance(limit.averaging, Calendar) and outlook is not None and outlook.expected is not None
    period = figure_at(table, limit, now if is_ahead or with_figure.empty else with_figure.iloc[-1], now)
    is_open = period.end > now and not period.is_over
    return Standing(tag, limit, period, applies_at(limit, now), status, outlook if is_open else None)


def _length(limit: Limit) -> tuple[int, pd.Timedelta]:
    if isinstance(limit.averaging, Calendar):
        return 1 + list(Calendar).index(limit.averaging), pd.Timedelta(0)
    return 0, limit.averaging or pd.Timedelta(0)


def _names(members: Sequence[Standing]) -> str:
    return tr(", ").join(dict.fromkeys(each.tag.name for each in members))
