"""Finding tags, and choosing which to watch."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.watching.watches import Watch
from engine.plant.journal import LIMITS
from engine.plant.tags import TAGS, WATCHES, get_tag
from engine.workflows.workspace import Workspace

_NAMES_SHOWN = 12  # as many as fit in a message


def list_tags(workspace: Workspace) -> list[Tag]:
    return TAGS.all(workspace.plant)


def find_tag(workspace: Workspace, wanted: str) -> Tag:
    """Find a tag by name, with or without its unit, or else by a parameter such as TN that only one tag has."""
    tags = list_tags(workspace)
    folded = wanted.strip().casefold()
    matches = (
        [tag for tag in tags if tag.name == wanted]
        or [tag for tag in tags if tag.name.casefold() == folded]
        or [tag for tag in tags if tag.label.casefold() == folded]
        or [tag for tag in tags if tag.parameter and tag.parameter.casefold() == folded.replace("-", "")]
    )
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise ClearwellError(tr('"{name}" could be any of {tags}. Name one.', name=wanted, tags=_names(matches)))
    if not tags:
        raise ClearwellError(tr("{file} has no readings yet. Import some first.", file=workspace.plant.path))
    raise ClearwellError(tr('There is no tag "{name}". The plant has {tags}.', name=wanted, tags=_names(tags)))


def present_ids(tag_ids: Sequence[int], tags: Sequence[Tag]) -> tuple[int, ...]:
    """Follow stored ids to those of the tags that now hold them, each once, and drop the rest."""
    holders = {number: tag.id for tag in tags for number in tag.stored_ids}
    return tuple(dict.fromkeys(holders[number] for number in tag_ids if number in holders))


def find_tags(workspace: Workspace, wanted: Iterable[str]) -> list[Tag]:
    """Find several tags, each once. In a name that is no tag's own, * stands for any text."""
    tags, found = list_tags(workspace), []
    for name in wanted:
        pattern = name.strip().casefold().replace("[", "[[]").replace("?", "[?]")
        is_pattern = "*" in name and all(tag.name != name for tag in tags)
        matches = [tag for tag in tags if is_pattern and fnmatchcase(tag.name.casefold(), pattern)]
        found += matches or [find_tag(workspace, name)]
    return list(dict.fromkeys(found))


def list_watches(workspace: Workspace) -> list[tuple[Tag, Watch]]:
    """List the watched tags, in order of id. A tag with a limit is watched, however the limit was set."""
    saved = {watch.tag_id: watch for watch in WATCHES.all(workspace.plant)}
    limited = {limit.tag_id for limit in LIMITS.all(workspace.plant)}
    return [
        (tag, saved.get(tag.id) or Watch(tag.id))
        for tag in list_tags(workspace)
        if tag.id in saved or not limited.isdisjoint(tag.stored_ids)
    ]


def watch_of(workspace: Workspace, tag_id: int) -> Watch:
    """Return the tag's saved watch, or the defaults if it has none."""
    return WATCHES.get(workspace.plant, tag_id) or Watch(tag_id)


def save_watch(workspace: Workspace, watch: Watch) -> None:
    get_tag(workspace.plant, watch.tag_id)
    WATCHES.put(workspace.plant, watch.tag_id, watch)


def _names(tags: list[Tag]) -> str:
    return ", ".join(tag.name for tag in tags[:_NAMES_SHOWN]) + (", …" if len(tags) > _NAMES_SHOWN else "")
