"""Describes a lever: a tag that is known in advance, whose course over the horizon a what-if can change."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from engine.advice.feedback import Feedback, find_feedback
from engine.cleaning.physical_ranges import physical_range
from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.measurements.grid import Grid
from engine.domain.measurements.tags import Tag
from engine.forecasting.features import series

Course = tuple[float, ...]
"""A lever's value in each step of the horizon."""

_LARGEST = 1e12  # anything larger is taken for a slip of the keyboard


@dataclass(frozen=True, eq=False)
class Lever:
    tag: Tag
    history: pd.Series
    """Its value in each row up to the forecast's origin."""
    plan: Course
    """What has been given for each step ahead. It is NaN where nothing has."""
    is_used: bool
    """Whether the model reads it."""
    feedback: Feedback | None = None

    @classmethod
    def on_grid(cls, grid: Grid, name: str, times: Sequence[pd.Timestamp], *, is_used: bool) -> "Lever":
        """Describe one of the grid's tags over the horizon `times`, as it was last revised."""
        given, history = grid.last_given(name), grid.values[name]
        filled = series.forward_fill(
            given.to_numpy(float), series.max_gap_rows(history.to_numpy(float), known_ahead=True)
        )
        plan = pd.Series(filled, given.index).reindex(times)
        feedback = find_feedback(grid, name, len(times)) if is_used else None
        return cls(grid.tags[name], history, tuple(plan.tolist()), is_used, feedback)

    @cached_property
    def assumed_plan(self) -> Course:
        """The plan, with each gap filled as the forecast fills it."""
        history, steps = self.history.to_numpy(float), len(self.plan)
        past = series.forward_fill(history, series.max_gap_rows(history, known_ahead=True))
        level, autocorrelation = series.usual_level(past), series.autocorrelation(past)
        return tuple(series.fade_gaps(np.append(past, self.plan), steps, level, autocorrelation)[-steps:].tolist())

    def seen_range(self, steps: int = 1) -> tuple[float, float]:
        """Return the lowest and the highest mean that it has had over this many steps. Both are NaN if it had none."""
        means = self.history.rolling(steps, min_periods=(steps + 1) // 2).mean()
        return float(means.min()), float(means.max())

    def has_held(self, course: Course) -> bool:
        """Tell whether it has ever stayed as high as this course does for as long, and ever stayed as low."""
        spells = self.history.rolling(len(course), min_periods=(len(course) + 1) // 2)
        return not (min(course) > spells.min().max() or max(course) < spells.max().min())

    def read_value(self, text: str) -> float:
        """Read one value as it was typed, and refuse what the tag cannot be."""
        try:
            return self.checked([float(text)])[0]
        except ValueError:
            raise ClearwellError(tr('"{text}" is not a number. Write it like 2.5, with no unit.', text=text)) from None

    def checked(self, values: Sequence[float]) -> Course:
        """Make a course of one value, or of one for each step, and refuse what the tag cannot be."""
        if len(values) not in (1, len(self.plan)):
            raise ClearwellError(
                tr(
                    "Give {tag} one value, or one for each of the {steps} steps ahead. You gave {count}.",
                    tag=self.tag.name,
                    steps=len(self.plan),
                    count=len(values),
                )
            )
        lowest, highest = physical_range(self.tag).possible
        for value in values:
            if not max(lowest, -_LARGEST) <= value <= min(highest, _LARGEST):
                raise ClearwellError(
                    tr("{tag} cannot be {result}. Check the number.", tag=self.tag.label, result=f"{value:g}")
                )
        return tuple(np.resize(np.asarray(values, float), len(self.plan)).tolist())


def with_courses(grid: Grid, times: Sequence[pd.Timestamp], courses: Mapping[str, Course]) -> Grid:
    """Return the grid with these courses in place of all that was given for `times`, revisions included."""
    ahead, revisions = grid.ahead.copy(), dict(grid.revisions)
    for name, course in courses.items():
        ahead.loc[list(times), name] = course
        if name in revisions:
            revisions[name] = revisions[name][revisions[name]["time"] < times[0]]
    return replace(grid, ahead=ahead, revisions=revisions)
