"""Creating the simulated example plant, and playing it live. Its readings arrive as anyone's do: as exports."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from engine.alarms.profiles import standard_limits
from engine.domain.errors import ClearwellError
from engine.domain.forecasts import Side
from engine.domain.language import current_language, tr
from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.domain.watching.limits import Averaging, Basis, Calendar, Level, Limit, Statistic
from engine.domain.watching.watches import Watch
from engine.example.instruments import DISCHARGE_FLOW, INTAKE_DO, INTAKE_TN, POLYMER, RAIN_FORECAST, SOLIDS, Instrument
from engine.example.logbook import shift_notes
from engine.example.timeline import Timeline
from engine.plant.file import check_new_path, remove_database
from engine.plant.records import Records
from engine.plant.tags import TAGS
from engine.workflows.alarms.limits import watch_with_limits
from engine.workflows.data.derived import derive_load
from engine.workflows.data.watches import find_tag, save_watch
from engine.workflows.ingest.importing import ImportOptions, import_files
from engine.workflows.logbook.notes import add_note
from engine.workflows.plants.opening import PlantDetails, create_plant, save_plant_details
from engine.workflows.reports.csv_output import writing_to
from engine.workflows.workspace import Workspace

_CLASS_TO_MEET = "III"
_INTAKE_HORIZON = pd.Timedelta(
    hours=12
)  # a storm's nitrogen peaks after about eight hours, which a what-if should reach


@dataclass(frozen=True)
class Example:
    timeline: Timeline
    exports: str
    """The name of the folder beside the plant."""
    language: str = "en"
    """That of its tags' names."""


_EXAMPLE = Records("example", Example)


def create_example(path: Path, progress: Progress, days: int = 365) -> Path:
    """Write the example plant, which appears at `path` only once it is whole, and return its exports' folder."""
    check_new_path(path)
    with writing_to(path), _new_exports_folder(path) as exports, TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch) / path.name
        with create_plant(draft) as workspace:
            _fill(workspace, exports, pd.Timedelta(days=days), progress)
        check_new_path(path)
        remove_database(path)  # a log left by a deleted plant of this name would be replayed into the new one
        draft.rename(path)
    return exports


def play_folder(workspace: Workspace) -> Path:
    """Return the folder that `play_example` writes to, for the folder watcher to find."""
    folder = workspace.plant.path.with_name(_example(workspace).exports) / "live"
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


def play_example(workspace: Workspace) -> bool:
    """Write the next export of a storm, and wind the plant's clock on to it. False once the storm has peaked.

    The first export of a storm brings the plant up to date, however long ago its last reading was.
    """
    example, folder = _example(workspace), play_folder(workspace)
    timeline = example.timeline.next_export(workspace.clock.now())
    # Before the file appears, or its readings would be dated in the future.
    workspace.plant.advance_clock(timeline.exported_until)
    with writing_to(folder):
        _export(timeline, example.timeline.exported_until, folder, example.language, Progress())
    _EXAMPLE.put(workspace.plant, "", replace(example, timeline=timeline))
    return timeline.is_playing


def _fill(workspace: Workspace, exports: Path, history: pd.Timedelta, progress: Progress) -> None:
    timeline, language = Timeline.ending(workspace.clock.now()), current_language()
    progress.report(0, tr("Simulating a waterworks"))
    files = _export(timeline, timeline.exported_until - history, exports, language, progress.part(0, 0.7))
    import_files(workspace, files, ImportOptions(), progress.part(0.7, 1))
    with workspace.plant.transaction():
        save_plant_details(workspace, PlantDetails(simulated=True))
        _EXAMPLE.put(workspace.plant, "", Example(timeline, exports.name, language))
        _set_up_watches(workspace)
        for note in shift_notes(timeline.scenario, timeline.exported_until - history, timeline.exported_until):
            tag_ids = [_tag(workspace, each).id for each in note.about]
            add_note(workspace, note.text, note.by, note.start, note.end, tag_ids)


def _set_up_watches(workspace: Workspace) -> None:
    """Give the intake its class and the discharge its permit, and each a tag known in advance for a what-if."""
    tn, oxygen, solids, flow, rain, polymer = (
        _tag(workspace, each) for each in (INTAKE_TN, INTAKE_DO, SOLIDS, DISCHARGE_FLOW, RAIN_FORECAST, POLYMER)
    )
    for tag in (rain, polymer):
        TAGS.put(workspace.plant, tag.id, replace(tag, known_ahead=True))
    load = derive_load(workspace, tr("Discharge TSS load"), solids.id, flow.id)
    # Storms reach the discharge too, so selection could take it for a driver of the river upstream.
    downstream = (solids.id, flow.id, polymer.id, load.id)
    for tag in (tn, oxygen):
        save_watch(workspace, Watch(tag.id, horizon=_INTAKE_HORIZON, pinned=(rain.id,), barred=downstream))
        watch_with_limits(workspace, tag.id, _class_limits(tag))
    permit = {
        solids: [_permit(solids, 45, pd.Timedelta(days=1)), _permit(solids, 25, Calendar.MONTH)],
        load: [replace(_permit(load, 8000, Calendar.YEAR), statistic=Statistic.TOTAL)],
    }
    for tag, limits in permit.items():
        save_watch(workspace, Watch(tag.id, pinned=(polymer.id,), barred=(load.id,) if tag is solids else ()))
        watch_with_limits(workspace, tag.id, limits)


def _tag(workspace: Workspace, instrument: Instrument) -> Tag:
    return find_tag(workspace, tr(instrument.name))


def _permit(tag: Tag, value: float, averaging: Averaging) -> Limit:
    """Make one of the example's limits. The values are invented, to be met with a little room in a usual year."""
    return Limit(tag.id, Side.ABOVE, (Level(value),), tag.unit, Basis.PERMIT, tr("Example permit"), averaging=averaging)


def _export(timeline: Timeline, after: pd.Timestamp, folder: Path, language: str, progress: Progress) -> list[Path]:
    from engine.example.exports import write_exports

    return write_exports(timeline.scenario, after, timeline.exported_until, folder, language, progress)


def _class_limits(tag: Tag) -> tuple[Limit, ...]:
    return next(each.limits for each in standard_limits(tag) if _CLASS_TO_MEET in each.grades)


def _example(workspace: Workspace) -> Example:
    example = _EXAMPLE.get(workspace.plant, "")
    if example is None:
        raise ClearwellError(tr("Only the simulated example plant can be played. Open it from the File menu."))
    return example


@contextmanager
def _new_exports_folder(plant: Path) -> Iterator[Path]:
    """Make a folder under a name that is not yet taken, and remove it again if the work inside fails."""
    names = (f"{plant.stem} exports" + (f" {number}" if number > 1 else "") for number in count(1))
    folder = next(plant.with_name(name) for name in names if not plant.with_name(name).exists())
    folder.mkdir()
    try:
        yield folder
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
