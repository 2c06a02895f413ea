import re
import shutil
import time
from html.parser import HTMLParser

import pytest

from engine.domain.errors import ClearwellError
from engine.domain.progress import Progress
from engine.domain.watching.alarms import Cause
from engine.service import outreach, plant_service
from engine.service.plant_service import PlantService
from engine.workflows.plants.opening import open_plant
from engine.workflows.reports import schedule
from engine.workflows.reports.publishing import Publishing, publish_page, publish_reports, start_publishing
from tests.alarm_plant import AlarmPlant
from tests.receivers import eventually


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = {}, ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags[tag] = self.tags.get(tag, {}) | dict(attributes)

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def plant(workspace):
    plant = AlarmPlant(workspace)
    plant.deliver(0, [0.7, 0.8, 0.75, 1.2])
    plant.require(note="<img src=x onerror=alert(1)>")
    return plant


@pytest.fixture
def share(tmp_path):
    (tmp_path / "share").mkdir()
    return tmp_path / "share"


def test_the_page_shows_the_breach_needs_nothing_else_and_is_stale_until_proved_fresh(plant, share):
    path = start_publishing(plant.workspace, Publishing(str(share)))
    page = Page(path)
    assert "TN reached 1.2 mg/L, above 1 mg/L" in page.text
    assert ("<img src=x" in page.text, "img" in page.tags) == (True, False)
    assert not [tag for tag, attributes in page.tags.items() if {"src", "href", "action"} & attributes.keys()]
    assert not re.search(r"url\(|@import|https?:", path.read_text("utf-8"))
    assert (page.tags["body"]["class"], page.tags["body"]["data-lasts"]) == ("stale", "120")
    assert abs(float(page.tags["body"]["data-written"]) - time.time()) < 600


def test_the_page_says_at_once_that_the_watch_has_ended(plant, share, monkeypatch):
    monkeypatch.setattr(plant_service, "TICK_SECONDS", 0.02)
    monkeypatch.setattr(outreach, "_PATIENCE_SECONDS", 60)
    path = start_publishing(plant.workspace, Publishing(str(share)))
    path.unlink()
    service = PlantService(plant.workspace)
    service.start()
    eventually(path.exists)
    service.close()
    assert (Page(path).tags["body"]["data-lasts"], "NOT WATCHED" in Page(path).text) == ("0", True)


def test_a_folder_that_has_gone_is_a_fault_until_it_is_back(plant, share):
    with pytest.raises(ClearwellError, match="no folder"):
        start_publishing(plant.workspace, Publishing(""))
    start_publishing(plant.workspace, Publishing(str(share)))
    for change, stands in ((shutil.rmtree, True), (type(share).mkdir, False)):
        change(share)
        assert publish_page(plant.workspace)
        plant.check()
        assert any(alarm.active and alarm.condition.cause is Cause.PUBLISH_FAILED for alarm in plant.alarms) is stands


def test_a_copy_of_the_plant_writes_nothing(plant, share, tmp_path):
    start_publishing(plant.workspace, Publishing(str(share), shift_reports=True)).unlink()
    plant.workspace.close()
    with open_plant(shutil.copy(tmp_path / "plant.clearwell", tmp_path / "copy.clearwell")) as copy:
        publish_page(copy)
        publish_reports(copy, Progress())
    assert not list(share.iterdir())


def test_both_reports_are_saved(plant, share):
    start_publishing(plant.workspace, Publishing(str(share), shift_reports=True, monthly_reports=True))
    plant.set_clock(6.2)
    assert not publish_reports(plant.workspace, Progress())
    saved = {path.name: path.read_bytes()[:4] for path in share.glob("*.pdf")}
    assert saved == {"plant 2025-03-02 2200.pdf": b"%PDF", "plant 2025-02.pdf": b"%PDF"}


@pytest.mark.parametrize(
    ("save", "labels_by_hour"),
    [
        (
            schedule.save_due_shifts,
            {
                7: ["03-02 2200"],
                14.05: [],
                14.1: ["03-03 0600"],
                15: [],
                39: ["03-03 1400", "03-03 2200", "03-04 0600"],
            },
        ),
        (schedule.save_due_shifts, {24_007: ["11-27 2200"], 7: ["03-02 2200"], 15: ["03-03 0600"]}),
        (schedule.save_due_month, {24_007: ["10"], 7: ["02"]}),  # the PC's clock jumps ahead, and is put right
        (schedule.save_due_month, {7: ["02"], 20: [], 25: ["02"], 15 * 24: ["02"], 16 * 24: [], 29 * 24: ["03"]}),
    ],
)
def test_each_report_is_saved_when_it_is_due(plant, share, monkeypatch, save, labels_by_hour):
    saved = []
    monkeypatch.setattr(schedule, "save_report", lambda _, period, *__: saved.append(period.label[5:]))
    for hour, labels in labels_by_hour.items():
        saved.clear()
        plant.set_clock(hour + 0.001)
        save(plant.workspace, share, Progress())
        assert saved == labels
