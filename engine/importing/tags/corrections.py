"""Applies the names and units that the operator has given to a file's tags."""

from dataclasses import replace

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.quantities.parameters import recognise_place
from engine.domain.quantities.tag_units import new_tag
from engine.domain.quantities.units import tidy_unit
from engine.domain.vocabulary import tidy_text
from engine.importing.answers import Answers

KEEP_APART = "other"
"""The answer about a unit by which a file's tag and a stored one stay separate."""
_LONGEST = 200


def corrected(tag: Tag, answers: Answers) -> Tag:
    """Return the tag under its given name and unit. The unit says what its numbers are in, so none changes."""
    name_key, unit_key, replaced_key = (f"{kind}:{tag.name}" for kind in ("name", "unit", "replaced-unit"))
    name = tidy_text(answers.known(name_key))
    if name and not answers.known(unit_key):  # as a question about its unit calls it
        unit_key = f"unit:{name}"
    answers.note_use(name_key)
    answers.note_use(unit_key)
    unit = tidy_text(answers.known(unit_key))
    if max(len(name), len(unit)) > _LONGEST:
        raise ClearwellError(tr("A tag's name or unit may have up to {count} characters.", count=_LONGEST))
    # A remembered unit takes the place only of the one that it was given for, since a later file may state another.
    if answers.given(unit_key):
        answers.learn(replaced_key, tag.unit)
    has_unit = unit not in ("", KEEP_APART) and tag.unit == answers.known(replaced_key)
    if not name and not has_unit:
        return tag
    described = new_tag(name or tag.name, tidy_unit(unit) if has_unit else tag.unit)
    return replace(
        tag,
        name=described.name,
        unit=described.unit,
        parameter=described.parameter or ("" if has_unit else tag.parameter),
        species=described.species if has_unit else tag.species,
        place=recognise_place(name) or tag.place,
        imported_as=(name,) if name else tag.imported_as,
    )
