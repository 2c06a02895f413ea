"""A single lab result, typed in. It is stored as an import of its own, so it can be undone like any other."""

from math import isfinite

import pandas as pd

from engine.cleaning.flags import flag_readings, has
from engine.domain.errors import ClearwellError
from engine.domain.flags import Flag
from engine.domain.language import tr
from engine.domain.readings import make_readings
from engine.domain.tags import Tag
from engine.importing.number_text import read_numbers
from engine.importing.shapes import Shapes
from engine.importing.tag_units import FullUnit, unit_of
from engine.plant.tags import get_tag
from engine.workflows.importing import store_typed_readings
from engine.workflows.tags import create_tag
from engine.workflows.workspace import Workspace


def enter_result(workspace: Workspace, tag_id_or_new_name: int | str, sampled: str, result: str) -> None:
    """`sampled` is a time or just a date; `result` is written as in an export, such as 1.8 or <0.05."""
    time = workspace.clock.parse(sampled)
    if time > workspace.clock.now():
        raise ClearwellError(tr("{time} is in the future. Give the time when the sample was taken.", time=sampled))
    with workspace.plant.transaction():
        if isinstance(tag_id_or_new_name, str):
            tag = create_tag(workspace, tag_id_or_new_name)
        else:
            tag = get_tag(workspace.plant, tag_id_or_new_name)
        if tag.sum_of:
            raise ClearwellError(tr("{tag} is a sum. Type in the results of its parts.", tag=tag.name))
        reading = _read_result(result.strip(), tag, time).assign(date_only=":" not in sampled)
        if has(flag_readings(reading, tag), Flag.IMPOSSIBLE).any():
            raise ClearwellError(tr("{tag} cannot be {result}. Check the number.", tag=tag.label, result=result))
        store_typed_readings(workspace, tag, reading)


def _read_result(text: str, tag: Tag, time: pd.Timestamp) -> pd.DataFrame:
    read = read_numbers(Shapes.of_strings([text.replace("\0", " ")]))
    value, unit = float(read.value[0]), read.unit[0]
    if not isfinite(value) or (read.in_doubt[0] and read.mark[0] == ","):
        raise ClearwellError(tr('"{text}" is not a clear result. Write it like 1.8, 1200 or <0.05.', text=text))
    if unit:
        if not FullUnit.read(unit).converts_to(unit_of(tag)):
            raise ClearwellError(tr("A result in {unit} does not fit {tag}.", unit=unit, tag=tag.label))
        value = FullUnit.read(unit).convert(value, unit_of(tag))
    return make_readings([time], value, read.qualifier, read.quality)
