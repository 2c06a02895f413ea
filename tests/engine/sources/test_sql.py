"""Polling real databases: every row is stored once, whatever befalls the server, and nothing is ever written."""

import logging
import threading
import time
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pandas as pd
import pytest

from engine.domain.errors import ClearwellError, NeedsAnswerError
from engine.domain.links import LinkKind
from engine.domain.measurements.readings import Quality
from engine.sources import look_back
from engine.sources.sql import source
from engine.sources.sql.queries import PRESETS
from engine.workflows.ingest.waiting import waiting_files
from engine.workflows.plants.opening import create_plant
from engine.workflows.sources.drafts import Draft
from tests.live import Live
from tests.peers import PASSWORD, MariaDb, Postgres, Sqlite, require_odbc_driver, running
from tests.receivers import PATIENCE_SECONDS

QUERY = "SELECT time, tag, value, quality FROM history WHERE time > :since AND tag NOT LIKE 'x:y%' AND 3 % 2 = 1"
NOW = pd.Timestamp.now("UTC").floor("min")
SERVERS = ["postgresql", "mariadb", "postgresql by odbc"]


@pytest.fixture(scope="module")
def postgresql():
    with running(Postgres()) as server:
        yield server


@pytest.fixture(scope="module")
def mariadb():
    with running(MariaDb()) as server:
        yield server


@pytest.fixture(params=["sqlite", "sqlite by odbc", *SERVERS])
def database(request, tmp_path):
    kind, _, by_odbc = request.param.partition(" by ")
    found = Sqlite(tmp_path / "historian.db") if kind == "sqlite" else request.getfixturevalue(kind)
    address = found.address
    if by_odbc and kind == "sqlite":
        require_odbc_driver("SQLite3", "libsqliteodbc")
        address = f"odbc:Driver=SQLite3;Database={found.path}"
    elif by_odbc:
        require_odbc_driver("PostgreSQL Unicode", "odbc-postgresql")
        place = f"Server=127.0.0.1;Port={found.port};Database=postgres"
        address = f"odbc:Driver={{PostgreSQL Unicode}};{place};UID=plant;PWD={{{PASSWORD.replace('}', '}}')}}}"
    found.link_address = address
    columns = f"time {found.time_type}, tag VARCHAR(40), value DOUBLE PRECISION, quality INTEGER"
    found.execute("DROP TABLE IF EXISTS history", f"CREATE TABLE history ({columns})")
    return found


on_sqlite = pytest.mark.parametrize("database", ["sqlite"], indirect=True)


def ago(minutes, zone="UTC"):
    return str((NOW - pd.Timedelta(minutes=minutes)).tz_convert(zone).tz_localize(None))


def log(database, *minutes, tag="TN (mg/L)", quality=192, zone="UTC"):
    """Each reading's value is how many minutes old it is, and a half."""
    database.insert("history", [(ago(each, zone), tag, each + 0.5, quality) for each in minutes])


def follow(workspace, database, query=QUERY, **settings):
    return Live(workspace, Draft(LinkKind.SQL, database.link_address, query=query, **settings))


def test_history_then_new_late_and_revised_rows_are_each_stored_once(workspace, database):
    log(database, 500_000, 30, 20)
    log(database, 20, tag="总磷 (mg/L)", quality=64)
    live = follow(workspace, database)
    assert live.rows_stored == 0
    assert [live.poll(), live.poll()] == [True, False]
    log(database, 10, quality=0)
    log(database, 25)
    assert live.poll()
    database.execute("UPDATE history SET value = 7 WHERE value = 10.5")
    assert [live.poll(), live.restart().poll(), live.poll()] == [True, False, False]
    assert live.everything() == {"TN": [500_000.5, 30.5, 25.5, 20.5, 7], "总磷": [20.5]}
    assert live.readings()["time"].iloc[-1] == NOW - pd.Timedelta(minutes=10)
    assert [live.readings(name)["quality"].iloc[-1] for name in ("TN", "总磷")] == [Quality.BAD, Quality.UNCERTAIN]
    assert (live.rows_stored, live.lost_alarms) == (7, [])


@pytest.mark.parametrize("database", SERVERS, indirect=True)
@pytest.mark.parametrize("trouble", ["killed", "frozen"])
def test_a_server_that_stops_in_mid_stream_is_one_alarm_and_loses_nothing(workspace, database, trouble, monkeypatch):
    log(database, *range(60, 30, -1))
    live, add = follow(workspace, database), source._Fetched.add
    with monkeypatch.context() as patch, ExitStack() as freezing:
        for name in ("ANSWER_SECONDS", "HISTORY_ANSWER_SECONDS"):
            patch.setattr(source, name, 1)
        patch.setattr(source, "_ROWS_PER_FETCH", 10)

        def add_and_stop(*rows):
            patch.setattr(source._Fetched, "add", add)
            database.kill() if trouble == "killed" else freezing.enter_context(database.frozen())
            add(*rows)

        patch.setattr(source._Fetched, "add", add_and_stop)
        while source._Fetched.add is not add:
            live.poll()
        live.poll()
        assert live.lost_alarms == [True]
    if trouble == "killed":
        database.start()
    log(database, *range(30, 0, -1))
    live.restart().poll()
    assert live.values() == [minute + 0.5 for minute in range(60, 0, -1)]
    assert live.rows_stored == 60
    assert not any(live.lost_alarms)


@on_sqlite
def test_a_file_that_is_locked_or_gone_is_one_alarm(workspace, database, monkeypatch):
    log(database, 2)
    live = follow(workspace, database)
    with closing(database.connect()) as writer, monkeypatch.context() as patch:
        patch.setattr(source, "ANSWER_SECONDS", 0)
        writer.execute("BEGIN EXCLUSIVE")
        live.poll()
    away = database.path.rename(database.path.with_name("away"))
    live.poll()
    assert (live.lost_alarms, database.path.exists()) == ([True], False)
    away.rename(database.path)
    live.poll()
    assert (live.lost_alarms, live.values()) == ([False], [2.5])


@pytest.mark.parametrize("database", ["postgresql", "mariadb"], indirect=True)
def test_a_query_cannot_write_even_through_a_function(workspace, database):
    log(database, 1)
    if isinstance(database, Postgres):
        body = "RETURNS int AS 'DELETE FROM history; SELECT 1' LANGUAGE sql"
    else:
        body = "RETURNS int DETERMINISTIC BEGIN DELETE FROM history; RETURN 1; END"
    database.execute(f"CREATE FUNCTION wipe() {body}")
    with pytest.raises(ClearwellError, match=r"(?i)read.only"):
        follow(workspace, database, "SELECT wipe()")
    assert database.count("history") == 1


@pytest.mark.parametrize("database", SERVERS, indirect=True)
def test_no_password_is_left_in_the_plant_the_log_or_an_error(tmp_path, database, caplog):
    caplog.set_level(logging.DEBUG)
    log(database, 1)
    with create_plant(tmp_path / "own.clearwell", "UTC") as workspace:
        with pytest.raises(ClearwellError, match=r"(?i)password") as refused:
            Live(workspace, Draft(LinkKind.SQL, database.link_address.replace("w0rd", "w0rd2"), query=QUERY))
        live = follow(workspace, database)
        assert live.poll()
        database.execute("DROP TABLE history")
        live.poll()
    assert "history" in live.problem
    assert "w0rd" not in f"{refused.value} {live.problem} {live.link} {caplog.text}"
    assert b"w0rd" not in (tmp_path / "own.clearwell").read_bytes()


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
@pytest.mark.parametrize(
    ("zone", "written"), [("Asia/Shanghai", "local"), ("Asia/Shanghai", "in UTC"), (None, "with a zone")]
)
def test_times_are_the_plants_however_the_table_keeps_them(tmp_path, database, shanghai_pc, monkeypatch, zone, written):
    monkeypatch.setattr(look_back, "_FASTEST_GROWTH", 1)
    monkeypatch.setattr(look_back.LookBack, "is_sweep_due", False)
    if written == "with a zone":
        database.execute("ALTER TABLE history ALTER time TYPE timestamptz")
    suffix, kept_in = "+00" * (written == "with a zone"), "Asia/Shanghai" if written == "local" else "UTC"
    with create_plant(tmp_path / "own.clearwell", zone) as workspace:
        live = follow(workspace, database, utc=written == "in UTC")
        for minutes in (9, 8):
            database.insert("history", [(ago(minutes, kept_in) + suffix, "TN", 1.5, 192)])
            live.poll()
        times = live.readings()["time"].dt.tz_localize(None)
    assert list(map(str, times)) == [ago(9, "Asia/Shanghai"), ago(8, "Asia/Shanghai")]


@pytest.fixture
def shanghai_pc(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "Asia/Shanghai")
        time.tzset()
        yield
    time.tzset()


@on_sqlite
def test_a_wide_table_is_read_in_batches_and_a_kill_between_them_loses_nothing(workspace, database, monkeypatch):
    monkeypatch.setattr(source, "_CELLS_PER_BATCH", 60)
    monkeypatch.setattr(source, "_ROWS_PER_FETCH", 10)
    database.execute('CREATE TABLE wide (time TEXT, "TN (mg/L)" REAL, pH REAL)')
    database.insert("wide", [(ago(hour * 60), hour + 0.5, 7.25 if hour % 2 else None) for hour in range(100)])
    live = follow(workspace, database, "SELECT * FROM wide WHERE time > :since")

    def killed():
        raise SystemExit

    live.reader._on_readings = killed
    with pytest.raises(SystemExit):
        live.poll()
    assert 0 < live.rows_stored < 150
    live.restart().poll()
    assert live.everything() == {"TN": [hour + 0.5 for hour in range(99, -1, -1)], "pH": [7.25] * 50}
    assert live.rows_stored == 150


@on_sqlite
def test_a_new_row_does_not_wait_for_a_long_history(workspace, database, monkeypatch):
    monkeypatch.setitem(globals(), "NOW", pd.Timestamp.now("UTC").floor("min"))  # the new row must really be new
    monkeypatch.setattr(source, "_CELLS_PER_BATCH", 40)
    monkeypatch.setattr(source, "_ROWS_PER_FETCH", 10)
    log(database, *range(100, 50, -1))
    live, newest = follow(workspace, database), []
    monkeypatch.setattr(source.SqlSource, "_is_poll_due", True)

    def note_batch():
        newest.append(live.values()[-1])
        if len(newest) == 1:
            log(database, 0)

    live.reader._on_readings = note_batch
    live.poll()
    assert newest[:2] == [91.5, 0.5]
    assert live.rows_stored == 51


@on_sqlite
def test_a_new_row_does_not_wait_for_a_sweep_which_takes_back_no_revision(workspace, database, monkeypatch):
    monkeypatch.setattr(source, "_USUAL_CELLS", 40)
    log(database, *range(1, 100))
    live, stored, run = follow(workspace, database), threading.Event(), source.SqlSource._run
    live.poll()
    log(database, 25, tag="BOD5 (mg/L)")

    def slow_sweep(own, since, seconds, *others):
        fetched = run(own, since, seconds, *others)
        if seconds == source.SWEEP_ANSWER_SECONDS:
            live.reader._on_readings = stored.set
            database.execute("UPDATE history SET value = 30 WHERE value = 1.5")
            assert stored.wait(PATIENCE_SECONDS)
        return fetched

    monkeypatch.setattr(source.SqlSource, "_run", slow_sweep)
    monkeypatch.setattr(source.SqlSource, "_is_poll_due", True)
    live.poll()
    assert (live.values()[-1], live.values("BOD5"), live.rows_stored) == (30, [25.5], 101)


@on_sqlite
def test_a_busy_table_is_asked_for_little_and_a_sweep_finds_a_much_later_row(workspace, database, monkeypatch):
    monkeypatch.setattr(source, "_USUAL_CELLS", 40)
    log(database, *range(1, 3000))
    live, fetched, add = follow(workspace, database), [], source._Fetched.add
    for _ in range(6):
        live.poll()
    log(database, 2000, tag="BOD5 (mg/L)")
    monkeypatch.setattr(source._Fetched, "add", lambda *given: fetched.extend(given[2]) or add(*given))
    assert not live.poll()
    assert 0 < len(fetched) < 30
    monkeypatch.setattr(look_back, "SWEEP_SECONDS", 0)
    assert live.poll()
    assert live.rows_stored == 3000


@on_sqlite
def test_a_row_that_comes_a_little_late_to_a_busy_table_is_found_within_minutes(workspace, database, monkeypatch):
    seconds = [0]
    monkeypatch.setattr(look_back, "time", SimpleNamespace(monotonic=lambda: seconds[0]))
    monkeypatch.setattr(source, "_USUAL_CELLS", 40)
    log(database, *range(1, 100))
    live = follow(workspace, database)
    for _ in range(7):
        live.poll()
    log(database, 25, tag="COD (mg/L)")
    assert not live.poll()
    seconds[0] = 300
    assert live.poll()


@on_sqlite
def test_a_code_keeps_its_meaning_when_no_good_row_is_in_view(workspace, database, monkeypatch):
    monkeypatch.setattr(source, "_USUAL_CELLS", 4)
    monkeypatch.setattr(look_back.LookBack, "is_sweep_due", False)
    log(database, 30)
    live = follow(workspace, database)
    for minutes in (20, 10):
        log(database, minutes, quality=0)
        live.poll()
    assert list(live.readings()["quality"]) == [Quality.GOOD, Quality.BAD, Quality.BAD]
    with pytest.raises(NeedsAnswerError, match="quality code"):
        follow(workspace, database, f"{QUERY} AND quality = 0", name="Another historian")


@on_sqlite
def test_a_row_dated_next_year_hides_none_that_follow(workspace, database):
    log(database, 10, -500_000)
    live = follow(workspace, database)
    live.poll()
    log(database, 5)
    live.poll()
    assert live.values()[:2] == [10.5, 5.5]


@on_sqlite
def test_the_second_pass_of_the_autumn_hour_is_found_and_placed(tmp_path, database, monkeypatch):
    monkeypatch.setattr(look_back, "_FASTEST_GROWTH", 1)
    monkeypatch.setattr(look_back.LookBack, "is_sweep_due", False)
    instants = pd.date_range("2025-10-25 23:30", periods=10, freq="20min", tz="UTC")
    with create_plant(tmp_path / "own.clearwell", "Europe/Berlin") as workspace:
        live = follow(workspace, database)
        for number, instant in enumerate(instants):
            database.insert(
                "history", [(f"{instant.tz_convert('Europe/Berlin'):%Y-%m-%d %H:%M:%S}", "TN", number + 0.5, 192)]
            )
            live.poll()
        assert list(live.readings()["time"]) == list(instants)
        assert live.values() == [number + 0.5 for number in range(10)]


@on_sqlite
def test_an_unknown_quality_code_is_asked_about_or_marks_only_its_own_readings(workspace, database):
    log(database, 9)
    live = follow(workspace, database)
    log(database, 8, quality=7777)
    log(database, 7)
    live.poll()
    assert list(live.readings()["quality"]) == [Quality.GOOD, Quality.UNCERTAIN, Quality.GOOD]
    assert "7777" in live.problem
    with pytest.raises(NeedsAnswerError, match="7777"):
        follow(workspace, database)


@on_sqlite
@pytest.mark.parametrize("answer", ["keep", "replace", "separate"])
def test_another_places_readings_wait_until_someone_answers(workspace, database, answer):
    log(database, *range(20, 10, -1))
    follow(workspace, database, name="Line A").poll()
    other = QUERY.replace("value,", "value + 100 AS value,")
    live = follow(workspace, database, other, name="Line B")
    live.poll()
    log(database, 1)
    live.poll()
    [held] = waiting_files(workspace)
    assert (held.folder, held.question.key, live.rows_stored) == ("Line B", "changed", 10)
    live = follow(workspace, database, other, name="Line B", answers={"changed": answer})
    live.poll()
    first, second = [minute + 0.5 for minute in range(20, 10, -1)], [minute + 100.5 for minute in range(20, 10, -1)]
    expected = {"keep": {"TN": [*first, 101.5]}, "replace": {"TN": [*second, 101.5]}}
    assert live.everything() == expected.get(answer, {"TN": first, "Line B TN": [*second, 101.5]})
    assert waiting_files(workspace) == []


@on_sqlite
@pytest.mark.parametrize("answer", ["same", "separate"])
def test_two_sources_that_share_a_name_and_no_time_are_not_mixed_unasked(workspace, database, answer):
    log(database, 30, 25, 20, 15, 10)
    one, other = (f"{QUERY} AND CAST(value AS INTEGER) % 2 = {odd}" for odd in (0, 1))
    first = follow(workspace, database, one, name="Line A")
    first.poll()
    live = follow(workspace, database, other, name="Line B")
    live.poll()
    log(database, 5, 2)
    assert [live.poll(), live.restart().poll(), first.restart().poll()] == [False, False, True]
    [held] = waiting_files(workspace)
    assert "already comes from Line A" in held.question.text
    follow(workspace, database, other, name="Line B", answers={"changed": answer}).poll()
    apart = {"TN": [30.5, 20.5, 10.5, 2.5], "Line B TN": [25.5, 15.5, 5.5]}
    assert live.everything() == (apart if answer == "separate" else {"TN": [30.5, 25.5, 20.5, 15.5, 10.5, 5.5, 2.5]})
    assert waiting_files(workspace) == []


@pytest.mark.parametrize("database", ["postgresql", "mariadb"], indirect=True)
def test_the_ignition_query_follows_its_monthly_tables_and_retired_tags(workspace, database):
    def stamp(minutes):
        return (NOW - pd.Timedelta(minutes=minutes)).value // 1_000_000

    def begin_month(name, end):
        columns = "tagid INT, intvalue BIGINT, floatvalue DOUBLE PRECISION, dataintegrity INT, t_stamp BIGINT"
        database.execute(f"CREATE TABLE {name} ({columns})")
        database.insert("sqlth_partitions", [(name, end)])

    database.execute("CREATE TABLE sqlth_te (id INT, tagpath VARCHAR(255))")
    database.execute("CREATE TABLE sqlth_partitions (pname VARCHAR(255), end_time BIGINT)")
    database.insert("sqlth_te", [(1, "outlet/tn"), (2, "outlet/pump"), (3, "outlet/tn"), (4, "it's/other")])
    begin_month("sqlt_data_1_a", stamp(15))
    database.insert("sqlt_data_1_a", [(1, None, 8.5, 192, stamp(20)), (2, 1, None, 192, stamp(20))])
    query = PRESETS["ignition"].query(["outlet/tn", "outlet/pump", "it's/none"])
    live = follow(workspace, database, query)
    live.poll()
    begin_month("sqlt_data_1_b", stamp(-1000))
    database.insert("sqlt_data_1_b", [(3, None, 9.5, 0, stamp(10)), (4, 1, None, 192, stamp(10))])
    live.poll()
    assert live.everything() == {"outlet/tn": [8.5, 9.5], "outlet/pump": [1]}
    assert live.readings("outlet/tn").iloc[-1][["time", "quality"]].tolist() == [
        NOW - pd.Timedelta("10min"),
        Quality.BAD,
    ]


@pytest.mark.parametrize("database", ["sqlite by odbc"], indirect=True)
def test_the_aveva_and_factorytalk_queries_read_tables_like_theirs(workspace, database):
    database.execute(
        "DROP TABLE history",
        "CREATE TABLE History (DateTime TIMESTAMP, TagName, Value REAL, OPCQuality, wwRetrievalMode, wwTimeZone)",
        "CREATE TABLE FloatTable (DateAndTime TIMESTAMP, Millitm, TagIndex, Val REAL, Status)",
        "CREATE TABLE TagTable (TagName, TagIndex)",
    )
    database.insert("History", [(ago(9 - at), "AIT101", 3.5, code, "Full", "UTC") for at, code in enumerate((192, 24))])
    database.insert("TagTable", [("AIT202", 0)])
    database.insert("FloatTable", [(ago(9 - at), 0, 0, 4.5, status) for at, status in enumerate((" ", "E"))])
    for preset, tag in (("aveva", "AIT101"), ("factorytalk", "AIT202")):
        live = follow(workspace, database, PRESETS[preset].query([tag]), utc=PRESETS[preset].utc)
        live.poll()
        assert list(live.readings(tag)["quality"]) == [Quality.GOOD, Quality.BAD]


@on_sqlite
def test_a_second_sample_of_a_date_replaces_nothing(workspace, database):
    log_results = [(ago(24 * 60 * days)[:10], "TN (mg/L)", result, 192) for days, result in ((3, 8.5), (2, 25.5))]
    database.insert("history", log_results)
    live = follow(workspace, database)
    for _ in range(6):
        live.poll()
    database.insert("history", [(log_results[1][0], "TN (mg/L)", 7.5, 192)])
    live.poll()
    assert live.values() == [8.5, 25.5, 7.5]


@on_sqlite
def test_a_result_that_a_laboratory_enters_weeks_late_is_found(workspace, database, monkeypatch):
    log(database, *range(60, 60 * 24 * 60, 24 * 60), tag="pH")
    live = follow(workspace, database)
    for _ in range(6):
        live.poll()
    log(database, 30 * 24 * 60)
    monkeypatch.setattr(look_back, "SWEEP_SECONDS", 0)
    assert live.poll()
    assert live.values() == [30 * 24 * 60 + 0.5]
