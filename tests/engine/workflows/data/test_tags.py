from dataclasses import replace

import pandas as pd
import pytest

from engine.domain.errors import ClearwellError
from engine.domain.forecasts import Side
from engine.domain.measurements.readings import Qualifier
from engine.domain.measurements.tags import Place
from engine.domain.watching.limits import Level, Limit
from engine.domain.watching.watches import Watch
from engine.workflows.alarms.limits import all_limits, limits_of, set_limit
from engine.workflows.data.derived import derive_sum, remove_derived
from engine.workflows.data.flagging import flagged_readings
from engine.workflows.data.merges import count_disagreements, merge_tags, separate_tags
from engine.workflows.data.tags import save_tag
from engine.workflows.data.watches import find_tag, list_tags, list_watches, save_watch
from engine.workflows.ingest.history import list_imports, undo_import
from engine.workflows.ingest.lab_results import enter_result

DAY = pd.Timedelta(days=1)


@pytest.fixture
def tags(load):
    return load("time,TKN (mg/L),NO3-N (µg/L),Flow (m3/h)\n2024-01-01 09:00,1.1,400,50\n2024-01-02 09:00,2,500,60\n")


def values(workspace, name):
    return flagged_readings(workspace, find_tag(workspace, name))["value"].tolist()


def test_a_renamed_tag_keeps_its_readings_and_receives_the_next_export(workspace, tags, load):
    save_tag(workspace, replace(tags["TKN"], name=" Kjeldahl  N ", place=Place.OUTLET, delay=DAY))
    after = load("time,TKN (mg/L)\n2024-01-03 09:00,3\n2024-01-04 09:00,4\n")
    assert values(workspace, "Kjeldahl N") == [1.1, 2, 3, 4]
    assert (after["Kjeldahl N"].place, after["Kjeldahl N"].delay) == (Place.OUTLET, DAY)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"name": "Flow"}, "Another tag"),
        ({"name": " "}, "a name"),
        ({"delay": 400 * DAY}, "90 days"),
        ({"delay": DAY, "known_ahead": True}, "no lab delay"),
        ({"unit": "%"}, "has a limit"),
    ],
)
def test_a_harmful_edit_changes_nothing(workspace, tags, change, said):
    set_limit(workspace, Limit(tags["TKN"].id, Side.ABOVE, (Level(5.0),), "mg/L"))
    with pytest.raises(ClearwellError, match=said):
        save_tag(workspace, replace(tags["TKN"], **change))
    assert list_tags(workspace) == list(tags.values())


def test_a_sum_converts_units_follows_its_slowest_part_and_can_be_removed(workspace, tags):
    tn = derive_sum(workspace, "TN", [tags["NO3-N"].id, tags["TKN"].id])
    assert (tn.parameter, tn.unit, values(workspace, "TN")) == ("TN", "mg/L", [1.5, 2.5])
    save_tag(workspace, replace(tags["TKN"], delay=2 * DAY))
    assert find_tag(workspace, "TN").delay == 2 * DAY
    with pytest.raises(ClearwellError, match="do not convert"):
        save_tag(workspace, replace(tags["NO3-N"], unit="kg/d"))
    with pytest.raises(ClearwellError, match="do not convert"):
        derive_sum(workspace, "Nonsense", [tags["TKN"].id, tags["Flow"].id])

    save_watch(workspace, Watch(tn.id))
    set_limit(workspace, Limit(tn.id, Side.ABOVE, (Level(5.0),)))
    remove_derived(workspace, tn.id, "Operator")
    assert [tag.name for tag in list_tags(workspace)] == list(tags)
    assert list_watches(workspace) == all_limits(workspace) == []


def test_merging_hands_on_readings_watch_limits_and_later_exports_and_can_be_taken_back(workspace, tags, load):
    new = load("time,AIT-7 (mg/L)\n2024-01-02 09:00,2.2\n2024-01-03 09:00,3\n")["AIT-7"]
    old = tags["TKN"]
    save_watch(workspace, Watch(old.id))
    save_watch(workspace, Watch(tags["Flow"].id, pinned=(old.id,)))
    set_limit(workspace, Limit(old.id, Side.ABOVE, (Level(5.0),)))
    assert count_disagreements(workspace, new.id, old.id) == 1

    merge_tags(workspace, new.id, old.id, "Operator")
    assert values(workspace, "AIT-7") == [1.1, 2.2, 3]
    assert {tag.name: watch.pinned for tag, watch in list_watches(workspace)} == {"AIT-7": (), "Flow": (new.id,)}
    assert len(limits_of(workspace, new.id)) == 1
    assert "TKN" not in load("time,TKN (mg/L)\n2024-01-04 09:00,4\n2024-01-05 09:00,5\n")

    separate_tags(workspace, new.id, "Operator")
    assert (values(workspace, "TKN"), values(workspace, "AIT-7")) == ([1.1, 2], [2.2, 3, 4, 5])


def test_tags_never_read_together_have_no_sum(workspace, tags, load):
    nitrite = load("time,NO2-N (mg/L)\n2024-02-01 09:00,0.1\n2024-02-02 09:00,0.2\n")["NO2-N"]
    with pytest.raises(ClearwellError, match="never all read"):
        derive_sum(workspace, "TN", [tags["TKN"].id, nitrite.id])


def test_tags_in_different_units_are_not_merged(workspace, tags):
    with pytest.raises(ClearwellError, match="different units"):
        merge_tags(workspace, tags["TKN"].id, tags["NO3-N"].id, "Operator")


def test_a_typed_result_is_read_like_an_exports_and_can_be_undone(workspace, tags):
    enter_result(workspace, tags["TKN"].id, "2024-01-03", "<0,5")
    enter_result(workspace, tags["TKN"].id, "2024-01-04 08:30", "1800 µg/L")
    typed = flagged_readings(workspace, tags["TKN"])[2:]
    assert typed[["value", "qualifier", "date_only"]].to_numpy().tolist() == [
        [0.5, Qualifier.BELOW, True],
        [1.8, 0, False],
    ]
    undo_import(workspace, list_imports(workspace)[0].id, by="Operator")
    assert values(workspace, "TKN") == [1.1, 2, 0.5]


@pytest.mark.parametrize(
    ("sampled", "result", "said"),
    [
        ("2024-01-03", "", "not a clear result"),
        ("2024-01-03", "1,234", "not a clear result"),
        ("2024-01-03", "(1.5)", "not a clear result"),
        ("2024-01-03", "ND", "not a clear result"),
        ("2024-01-03", "-40", "cannot be"),
        ("2024-01-03", "3 m3/h", "does not fit"),
        ("2999-01-03", "1", "in the future"),
        ("yesterday", "1", "not a time"),
    ],
)
def test_a_doubtful_result_is_refused_and_leaves_no_new_tag(workspace, sampled, result, said):
    with pytest.raises(ClearwellError, match=said):
        enter_result(workspace, "Outlet TN (mg/L)", sampled, result)
    assert list_tags(workspace) == []
