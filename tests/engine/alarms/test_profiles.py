from dataclasses import replace

import pytest

from engine.alarms.profiles import class_scale, in_unit_of, standard_limits, standards
from engine.alarms.validation import check_limit
from engine.domain.measurements.tags import Tag
from engine.domain.quantities.parameters import parameter_codes

TN, DO = Tag("TN", "mg/L", "TN"), Tag("DO", "mg/L", "DO")
COD = Tag("COD", "mg/L", "COD")


def limit_for(tag, grade):
    return next(choice.limits[0] for choice in standard_limits(tag) if choice.limits[0].levels[0].grade == grade)


@pytest.mark.parametrize(
    ("tag", "value", "label"),
    [
        (TN, 0.2, "Class I"),
        (TN, 1.0, "Class III"),
        (TN, 1.001, "Class IV"),
        (TN, 2.01, "Worse than Class V"),
        (DO, 9, "Class I"),
        (DO, 5, "Class III"),
        (DO, 4.99, "Class IV"),
        (DO, 1.9, "Worse than Class V"),
        (COD, 15, "Class I"),
        (COD, 16, "Class III"),
        (replace(TN, unit="µg/L"), 1500, "Class IV"),
    ],
)
def test_class_of_a_value(tag, value, label):
    band = class_scale(limit_for(tag, "III"), tag).band_of(value)
    assert band.label == label
    assert band.low <= value <= band.high
    assert band.use


def test_a_class_limit_escalates_through_the_worse_classes_and_a_permit_does_not():
    assert [level.value for level in limit_for(DO, "III").levels] == [5, 3, 2]
    permit = limit_for(TN, "1A")
    assert ([level.value for level in permit.levels], permit.averaging.days) == ([15], 1)
    assert class_scale(permit, TN) is None


def test_a_limit_in_milligrams_never_applies_to_saturation():
    assert not standard_limits(replace(DO, unit="%"))
    assert in_unit_of(Tag("DO", "%", "DOsat"), limit_for(DO, "III")) is None
    assert in_unit_of(Tag("DO sat", "", "DOsat"), limit_for(DO, "III")) is None


def test_a_tag_with_no_unit_takes_the_limit_as_written():
    limit = limit_for(replace(TN, unit=""), "IV")
    assert (limit.value, limit.unit) == (1.5, "mg/L")


def test_ph_is_one_range_and_phosphorus_differs_in_lakes():
    ranges = [
        [(limit.value, limit.averaging) for limit in each.limits] for each in standard_limits(Tag("pH", "", "pH"))
    ]
    assert ranges == [[(6, None), (9, None)]] * 3
    class_iii = [each for each in standard_limits(Tag("TP", "mg/L", "TP")) if each.limits[0].levels[0].grade == "III"]
    assert {each.water: each.limits[0].value for each in class_iii} == {"rivers": 0.2, "lakes": 0.05}


@pytest.mark.parametrize("standard", standards(), ids=lambda standard: standard.code)
def test_every_value_of_a_standard_is_a_usable_limit_with_a_source(standard):
    for row in standard.rows:
        check_limit(standard.limit(row, 1, 2))
        assert row.parameter in parameter_codes()
        assert row.clause or standard.profile.clause


@pytest.mark.parametrize(("unit", "values"), [("mg/L", [11.295, 10]), ("mg/L as NO3", [50, 44.27])])
def test_drinking_water_nitrate_is_weighed_as_the_tag_is(unit, values):
    choices = standard_limits(Tag("Nitrate", unit, "NO3N"))
    assert [each.limits[0].value for each in choices] == pytest.approx(values, rel=1e-3)
