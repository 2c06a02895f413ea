import numpy as np
import pandas as pd
import pytest

from engine.domain.errors import NeedsAnswerError
from engine.domain.watching.alarms import Cause
from engine.plant.readings import load_readings
from engine.workflows.ingest.importing import HeldBackError
from tests.engine.workflows.alarms.test_status import Works


def river(start, days=10, step="D", **levels):
    times = pd.date_range(start, periods=days, freq=step)
    columns = {name: [level * (1 + index % 3 / 10) for index in range(days)] for name, level in levels.items()}
    return pd.DataFrame(columns, times).to_csv(index_label="Time", date_format="%Y-%m-%d %H:%M")


@pytest.mark.parametrize(("answer", "tags"), [("same", ["TN", "TP"]), ("separate", ["TN", "TP", "Ouse TN", "Ouse TP"])])
def test_file_on_other_dates_at_quite_other_levels_is_asked_about(inbox, answer, tags):
    inbox.bring(river("2025-01-01", TN=2, TP=0.1), "Wye.csv")
    other = river("2025-03-01", TN=9, TP=0.5)
    with pytest.raises(HeldBackError, match="same place"):
        inbox.bring(other, "Ouse.csv")
    assert len(inbox.values()) == 10
    inbox.bring(other, "Ouse.csv", changed=answer)
    assert list(inbox.everything()) == tags
    assert sum(map(len, inbox.everything().values())) == 40
    assert not inbox.waiting()


def test_an_upset_a_season_or_the_present_is_never_held_back(inbox):
    inbox.bring(river("2025-01-01", TN=2, Temperature=4))
    inbox.bring(river("2025-07-01", TN=2.5, Temperature=22))
    inbox.bring(river("2025-07-10 06:00", step="h", TN=30, Temperature=22))
    inbox.bring(river(inbox.workspace.clock.now() - pd.Timedelta(days=10), TN=300, Temperature=22))
    assert len(inbox.values()) == 40


def daily_swing(first_hour, level):
    return (level + 2 * np.sin((first_hour + np.arange(48)) * np.pi / 12)).round(2)


def test_a_second_logger_at_another_level_is_asked_about_however_recent_it_is(workspace):
    works = Works(workspace)
    works.export(0, {"TN": daily_swing(0, 16)})
    with pytest.raises(NeedsAnswerError, match="same place"):
        works.export(0.5, {"TN": daily_swing(0.5, 13)})
    assert (len(load_readings(workspace.plant, works.find("TN"))), works.sounding) == (48, [Cause.HELD_FILE])


@pytest.mark.parametrize(("first_hour", "level"), [(0.5, 16), (47.5, 40)])
def test_the_same_signal_at_other_minutes_or_an_upset_that_follows_on_is_stored(workspace, first_hour, level):
    works = Works(workspace)
    works.export(0, {"TN": daily_swing(0, 16)})
    works.export(first_hour, {"TN": daily_swing(first_hour, level)})
    assert len(load_readings(workspace.plant, works.find("TN"))) == 96
