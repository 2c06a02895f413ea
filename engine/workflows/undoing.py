"""Taking an import back."""

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.plant.imports import ANSWERS, load_coverage, load_imports, remove_import
from engine.plant.tags import TAGS
from engine.plant.watches import WATCHES
from engine.workflows.workspace import Workspace


def undo_import(workspace: Workspace, *import_ids: int) -> None:
    """Corrected readings count again. The answers given for the layout are forgotten, since they may be the cause."""
    plant = workspace.plant
    with plant.transaction():
        imports = [found for found in load_imports(plant, len(import_ids), import_ids) if not found.undone]
        if len(imports) < len(set(import_ids)):
            raise ClearwellError(tr("That import is not in the plant, or has been undone already."))
        for undone in imports:
            remove_import(plant, undone)
            ANSWERS.remove(plant, undone.source.key)
        _remove_emptied_tags(workspace, {tag_id for undone in imports for tag_id in undone.tag_ids})


def _remove_emptied_tags(workspace: Workspace, tag_ids: set[int]) -> None:
    """Unless the operator has built on them, by watching them or adding them up."""
    tags = TAGS.all(workspace.plant)
    in_use = {part for tag in tags for part in tag.sum_of} | set(load_coverage(workspace.plant, tags))
    for watch in WATCHES.all(workspace.plant):
        in_use |= {watch.tag_id, *watch.pinned, *watch.barred}
    for tag in tags:
        if tag.id in tag_ids and tag.id not in in_use:
            TAGS.remove(workspace.plant, tag.id)
