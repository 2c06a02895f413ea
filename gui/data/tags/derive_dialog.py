"""Adds a tag that is a load, a sum or a formula of others."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from engine.cleaning.derived.formulas import FUNCTIONS, written_name
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.quantities.flows import cubic_metres_per_day
from engine.domain.quantities.tag_units import unit_of
from engine.domain.quantities.units import can_convert
from engine.workflows.data.derived import LOAD_UNITS, derive_formula, derive_load, derive_sum
from gui.dialogs.saving import FormDialog
from gui.session import PlantSession
from gui.widgets.basics import drop_down, label
from gui.widgets.check_list import CheckList
from gui.widgets.tag_picker import TagPicker

LOAD, SUM, FORMULA = range(3)


class DeriveDialog(FormDialog):
    """Shows the fields of the chosen kind. It opens on a load of the `chosen` tag, if the plant has a flow."""

    def __init__(self, session: PlantSession, parent: QWidget, tags: Sequence[Tag], chosen: Tag | None) -> None:
        super().__init__(session, parent, tr("New derived tag"), tr("Create"))
        self._tags = tags
        has_flow = any(map(_is_flow, tags))
        kinds = [tr("A load: concentration × flow"), tr("A sum of tags"), tr("A formula")]
        self.kind, self.tag_name = drop_down(kinds, LOAD if has_flow else SUM), QLineEdit()
        self.form.addRow(tr("It is"), self.kind)
        self._rows = {LOAD: self._load_rows(chosen), SUM: self._sum_rows(), FORMULA: self._formula_rows()}
        self.form.addRow(tr("Name"), self.tag_name)
        for choice in (self.kind, self.concentration):
            choice.currentIndexChanged.connect(lambda: self._follow_choices())
        self._follow_choices()

    def work(self) -> Callable[[], object]:
        workspace, name, kind = self.session.workspace, self.tag_name.text(), self.kind.currentIndex()
        if kind == SUM:
            return partial(derive_sum, workspace, name, [tag.id for tag in self.parts.ticked])
        if kind == FORMULA:
            return partial(derive_formula, workspace, name, self.formula.text(), self.unit.text())
        assert self.concentration.tag is not None
        assert self.flow.tag is not None
        name, unit = name.strip() or self.tag_name.placeholderText(), self.load_unit.currentText()
        return partial(derive_load, workspace, name, self.concentration.tag.id, self.flow.tag.id, unit)

    def _load_rows(self, chosen: Tag | None) -> list[QWidget]:
        self.concentration, self.flow, self.load_unit = TagPicker(), TagPicker(), drop_down(LOAD_UNITS)
        self.concentration.set_tags(sorted(self._tags, key=lambda tag: not _is_concentration(tag)))
        if chosen and _is_concentration(chosen):
            self.concentration.choose(chosen.id)
        self.flow.set_tags(sorted(self._tags, key=lambda tag: not _is_flow(tag)))
        self.concentration.activated.connect(lambda: self._suggest_flow())
        self._suggest_flow()
        rows = {tr("Concentration"): self.concentration, tr("Flow"): self.flow, tr("Unit"): self.load_unit}
        hint = tr("A sample is multiplied by the mean flow of its day, and an analyser by the flow at the time.")
        return self._add_rows(rows, hint)

    def _sum_rows(self) -> list[QWidget]:
        self.parts = CheckList[Tag](lambda tag: tag.label)
        self.parts.set_values(self._tags)
        hint = tr(
            "It has a value wherever all its parts were read within an hour. "
            "For TN = TKN + nitrate + nitrite, a part whose name or unit says it is an ion is converted to N."
        )
        return self._add_rows({tr("Sum of"): self.parts}, hint)

    def _formula_rows(self) -> list[QWidget]:
        self.formula = QLineEdit(placeholderText=tr("For example: [COD] / [TN]"))
        self.unit = QLineEdit(placeholderText=tr("None, as for a ratio"))
        self.insert = drop_down([tag.label for tag in self._tags], -1, on_pick=self._insert_tag)
        self.insert.setPlaceholderText(tr("Choose…"))
        self.insert.setSizeAdjustPolicy(self.flow.sizeAdjustPolicy())
        hint = tr(
            "Use tags, numbers, + - * / ^, brackets and {functions}. Each tag counts in the unit that it has now.",
            functions=", ".join(FUNCTIONS),
        )
        return self._add_rows(
            {tr("Formula"): self.formula, tr("Insert a tag"): self.insert, tr("Unit"): self.unit}, hint
        )

    def _add_rows(self, rows: Mapping[str, QWidget], hint: str) -> list[QWidget]:
        for title, field in rows.items():
            self.form.addRow(title, field)
        self.form.addRow(note := label(hint, "muted", wrap=True))
        return [*rows.values(), note]

    def _suggest_flow(self) -> None:
        """Choose the flow of the concentration's own site and place, where there is one."""
        chosen, flows = self.concentration.tag, list(filter(_is_flow, self._tags))
        if chosen and flows:
            self.flow.choose(min(flows, key=lambda tag: (tag.site != chosen.site, tag.place != chosen.place)).id)

    def _insert_tag(self) -> None:
        self.formula.insert(written_name(self._tags[self.insert.currentIndex()].name))
        self.insert.setCurrentIndex(-1)
        self.formula.setFocus()

    def _follow_choices(self) -> None:
        kind, tag = self.kind.currentIndex(), self.concentration.tag
        for owner, rows in self._rows.items():
            for field in rows:
                self.form.setRowVisible(field, owner == kind)
        names = tr("{tag} load", tag=tag.name if tag else ""), tr("For example: TN"), tr("For example: C:N ratio")
        self.tag_name.setPlaceholderText(names[kind])
        self.problem.clear()
        self.resize(self.width(), self.minimumSizeHint().height())


def _is_flow(tag: Tag) -> bool:
    return tag.parameter == "flow" or (not tag.parameter and cubic_metres_per_day(tag.unit) is not None)


def _is_concentration(tag: Tag) -> bool:
    return can_convert(unit_of(tag).unit, "mg/L")
