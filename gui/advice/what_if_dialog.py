"""Lets the operator try another course for a tag that is known in advance, beside the present forecast."""

from functools import partial

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from engine.advice.comparison import WhatIf, describe_refusal, describe_unused
from engine.advice.levers import Course, Lever
from engine.alarms.wording.limits import describe_limit
from engine.domain.clock import format_time
from engine.domain.display.numbers import format_chance
from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.service.events import Change
from engine.workflows.advice.plans import describe_plan, use_as_plan
from engine.workflows.advice.what_if import Planner
from engine.workflows.data.watches import watch_of
from engine.workflows.forecasts.headlines import cautions
from gui.advice.course_editor import CourseEditor
from gui.advice.limit_chart import LimitChart
from gui.dialogs.base import Dialog
from gui.dialogs.signing import SigningDialog
from gui.plots.static_plot import shorten
from gui.plots.time_axis import TimeAxis, to_axis
from gui.session import PlantSession
from gui.theme import colours
from gui.widgets.basics import (
    STRETCH,
    Card,
    TitledCard,
    button,
    column,
    drop_down,
    label,
    panel,
    row,
    set_optional_text,
)
from gui.widgets.elided_label import ElidedLabel
from gui.widgets.result_pane import ResultPane, refusal_handler
from gui.widgets.table import WrappingTable

_SIDE_WIDTH = 340
_LEAST_ROWS_BACK = 12


def open_what_if(session: PlantSession, parent: QWidget, tag_id: int) -> "WhatIfDialog":
    dialog = WhatIfDialog(session, parent, tag_id)
    dialog.open()
    return dialog


class WhatIfDialog(Dialog):
    def __init__(self, session: PlantSession, parent: QWidget, tag_id: int) -> None:
        super().__init__(parent, tr("What if"))
        self._session, self._tag_id = session, tag_id
        self._planner: Planner
        self._courses: dict[Lever, Course] = {}
        self._is_forecasting = False
        self.what_if: WhatIf | None = None
        """The answer for the courses as they now stand, once it has come."""

        self.conclusion, self.cautions = ElidedLabel(variant="heading", lines=2), ElidedLabel("", "warning", lines=3)
        self.chart, self.editor, self.chances = LimitChart(TimeAxis()), CourseEditor(), WrappingTable()
        self.editor.setXLink(self.chart)
        self.editor.dragged.connect(self._set_course)
        plots = Card()
        plots.setLayout(column(self.chart, self.editor, grow={self.chart: 3, self.editor: 2}))
        self._chances_card = TitledCard(tr("Chance of a breach"), self.chances)
        side = panel(column(self._chances_card, self._course_card(), grow=self._chances_card, margins=False))
        side.setFixedWidth(_SIDE_WIDTH)
        body = row(plots, side, grow=plots)
        self.pane = ResultPane(
            session, panel(column(self.conclusion, self.cautions, body, grow=body, margins=False)), self._load
        )
        self.use_button = button(tr("Use as the plan…"), self._ask_to_save)
        self.use_button.setEnabled(False)
        remark = ElidedLabel(tr("A what-if stores nothing and raises nothing."), "muted")
        self.arrange(column(self.pane), row(remark, STRETCH, button(tr("Close"), self.reject), self.use_button))
        self.set_button.setDefault(True)
        self.resize(1120, 660)
        self.finished.connect(self._abandon)
        self._load()

    def _course_card(self) -> QWidget:
        self.levers = drop_down(on_pick=self._show_lever, letters=16)
        self.value, self._unit = QLineEdit(), ElidedLabel()
        self.first, self.last = drop_down(letters=16), drop_down(letters=16)
        self.set_button, self.problem = button(tr("Try it"), self._type_in, primary=True), label("", "alarm", wrap=True)
        form = QFormLayout()
        form.addRow(tr("Tag"), self.levers)
        form.addRow(tr("Value"), row(self.value, self._unit, grow=self.value))
        form.addRow(tr("From"), self.first)
        form.addRow(tr("To"), self.last)
        hint = label(
            tr("Or drag across the lower plot. Its grey band is what the history has seen."), "muted", wrap=True
        )
        buttons = row(button(tr("Reset"), self._reset), STRETCH, self.set_button)
        return TitledCard(tr("Another course"), form, self.problem, buttons, hint)

    @property
    def _lever(self) -> Lever:
        return self._planner.levers[self.levers.currentIndex()]

    @property
    def _obstacle(self) -> str:
        """Why the chosen lever cannot be tried, if it cannot."""
        lever, target = self._lever, self._planner.present.tag
        return describe_refusal(lever, target) if lever.is_used else describe_unused(lever, target)

    @property
    def _rows_back(self) -> int:
        return max(len(self._planner.present.times), _LEAST_ROWS_BACK)

    def _load(self) -> None:
        workspace = self._session.workspace
        self.pane.show_advice(tr("Preparing the forecast…"))
        self.pane.calculate(
            "", lambda progress: Planner(workspace, watch_of(workspace, self._tag_id), progress), self._start
        )

    def _start(self, planner: Planner) -> None:
        self._planner, present = planner, planner.present
        self.setWindowTitle(tr("What if: {tag}", tag=present.tag))
        self.levers.addItems([lever.tag.name for lever in planner.levers])
        edges = [format_time(time) for time in (present.origin, *present.times)][planner.fixed_steps :]
        self.first.addItems(edges[:-1])
        self.last.addItems(edges[1:])
        self.last.setCurrentIndex(self.last.count() - 1)
        self._reset()
        self.value.setFocus()

    def _reset(self) -> None:
        self._courses, self.what_if = {}, None
        self.value.clear()
        self._show_lever()

    def _show_lever(self) -> None:
        lever, times, is_open = self._lever, self._planner.present.times, not self._obstacle
        first_open = self._planner.fixed_steps if is_open else len(times)
        self.editor.show_lever(lever, self._courses.get(lever, lever.assumed_plan), times, self._rows_back, first_open)
        self._unit.setText(lever.tag.unit)
        set_optional_text(self.problem, "")
        for widget in (self.value, self.first, self.last, self.set_button):
            widget.setEnabled(is_open)
        self._show_answer()

    def _type_in(self) -> None:
        try:
            value = self._lever.read_value(self.value.text())
        except ClearwellError as refusal:
            set_optional_text(self.problem, str(refusal))
            return
        first, last = sorted(self._planner.fixed_steps + box.currentIndex() for box in (self.first, self.last))
        course = list(self._courses.get(self._lever, self._lever.assumed_plan))
        course[first : last + 1] = [value] * (last + 1 - first)
        self._set_course(tuple(course))
        self._show_lever()

    def _set_course(self, course: Course) -> None:
        self._courses = {**self._courses, self._lever: course}
        self.use_button.setEnabled(False)
        self._forecast()

    def _forecast(self) -> None:
        """Forecast the courses, unless a forecast is under way. That one ends first, so a long drag keeps answering."""
        if self._is_forecasting or not self._courses:
            return
        self._is_forecasting, courses = True, self._courses

        def show(what_if: WhatIf) -> None:
            self.what_if = what_if if self._courses else None
            if courses is not self._courses:
                self._forecast()
            self._show_answer()

        self._session.run(
            "",
            lambda _: self._planner.what_if(courses, Progress()),
            show,
            key=self,
            on_error=refusal_handler(self._session, partial(set_optional_text, self.problem)),
            on_end=lambda: setattr(self, "_is_forecasting", False),
        )

    def _show_answer(self) -> None:
        planner, what_if = self._planner, self.what_if
        shown = what_if or WhatIf(planner.present, planner.present, {}, planner.limits)
        if what_if:
            self.conclusion.setText(what_if.conclusion)
        elif self._obstacle:
            self.conclusion.setText(tr("No what-if can be given for {tag}.", tag=self._lever.tag.name))
        else:
            names = {"tag": self._lever.tag.name, "target": planner.present.tag}
            self.conclusion.setText(
                tr("Drag or type another course for {tag}, to see what {target} would do.", **names)
            )
        notes = [self._obstacle, *shown.cautions, *cautions(shown.tried, self._session.workspace.clock.now())]
        set_optional_text(self.cautions, " ".join(filter(None, notes)))
        self.use_button.setEnabled(what_if is not None and not planner.is_past and not self._is_forecasting)
        rows = [
            (format_chance(each.present), format_chance(each.tried) if what_if else "", describe_limit(each.limit))
            for each in shown.chances
        ]
        self.chances.show_rows(
            [tr("As planned"), tr("What if"), tr("Limit")], rows or [("", "", tr("This tag has no limit."))]
        )
        self._draw(shown)

    def _draw(self, shown: WhatIf) -> None:
        present, theme, grid = shown.present, colours(), self._planner.grid
        past, x = grid.observed["mean"].tail(self._rows_back + 1), to_axis([present.origin, *present.times])
        self.chart.restart("", shorten(grid.tags[grid.target].label))
        self.chart.line(to_axis(past.index), past, theme.reading, tr("Readings"))
        self.chart.band(x, present, theme.muted, tr("Present forecast"), dashed=True)
        if shown.courses:
            self.chart.band(x, shown.tried, theme.accent, tr("What if"))
        self.chart.mark_origin(x[0])
        self.chart.mark_limits(self._planner.limit_lines, present.unit, present.last_value)
        self.chart.setXRange(to_axis(past.index)[0], x[-1], padding=0)

    def _ask_to_save(self) -> None:
        session, what_if = self._session, self.what_if
        assert what_if
        try:
            about = describe_plan(session.workspace, what_if)
        except ClearwellError as refusal:
            set_optional_text(self.problem, str(refusal))
            return
        save = partial(use_as_plan, session.workspace, what_if)
        signing = SigningDialog(session, self, tr("Use as the plan"), about, save, Change.READINGS | Change.ALARMS)
        signing.accepted.connect(self.accept)
        signing.open()

    def _abandon(self) -> None:
        self.pane.abandon()
        self._session.abandon(self)
