from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.cleaning.resampling import step_means
from engine.cli.app import run
from engine.domain.clock import PlantClock
from engine.domain.forecasts import Side
from engine.domain.measurements.flags import Exclusion
from engine.domain.measurements.readings import known_from, make_readings
from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.domain.watching.limits import Level, Limit
from engine.plant.readings import load_step_means
from engine.plant.tags import add_tags
from engine.workflows.advice.precedents import like_an_alarm, like_the_present
from engine.workflows.alarms.checks import evaluate_alarms
from engine.workflows.alarms.handling import acknowledge, alarm_history
from engine.workflows.alarms.limits import set_limit
from engine.workflows.data.flagging import EXCLUSIONS, flagged_readings
from engine.workflows.ingest.lab_results import store_typed_readings
from engine.workflows.logbook.notes import add_note
from tests.engine.advice.dosing import HOUR, NOW
from tests.engine.advice.upsets import RISES, works_with_upsets


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    monkeypatch.setattr(PlantClock, "now", lambda _: NOW)


def test_the_present_is_shown_with_what_followed_and_what_was_said(workspace):
    works_with_upsets(workspace)
    acknowledge(workspace, [alarm_history(workspace)[-1].alarm.id], "Operator", "Blower 2 had tripped")
    add_note(workspace, "Raised the dose", "Operator", NOW - 449 * HOUR)
    precedents = like_the_present(workspace, 1, Progress())
    close = {each.origin: each for each in precedents.found if each.is_close}
    assert {origin: each.breached for origin, each in close.items()} == RISES
    assert "like this one: 3. Followed by a breach within 12 h: 2." in precedents.conclusion
    assert [each.text for each in close[min(RISES)].happenings][-1] == "Operator: Blower 2 had tripped"
    assert [each.text for each in close[NOW - 450 * HOUR].happenings] == ["Operator: Raised the dose"]
    assert list(precedents.tags) == ["TN", "Load"]


def test_an_alarm_is_compared_only_with_what_came_before_it(workspace):
    works_with_upsets(workspace)
    last, first = (record.alarm for record in alarm_history(workspace))
    precedents = like_an_alarm(workspace, last.id, Progress())
    assert precedents.asked.origin == last.condition.started
    assert precedents.found[0].origin == first.condition.started
    assert max(each.origin for each in precedents.found) + precedents.horizon < last.condition.started
    assert "Nothing in the history is close" in like_an_alarm(workspace, first.id, Progress()).conclusion


@pytest.mark.parametrize(("date_only", "delay"), [(True, 0), (True, 48), (False, 48)])
@pytest.mark.parametrize(("days_later", "breached"), [(1, True), (3, True), (4, False)])
def test_a_breach_counts_if_its_result_is_among_those_that_followed(workspace, date_only, delay, days_later, breached):
    rise, after = [5, 5.5, 6, 7, 8, 9], np.where(np.arange(1, 9) == days_later, 20, 5)
    values = np.array([*rise, *after] * 4 + rise) + np.random.default_rng(0).normal(0, 0.05, 62)
    times = pd.date_range(end=NOW.floor("D") - 72 * HOUR, periods=62, freq="D")
    [tag] = add_tags(workspace.plant, [Tag("TN", "mg/L", "TN", delay=delay * HOUR)])
    store_typed_readings(workspace, tag, make_readings(times, values, date_only=date_only))
    set_limit(workspace, Limit(tag.id, Side.ABOVE, (Level(15),)))
    evaluate_alarms(workspace, Progress())
    nearest = like_the_present(workspace, tag.id, Progress()).found[0]
    assert (nearest.breached, nearest.followed.max() > 15) == (breached, breached)


def test_the_command_lists_the_situations(workspace, tmp_path, capsys):
    works_with_upsets(workspace)
    workspace.close()
    plant = str(workspace.plant.path)
    assert run(["similar", plant, "--target", "TN", "--out", str(tmp_path / "out.csv")]) == 0
    assert pd.read_csv(tmp_path / "out.csv")["close"].tolist() == ["yes"] * 3 + ["no"] * 2
    assert "TN reached" in capsys.readouterr().out
    assert [run(["similar", plant, *more]) for more in (["--alarm", "2"], ["--alarm", "99"], [])] == [0, 2, 2]


@pytest.mark.parametrize("date_only", [False, True])
def test_the_database_averages_steps_as_the_grid_does(workspace, date_only):
    rng = np.random.default_rng(0)
    times = pd.date_range(end=NOW.floor("D"), periods=400, freq="D" if date_only else "20min")
    [tag] = add_tags(workspace.plant, [Tag("TN", "mg/L", "TN", delay=2 * HOUR)])
    marks = {"qualifier": rng.choice([0, 0, -1], 400), "quality": rng.choice([0, 0, 0, 2], 400), "date_only": date_only}
    readings = make_readings(times, np.where(rng.random(400) < 0.05, -50, rng.normal(10, 1, 400)), **marks)
    store_typed_readings(workspace, tag, readings)
    store_typed_readings(workspace, tag, readings[100:120].assign(value=rng.normal(20, 1, 20)))
    exclusion = Exclusion((tag.id,), times[200], times[230], "Calibration")
    EXCLUSIONS.put(workspace.plant, 1, replace(exclusion, id=1))
    edges, flagged = times[10:-10:3], flagged_readings(workspace, tag)
    expected = step_means(flagged, known_from(flagged, tag), edges)
    np.testing.assert_allclose(load_step_means(workspace.plant, tag, edges, (-1, 1000), [exclusion]), expected)
