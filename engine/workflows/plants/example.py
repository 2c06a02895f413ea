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
from engine.domain.language import current_language, tr, translate
from engine.domain.limits import Limit
from engine.domain.progress import Progress
from engine.domain.tags import Tag
from engine.example.instruments import INTAKE_DO, INTAKE_TN
from engine.example.timeline import Timeline
from engine.plant.file import check_new_path, remove_database
from engine.plant.records import Records
from engine.workflows.alarms.limits import watch_with_limits
from engine.workflows.data.watches import find_tag
from engine.workflows.ingest.importing import ImportOptions, import_files
from engine.workflows.plants.opening import PlantDetails, create_plant, save_plant_details
from engine.workflows.reports.csv_output import writing_to
from engine.workflows.workspace import Workspace

_CLASS_TO_MEET = "III"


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
        for instrument in (INTAKE_TN, INTAKE_DO):
            tag = find_tag(workspace, translate(instrument.name, language))
            watch_with_limits(workspace, tag.id, _class_limits(tag))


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
