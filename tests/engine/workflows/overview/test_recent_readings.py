"""An Overview that is loaded again with its cache shows what one loaded afresh would."""

import numpy as np
import pytest

from engine.alarms.routine import FULL_CHECK_EVERY
from engine.domain.forecasts import Side
from engine.domain.watching.limits import Level, Limit
from engine.workflows.alarms.limits import set_limit
from engine.workflows.data.exclusions import exclude_period
from engine.workflows.data.flagging import Flagger
from engine.workflows.overview.recent_readings import RecentReadingsCache
from engine.workflows.overview.statuses import load_overview
from tests.alarm_plant import AlarmPlant, at
from tests.engine.alarms.test_routine import START, Minutes


def shown(workspace, cache=None):
    [status] = load_overview(workspace, cache).watched
    return status.last, status.state, status.span, len(status.trend.readings), len(status.trend.flagged)


def test_it_follows_new_readings_a_correction_an_undoing_an_exclusion_and_the_clock(workspace):
    plant, cache, seen = AlarmPlant(workspace), RecentReadingsCache(workspace), []
    plant.deliver(0, [0.7, 0.8, 0.75, 0.72])
    plant.require()
    imports = []
    for change in (
        lambda: None,
        lambda: imports.append(plant.deliver(3, [1.2], now=3.11)),
        lambda: plant.undo(imports[0]),
        lambda: exclude_period(workspace, [plant.tag], *[f"{at(3):%Y-%m-%d %H:%M}"] * 2, "Calibration", "Wei"),
        lambda: plant.deliver(4, [0.6, 0.5], now=4.1),
        lambda: plant.set_clock(5),
    ):
        change()
        seen.append(shown(workspace, cache))
        assert seen[-1] == shown(workspace)
    assert [last.value for last, *_ in seen] == [0.72, 1.2, 0.72, 0.72, 0.6, 0.5]


@pytest.mark.parametrize(("value", "is_routine"), [(9.02, True), (0, False), (12, False)])
def test_only_routine_readings_are_spared_flagging_and_not_for_long(workspace, monkeypatch, value, is_routine):
    plant, cache, flagged = Minutes(workspace), RecentReadingsCache(workspace), []
    plant.log(0, (10 + np.sin(np.arange(START) / 20)).round(3))
    set_limit(workspace, Limit(plant.tag.id, Side.ABOVE, (Level(10.8),)))
    plant.check()
    shown(workspace, cache)
    plant.log(START, [value])
    afresh, flag = shown(workspace), Flagger.readings
    monkeypatch.setattr(Flagger, "readings", lambda *args: flagged.append(1) or flag(*args))
    assert shown(workspace, cache) == afresh
    assert len(flagged) == (not is_routine)
    plant.set_clock((START + 1) / 60 + FULL_CHECK_EVERY.total_seconds() / 3600)
    shown(workspace, cache)
    assert len(flagged) == 1 + (not is_routine)
