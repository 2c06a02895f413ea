"""Changes to the data that change the watch: each is signed, and none loses a limit or silences one unnoticed."""

from dataclasses import replace

import pandas as pd
import pytest

from engine.alarms.wording.alarms import describe_entry
from engine.domain import language
from engine.domain.errors import ClearwellError
from engine.domain.forecasts import Side
from engine.domain.progress import Progress
from engine.domain.watching.alarms import Event, State, Suppression, tag_equipment
from engine.domain.watching.limits import ColdWater, Level, Limit
from engine.plant.journal import SUPPRESSIONS
from engine.workflows.alarms.checks import evaluate_alarms
from engine.workflows.alarms.handling import journal_entries, open_alarms
from engine.workflows.alarms.limits import all_limits, limits_of, remove_limit, set_limit
from engine.workflows.alarms.shelving import end_suppression, list_suppressions, take_tag_out_of_service
from engine.workflows.data.derived import derive_sum, remove_derived
from engine.workflows.data.exclusions import exclude_period, list_exclusions, take_back_exclusion
from engine.workflows.data.merges import describe_merge, merge_tags, separate_tags
from engine.workflows.data.tags import save_tag
from engine.workflows.data.watches import list_tags
from engine.workflows.ingest.history import last_import, undo_import
from engine.workflows.signing import journal_change

BY = "Night shift"


@pytest.fixture
def names(load):
    """One analyser under the name that it had, and under the one that it has, above 10 mg/L."""
    load("Time,Old (mg/L)\n2024-01-01 09:00,8\n2024-01-02 09:00,9\n")
    tags = load("Time,New (mg/L)\n2024-01-03 09:00,9.5\n2024-01-04 09:00,14\n")
    return tags["Old"], tags["New"]


def limit_on(workspace, tag, value=10.0, **settings):
    return set_limit(workspace, Limit(tag.id, Side.ABOVE, (Level(value),), **settings), BY)


def breach_states(workspace):
    evaluate_alarms(workspace, Progress())
    return [alarm.state for alarm in open_alarms(workspace) if alarm.condition.cause == "breach"]


def targets(workspace):
    return {each.target for each in list_suppressions(workspace)}


def test_each_change_is_refused_without_a_name_and_journalled_with_one(workspace, names, load):
    old, new = names
    parts = load("Time,A (mg/L),B (mg/L)\n2024-01-01 09:00,1,2\n2024-01-02 09:00,2,3\n")
    total = derive_sum(workspace, "Sum", [parts["A"].id, parts["B"].id])
    limit_on(workspace, total)
    for event, change in (
        (Event.TAG_CHANGED, lambda by: save_tag(workspace, replace(parts["A"], unit="µg/L"), by)),
        (Event.TAG_CHANGED, lambda by: remove_derived(workspace, total.id, by)),
        (Event.PERIOD_EXCLUDED, lambda by: exclude_period(workspace, [old], "2024-01-01", "2024-01-01", "Why", by)),
        (Event.EXCLUSION_REMOVED, lambda by: take_back_exclusion(workspace, list_exclusions(workspace)[0], by)),
        (Event.TAG_CHANGED, lambda by: merge_tags(workspace, new.id, old.id, by)),
        (Event.TAG_CHANGED, lambda by: separate_tags(workspace, new.id, by)),
        (Event.IMPORT_UNDONE, lambda by: undo_import(workspace, last_import(workspace).id, by=by)),
    ):
        before = list_tags(workspace), list_exclusions(workspace), journal_entries(workspace)
        with pytest.raises(ClearwellError, match="Give your name"):
            change(" ")
        assert (list_tags(workspace), list_exclusions(workspace), journal_entries(workspace)) == before
        change(BY)
        written = journal_entries(workspace)[len(before[-1]) :]
        assert event in [entry.event for entry in written]
        assert {entry.by for entry in written} == {BY}


def test_undo_keeps_a_tag_that_a_limit_is_on_or_goes_by(workspace, load):
    export = "Time,NH3-N (mg/L),Temperature (C),pH\n2024-01-01 09:00,4,15,7\n2024-01-02 09:00,14,15.5,7.1\n"
    tags = load(export)
    limit = limit_on(workspace, tags["NH3-N"], cold_water=ColdWater(12.0, 12.0, tags["Temperature"].id))
    undo_import(workspace, last_import(workspace).id, by=BY)
    assert list_tags(workspace) == [tags["NH3-N"], tags["Temperature"]]
    assert breach_states(workspace) == []
    load(export)
    assert all_limits(workspace) == [(tags["NH3-N"], limit)]
    assert breach_states(workspace) == [State.UNACKNOWLEDGED]


@pytest.mark.parametrize("order", [1, -1])
def test_a_dead_name_that_is_out_of_service_does_not_silence_the_merged_tag(workspace, names, order):
    limit_on(workspace, names[0])
    take_tag_out_of_service(workspace, names[0].id, BY)
    ids = [tag.id for tag in names[::order]]
    assert "Old are no longer silenced" in describe_merge(workspace, *ids)
    merge_tags(workspace, *ids, BY)
    assert (breach_states(workspace), targets(workspace)) == ([State.UNACKNOWLEDGED], set())


@pytest.mark.parametrize("order", [1, -1])
def test_what_silences_the_live_name_carries_over_and_comes_back(workspace, names, order):
    old, new = names
    limit_on(workspace, old)
    take_tag_out_of_service(workspace, new.id, BY)
    now = workspace.clock.now()
    shelf = Suppression(f"flat/{tag_equipment(new.id)}", new.name, now, now + pd.Timedelta(hours=8), BY)
    SUPPRESSIONS.put(workspace.plant, shelf.target, shelf)
    before, (kept, absorbed) = list_suppressions(workspace), [tag.id for tag in names[::order]]
    assert "no alarm of the merged tag will sound" in describe_merge(workspace, kept, absorbed)
    merge_tags(workspace, kept, absorbed, BY)
    assert breach_states(workspace) == [State.OUT_OF_SERVICE]
    assert targets(workspace) == {f"tag/{kept}", f"flat/tag/{kept}"}
    separate_tags(workspace, kept, BY)
    assert list_suppressions(workspace) == before


def test_a_return_to_service_outlasts_a_separation(workspace, names):
    old, new = names
    take_tag_out_of_service(workspace, new.id, BY)
    merge_tags(workspace, old.id, new.id, BY)
    end_suppression(workspace, tag_equipment(old.id), BY)
    separate_tags(workspace, old.id, BY)
    assert targets(workspace) == set()


@pytest.mark.parametrize("removed", [0, 1])
def test_both_tags_have_a_limit_again_though_one_went_as_a_duplicate_and_the_other_changed(workspace, names, removed):
    limits = [limit_on(workspace, tag) for tag in names]
    merge_tags(workspace, names[1].id, names[0].id, BY)
    remove_limit(workspace, limits.pop(removed).id, BY)
    limit_on(workspace, names[1], 12.0, id=limits[0].id)
    separate_tags(workspace, names[1].id, BY)
    assert [[limit.value for limit in limits_of(workspace, tag.id)] for tag in names] == [[12], [12]]


def test_an_edit_reads_in_the_language_of_the_reader_and_an_older_entry_as_it_was_stored(workspace, names, monkeypatch):
    with monkeypatch.context() as chinese:
        chinese.setattr(language, "_current", "zh_CN")
        save_tag(workspace, replace(names[0], name="Older", delay=pd.Timedelta(days=1)), BY)
    journal_change(workspace, Event.TAG_CHANGED, "New", BY, detail="名称: Newer → New")
    shown = {describe_entry(entry) for entry in journal_entries(workspace, None)}
    assert shown == {"Name: Old → Older; Lab delay: – → 1d", "名称: Newer → New"}
