"""Choosing a report's period, and saving the report."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.plant.queries import nth_reading_time
from engine.plant.records import Records
from engine.reports.compliance.composing import compose_compliance
from engine.reports.periods import ReportPeriod, Shifts
from engine.reports.shift.composing import compose
from engine.reports.writers.formats import SUFFIXES, render
from engine.workflows.data.watches import list_tags
from engine.workflows.reports.compliance_data import gather_compliance_data
from engine.workflows.reports.csv_output import atomic_write
from engine.workflows.reports.shift_data import gather_report_data
from engine.workflows.workspace import Workspace

_SHIFTS = Records("shifts", Shifts)


def plant_shifts(workspace: Workspace) -> Shifts:
    return _SHIFTS.get(workspace.plant, "") or Shifts()


def save_shifts(workspace: Workspace, shifts: Shifts) -> None:
    if shifts != plant_shifts(workspace):
        _SHIFTS.put(workspace.plant, "", shifts)


def oldest_reading(workspace: Workspace) -> pd.Timestamp | None:
    return nth_reading_time(workspace.plant, list_tags(workspace), 1)


def newest_reading(workspace: Workspace) -> pd.Timestamp | None:
    return nth_reading_time(workspace.plant, list_tags(workspace), 1, end=workspace.clock.now(), backwards=True)


def check_report_path(out: Path) -> None:
    if out.suffix.lower() not in SUFFIXES:
        raise ClearwellError(tr("{file} is no kind of report. End its name with .pdf or .xlsx.", file=out))


def save_report(
    workspace: Workspace,
    period: ReportPeriod,
    outs: Sequence[Path],
    progress: Progress,
    tags: Sequence[Tag] = (),
    limit_ids: Sequence[int] = (),
) -> None:
    """Save a report to each path, in the format that its ending names.

    A month, quarter or year gets the compliance report, on the chosen limits and those of the chosen tags,
    or else on the permit's. Any other period gets the shift report, on the chosen tags or the watched ones.
    """
    for out in outs:
        check_report_path(out)
    period = period.up_to(workspace.clock.now())
    if period.calendar:
        document = compose_compliance(gather_compliance_data(workspace, period, tags, limit_ids, progress.part(0, 0.5)))
    else:
        document = compose(gather_report_data(workspace, period, tags, progress.part(0, 0.5)))
    writing = progress.part(0.5, 1)
    for index, out in enumerate(outs):
        content = workspace.quick.run(render, document, out.suffix.lower(), progress=writing.share(index, len(outs)))
        with atomic_write(workspace, out) as draft:
            draft.write_bytes(content)
