import pytest

from engine.domain.errors import ClearwellError
from engine.domain.measurements.tags import Tag
from engine.plant.tags import add_tags
from engine.workflows.data.watches import find_tag


def test_a_tag_is_found_by_its_name_its_label_or_a_parameter_of_its_own(workspace):
    tags = [("Inlet TN", "TN"), ("Outlet TN", "TN"), ("AIT 7", "DO")]
    add_tags(workspace.plant, [Tag(name=name, unit="mg/L", parameter=parameter) for name, parameter in tags])
    found = [find_tag(workspace, wanted).name for wanted in ("inlet tn", "Outlet TN (mg/L)", "do")]
    assert found == ["Inlet TN", "Outlet TN", "AIT 7"]
    with pytest.raises(ClearwellError, match="could be any of Inlet TN, Outlet TN"):
        find_tag(workspace, "TN")
