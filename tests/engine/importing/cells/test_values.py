import pytest

from engine.domain.errors import ClearwellError, NeedsAnswerError
from engine.domain.measurements.tags import Place
from engine.domain.quantities.parameters import recognise_parameter, recognise_place
from engine.domain.quantities.units import can_convert, convert, split_unit
from tests.engine.importing.exports import values


def _column(separator, *cells):
    return f"Date{separator}Flow\n" + "".join(f'2025-03-{day:02}{separator}"{c}"\n' for day, c in enumerate(cells, 1))


@pytest.mark.parametrize(
    ("separator", "cells", "expected"),
    [
        (",", ("1,234.5", "1,234", "12"), "1234.5 1234 12"),
        (";", ("1.234,5", "1.234", "12"), "1234.5 1234 12"),
        (";", ("1 234,5", "1\u00a0234", "1'234.5"), "1234.5 1234 1234.5"),
        (",", ("1,234,567", "1,234"), "1234567 1234"),
        (";", ("8,633", "9,066"), "8.633 9.066"),
        ("\t", ("8.633", "9.066"), "8.633 9.066"),
        ("\t", ("0,125", "1,234"), "0.125 1.234"),
        (";", ("1,5E-03", "+2", "−3,5", ",5"), "0.0015 2 -3.5 0.5"),
        (",", ("7.2", "7,3"), "7.2 7.3"),
        (",", ("#DIV/0!", "5", "Over 100", "inf", "1e999", "3.4E+38"), "5"),
    ],
)
def test_numbers(text, separator, cells, expected):
    assert values(text(_column(separator, *cells), "utf-8-sig")) == {"Flow": expected}


@pytest.mark.parametrize(("separator", "cells"), [(",", ("1,234", "987")), (";", ("26.025", "27.038"))])
def test_mark_that_may_part_thousands_is_asked(text, separator, cells):
    with pytest.raises(NeedsAnswerError, match="point or a comma"):
        text(_column(separator, *cells))


def test_another_column_settles_the_mark(text):
    assert values(text("Date;Flow;pH\n2025-03-01;26.025;7,2\n")) == {"Flow": "26025", "pH": "7.2"}


def test_units_in_the_cells(text):
    assert values(text("Date,TP\n2025-03-01,0.2 mg/L\n2025-03-02,0.3\n2025-03-03,0.1 mg/L\n")) == {
        "TP (mg/L)": "0.2 0.3 0.1"
    }


def test_unquoted_decimal_commas_are_refused(text):
    with pytest.raises(ClearwellError, match="more values than headings"):
        text("Date,TN,DO\n2025-03-01,8,2,1,7\n2025-03-02,8,4,1,9\n")


@pytest.mark.parametrize(
    ("heading", "parameter", "place"),
    [
        ("outlet_TN", "TN", Place.OUTLET),
        ("Nitrogen, Total (mg/L)", "TN", Place.UNKNOWN),
        ("Total Kjeldahl Nitrogen", "TKN", Place.UNKNOWN),
        ("zone6_DO", "DO", Place.PROCESS),
        ("D.O. [%]", "DOsat", Place.UNKNOWN),
        ("Biochemical oxygen demand", "BOD", Place.UNKNOWN),
        ("进水氨氮(mg/L)", "NH3N", Place.INLET),
        ("高锰酸盐指数", "CODMn", Place.UNKNOWN),
        ("亚硝酸盐氮", "NO2N", Place.UNKNOWN),
        ("二沉池出水浊度", "turbidity", Place.PROCESS),
        ("WaterTemp °F", "temperature", Place.UNKNOWN),
        ("air_temperature", "air_temperature", Place.UNKNOWN),
        ("Effluent TN load (kg/d)", "", Place.OUTLET),
        ("DO setpoint", "", Place.UNKNOWN),
        ("pH mV", "", Place.UNKNOWN),
        ("Nitrate (mg/L as NO3)", "NO3N", Place.UNKNOWN),
        ("Door", "", Place.UNKNOWN),
    ],
)
def test_parameters_and_places(heading, parameter, place):
    name, unit = split_unit(heading)
    assert (recognise_parameter(name, unit), recognise_place(name)) == (parameter, place)


@pytest.mark.parametrize("heading", ["Pump A", "Flow in", "TN (calc)", "Basin-1", "Plant/Basin/DO", "Ratio (C/N)"])
def test_names_that_hold_no_unit(heading):
    assert split_unit(heading) == (heading, "")


def test_conversions():
    assert convert(1500.0, "ug/l", "mg/L") == 1.5
    assert convert(212.0, "°F", "℃") == 100
    assert convert(-40.0, "°C", "°F") == -40
    assert not can_convert("%", "mg/L")
    assert not can_convert("MGD", "m³/d")
    assert not can_convert("", "mg/L")
