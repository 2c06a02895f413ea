"""The plant's tags and the operator's watches on them, both keyed by tag id."""

from collections.abc import Sequence
from dataclasses import replace

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.watching.watches import Watch
from engine.plant.file import PlantFile
from engine.plant.records import Records, next_number

TAGS = Records("tag", Tag)
WATCHES = Records("watch", Watch)


def add_tags(plant: PlantFile, tags: Sequence[Tag]) -> list[Tag]:
    """Store new tags, and return them with their ids."""
    if not tags:
        return []
    with plant.transaction():
        first = next_number(plant, "tag", len(tags))
        numbered = [replace(tag, id=first + offset) for offset, tag in enumerate(tags)]
        TAGS.put_many(plant, {str(tag.id): tag for tag in numbered})
    return numbered


def get_tag(plant: PlantFile, tag_id: int) -> Tag:
    tag = TAGS.get(plant, tag_id)
    if tag is None:
        raise ClearwellError(tr("That tag is no longer in the plant."))
    return tag
