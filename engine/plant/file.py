"""An open plant file: creating, opening with migration, reading and all-or-nothing writing."""

import math
import threading
import time
from collections.abc import Hashable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

import duckdb
import pandas as pd

from engine.domain.clock import PlantClock
from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.plant import schema
from engine.plant.database.connection import (
    connect,
    drop_cached_blocks,
    explained_failures,
    newer_version_error,
    not_a_plant_error,
)
from engine.plant.database.disk_space import has_room
from engine.plant.database.locking import lock_plant
from engine.plant.database.query_cache import QueryCache, Rows

Cursor = duckdb.DuckDBPyConnection

# A checkpoint compresses the end of each changed table afresh, which costs more than a poll's own writes. This is a
# judgement of how much routine work a copy of the file alone, without its log, may lack.
ROUTINE_CHECKPOINT_SECONDS = 300


class PlantFile:
    """An open plant file, which any thread may read at any time, and one may write at a time."""

    def __init__(self, path: Path, connection: Cursor, clock: PlantClock, resources: ExitStack) -> None:
        self.path = path
        self.clock = clock
        self._connection = connection
        self._resources = resources
        self._write_lock = threading.Lock()
        self._this_thread = threading.local()
        self._cursors, self._cursors_lock = 0, threading.Lock()
        self._cache = QueryCache()
        self._checkpointed = time.monotonic()

    @classmethod
    def create(cls, path: Path, zone: str | None = None) -> Self:
        PlantClock(zone)
        check_new_path(path)
        # Built under another name, so that a crash never leaves half a plant.
        draft = path.with_name(path.name + ".new")
        with explained_failures(path):
            remove_database(draft)
            with connect(draft) as connection:
                connection.execute(schema.VERSION_TABLE)
                connection.execute("INSERT INTO plant VALUES (0, ?, 0)", [zone])
                _migrate(connection, 0)
            remove_database(path)  # a log left by a deleted plant of this name would be replayed into the new one
            draft.rename(path)
        return cls.open(path)

    @classmethod
    def open(cls, path: Path) -> Self:
        check_exists(path)
        with lock_plant(path) as resources:
            version = _format_version(path)
            connection = resources.enter_context(connect(path))
            with explained_failures(path):
                _migrate(connection, version)
                [(zone, ahead)] = connection.execute("SELECT zone, clock_ahead_seconds FROM plant").fetchall()
            return cls(path, connection, PlantClock(zone, pd.Timedelta(seconds=ahead)), resources.pop_all())

    def close(self) -> None:
        with self._write_lock:
            self._resources.close()
            self._cache.clear()

    @contextmanager
    def cursor(self) -> Iterator[Cursor]:
        """Give a cursor for reading. Inside a transaction it sees that transaction's writes."""
        with explained_failures(self.path):
            if writing := self._open_transaction():
                yield writing
            else:
                with self._counted(), self._connection.cursor() as cursor:
                    yield cursor

    def rows(self, query: str, parameters: Sequence[object] = ()) -> Rows:
        with self.cursor() as cursor:
            return cursor.execute(query, parameters).fetchall()

    def cached_rows(self, topic: str, query: str, parameters: Sequence[Hashable] = ()) -> Rows:
        """Give rows that every check asks for again. Whatever alters them must name `topic` in its transaction."""
        return self._cache.get(topic, (query, *parameters), lambda: self.rows(query, parameters))

    @contextmanager
    def transaction(self, *topics: str, routine: bool = False) -> Iterator[Cursor]:
        """Keep all that this thread writes inside, or none of it. Inner transactions join the outer one.

        `topics` are those of the cached rows that it alters. `routine` work, which would be done again if it were
        lost, may stay in the write-ahead log for some minutes. It survives a crash there all the same.
        """
        if outer := self._open_transaction():
            self._cache.begin_change(topics)
            yield outer
            return
        with self._write_lock, self.cursor() as cursor:
            cursor.begin()
            self._this_thread.transaction = cursor
            self._cache.begin_change(topics)
            try:
                yield cursor
                cursor.commit()  # not reached after an error: closing the cursor rolls back
            finally:
                self._this_thread.transaction = None
                self._cache.end_changes()
            if not routine or time.monotonic() - self._checkpointed >= ROUTINE_CHECKPOINT_SECONDS:
                self._checkpoint(cursor)

    def advance_clock(self, to: pd.Timestamp) -> None:
        """Wind a simulated plant's clock forward, never back."""
        seconds = math.ceil((to - self.clock.now() + self.clock.ahead).total_seconds())
        if seconds > self.clock.ahead.total_seconds():
            with self.transaction() as cursor:
                cursor.execute("UPDATE plant SET clock_ahead_seconds = ?", [seconds])
            self.clock = replace(self.clock, ahead=pd.Timedelta(seconds=seconds))

    def release_memory(self) -> None:
        """Give back most of the memory that past queries have filled, unless one is running."""
        with self._cursors_lock, explained_failures(self.path):
            if not self._cursors:
                drop_cached_blocks(self._connection)

    @contextmanager
    def _counted(self) -> Iterator[None]:
        with self._cursors_lock:
            self._cursors += 1
        try:
            yield
        finally:
            with self._cursors_lock:
                self._cursors -= 1

    def _checkpoint(self, cursor: Cursor) -> None:
        self._cache.clear()  # so that the answers to questions which nobody asks any more cannot pile up
        if not has_room(self.path):
            return  # DuckDB gives up on the file after a checkpoint that fails, but not after a write to its log
        # Refused while another thread still reads the older state. The log keeps the change until the next one.
        with suppress(duckdb.TransactionException):
            cursor.execute("CHECKPOINT")
            self._checkpointed = time.monotonic()

    def _open_transaction(self) -> Cursor | None:
        return getattr(self._this_thread, "transaction", None)


def check_exists(path: Path) -> None:
    if not path.is_file():
        raise ClearwellError(tr("There is no plant at {file}. Check the name, or import a file to it.", file=path))


def check_new_path(path: Path) -> None:
    if path.exists():
        raise ClearwellError(tr("{file} already exists. Choose another name.", file=path))
    if not path.absolute().parent.is_dir():
        raise ClearwellError(tr("The folder {folder} does not exist.", folder=path.parent))


def remove_database(path: Path) -> None:
    path.unlink(missing_ok=True)
    write_ahead_log(path).unlink(missing_ok=True)


def write_ahead_log(path: Path) -> Path:
    return path.with_name(path.name + ".wal")


def _format_version(path: Path) -> int:
    """Read the file's format version without writing, so that a file which is refused stays untouched."""
    try:
        with connect(path, read_only=True) as connection, explained_failures(path):
            [(version,)] = connection.execute("SELECT format_version FROM plant").fetchall()
    except (duckdb.CatalogException, duckdb.BinderException, ValueError):
        raise not_a_plant_error(path) from None
    if version > len(schema.MIGRATIONS):
        raise newer_version_error(path)
    return version


def _migrate(connection: Cursor, version: int) -> None:
    if steps := schema.MIGRATIONS[version:]:
        connection.begin()
        for step in steps:
            connection.execute(step)
        connection.execute("UPDATE plant SET format_version = ?", [len(schema.MIGRATIONS)])
        connection.commit()
        connection.execute("CHECKPOINT")
