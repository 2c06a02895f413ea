"""Forecasts a tag under other courses of the tags that are known in advance. It stores and raises nothing."""

from collections.abc import Mapping, Sequence

from engine.advice.comparison import WhatIf, describe_refusal
from engine.advice.levers import Course, Lever, with_courses
from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.domain.watching.watches import Watch
from engine.forecasting.training.trained import MOST_ROWS
from engine.plant.tags import get_tag
from engine.workflows.alarms.limits import limit_lines, limits_of
from engine.workflows.data.watches import list_tags
from engine.workflows.forecasts.forecasting import Forecaster
from engine.workflows.forecasts.grids import candidate_tags
from engine.workflows.forecasts.rounding import rounded
from engine.workflows.workspace import Workspace


class Planner(Forecaster):
    """Holds the plant as it stood when the planner was made, so that each course costs only one forecast."""

    def __init__(self, workspace: Workspace, watch: Watch, progress: Progress) -> None:
        known_ahead = [tag.name for tag in candidate_tags(workspace, watch) if tag.known_ahead]
        if not known_ahead:
            raise ClearwellError(_nothing_to_try(workspace, watch))
        super().__init__(workspace, watch)
        extent = self._extent(progress.part(0, 0))
        if extent is None:
            self.model = self._fit(progress.part(0, 0.8))
            extent = self._extent(progress.part(0.8, 0.8))
            assert extent is not None
        history = self._grid((*extent.tags, *known_ahead), MOST_ROWS, progress.part(0.8, 0.9))
        self.grid = history.rows(-extent.rows, None)
        self.present = rounded(self._predict(self.grid, progress.part(0.9, 1)))
        self.limits, self.limit_lines = limits_of(workspace, watch.tag_id), limit_lines(workspace, watch.tag_id)
        levers = (Lever.on_grid(history, name, self.present.times, is_used=name in extent.tags) for name in known_ahead)
        self.levers = sorted(levers, key=lambda lever: (not lever.is_used, lever.feedback is not None))
        """Those that can be tried come first."""
        passed = sum(time <= workspace.clock.now() for time in self.present.times)
        self.is_past = passed == len(self.present.times)
        self.fixed_steps = 0 if self.is_past else passed
        """How many of the first steps are over, and keep their values. A forecast wholly in the past has none."""

    def lever(self, tag: Tag) -> Lever:
        """Find a tag among the levers, or say why it is none."""
        for lever in self.levers:
            if lever.tag.id == tag.id:
                return lever
        raise ClearwellError(
            tr(
                "{tag} is not an input of {target} that is known in advance. A what-if can change: {levers}.",
                tag=tag.name,
                target=self.present.tag,
                levers=", ".join(lever.tag.name for lever in self.levers),
            )
        )

    def what_if(self, values: Mapping[Lever, Sequence[float]], progress: Progress) -> WhatIf:
        """Forecast with each lever at one value from now on, or at one for each step. Refuse one under feedback."""
        for lever in values:
            if refusal := describe_refusal(lever, self.present.tag):
                raise ClearwellError(refusal)
        courses = {lever: self._from_now_on(lever, lever.checked(given)) for lever, given in values.items()}
        by_name = {lever.tag.name: course for lever, course in courses.items() if lever.is_used}
        grid = with_courses(self.grid, self.present.times, by_name)
        tried = rounded(self._predict(grid, progress)) if by_name else self.present
        return WhatIf(self.present, tried, courses, self.limits)

    def _from_now_on(self, lever: Lever, course: Course) -> Course:
        return (*lever.assumed_plan[: self.fixed_steps], *course[self.fixed_steps :])


def _nothing_to_try(workspace: Workspace, watch: Watch) -> str:
    target = get_tag(workspace.plant, watch.tag_id)
    if any(tag.known_ahead and tag.id != target.id for tag in list_tags(workspace)):
        return tr(
            "The tags that are known in advance are barred from the model of {tag}, or are at other sites. "
            "Pin one under Drivers.",
            tag=target.name,
        )
    return tr(
        "A what-if changes a tag that is known in advance, such as rain, a planned flow, a dose or a set point. "
        "Mark one as known in advance under Data > Tags, in the column When known, or with: clearwell tags set "
        "--known-ahead."
    )
