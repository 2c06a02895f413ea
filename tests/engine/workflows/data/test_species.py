"""Results as an ion meet limits, sums and other results as N. The factors are those of the printed tables."""

from dataclasses import replace

import pytest

from engine.alarms.profiles import standard_limits
from engine.cleaning.flags import has_flag
from engine.domain.errors import ClearwellError
from engine.domain.forecasts import Side
from engine.domain.measurements.flags import Flag
from engine.domain.watching.limits import Basis, Level, Limit
from engine.plant.journal import LIMITS
from engine.plant.tags import TAGS
from engine.workflows.alarms.limits import limits_of, set_limit
from engine.workflows.data.derived import derive_sum
from engine.workflows.data.flagging import Flagger, flagged_readings
from engine.workflows.data.merges import count_disagreements, merge_tags, separate_tags
from engine.workflows.data.tags import save_tag
from engine.workflows.data.watches import find_tag
from engine.workflows.ingest.lab_results import enter_result

NO3, NO2, NH4 = 4.4268, 3.2845, 1.2878


def about(*numbers):
    return pytest.approx(list(numbers), rel=1e-3)


def export(heading, *results, day=1):
    return f"Time,{heading}\n" + "".join(f"2024-01-{at:02} 09:00,{row}\n" for at, row in enumerate(results, day))


def values(workspace, name):
    return flagged_readings(workspace, find_tag(workspace, name))["value"].tolist()


def bounds(workspace, name):
    return [limit.value for limit in limits_of(workspace, find_tag(workspace, name).id)]


@pytest.mark.parametrize("heading", ["Ammonium as NH4 (mg/L)", "Ammonium (mg NH4/L)", "Ammonium as NH4"])
def test_a_class_is_converted_once_and_outlives_a_rename(workspace, load, heading):
    [tag] = load(export(heading, 1.2, 1.1)).values()
    [limit] = next(each.limits for each in standard_limits(tag) if "III" in each.grades)
    assert set_limit(workspace, limit) == set_limit(workspace, limit)
    save_tag(workspace, replace(tag, name="Intake"))
    assert bounds(workspace, "Intake") == about(NH4)


def test_in_an_earlier_plant_a_class_comes_right_and_its_own_limit_stays(workspace, load):
    tag = load(export("Ammonium as NH4 (mg/L)", 1.2, 1.1))["Ammonium as NH4"]
    TAGS.put(workspace.plant, tag.id, replace(tag, name="Renamed"))
    row = "GB 3838-2002/NH3N/above/"
    LIMITS.put(workspace.plant, 1, Limit(tag.id, Side.ABOVE, (Level(1.0),), "mg/L", Basis.CLASS, profile_row=row, id=1))
    LIMITS.put(workspace.plant, 2, Limit(tag.id, Side.ABOVE, (Level(0.5),), "mg/L", id=2))
    assert bounds(workspace, "Renamed") == about(NH4, 0.5)
    assert standard_limits(replace(tag, name="Ammonium", unit="mg l-1-NH4", parameter=""))


@pytest.mark.parametrize(
    ("heading", "unit", "expected"),
    [
        ("NO3-N (mg/L)", "mg/L as NO3", 50 / NO3),
        ("Nitrate (mg/L)", "mg NO3/L", 50 / NO3),
        ("Nitrate as NO3 (mg/L)", "mg/L as N", 50 * NO3),
        ("Nitrate as NO3 (mg/L)", "mg/L", 50),
        ("Nitrate as NO3 (µg/L)", "mg/L", 50_000),
        ("Nitrate (mg/L as NO3)", "", 50),
    ],
)
def test_a_limit_is_in_the_species_that_its_unit_states_or_else_the_tags(workspace, load, heading, unit, expected):
    [tag] = load(export(heading, 1, 2)).values()
    set_limit(workspace, Limit(tag.id, Side.ABOVE, (Level(50.0),), unit))
    assert bounds(workspace, tag.name) == about(expected)


@pytest.mark.parametrize("heading", ["TP (mg/L)", "DO (mg/L)"])
def test_a_limit_as_nitrate_fits_nothing_but_nitrogen(workspace, load, heading):
    [tag] = load(export(heading, 1, 2)).values()
    with pytest.raises(ClearwellError, match="cannot be applied"):
        set_limit(workspace, Limit(tag.id, Side.ABOVE, (Level(50.0),), "mg/L as NO3"))


def test_parts_are_added_and_compared_as_nitrogen(workspace, load):
    tags = load(export("TKN (mg/L),Nitrate as NO3 (mg/L),Nitrite (mg NO2/L),TN (mg/L)", "2,31,1,9.4", "2,62,1,9.5"))
    derive_sum(workspace, "Sum", [tags[name].id for name in ("Nitrite", "TKN", "Nitrate as NO3")])
    assert values(workspace, "Sum") == about(2 + 31 / NO3 + 1 / NO2, 2 + 62 / NO3 + 1 / NO2)
    flags = Flagger(workspace, None, None).readings(tags["Nitrate as NO3"], comparisons=True)["flags"]
    assert has_flag(flags, Flag.ABOVE_WHOLE).tolist() == [False, True]


def test_parts_that_share_an_ion_are_added_as_that(workspace, load):
    tags = load(export("Well 1 as NO3 (mg/L),Well 2 as NO3 (mg/L)", "10,20", "11,21"))
    total = derive_sum(workspace, "Both", [tag.id for tag in tags.values()])
    assert (total.unit, values(workspace, "Both")) == ("mg/L as NO3", [30, 32])


@pytest.mark.parametrize(("first", "later", "ratio"), [("as N", "as NO3", 1 / NO3), ("as NO3", "as N", NO3)])
def test_a_later_file_or_result_as_the_other_species_is_converted(workspace, load, first, later, ratio):
    load(export(f"Nitrate (mg/L {first})", 1, 2))
    [tag] = load(export(f"Nitrate (mg/L {later})", 10, 20, day=3)).values()
    enter_result(workspace, tag.id, "2024-01-05 09:00", f"30 mg/L {later}")
    enter_result(workspace, tag.id, "2024-01-06 09:00", "40 mg/L")
    assert values(workspace, "Nitrate") == about(1, 2, 10 * ratio, 20 * ratio, 30 * ratio, 40)


def test_a_bare_heading_joins_an_ion_only_once_a_person_has_said_what_it_holds(workspace, load):
    bare = load(export("Nitrate (mg/L)", 40, 41))["Nitrate"]
    ion = load(export("Nitrate (mg/L as NO3)", 42, 43, day=3))["Nitrate (mg/L as NO3)"]
    with pytest.raises(ClearwellError, match="does not say what it is weighed as"):
        merge_tags(workspace, bare.id, ion.id, "Operator")
    save_tag(workspace, replace(bare, unit="mg/L as NO3"))
    merge_tags(workspace, bare.id, ion.id, "Operator")
    assert len(load(export("Nitrate (mg/L)", 44, 45, day=5))) == 1
    assert values(workspace, "Nitrate") == [40, 41, 42, 43, 44, 45]


def test_a_merge_converts_readings_limits_and_later_files_until_it_is_taken_back(workspace, load):
    load(export("Nitrate as NO3 (mg/L)", 31, 62))
    ion, element = load(export("NO3-N (mg/L)", 14, 9, day=2)).values()
    set_limit(workspace, Limit(ion.id, Side.ABOVE, (Level(50.0),)))
    assert count_disagreements(workspace, element.id, ion.id) == 0
    merge_tags(workspace, element.id, ion.id, "Operator")
    load(export("Nitrate as NO3 (mg/L)", 31, 62, 39.84, 31))
    assert values(workspace, "NO3-N") == about(31 / NO3, 14, 9, 31 / NO3)
    assert bounds(workspace, "NO3-N") == about(50 / NO3)
    separate_tags(workspace, element.id, "Operator")
    assert (values(workspace, "Nitrate as NO3"), bounds(workspace, "Nitrate as NO3")) == ([31, 62], [50])
