"""Puts a what-if beside the present forecast, in figures and in words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.advice.feedback import Confounding
from engine.advice.levers import Course, Lever
from engine.domain.clock import format_time
from engine.domain.display.numbers import format_chance, format_number, format_value
from engine.domain.durations import describe_duration
from engine.domain.forecasts import Forecast
from engine.domain.language import tr
from engine.domain.watching.limits import Limit
from engine.explanation.wording import noticeable

_ROUNDING = 1e-9  # a running mean's own error, which must not put a value that was seen outside the history


@dataclass(frozen=True)
class Chances:
    """One limit's chance of a breach within the horizon, as things stand and with the other courses."""

    limit: Limit
    present: float
    tried: float


@dataclass(frozen=True, eq=False)
class WhatIf:
    present: Forecast
    tried: Forecast
    courses: Mapping[Lever, Course]
    limits: Sequence[Limit]

    @property
    def chances(self) -> list[Chances]:
        present, tried = ({risk.threshold: risk.probability for risk in f.risks} for f in (self.present, self.tried))
        firsts = ((limit, limit.thresholds[0]) for limit in self.limits if limit.thresholds)
        return [Chances(limit, present[first], tried[first]) for limit, first in firsts if first in present]

    @property
    def effect(self) -> np.ndarray:
        """What the courses add to the forecast at each step."""
        return np.subtract(self.tried.median, self.present.median)

    @property
    def table(self) -> pd.DataFrame:
        """The what-if under the columns of any forecast, and the present forecast beside it."""
        columns: dict[str, object] = {"origin": self.tried.origin, "time": list(self.tried.times)}
        for prefix, each in (("", self.tried), ("present_", self.present)):
            parts = {"forecast": each.median, "lower": each.lower, "upper": each.upper}
            columns |= {prefix + name: list(values) for name, values in parts.items()}
        return pd.DataFrame(columns)

    @property
    def conclusion(self) -> str:
        """Say how the target would differ, and the chance of a breach that would change most."""
        changed = max(self.chances, key=lambda each: (abs(each.tried - each.present), each.present), default=None)
        if changed is None:
            return self._difference
        chances = {"tried": format_chance(changed.tried), "present": format_chance(changed.present)}
        if chances["tried"] == chances["present"]:
            return f"{self._difference} {tr('The chance of a breach stays at {present}.', **chances)}"
        return f"{self._difference} {tr('The chance of a breach goes from {present} to {tried}.', **chances)}"

    @property
    def _difference(self) -> str:
        """Say how the target would differ, at the time when it would differ most."""
        step, tag, unit = int(np.abs(self.effect).argmax()), self.present.tag, self.present.unit
        tried, present = (format_value(each.median[step], unit) for each in (self.tried, self.present))
        if abs(self.effect[step]) <= noticeable(self.present, step) or tried == present:
            time = format_time(self.present.times[-1])
            return tr("This would make no clear difference to {tag} by {time}.", tag=tag, time=time)
        values = {"tag": tag, "time": format_time(self.present.times[step]), "tried": tried, "present": present}
        if self.effect[step] > 0:
            return tr("{tag} would be higher: about {tried} instead of {present} at {time}.", **values)
        return tr("{tag} would be lower: about {tried} instead of {present} at {time}.", **values)

    @property
    def cautions(self) -> list[str]:
        """List the reasons not to take the what-if at its word."""
        return [caution for lever, course in self.courses.items() if (caution := self._caution(lever, course))]

    def _caution(self, lever: Lever, course: Course) -> str:
        if lever.tag.name in self.tried.missing_inputs:
            return tr(
                "{tag} has no recent values, so the model does without it and this course changes nothing.",
                tag=lever.tag.name,
            )
        # A simple rule or a paper's recipe has inputs, but reads none of their coming values.
        if not lever.is_used or (course != lever.assumed_plan and not self.effect.any()):
            return describe_unused(lever, self.present.tag)
        return _outside_history(lever, course, self.present.times[-1] - self.present.origin)


def describe_unused(lever: Lever, target: str) -> str:
    return tr(
        "The model does not use {tag}, so it cannot tell what {tag} would do to {target}. Pin it under Drivers to try.",
        tag=lever.tag.name,
        target=target,
    )


def describe_refusal(lever: Lever, target: str) -> str:
    """Say why no what-if is given for a lever. It is empty if one is."""
    if lever.feedback is None:
        return ""
    names = {"tag": lever.tag.name, "leader": lever.feedback.leader, "target": target}
    match lever.feedback.kind:
        case Confounding.FOLLOWS if lever.feedback.leader == target:
            why = tr("{tag} follows {target} by feedback, so its history shows a false effect.", **names)
        case Confounding.FOLLOWS:
            why = tr("{tag} follows {leader}, so their effects on {target} cannot be told apart.", **names)
        case Confounding.LOCKSTEP:
            why = tr("{tag} moves in step with {leader}, as under feedback, so its own effect is hidden.", **names)
        case Confounding.SELDOM_MOVED:
            why = tr("{tag} has been changed too seldom to show its effect on {target}.", **names)
    remedy = tr("A what-if could point the wrong way, so none is given. It needs a history of planned changes.")
    return f"{why} {remedy}"


def _outside_history(lever: Lever, course: Course, horizon: pd.Timedelta) -> str:
    """Say so if the course goes further than the tag has, in one step, on average over the horizon, or for so long."""

    def beyond(values: Sequence[float], steps: int) -> dict[str, str]:
        lowest, highest = lever.seen_range(steps)
        slack = _ROUNDING * max(abs(lowest), abs(highest))
        if min(values) < lowest - slack or max(values) > highest + slack:
            return {"lowest": format_number(lowest), "highest": format_value(highest, lever.tag.unit)}
        return {}

    if seen := beyond(course, 1):
        return tr(
            "This is outside the history of {tag}, which runs from {lowest} to {highest}. The forecast is a guess.",
            tag=lever.tag.name,
            **seen,
        )
    if seen := beyond([float(np.mean(course))], len(course)):
        return tr(
            "This is outside the history of {tag}: over {span} it has averaged only from {lowest} to {highest}. "
            "The forecast is a guess.",
            tag=lever.tag.name,
            span=describe_duration(horizon),
            **seen,
        )
    if not lever.has_held(course):
        return tr(
            "This is outside the history of {tag}, which has never stayed at this level for {span}. "
            "The forecast is a guess.",
            tag=lever.tag.name,
            span=describe_duration(horizon),
        )
    return ""
