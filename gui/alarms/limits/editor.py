"""Adds or changes one limit, starting from a standard or from nothing."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from engine.alarms.profiles import standard_limits
from engine.alarms.wording.limits import describe_change, describe_limit
from engine.domain.errors import ClearwellError
from engine.domain.forecasts import Side
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.watching.limits import Basis, Limit
from engine.service.events import Change
from engine.workflows.alarms.limits import OtherTags, other_tags, set_limits
from engine.workflows.signing import signed
from gui.alarms.limits.form import LimitForm
from gui.alarms.limits.history_preview import HistoryPreview
from gui.dialogs.saving import SavingDialog
from gui.dialogs.signing import SignerField
from gui.session import PlantSession
from gui.widgets.basics import STRETCH, column, drop_down, label, row, set_optional_text


class LimitEditor(SavingDialog):
    changes = Change.LIMITS | Change.ALARMS

    def __init__(self, session: PlantSession, parent: QWidget, tag: Tag, limit: Limit | None = None) -> None:
        super().__init__(session, parent, tr("Limit on {tag}", tag=tag.name), tr("Save"))
        self._limit = limit
        self._others = OtherTags()
        blank = Limit(tag.id, Side.BELOW if tag.parameter.startswith("DO") else Side.ABOVE, (), tag.unit)
        self._starts = [
            *([(tr("As it is"), limit, "")] if limit else []),
            (tr("Our own limit"), blank, ""),
            (tr("An unusual rise or fall from the recent level"), replace(blank, basis=Basis.UNUSUAL), ""),
            *(
                (f"{s.profile} · {describe_limit(each)}", each, s.source)
                for s in standard_limits(tag)
                for each in s.limits
            ),
        ]
        self.start, self.form = drop_down((text for text, _, _ in self._starts), on_pick=self._start_from), LimitForm()
        self.name, self.comment = SignerField(self), QLineEdit()
        self.preview = HistoryPreview(self, lambda: [self.form.limit()])
        self.start.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._source = label(variant="muted", wrap=True)
        self.notice = label(variant="warning", wrap=True)
        self.form.judging_changed.connect(self.preview.refresh_after_typing)
        self.form.judging_changed.connect(self._say_what_follows)

        self.form.add_above(tr("Start from"), self.start, self._source)
        signature = row(label(tr("Your name")), self.name, label(tr("Reason")), self.comment)
        self.lay_out(column(self.form, self.preview, STRETCH), self.notice, signature)
        self.resize(760, 600)
        session.load(self, partial(other_tags, session.workspace, tag), self._begin)

    def work(self) -> Callable[[], object]:
        limits = [replace(self.form.limit(), id=self._limit.id if self._limit else 0), *self.preview.accepted_offers]
        return partial(
            set_limits, self.session.workspace, limits, signed(self.name.text()), self.comment.text().strip()
        )

    def _begin(self, found: OtherTags) -> None:
        self._others = found
        self._start_from()

    def _start_from(self) -> None:
        _, limit, source = self._starts[self.start.currentIndex()]
        set_optional_text(self._source, source)
        self.form.show_limit(replace(limit, note=self.form.note.text() or limit.note), self._others)
        self.preview.refresh()
        self._say_what_follows()

    def _say_what_follows(self) -> None:
        with suppress(ClearwellError):  # the preview says what is wrong with the fields
            set_optional_text(self.notice, describe_change(self._limit, self.form.limit()) if self._limit else "")
