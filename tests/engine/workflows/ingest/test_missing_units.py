"""A unit on only one side: the file's or the tag's."""

from dataclasses import replace

import pytest

from engine.domain.errors import ClearwellError, NeedsAnswerError
from engine.domain.forecasts import Side
from engine.domain.watching.limits import Level, Limit
from engine.plant.journal import LIMITS
from engine.plant.tags import TAGS
from engine.workflows.ingest.lab_results import enter_result
from tests.engine.workflows.ingest.inbox import dated


def set_limit(inbox, unit):
    LIMITS.put(inbox.workspace.plant, 1, Limit(inbox.tag().id, Side.ABOVE, (Level(1),), unit, id=1))


@pytest.mark.parametrize("limit_unit", [None, "", "mg/L"])
@pytest.mark.parametrize(
    ("answer", "expected"),
    [("mg/l", {"TN (mg/L)": [0.8, 1.8, 30]}), ("other", {"TN": [0.8, 30], "TN (µg/L)": [1800]})],
)
def test_a_unit_that_arrives_later_relabels_nothing_until_it_is_answered(inbox, limit_unit, answer, expected):
    inbox.bring(dated((1, 0.8)))
    if limit_unit is not None:
        set_limit(inbox, limit_unit)
    with pytest.raises(NeedsAnswerError, match="Which unit are they in"):
        inbox.bring(dated((2, 1800), headings="TN (ug/L)"), "lab.csv")
    assert inbox.everything() == {"TN": [0.8]}
    assert inbox.waiting()[0].tag_ids == (inbox.tag().id,)
    inbox.bring(dated((2, 1800), headings="TN (ug/L)"), "lab.csv", **{"stored-unit:TN": answer})
    inbox.bring(dated((3, 30)))
    assert inbox.everything() == expected


def test_the_unit_of_the_limit_is_taken_unasked(inbox):
    inbox.bring(dated((1, 0.8)))
    set_limit(inbox, "mg/L")
    inbox.bring(dated((2, 3), headings="TN (mg/L)"))
    assert inbox.everything() == {"TN (mg/L)": [0.8, 3]}


def test_readings_that_agree_prove_the_unit_unless_they_are_zeros_or_a_limit_says_otherwise(inbox):
    inbox.bring(dated((1, 0, 5, 800), headings="TP,COD,TN"))
    set_limit(inbox, "mg/L")
    with pytest.raises(NeedsAnswerError):
        inbox.bring(dated((1, 0, 5, 800), headings="TP (mg/L),COD (mg/L),TN (µg/L)"))
    assert list(inbox.everything()) == ["TP", "COD (mg/L)", "TN"]


def test_a_unit_in_which_the_limit_could_not_apply_makes_another_tag(inbox):
    inbox.bring(dated((1, 0.8)))
    set_limit(inbox, "mg/L")
    inbox.bring(dated((2, 70), headings="TN (kg/d)"))
    assert list(inbox.everything().values()) == [[0.8], [70]]


@pytest.mark.parametrize(
    ("name", "stored_unit", "stored", "bare", "answer", "converted"),
    [("TN", "µg/L", 800, 3, "mg/L", 3000), ("Temperature", "°C", 15, 59, "°F", 15), ("TN", "mg/L", 1, 40, "mg/L", 40)],
)
def test_bare_numbers_unlike_the_stored_ones_are_asked_about_once(
    inbox, name, stored_unit, stored, bare, answer, converted
):
    inbox.bring(dated((1, stored), headings=f"{name} ({stored_unit})"))
    with pytest.raises(NeedsAnswerError, match="Which unit is the file in"):
        inbox.bring(dated((2, bare), headings=name))
    inbox.bring(dated((2, bare), headings=name), **{f"unit:{name}": answer})
    inbox.bring(dated((3, bare), headings=name))
    assert inbox.values(name) == [stored, converted, converted]


def test_bare_numbers_of_the_stored_size_are_in_the_tags_unit(inbox):
    inbox.bring(dated((1, 0.8), headings="TN (mg/L)"))
    inbox.bring(dated((2, 3)))
    assert inbox.everything() == {"TN (mg/L)": [0.8, 3]}


def test_a_peak_is_not_held_back_after_the_operator_has_given_the_unit(inbox):
    inbox.bring(dated((1, 0.8)))
    TAGS.put(inbox.workspace.plant, inbox.tag().id, replace(inbox.tag(), unit="mg/L"))
    inbox.bring(dated((2, 90)))
    assert inbox.values() == [0.8, 90]


def test_a_typed_unit_is_never_dropped(inbox):
    inbox.bring(dated((1, 0.8)))
    with pytest.raises(ClearwellError, match="has no unit"):
        enter_result(inbox.workspace, inbox.tag().id, "2025-03-02", "1800 µg/L")
    enter_result(inbox.workspace, "TP", "2025-03-02", "80 µg/L")
    assert inbox.everything() == {"TN": [0.8], "TP (µg/L)": [80]}
