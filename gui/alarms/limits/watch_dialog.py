"""Asks which tag to watch, and what limit it must meet."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QListWidget, QWidget

from engine.alarms.profiles import graded_parameters, standard_limits
from engine.alarms.wording.limits import describe_limit, describe_standard
from engine.domain.errors import ClearwellError
from engine.domain.forecasts import Side
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.watching.limits import Basis, Level, Limit
from engine.service.events import Change
from engine.workflows.alarms.limits import all_limits, tags_to_watch, watch_with_limits
from engine.workflows.signing import signed
from gui.alarms.limits.fields import number_in
from gui.alarms.limits.history_preview import HistoryPreview
from gui.dialogs.saving import SavingDialog
from gui.dialogs.signing import SignerField
from gui.session import PlantSession
from gui.widgets.basics import STRETCH, column, label, panel, row
from gui.widgets.tag_picker import TagPicker


@dataclass(frozen=True)
class _Choice:
    text: str
    limits: tuple[Limit, ...] | None
    """None for those that the operator types."""


class WatchDialog(SavingDialog):
    changes = Change.WATCHES | Change.LIMITS | Change.ALARMS

    def __init__(self, session: PlantSession, parent: QWidget, tag_id: int | None = None) -> None:
        super().__init__(session, parent, tr("Watch a tag"), tr("Watch"))
        self._limits: Sequence[tuple[Tag, Limit]] = ()
        self._choices: list[_Choice] = []
        self.tags, self.parameter, self.choices = TagPicker(), QComboBox(), QListWidget()
        self.choices.setWordWrap(True)
        self.choices.setSpacing(2)
        self.parameter.addItem(tr("Something else"), "")
        for code in graded_parameters():
            self.parameter.addItem(tr(code), code)
        self.at_least, self.at_most, self._unit = QLineEdit(), QLineEdit(), label()
        self._own = panel(
            row(label(tr("At least")), self.at_least, label(tr("At most")), self.at_most, self._unit, STRETCH)
        )
        self._caution, self.name = label(variant="muted", wrap=True), SignerField(self)
        self.preview = HistoryPreview(self, self._chosen_limits)
        for signal in (self.tags.activated, self.parameter.activated):
            signal.connect(self._list_choices)
        for field in (self.at_least, self.at_most):
            field.textChanged.connect(self.preview.refresh_after_typing)
        self.choices.currentRowChanged.connect(self._follow_choice)

        self._form = QFormLayout()
        self._form.addRow(tr("Tag"), self.tags)
        self._form.addRow(tr("It measures"), self.parameter)
        self._signature = QFormLayout()
        self._signature.addRow(tr("Your name"), self.name)
        question = label(tr("What must it meet?"), "heading")
        below = self._own, self._caution, self.preview
        self.lay_out(column(self._form, question, self.choices, *below, grow=self.choices), self._signature)
        self.resize(720, 580)
        self._follow_choice()
        if tag_id is not None:
            self.tags.choose(tag_id)
        workspace = session.workspace
        session.load(self, lambda: (tags_to_watch(workspace), all_limits(workspace)), self._show_tags)

    def work(self) -> Callable[[], object]:
        assert self.tags.tag
        limits = [*self._chosen_limits(), *self.preview.accepted_offers]
        by = signed(self.name.text()) if self._replaces else ""
        return partial(watch_with_limits, self.session.workspace, self.tags.tag.id, limits, by)

    @property
    def _choice(self) -> _Choice | None:
        return self._choices[self.choices.currentRow()] if self.choices.currentRow() >= 0 else None

    @property
    def _current_limits(self) -> tuple[Limit, ...]:
        return tuple(limit for tag, limit in self._limits if tag == self.tags.tag)

    @property
    def _replaces(self) -> bool:
        """Whether the choice would replace limits that the tag already has, which takes a signature."""
        return bool(self._current_limits and self._choice and self._choice.limits != self._current_limits)

    def _show_tags(self, loaded: tuple[Sequence[Tag], Sequence[tuple[Tag, Limit]]]) -> None:
        tags, self._limits = loaded
        self.tags.set_tags(tags)
        if tags:
            self._list_choices()
        else:
            self.problem.setText(tr("There is nothing to watch yet. Drop an export on the window first."))

    def _list_choices(self) -> None:
        tag = self.tags.tag
        assert tag
        self._form.setRowVisible(self.parameter, not tag.parameter)
        self._unit.setText(tag.unit)
        self.choices.clear()
        kept = tr("As now: {limits}", limits="; ".join(map(describe_limit, self._current_limits)))
        standards = standard_limits(replace(tag, parameter=tag.parameter or self.parameter.currentData()))
        self._choices = [
            *([_Choice(kept, self._current_limits)] if self._current_limits else []),
            _Choice(tr("Our own limit"), None),
            _Choice(tr("No limit: forecast it only"), ()),
            *(_Choice(describe_standard(standard), standard.limits) for standard in standards),
        ]
        self.choices.addItems([choice.text for choice in self._choices])
        self.choices.setCurrentRow(0 if self._current_limits else -1)
        self._follow_choice()

    def _follow_choice(self) -> None:
        choice = self._choice
        self._own.setVisible(choice is not None and choice.limits is None)
        self.save_button.setEnabled(choice is not None)
        self._signature.setRowVisible(self.name, self._replaces)
        self.problem.clear()
        self._caution.setText(" ".join(self._cautions(choice)))
        self.preview.refresh()

    def _cautions(self, choice: _Choice | None) -> list[str]:
        tag, cautions = self.tags.tag, []
        if choice is None or tag is None:
            return [
                tr("Classes grade source water, and a permit applies to the discharge. A tank needs its own limit.")
            ]
        if choice.limits and choice.limits[0].unit and not tag.unit:
            cautions.append(
                tr("{tag} states no unit, so it is taken to be in {unit}.", tag=tag.name, unit=choice.limits[0].unit)
            )
        if self._replaces:
            cautions.append(tr("This replaces: {limits}.", limits="; ".join(map(describe_limit, self._current_limits))))
        return cautions

    def _chosen_limits(self) -> list[Limit]:
        choice, tag = self._choice, self.tags.tag
        if choice is None or tag is None:
            return []
        if choice.limits is not None:
            return list(choice.limits)
        low, high = number_in(self.at_least), number_in(self.at_most)
        if low is None and high is None:
            raise ClearwellError(tr("Give a lowest value, a highest value, or both."))
        if low is not None and high is not None and low >= high:
            raise ClearwellError(tr("The lowest value must be below the highest."))
        bounds = ((Side.BELOW, low), (Side.ABOVE, high))
        return [Limit(tag.id, side, (Level(at),), tag.unit, Basis.OWN) for side, at in bounds if at is not None]
