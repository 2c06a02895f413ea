import pytest

from engine.domain.quantities.tag_units import unit_of
from tests.engine.importing.exports import values


@pytest.mark.parametrize(
    ("heading", "parameter", "unit"),
    [
        ("Nitrate as NO3 (mg/L)", "NO3N", "mg/L as NO3"),
        ("Nitrate (as NO₃⁻) [mg/L]", "NO3N", "mg/L as NO3"),
        ("Nitrate_as_NO3_mgL", "NO3N", "mg/L as NO3"),
        ("NitrateAsNO3 (mg/L)", "NO3N", "mg/L as NO3"),
        ("Nitrate (mg NO3/L)", "NO3N", "mg/L as NO3"),
        ("Nitrate (mg NO3-/L)", "NO3N", "as NO3"),
        ("Nitrate (mg/L as nitrate)", "NO3N", "mg/L as NO3"),
        ("Dissolved nitrate (mg l-1-NO3)", "NO3N", "mg/L as NO3"),
        ("Nitrate mg/L as NO3", "NO3N", "as NO3"),
        ("Nitrate (ppm NO3)", "NO3N", "as NO3"),
        ("硝酸盐(以NO3计)(mg/L)", "NO3N", "mg/L as NO3"),
        ("Nitrite (ug/L as NO2)", "NO2N", "µg/L as NO2"),
        ("Ammonium (mg/L as NH4+)", "NH3N", "mg/L as NH4"),
        ("Ammonia nitrogen as NH3 (mg/L)", "NH3N", "mg/L as NH3"),
        ("TP as PO4 (mg/L)", "TP", "mg/L as PO4"),
        ("Nitrate (mg/L)", "NO3N", "mg/L as N"),
        ("NO3 (mg/L)", "NO3N", "mg/L as N"),
        ("NO3-N (mg/L)", "NO3N", "mg/L as N"),
        ("Nitrate as NO3-N (mg/L)", "NO3N", "mg/L as N"),
        ("Nitrate (mg NO3-N/L)", "NO3N", "as N"),
        ("硝酸盐(以N计)(mg/L)", "NO3N", "mg/L as N"),
        ("Phosphate (mg P/L)", "PO4P", "mg/L as P"),
        ("Nitrate as NO3 (mmol/L)", "", "mmol/L"),
        ("Manganese (mg Mn/L)", "", "mg Mn/L"),
        ("Off gas NH3 (ppm)", "NH3N", "ppm as N"),
    ],
)
def test_a_heading_says_what_a_result_is_weighed_as(text, heading, parameter, unit):
    [found] = text(f'Date,"{heading}"\n2025-03-01,1.5\n2025-03-02,1.6\n').tags
    assert (found.tag.parameter, str(unit_of(found.tag))) == (parameter, unit)


def test_a_column_for_each_species_gives_a_tag_for_each(text):
    file = text("Date,Nitrate (mg/L as N),Nitrate (mg/L as NO3)\n2025-03-01,1,4.4\n2025-03-02,2,8.9\n")
    assert values(file) == {"Nitrate (mg/L)": "1 2", "Nitrate (mg/L as NO3)": "4.4 8.9"}


def test_cells_that_differ_only_in_their_ion_keep_it(text):
    file = text("Date,Parameter,Value\n2025-03-01,Nitrate,4.4 mg/L as NO3\n2025-03-01,Nitrite,0.2 mg/L as NO2\n")
    assert values(file) == {"Nitrate (mg/L as NO3)": "4.4", "Nitrite (mg/L as NO2)": "0.2"}
