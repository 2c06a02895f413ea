"""Lists a plant's imports, and undoes them."""

from collections.abc import Sequence
from pathlib import PureWindowsPath

from engine.domain.errors import ClearwellError
from engine.domain.imports import Import
from engine.domain.language import tr
from engine.domain.watching.alarms import Event
from engine.plant.imports import ANSWERS, load_coverage, load_imports, remove_import
from engine.plant.logbook import NOTES
from engine.plant.tags import TAGS, WATCHES
from engine.workflows.data.affected_limits import describe_rejudging, limits_depending_on
from engine.workflows.signing import journal_change
from engine.workflows.workspace import Workspace


def list_imports(workspace: Workspace, limit: int = 1000) -> list[Import]:
    """Return the latest imports, newest first, undone ones included."""
    return load_imports(workspace.plant, limit)


def last_import(workspace: Workspace) -> Import:
    """Return the newest import that has not been undone."""
    count = 1
    while len(imports := load_imports(workspace.plant, count)) == count and imports[-1].undone:
        count *= 16
    for found in imports:
        if not found.undone:
            return found
    raise ClearwellError(tr("{file} has no import to undo.", file=workspace.plant.path))


def import_name(found: Import) -> str:
    """Return its file's name. A plant may have come from another system, so either kind of slash ends a folder."""
    return PureWindowsPath(found.file).name or tr(found.source.label)


def describe_undo(workspace: Workspace, *import_ids: int) -> str:
    """Say what undoing these imports will do."""
    imports = _undoable(workspace, import_ids)
    what = tr(
        "Import of {file}. Readings to take out: {added:,}. Earlier values to bring back: {corrected:,}.",
        file=import_name(imports[0]) + (", …" if len(imports) > 1 else ""),
        added=sum(each.added for each in imports),
        corrected=sum(each.corrected for each in imports),
    )
    return f"{what}\n{describe_rejudging(workspace, _tag_ids(imports))}"


def undo_import(workspace: Workspace, *import_ids: int, by: str, comment: str = "") -> None:
    """Take out what these imports brought, so that the readings which they corrected count again.

    The answers given for the layout are forgotten, since they may be the cause.
    """
    plant = workspace.plant
    with plant.transaction():
        imports = _undoable(workspace, import_ids)
        for undone in imports:
            journal_change(workspace, Event.IMPORT_UNDONE, import_name(undone), by, comment, f"#{undone.id}")
            remove_import(plant, undone)
            ANSWERS.remove(plant, undone.source.key)
        remove_emptied_tags(workspace, _tag_ids(imports))


def _undoable(workspace: Workspace, import_ids: Sequence[int]) -> list[Import]:
    imports = [found for found in load_imports(workspace.plant, len(import_ids), import_ids) if not found.undone]
    if len(imports) < len(set(import_ids)):
        raise ClearwellError(tr("That import is not in the plant, or has been undone already."))
    return imports


def _tag_ids(imports: Sequence[Import]) -> set[int]:
    return {tag_id for each in imports for tag_id in each.tag_ids}


def remove_emptied_tags(workspace: Workspace, tag_ids: set[int]) -> None:
    """Remove tags that have no readings left, unless a limit, a watch, a note or a derived tag refers to them."""
    tags = TAGS.all(workspace.plant)
    in_use = {part for tag in tags for part in tag.parts} | set(load_coverage(workspace.plant, tags))
    in_use |= {number for note in NOTES.all(workspace.plant) for number in note.tag_ids}
    for watch in WATCHES.all(workspace.plant):
        in_use |= {watch.tag_id, *watch.pinned, *watch.barred}
    for tag in tags:
        if tag.id in tag_ids and tag.id not in in_use and not limits_depending_on(workspace, [tag.id]):
            TAGS.remove(workspace.plant, tag.id)
