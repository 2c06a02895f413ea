"""Polls a database with one query, whose rows are read by the importer's rules as a long or a wide table."""

import csv
import io
import math
import re
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from engine.domain.errors import NeedsAnswerError
from engine.domain.imports import Source
from engine.domain.language import tr
from engine.domain.links import Link
from engine.domain.progress import Progress
from engine.importing.reader import ReadRequest
from engine.importing.results import FileReadings, TagReadings
from engine.sources.addresses import Login
from engine.sources.instants import as_instant, in_plant_time
from engine.sources.look_back import BEGINNING, LookBack, newest_time
from engine.sources.patience import Patience
from engine.sources.protocol import Batch, Sample, SourceContext, SourceError
from engine.sources.repeats import Repeats
from engine.sources.sql.connections import run_query
from engine.sources.sql.queries import PARTITION, PARTITIONS_QUERY, checked_query, parameters_in

# These are judgements. A usual poll is answered in well under a second, but all of history may need sorting first.
ANSWER_SECONDS = 20
SWEEP_ANSWER_SECONDS = 60
HISTORY_ANSWER_SECONDS = 600
# A usual poll and a sweep aim at so many cells: for 200 tags a minute in a long table, 10 minutes and a day.
_USUAL_CELLS, _SWEEP_CELLS = 8_000, 1_200_000
_LONGEST_SWEEP = pd.Timedelta(days=400)  # a result may come weeks late, or be corrected when its year is filed
_CELLS_PER_BATCH = 400_000  # stored in about a second, so that the alarms are never kept from the plant for long
_ROWS_PER_FETCH = 2_000
_SAMPLE_SPANS = (pd.Timedelta(minutes=5), pd.Timedelta(days=1), pd.Timedelta(days=40))
_SAMPLE_CELLS = 100_000
_MOST_UNKNOWN_CODES = 50
_BITS = (bool, bytes)


@dataclass
class _Fetched:
    """Holds a query's rows as tables of text, on disk if they are many, so that the database is soon let go."""

    spool: "tempfile.SpooledTemporaryFile[bytes]" = field(
        default_factory=lambda: tempfile.SpooledTemporaryFile(_CELLS_PER_BATCH)  # noqa: SIM115
    )
    header: bytes = b""
    sizes: list[int] = field(default_factory=list)
    cells: int = 0
    has_instants: bool = False

    def add(self, headings: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
        self.header = _as_text([headings])
        if len(self.sizes) * _CELLS_PER_BATCH <= self.cells:
            self.sizes.append(0)
        self.sizes[-1] += self.spool.write(_as_text(rows))
        self.cells += len(rows) * len(headings)
        self.has_instants |= any(isinstance(cell, datetime) and cell.tzinfo for cell in rows[0])

    def tables(self) -> Iterator[bytes]:
        """Yield the tables. The last two are one, since a few rows alone may not show what their columns are."""
        self.spool.seek(0)
        for size in filter(None, [*self.sizes[:-2], sum(self.sizes[-2:])]):
            yield self.header + self.spool.read(size)

    def close(self) -> None:
        self.spool.close()


class SqlSource:
    is_arriving = False

    def __init__(self, link: Link, context: SourceContext) -> None:
        self._link, self._context, self._clock = link, context, context.clock
        self._query = checked_query(link.query)  # again, since the plant file may have come from elsewhere
        self._patience, self._repeats = Patience(), Repeats()
        self._look_back = LookBack(_USUAL_CELLS, _SWEEP_CELLS, _LONGEST_SWEEP, short_sweeps=True)
        self._last_table, self._is_up_to_date, self._asked_at = b"", False, 0.0
        self._unknown_codes: dict[str, str] = {}

    @property
    def remark(self) -> str:
        codes = ", ".join(key.partition(":")[2] for key in self._unknown_codes)
        return codes and tr("Unknown quality codes are taken as uncertain: {codes}.", codes=codes)

    def poll(self, progress: Progress) -> Iterator[Batch]:
        is_catching_up, self._is_up_to_date = not self._is_up_to_date, False
        if is_catching_up:  # that may take long, so first a small question shows whether it answers at all
            self._fetch(self._clock.now(), ANSWER_SECONDS, progress, most_cells=1).close()
        if (reached := self._context.ledger.reached) is None:
            with closing(self._fetch(None, HISTORY_ANSWER_SECONDS, progress)) as fetched:
                yield from self._long_batches(fetched, progress)
            return
        yield from self._usual_batches(HISTORY_ANSWER_SECONDS if is_catching_up else ANSWER_SECONDS, progress)
        self._is_up_to_date = True
        if self._look_back.is_sweep_due:
            yield from self._sweep(self._context.ledger.reached or reached, progress)

    def sample(self, progress: Progress) -> Sample:
        notes = [] if parameters_in(self._query) else [tr("The query has no :since, so every poll reads all its rows.")]
        for since in (*(self._clock.now() - span for span in _SAMPLE_SPANS), None):
            seconds = ANSWER_SECONDS if since else SWEEP_ANSWER_SECONDS
            with closing(self._fetch(since, seconds, progress, _SAMPLE_CELLS)) as fetched:
                for table in fetched.tables():
                    read = self._parse(table, fetched.has_instants, progress)
                    return Sample(self._link, read, (*notes, *read.notes))
        empty = tr("The query works, but gives no rows. If it should, check that :since suits its column of times.")
        return Sample(self._link, None, (*notes, empty))

    def close(self) -> None:
        """No connection is kept between polls."""

    def _usual_batches(self, seconds: int, progress: Progress) -> Iterator[Batch]:
        """Yield what a usual poll has that the one before had not. After a long gap it may be much."""
        ledger = self._context.ledger
        assert ledger.reached
        with closing(self._fetch_usual(ledger.reached, seconds, progress)) as fetched:
            if len(fetched.sizes) > 2:
                yield from self._long_batches(fetched, progress)
                return
            for table in fetched.tables():
                if table != self._last_table:
                    read = self._parse_any_codes(table, fetched.has_instants, progress)
                    reached = newest_time(read.tags, self._clock.now(), ledger.reached)
                    yield Batch(self._repeats.without_repeats(read), reached=reached)
                    self._last_table = table
                    self._repeats.note_stored()

    def _sweep(self, reached: pd.Timestamp, progress: Progress) -> Iterator[Batch]:
        """Look far back for late rows. It is fetched and parsed on another thread, so that the usual polls go on."""

        def usual_polls() -> Iterable[Batch]:
            return self._usual_batches(ANSWER_SECONDS, progress) if self._is_poll_due else ()

        look_back, polled = self._look_back, self._last_table
        usual_from, since = look_back.usual.start(reached, self._clock), look_back.begin_sweep(reached, self._clock)
        run = partial(self._run, since, SWEEP_ANSWER_SECONDS, math.inf)
        try:
            fetched = yield from self._patience.call_while(run, SWEEP_ANSWER_SECONDS, progress, usual_polls)
        except SourceError:  # it may only have been too much. The next usual poll tells whether the source is lost.
            return
        with closing(fetched):
            for table in fetched.tables():
                parse = partial(self._parse_any_codes, table, fetched.has_instants)
                read = yield from self._patience.call_while(parse, HISTORY_ANSWER_SECONDS, progress, usual_polls)
                # What a usual poll has brought meanwhile may be a revision, which these older rows must not take back.
                yield Batch(read if self._last_table == polled else _before(read, usual_from))
        look_back.end_sweep(fetched.cells)

    def _long_batches(self, fetched: _Fetched, progress: Progress) -> Iterator[Batch]:
        """Yield many rows in batches, and between them the newest at every interval, so that no alarm has to wait.

        The rows may be in any order, so only the last batch says how far they reach.
        """
        reached, last = self._context.ledger.reached, max(len(fetched.sizes) - 1, 1)
        for number, table in enumerate(fetched.tables(), 1):
            read = self._parse_any_codes(table, fetched.has_instants, progress)
            reached = newest_time(read.tags, self._clock.now(), reached)
            yield Batch(read, reached=reached if number == last else None)
            if number < last and self._is_poll_due:
                since = self._clock.now() - pd.Timedelta(seconds=time.monotonic() - self._asked_at) - _SAMPLE_SPANS[0]
                with closing(self._fetch(since, ANSWER_SECONDS, progress, _CELLS_PER_BATCH)) as newest:
                    for rows in newest.tables():
                        yield Batch(self._parse_any_codes(rows, newest.has_instants, progress))

    @property
    def _is_poll_due(self) -> bool:
        return time.monotonic() - self._asked_at >= self._link.every.total_seconds()

    def _fetch_usual(self, reached: pd.Timestamp, seconds: int, progress: Progress) -> _Fetched:
        """Fetch the usual span, widened until it holds enough rows for the importer to tell what its columns are."""
        span = self._look_back.usual
        while True:
            fetched = self._fetch(span.start(reached, self._clock), seconds, progress)
            if not span.adapt(fetched.cells):
                return fetched
            fetched.close()

    def _fetch(
        self, since: pd.Timestamp | None, seconds: int, progress: Progress, most_cells: float = math.inf
    ) -> _Fetched:
        self._asked_at = time.monotonic()
        return self._patience.call(partial(self._run, since, seconds, most_cells), seconds, progress)

    def _run(self, since: pd.Timestamp | None, seconds: int, most_cells: float, progress: Progress) -> _Fetched:
        start = as_instant(since, self._clock) if since else BEGINNING
        start = start.astimezone(UTC) if self._link.utc else start
        login, fetched = Login(self._link.user, self._context.password), _Fetched()
        run = partial(run_query, self._link.address, login, since=start, seconds=seconds)
        queries = [self._query]
        if PARTITION in self._query:
            with run(PARTITIONS_QUERY) as (_, found):
                names = [name for (name,) in found.fetchmany(_ROWS_PER_FETCH * 10) if re.fullmatch(r"\w+", name)]
            queries = [self._query.replace(PARTITION, name) for name in names]
        for query in queries:
            with run(query) as (headings, found):
                while fetched.cells < most_cells and (rows := found.fetchmany(_ROWS_PER_FETCH)):
                    fetched.add(headings, rows)
                    progress.report(0)
        return fetched

    def _parse_any_codes(self, table: bytes, has_instants: bool, progress: Progress) -> FileReadings:
        """Parse with nobody to ask. A new quality code marks its own readings, and must not hold back all others."""
        while True:
            try:
                read = self._parse(table, has_instants, progress)
            except NeedsAnswerError as asked:
                key = asked.question.key
                is_new = key not in self._unknown_codes and len(self._unknown_codes) < _MOST_UNKNOWN_CODES
                if not (key.startswith("quality:") and is_new):
                    raise
                self._unknown_codes = {**self._unknown_codes, key: "uncertain"}  # another thread may be reading it
            else:
                answers = {key: text for key, text in read.answers.items() if key not in self._unknown_codes}
                return replace(read, answers=answers)

    def _parse(self, table: bytes, has_instants: bool, progress: Progress) -> FileReadings:
        is_utc = self._link.utc or has_instants or "since_ms" in parameters_in(self._query)
        answers = {**self._unknown_codes, **self._link.answers, "encoding": "utf-8"}
        request = ReadRequest(Path(self._link.name), "UTC" if is_utc else self._clock.zone, answers, content=table)
        read = self._context.parse(request, progress)
        if is_utc:
            tags = tuple(TagReadings(one.tag, in_plant_time(one.readings, self._clock)) for one in read.tags)
            read = replace(read, tags=tags, by_wall_clock=False)
        answers = {key: text for key, text in read.answers.items() if key != "encoding"}
        return replace(read, source=Source(read.source.key, "SQL"), answers=answers)


def _before(read: FileReadings, end: pd.Timestamp) -> FileReadings:
    cut = (replace(one, readings=one.readings[one.readings["time"] < end]) for one in read.tags)
    return replace(read, tags=tuple(one for one in cut if len(one.readings)))


def _as_text(rows: Sequence[Sequence[Any]]) -> bytes:
    """Write rows as tab-separated text. A bit is 0 or 1, whether the driver gives it as a truth value or as a byte."""
    text = io.StringIO()
    cells = ([_bit(cell) if isinstance(cell, _BITS) else cell for cell in row] for row in rows)
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(cells)
    return text.getvalue().encode(errors="replace")


def _bit(cell: bool | bytes) -> int | str:
    if isinstance(cell, bool):
        return int(cell)
    return cell[0] if cell in (b"\0", b"\1") else cell.decode(errors="replace")
