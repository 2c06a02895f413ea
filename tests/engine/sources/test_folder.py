"""A folder's exports and logs are read once each, in whole lines, at a cost that old files do not raise."""

import os
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from engine.domain.progress import Progress
from engine.sources.folder import index, source
from engine.sources.folder.index import FolderIndex
from engine.workflows.ingest.history import list_imports
from engine.workflows.ingest.waiting import set_aside, waiting_files
from engine.workflows.sources import parsing
from tests.live import Live

HEADER = "Time,TN (mg/L)\n2025-03-01 00:00,1.0\n2025-03-01 01:00,1.1\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "share").mkdir()
    return tmp_path / "share"


@pytest.fixture
def live(workspace, folder):
    return Live.of_folder(workspace, folder)


@pytest.fixture
def parsed(monkeypatch):
    """Each request that reaches the importer."""
    requests, read_file = [], parsing.read_file
    monkeypatch.setattr(parsing, "read_file", lambda *given: requests.append(given[0]) or read_file(*given))
    return requests


def append(path, text, encoding="utf-8"):
    with path.open("ab") as file:
        file.write(text.encode(encoding))


def minutes(first, count, row="{time},{value}\n"):
    times = pd.Timestamp("2025-03-01") + pd.to_timedelta(np.arange(first, first + count), "min")
    return "".join(row.format(time=time, value=value(first + at)) for at, time in enumerate(times))


def value(minute):
    return (1001 + minute * 7 % 89 * 10) / 100


def test_a_new_file_and_then_its_growth_are_imported_once(folder, live):
    (folder / "a.csv").write_text(HEADER)
    assert [live.poll(), live.poll()] == [True, False]
    (folder / "a.csv").write_text(HEADER + "2025-03-01 02:00,1.2\n")
    assert live.poll()
    assert (live.values(), live.rows_stored) == ([1.0, 1.1, 1.2], 3)


def test_a_file_is_left_alone_until_it_has_settled(folder, live, monkeypatch):
    monkeypatch.setattr(source, "SETTLE_SECONDS", 600)
    (folder / "a.csv").write_text(HEADER)
    assert not live.poll()
    assert not live.reader.has_caught_up


def test_a_log_that_changes_before_every_poll_is_still_read(folder, live, monkeypatch):
    monkeypatch.setattr(source._Pending, "rest", 0)
    monkeypatch.setattr(source, "SETTLE_SECONDS", 1e-9)
    log = folder / "log.csv"
    append(log, "Time,TN (mg/L)\n")
    for minute in range(0, 15, 5):
        append(log, minutes(minute, 5))
        live.poll()
    assert live.values() == [value(minute) for minute in range(15)]


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("gb18030", "\r\n"), ("utf-16-le", "\r\n")])
def test_a_log_cut_at_any_byte_gives_each_whole_line_once(folder, live, parsed, monkeypatch, encoding, line_end):
    text = "Logger 7\n时间,总氮 (mg/L)\n" + minutes(0, 3020)
    content = text.replace("\n", line_end).encode(encoding)
    row_size = len(content) // 3020
    cuts = sorted(np.random.default_rng(0).integers(len(content) - 20 * row_size, len(content), 6).tolist())
    for cut in [*cuts, len(content)]:
        (folder / "log.csv").write_bytes(content[:cut])
        live.poll()
        rows = content[:cut].decode(encoding, "ignore").count("\n") - 2
        assert live.values("总氮") == [value(minute) for minute in range(rows)]
        if cut == cuts[3]:
            live.restart()
    assert live.rows_stored == 3020
    assert all(len(request.content) < 20_000 for request in parsed[1:])
    assert len(list_imports(live.workspace)) == 2


def test_half_a_number_is_never_taken_however_long_it_rests(folder, live, monkeypatch):
    monkeypatch.setattr(source, "UNFINISHED_LINE_SECONDS", 0)
    append(folder / "a.csv", HEADER + "2025-03-01 02:00,1")
    live.poll()
    assert live.values() == [1.0, 1.1]
    append(folder / "a.csv", "2.5\n2025-03-01 03:00,12.")
    live.poll()
    append(folder / "a.csv", "7")
    live.poll()
    assert (live.values(), waiting_files(live.workspace)) == ([1.0, 1.1, 12.5], [])


def test_a_last_line_that_only_lacks_its_end_is_taken_after_a_rest(folder, live, monkeypatch):
    append(folder / "a.csv", HEADER + "2025-03-01 02:00,1.2")
    live.poll()
    assert live.values() == [1.0, 1.1]
    monkeypatch.setattr(source, "UNFINISHED_LINE_SECONDS", 0)
    live.restart().poll()
    append(folder / "a.csv", "\n2025-03-01 03:00,1.3")
    live.poll()
    assert (live.values(), live.rows_stored) == ([1.0, 1.1, 1.2, 1.3], 4)


def test_a_last_line_that_stays_in_doubt_is_reported(folder, live, monkeypatch):
    monkeypatch.setattr(source, "UNFINISHED_LINE_SECONDS", 0)
    monkeypatch.setattr(source, "BROKEN_LINE_SECONDS", 0)
    append(folder / "a.csv", HEADER + "2025-03-01 02:00,9")
    live.poll()
    live.poll()
    assert live.values() == [1.0, 1.1]
    assert "half written" in waiting_files(live.workspace)[0].reason


def test_a_second_header_in_a_log_holds_long_after_it(folder, live):
    log = folder / "log.csv"
    append(log, "Time,TN (mg/L),DO (mg/L)\n" + minutes(0, 700, "{time},{value},5.5\n"))
    live.poll()
    append(log, "Time,DO (mg/L),TN (mg/L)\n")
    for first, count in ((700, 5), (705, 900), (1605, 5)):
        append(log, minutes(first, count, "{time},5.5,{value}\n"))
        live.poll()
    assert live.everything() == {"TN": [value(minute) for minute in range(1610)], "DO": [5.5] * 1610}


def test_a_log_that_is_revised_or_begun_again_is_read_whole(folder, live):
    log = folder / "log.csv"
    for text in (HEADER, HEADER.replace("1.1", "1.4") + "2025-03-01 02:00,1.2\n", HEADER.replace("03-01", "03-02")):
        log.write_text(text)
        live.poll()
    assert live.values() == [1.0, 1.4, 1.2, 1.0, 1.1]


def test_a_restart_catches_up_and_reads_nothing_twice(folder, live, parsed):
    (folder / "a.csv").write_text(HEADER)
    live.poll()
    (folder / "2025").mkdir()
    (folder / "2025" / "b.csv").write_text(HEADER.replace("03-01", "03-02"))
    live.restart().poll()
    assert [request.path.name for request in parsed] == ["a.csv", "b.csv"]
    assert live.rows_stored == 4


def test_a_bad_file_waits_and_blocks_no_other(folder, live, monkeypatch):
    monkeypatch.setattr(source, "_BATCH_SECONDS", 600)
    (folder / "a.xlsx").write_bytes(b"PK\x03\x04 cut short")
    (folder / "b.csv").write_text(HEADER)
    live.poll()
    [waiting] = waiting_files(live.workspace)
    assert "a.xlsx" in waiting.reason
    assert live.values() == [1.0, 1.1]
    set_aside(live.workspace, Path(waiting.path))
    live.poll()
    assert waiting_files(live.workspace) == []


def test_a_new_file_does_not_wait_behind_years_of_old_ones(folder, live, parsed, monkeypatch):
    monkeypatch.setattr(source, "_BATCH_SECONDS", 0)
    for day in range(1, 29):
        (folder / f"{day}.csv").write_text(HEADER.replace("03-01", f"02-{day:02}"))
        os.utime(folder / f"{day}.csv", (day, day))
    live.poll()
    (folder / "today.csv").write_text(HEADER)
    live.poll()
    live.poll()
    assert [request.path.name for request in parsed] == ["1.csv", "today.csv", "2.csv"]


def test_a_folder_that_comes_and_goes_is_lost_once_more_and_no_more(folder, live):
    standing = []
    for _ in range(4):
        away = folder.rename(folder.with_name("away"))
        live.poll()
        standing.append(live.lost_alarms)
        away.rename(folder)
        live.poll()
        standing.append(live.lost_alarms)
    assert standing[:2] == [[True], [False]]
    assert standing[2:] == [standing[2]] * 6
    assert sum(standing[2]) == 1


def test_a_share_that_never_answers_is_lost_and_found_again(folder, live, monkeypatch):
    answered, scandir = threading.Event(), os.scandir
    (folder / "a.csv").write_text(HEADER)
    with monkeypatch.context() as frozen:
        frozen.setattr(source, "ANSWER_SECONDS", 0)
        frozen.setattr(index.os, "scandir", lambda path: answered.wait() and scandir(path))
        live.poll()
    assert (live.lost_alarms, "does not answer" in live.problem) == ([True], True)
    assert live.poll()
    answered.set()
    assert live.lost_alarms == [False]


def test_a_file_that_is_deleted_while_it_is_listed_loses_nothing(folder, live, monkeypatch):
    for name in ("a.csv", "gone.csv"):
        (folder / name).write_text(HEADER)
    may_matter = index._may_matter
    monkeypatch.setattr(index, "_may_matter", lambda entry: (folder / "gone.csv").unlink(True) or may_matter(entry))
    assert live.poll()
    assert (live.lost_alarms, waiting_files(live.workspace)) == ([], [])


@pytest.mark.parametrize("files_a_folder", [24, 8760])
def test_old_files_cost_a_poll_nothing_yet_any_change_is_found(folder, monkeypatch, files_a_folder):
    monkeypatch.setattr(index, "_COARSEST_TIME_SECONDS", -1)
    paths = [folder / str(hour // files_a_folder) / f"{hour}.csv" for hour in range(8760)]
    for hour, path in enumerate(paths):
        path.parent.mkdir(exist_ok=True)
        path.touch()
        os.utime(path, (hour, hour))
    found, looks = FolderIndex(str(folder)), []
    found.refresh(Progress())
    assert len(found.changed) == 8760
    found.changed.clear()
    monkeypatch.setattr(index, "_COARSEST_TIME_SECONDS", 0)
    paths[-1].write_text("grown")
    paths[100].write_text("corrected")
    (paths[-1].parent / "new.csv").touch()
    found.refresh(Progress())
    assert found.changed >= {str(paths[-1]), str(paths[-1].parent / "new.csv")}
    for _ in range(62):
        looks.clear()
        found.refresh(Progress(looks.append))
        assert len(looks) < 600
    assert len(found.changed) == 3


@pytest.mark.parametrize("rotated", ["log.csv.1", "log.csv-20250301"])
def test_the_last_lines_of_a_log_are_read_after_it_is_rotated(folder, live, rotated):
    log = folder / "log.csv"
    log.write_text(HEADER)
    live.poll()
    append(log, "2025-03-01 02:00,30.5\n")
    log.rename(folder / rotated)
    log.write_text(HEADER.replace("03-01", "03-02"))
    live.restart().poll()
    live.poll()
    assert (live.values(), live.rows_stored) == ([1.0, 1.1, 30.5, 1.0, 1.1], 5)


def test_a_second_sample_that_is_added_to_a_log_replaces_nothing(folder, live):
    for text in ("Date,TN (mg/L)\n2025-03-01,8.5\n", "2025-03-02,9.5\n", "2025-03-03,25.5\n", "2025-03-03,7.5\n"):
        append(folder / "lab.csv", text)
        live.poll()
    assert live.values() == [8.5, 9.5, 25.5, 7.5]


def test_a_file_that_the_importer_fails_on_waits_and_holds_up_no_other(workspace, folder, live, monkeypatch):
    read_file = parsing.read_file
    monkeypatch.setattr(parsing, "read_file", lambda *given: 1 / (given[0].path.stem != "odd") and read_file(*given))
    for name in ("odd", "sound"):
        (folder / f"{name}.csv").write_text(HEADER)
    os.utime(folder / "odd.csv", (1e9, 1e9))
    live.poll()
    live.poll()
    assert ([Path(each.path).stem for each in waiting_files(workspace)], live.values()) == (["odd"], [1.0, 1.1])
