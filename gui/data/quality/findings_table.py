"""Lists flagged stretches of readings, each with its reason and whether forecasts leave it out."""

from collections.abc import Sequence

from PySide6.QtCore import Qt

from engine.cleaning.quality import Finding
from engine.domain.display.numbers import format_value
from engine.domain.language import tr
from engine.domain.measurements.flags import FAULTS, flag_reason, flag_title
from gui.widgets.table import TableView

_WIDEST_NAMES = 220


class FindingsTable(TableView):
    def __init__(self) -> None:
        super().__init__()
        self.findings: Sequence[Finding] = ()
        self.setTextElideMode(Qt.TextElideMode.ElideRight)

    @property
    def chosen(self) -> Finding | None:
        return self.selected_among(self.findings)

    def show_findings(self, findings: Sequence[Finding], *, with_tags: bool) -> None:
        if findings != self.findings or not findings:  # so that a live update keeps the user's place
            self.findings = findings
            headings = [tr("Tags"), tr("From"), tr("To"), tr("Readings"), tr("Value"), tr("Flag"), tr("In forecasts")]
            self.show_rows([*headings, tr("Why")], [_cells(finding) for finding in findings])
            self.limit_width(0, _WIDEST_NAMES)
            self.setColumnHidden(0, not with_tags)


def _cells(finding: Finding) -> list[object]:
    return [
        ", ".join(tag.name for tag in finding.tags),
        finding.start,
        finding.end if finding.end > finding.start else None,
        finding.readings,
        format_value(finding.first_value, finding.tags[0].unit if len(finding.tags) == 1 else ""),
        flag_title(finding.flag),
        tr("Left out") if finding.flag & FAULTS else tr("Kept"),
        flag_reason(finding.flag),
    ]
