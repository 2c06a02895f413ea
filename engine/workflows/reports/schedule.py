"""Saves each shift's and each month's report to a folder when it falls due, and those that were missed."""

from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from engine.domain.progress import Progress
from engine.plant.records import Records
from engine.reports.periods import NamedPeriod, ReportPeriod, resolve_period
from engine.workflows.reports.compliance_data import reported_limits
from engine.workflows.reports.saving import plant_shifts, save_report
from engine.workflows.workspace import Workspace

# All three are judgements.
_LAST_READINGS_TAKE = pd.Timedelta(minutes=5)
_FURTHEST_CATCH_UP = pd.Timedelta(days=7)
_DAYS_FOR_LAB_RESULTS = 14
"""Last month's report is saved afresh on each of so many days, since its last results are still coming back."""


@dataclass(frozen=True)
class SavedReports:
    shifts_until: pd.Timestamp | None = None
    month_at: pd.Timestamp | None = None


_SAVED = Records("saved reports", SavedReports)


def save_due_shifts(workspace: Workspace, folder: Path, progress: Progress) -> None:
    now, shifts = workspace.clock.now(), plant_shifts(workspace)
    due = [resolve_period(NamedPeriod.LAST_SHIFT, now - _LAST_READINGS_TAKE, shifts, None)]
    saved_until = max(_saved(workspace).shifts_until or due[0].start, now - _FURTHEST_CATCH_UP)
    while due[0].start > saved_until:
        due.insert(0, resolve_period(NamedPeriod.LAST_SHIFT, due[0].end, shifts, None))
    for shift in (shift for shift in due if shift.end > saved_until):
        _save(workspace, shift, folder, progress)
        _SAVED.put(workspace.plant, "", replace(_saved(workspace), shifts_until=shift.end))


def save_due_month(workspace: Workspace, folder: Path, progress: Progress) -> None:
    now, saved_at = workspace.clock.now(), _saved(workspace).month_at
    month = resolve_period(NamedPeriod.LAST_MONTH, now, plant_shifts(workspace), None)
    is_final = saved_at and saved_at >= month.end and saved_at.day >= _DAYS_FOR_LAB_RESULTS
    if is_final or (saved_at and saved_at.date() == now.date()) or not reported_limits(workspace):
        return
    _save(workspace, month, folder, progress)
    _SAVED.put(workspace.plant, "", replace(_saved(workspace), month_at=now))


def _saved(workspace: Workspace) -> SavedReports:
    """Tell how far reports have been saved. A time still to come is from a clock that was wrong, and is forgotten."""
    saved, now = _SAVED.get(workspace.plant, "") or SavedReports(), workspace.clock.now()
    return SavedReports(*(time if time and time <= now else None for time in (saved.shifts_until, saved.month_at)))


def _save(workspace: Workspace, period: ReportPeriod, folder: Path, progress: Progress) -> None:
    save_report(workspace, period, [folder / f"{workspace.plant.path.stem} {period.label}.pdf"], progress)
