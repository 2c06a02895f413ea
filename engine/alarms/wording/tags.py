"""Puts an edit of a tag in words, in the language of whoever reads it."""

from engine.domain.durations import format_duration
from engine.domain.language import tr
from engine.domain.measurements.tags import PLACES, Tag
from engine.domain.quantities.tag_units import stated_unit


def describe_edit(before: Tag, after: Tag) -> str:
    """List what differs between two descriptions of a tag, such as "Unit: mg/L → µg/L"."""
    old, new = _particulars(before), _particulars(after)
    return "; ".join(f"{title}: {old[title] or '–'} → {new[title] or '–'}" for title in old if old[title] != new[title])


def _particulars(tag: Tag) -> dict[str, str]:
    return {
        tr("Name"): tag.name,
        tr("Unit"): str(stated_unit(tag)),
        tr("Parameter"): tr(tag.parameter),
        tr("Place"): tr(PLACES[tag.place]) if tag.place else "",
        tr("Lab delay"): format_duration(tag.delay) if tag.delay else "",
        tr("Known"): tr("In advance") if tag.known_ahead else "",
    }
