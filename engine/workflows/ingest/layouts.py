"""Shows and forgets what a plant remembers of each layout of file, and sketches what a new layout brought."""

from dataclasses import dataclass
from pathlib import PureWindowsPath

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.importing.sketch import Sketch, sketch_of
from engine.importing.wording import describe_answers
from engine.plant.imports import ANSWERS
from engine.plant.layouts import last_files, of_new_layouts
from engine.plant.readings import load_readings
from engine.workflows.ingest.summary import ImportSummary
from engine.workflows.workspace import Workspace

# This many letters of a layout's key name it. Two of a plant's layouts then share a name once in millions of plants.
_NAME_LENGTH = 8


@dataclass(frozen=True)
class RememberedLayout:
    """Holds the answers that are applied to every file with the same headings."""

    key: str
    last_file: str
    """Empty if no file of it has brought a new reading."""
    answers: dict[str, str]

    @property
    def name(self) -> str:
        return self.key[:_NAME_LENGTH]


def remembered_layouts(workspace: Workspace) -> list[RememberedLayout]:
    files = last_files(workspace.plant)
    layouts = [
        RememberedLayout(source.key, PureWindowsPath(files.get(source.key, "")).name, source.answers)
        for source in ANSWERS.all(workspace.plant)
        if describe_answers(source.answers)
    ]
    return sorted(layouts, key=lambda layout: layout.last_file.casefold())


def forget_layout(workspace: Workspace, name: str) -> RememberedLayout:
    """Forget the answers for a layout, given by its name, its key or its last file. Stored readings stay."""
    with workspace.plant.transaction():
        found = [one for one in remembered_layouts(workspace) if name and name in (one.name, one.key, one.last_file)]
        if len(found) != 1:
            raise ClearwellError(
                tr('"{name}" names no single remembered layout. Choose one that "layouts list" shows.', name=name)
            )
        ANSWERS.remove(workspace.plant, found[0].key)
    return found[0]


def sketch_new_layouts(workspace: Workspace, summary: ImportSummary, progress: Progress) -> list[tuple[Tag, Sketch]]:
    """Sketch each tag's stored readings over the period of the files whose layout the plant had not seen before."""
    new = of_new_layouts(workspace.plant, summary.import_ids)
    changes = ImportSummary(tuple(file for file in summary.files if file.import_id in new)).tags
    sketches = []
    for change in changes:
        progress.check()
        if len(readings := load_readings(workspace.plant, change.tag, change.earliest, change.latest)):
            sketches.append((change.tag, sketch_of(readings)))
    return sketches
