"""Reading 200 live tags from each kind of source, a share with a year of hourly files, and the room that polls take.

The readings are simulated, and the plant's clock is wound on between polls. Costs are this process's CPU time.
"""

import os
import queue
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd

from engine.domain.forecasts import Side
from engine.domain.imports import Source
from engine.domain.links import LinkKind, Node
from engine.domain.progress import Progress
from engine.domain.watching.alarms import Cause
from engine.domain.watching.limits import Level, Limit
from engine.plant.imports import begin_import
from engine.plant.polls import pack_polls
from engine.runtime.home import HOME_VARIABLE
from engine.runtime.runner import ChildRunner
from engine.service.plant_service import PlantService
from engine.sources import look_back
from engine.sources.folder.index import FolderIndex
from engine.workflows.alarms.handling import open_alarms
from engine.workflows.alarms.limits import set_limit
from engine.workflows.data.watches import list_tags
from engine.workflows.ingest.history import list_imports
from engine.workflows.plants.opening import create_plant
from engine.workflows.sources.drafts import Draft
from tests.benchmarks.measure import Result
from tests.live import Live
from tests.peers import OpcUa, Sqlite, running

TAGS = [f"AI{number}" for number in range(200)]
QUERY = "SELECT time, tag, value, quality FROM history WHERE time > :since"
POLLS = 10
DAYS = 7
DAY_OF_POLLS = 1440
MINUTE = pd.Timedelta(minutes=1)
RANDOM = np.random.default_rng(0)


def run(scratch: Path) -> Iterator[Result]:
    os.environ[HOME_VARIABLE] = str(scratch / "home")
    for measure in (_database, _log, _server, _share, _to_alarm, _room):
        (scratch / measure.__name__).mkdir()
        yield from measure(scratch / measure.__name__)


def _values() -> list[float]:
    return RANDOM.normal(10, 0.3, len(TAGS)).round(2).tolist()


def _cpu(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _polls(live: Live, log: Callable[[pd.Timestamp], object], step: pd.Timedelta, count: int = POLLS) -> float:
    """The mean CPU time of a poll that brings a reading of every tag."""
    spent = []
    for _ in range(count):
        live.workspace.plant.advance_clock(live.workspace.clock.now() + step)
        live.reader._source._clock = live.workspace.clock
        log(live.workspace.clock.now().floor("s"))
        spent.append(_cpu(live.poll))
    return float(np.mean(spent))


def _historian(workspace, folder: Path, minutes: int, every: str = "") -> tuple[Live, Callable[..., None]]:
    database = Sqlite(folder / "historian.db")
    database.execute("CREATE TABLE history (time, tag, value, quality)", "CREATE INDEX by_time ON history (time)")

    def log(*times: pd.Timestamp) -> None:
        written = [f"{moment:%Y-%m-%d %H:%M:%S}" for moment in times]
        database.insert("history", [(at, *pair, 192) for at in written for pair in zip(TAGS, _values(), strict=True)])

    log(*pd.date_range(end=workspace.clock.now().floor("s") - MINUTE, periods=minutes, freq=MINUTE))
    return Live(workspace, Draft(LinkKind.SQL, database.address, query=QUERY, every=every)), log


def _with_sweep(live: Live, poll: float) -> tuple[float, str]:
    """The share of a core, in per cent, of a poll a minute and a sweep an hour."""
    usual, look_back.SWEEP_SECONDS = look_back.SWEEP_SECONDS, 0
    sweep = _cpu(live.poll)
    look_back.SWEEP_SECONDS = usual
    return 100 * (poll / 60 + sweep / usual), f"{poll:.2f} s a poll, {sweep:.1f} s a sweep"


def _database(folder: Path) -> Iterator[Result]:
    with create_plant(folder / "plant.clearwell", "UTC") as workspace:
        live, log = _historian(workspace, folder, 2 * DAY_OF_POLLS)
        history = _cpu(live.poll)
        yield Result("SQL: the first poll's history", live.rows_stored / history, "rows/s")
        _polls(live, log, MINUTE, 4)
        share, detail = _with_sweep(live, _polls(live, log, MINUTE))
    yield Result("SQL: 200 tags each minute", share, "% core", at_most=3, detail=detail)


def _log(folder: Path) -> Iterator[Result]:
    path = folder / "scada" / "log.csv"
    path.parent.mkdir()
    path.write_text(",".join(["Time", *TAGS]) + "\n")

    def log(end: pd.Timestamp, seconds: int = 10) -> None:
        with path.open("a") as file:
            for moment in pd.date_range(end=end, periods=seconds, freq="s"):
                file.write(",".join([f"{moment:%Y-%m-%d %H:%M:%S}", *map(str, _values())]) + "\n")

    with create_plant(folder / "plant.clearwell", "UTC") as workspace:
        log(workspace.clock.now().floor("s"), 3600)
        live = Live.of_folder(workspace, path.parent)
        while not live.poll():
            time.sleep(0.5)
        _polls(live, log, pd.Timedelta(seconds=10), 2)
        poll = _polls(live, log, pd.Timedelta(seconds=10))
    yield Result(
        "Log: 200 tags each second, read every 10 s", 100 * poll / 10, "% core", 5, detail=f"{poll:.2f} s a poll"
    )


def _server(folder: Path) -> Iterator[Result]:
    def log(*times: pd.Timestamp) -> None:
        server.write(
            [
                (f"More.{tag}", at, value, "Good", "both")
                for at in times
                for tag, value in zip(TAGS, _values(), strict=True)
            ]
        )

    with running(OpcUa(len(TAGS))) as server, create_plant(folder / "plant.clearwell", "UTC") as workspace:
        log(*pd.date_range(end=workspace.clock.now().floor("s") - MINUTE, periods=120, freq=MINUTE))
        nodes = [Node(f"nsu=urn:plant;s=More.{tag}") for tag in TAGS]
        with closing(Live(workspace, Draft(LinkKind.OPCUA, server.address, nodes=nodes))) as live:
            live.poll()
            _polls(live, log, MINUTE, 4)
            share, detail = _with_sweep(live, _polls(live, log, MINUTE))
    yield Result("OPC UA: 200 tags each minute, encrypted", share, "% core", at_most=3, detail=detail)


def _share(folder: Path) -> Iterator[Result]:
    for count in (876, 8760):
        for hour in range(count):
            (folder / f"{hour}.csv").touch()
        index = FolderIndex(str(folder))
        index.refresh(Progress())
        time.sleep(3)
        index.refresh(Progress())
        index.changed.clear()
        spent = _cpu(lambda: [index.refresh(Progress()) for _ in range(100)])  # noqa: B023
        yield Result(f"Folder: a look at {count:,} old files", spent * 10, "ms", at_most=10)


def _to_alarm(folder: Path) -> Iterator[Result]:
    """From the moment that a row is in the database, with a poll each second, while the models are being trained."""
    workspace = create_plant(folder / "plant.clearwell", "UTC", ChildRunner)
    live, log = _historian(workspace, folder, 3 * DAY_OF_POLLS, "1s")
    live.poll()
    for tag in list_tags(workspace)[:30]:
        set_limit(workspace, Limit(tag.id, Side.ABOVE, (Level(15),)))
    events = queue.SimpleQueue()
    with closing(PlantService(workspace)) as service:
        service.listen(events.put)
        service.start()
        while not workspace.checks.states or service.checking.running:
            time.sleep(0.1)
        now = workspace.clock.now().floor("s")
        log(now - pd.Timedelta(seconds=1))
        Sqlite(folder / "historian.db").insert("history", [(f"{now:%Y-%m-%d %H:%M:%S}", TAGS[0], 30, 192)])
        start = time.perf_counter()  # not sooner, since SQLite keeps a writer waiting while a sweep reads
        while not any(alarm.condition.cause is Cause.BREACH for alarm in open_alarms(workspace)):
            events.get()
        yield Result("A row to its alarm: 200 tags, 30 limits, polled each second", time.perf_counter() - start, "s", 4)


def _room(folder: Path) -> Iterator[Result]:
    """Days of polls, written an hour at a time with no parsing, and packed as a reader does."""
    path, sizes, packing = folder / "plant.clearwell", [], []
    with create_plant(path, "UTC") as workspace:
        plant = workspace.plant
        for _ in range(DAYS):
            for _ in range(24):
                plant.advance_clock(plant.clock.now() + 60 * MINUTE)
                with plant.transaction() as cursor:
                    ids = [begin_import(plant, "db", "db", Source("key", "SQL"), is_poll=True) for _ in range(60)]
                    cursor.execute(_AN_HOUR_OF_POLLS.format(first=ids[0], now=f"{plant.clock.now():%Y-%m-%d %H:%M}"))
                packing.append(_cpu(lambda: pack_polls(plant, "db", ())))
            sizes.append(path.stat().st_size)
        listed = len(list_imports(workspace))
    daily = (sizes[-1] - sizes[1]) / (DAYS - 2)
    each, year = daily / (DAY_OF_POLLS * len(TAGS)), f"{daily * 365 / 1e6:.0f} MB a year"
    yield Result("Growth of the file: 200 tags each minute", each, "B/reading", at_most=8, detail=year)
    yield Result(f"Imports listed after {DAYS * DAY_OF_POLLS:,} polls", listed, "", at_most=DAYS + 1)
    yield Result("Longest packing of polls", max(packing), "s", at_most=1)


_AN_HOUR_OF_POLLS = """
    INSERT INTO readings
    SELECT tag, TIMESTAMP '{now}' - to_minutes(59 - minute), round(10 + random(), 2), 0, {first} + minute
    FROM range(60) minutes(minute), range(1, 201) tags(tag) ORDER BY minute, tag;
    INSERT INTO import_tags SELECT import_id, tag_id, time, time, 1, 0 FROM readings WHERE import_id >= {first};
"""
