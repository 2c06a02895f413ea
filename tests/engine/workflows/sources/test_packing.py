"""Polls are one import a day, and packing them changes no reading, no alarm and nothing that can be undone."""

import pandas as pd
import pytest

from engine.domain.forecasts import Side
from engine.domain.imports import Source
from engine.domain.measurements.readings import make_readings
from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.domain.watching.alarms import Cause
from engine.domain.watching.limits import Level, Limit
from engine.importing.results import FileReadings, TagReadings
from engine.plant import polls
from engine.plant.readings import load_readings
from engine.sources.protocol import Batch
from engine.workflows.alarms.checks import evaluate_alarms
from engine.workflows.alarms.handling import open_alarms
from engine.workflows.alarms.limits import set_limit
from engine.workflows.data.watches import find_tag
from engine.workflows.ingest.history import list_imports, undo_import
from engine.workflows.sources.deliveries import Deliveries
from engine.workflows.sources.links import folder_link, save_link

HOUR = pd.Timedelta(hours=1)


class Feed:
    """A source that is polled every hour, from 13:00 tomorrow on."""

    def __init__(self, workspace, link):
        self.workspace, self.plant, self._deliveries = workspace, workspace.plant, Deliveries(workspace, link)
        self.time = workspace.clock.now().ceil("D") + 12 * HOUR

    def poll(self, *values, hours_late=0):
        for value in values:
            self.time += HOUR
            self.plant.advance_clock(self.time)
            readings = make_readings([self.time - hours_late * HOUR], [value])
            tag = TagReadings(Tag("TN", "mg/L", "TN", imported_as=("TN",)), readings)
            self._deliveries.store(Batch(FileReadings(Source("key", "SQL"), (tag,), (), (), (), {}, False)), Progress())

    def pack(self):
        self._deliveries.pack()

    def values(self, up_to_import=None):
        return list(load_readings(self.plant, find_tag(self.workspace, "TN"), up_to_import=up_to_import)["value"])

    def count(self, table):
        return self.plant.rows(f"SELECT count(*) FROM {table}")[0][0]

    def check(self):
        evaluate_alarms(self.workspace, Progress())
        return [alarm.condition for alarm in open_alarms(self.workspace)]


@pytest.fixture
def feed(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(polls, "_DELIVERIES_KEPT", 4)
    link = folder_link(tmp_path)
    save_link(workspace, link, by="Test")
    return Feed(workspace, link)


def calm(count):
    return [8 + number * 3 % 7 / 10 for number in range(count)]


def test_a_days_polls_are_listed_packed_and_undone_as_one(feed):
    feed.poll(*calm(6))
    feed.poll(9.5, hours_late=1)
    feed.poll(*calm(14))
    listed, values = list_imports(feed.workspace), feed.values()
    assert [(each.added, each.corrected) for each in listed] == [(10, 0), (10, 1)]
    feed.pack()
    assert (list_imports(feed.workspace), feed.values(), values[5]) == (listed, values, 9.5)
    assert (feed.count("imports"), feed.count("import_tags"), feed.count("readings")) == (7, 7, 21)
    undo_import(feed.workspace, listed[0].id, by="Test")
    assert feed.values() == values[:10]
    feed.poll(8.25)
    assert [(each.added, each.undone) for each in list_imports(feed.workspace)] == [(1, False), (0, True), (10, False)]


def test_a_late_breach_that_was_packed_before_its_check_still_sounds(feed):
    feed.poll(*calm(3))
    set_limit(feed.workspace, Limit(find_tag(feed.workspace, "TN").id, Side.ABOVE, (Level(15),)))
    assert feed.check() == []
    feed.poll(30, hours_late=24 * 30)
    feed.poll(*calm(7))
    feed.pack()
    assert feed.count("imports") == 6
    assert Cause.BREACH in [condition.cause for condition in feed.check()]


def test_what_was_known_at_an_alarm_can_be_recalled_and_silence_is_still_timed(feed):
    feed.poll(*calm(2))
    set_limit(feed.workspace, Limit(find_tag(feed.workspace, "TN").id, Side.ABOVE, (Level(15),)))
    feed.check()
    feed.poll(30)
    feed.check()
    [(known,)] = feed.plant.rows("SELECT max(id) FROM imports")
    feed.poll(*calm(8))
    feed.check()
    feed.pack()
    assert (feed.values(up_to_import=known), feed.count("imports")) == ([*calm(2), 30], 6)
    feed.plant.advance_clock(feed.time + 3 * HOUR)
    assert [each.usual_gap.round("min") for each in feed.check() if each.cause is Cause.STALE] == [HOUR]
