"""Polls the present values of an OPC UA server's variables, and fills in what lay between from its history."""

import math
import time
from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from asyncua import Client, ua

from engine.domain.imports import Source
from engine.domain.language import tr
from engine.domain.links import Link, Node
from engine.domain.measurements.readings import Quality, make_readings
from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.domain.quantities.parameters import recognise_place
from engine.domain.quantities.tag_units import new_tag
from engine.importing.results import FileReadings, TagReadings
from engine.sources.instants import as_instant, in_plant_time
from engine.sources.look_back import BEGINNING, LookBack, newest_time
from engine.sources.opcua.browsing import NODES_AT_ONCE, described, stated_units
from engine.sources.opcua.history import History
from engine.sources.opcua.session import Session
from engine.sources.protocol import Batch, Sample, SourceContext, SourceError
from engine.sources.repeats import Repeats

# These are judgements. A usual poll and a sweep aim at so many values, which take about 30 µs each to decode.
_USUAL_VALUES, _SWEEP_VALUES = 1_000, 100_000
_VALUES_PER_BATCH = 100_000
# A value that keeps its time stamp for this long is stored again, as still standing, or it would look overdue.
STEADY_SECONDS = 55
UNITS_SECONDS = 55  # so a poll each minute always asks for the units, and a faster one seldom does
_NAMES_SHOWN = 5
_SERVER_TIME = ua.NodeId(ua.Int32(ua.ObjectIds.Server_ServerStatus_CurrentTime))
_MISSING = (ua.StatusCodes.BadNodeIdUnknown, ua.StatusCodes.BadNodeIdInvalid, ua.StatusCodes.BadUserAccessDenied)
_LAYOUT = Source("opcua", "OPC UA")
_EPOCH, _MILLISECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(milliseconds=1)

_Series = dict[int, tuple[float, Quality]]
"""One variable's values by the millisecond. A value is NaN where the server gave only a status."""


class _Present(NamedTuple):
    """Holds a variable's present value, as the server stamped it, and when it was last stored."""

    stamp: datetime | None
    value: float
    quality: Quality
    stored_at: float


class OpcUaSource:
    is_arriving = False

    def __init__(self, link: Link, context: SourceContext) -> None:
        self._link, self._context, self._clock = link, context, context.clock
        self._tags = {node.id: _tag_of(node) for node in link.nodes}
        self._session = Session(link, context)
        self._history, self._look_back = History(self._session), LookBack(_USUAL_VALUES, _SWEEP_VALUES)
        self._repeats, self._present = Repeats(), dict[str, _Present]()
        self._missing: list[str] = []
        self._is_up_to_date = False
        self._in_other_units: list[Node] = []
        self._units_asked_at = -math.inf

    @property
    def remark(self) -> str:
        names = _some(self._tags[id_].name for id_ in self._missing)
        changed = _some(f"{node.name} ({node.unit})" for node in self._in_other_units)
        remarks = (
            names and tr("The server no longer offers: {names}.", names=names),
            changed and tr("These have a new unit, and wait until the source is saved again: {names}.", names=changed),
        )
        return " ".join(filter(None, remarks))

    def poll(self, progress: Progress) -> Iterator[Batch]:
        ledger, look_back = self._context.ledger, self._look_back
        is_catching_up, self._is_up_to_date = not self._is_up_to_date, False
        since = ledger.reached and look_back.usual.start(ledger.reached, self._clock)
        if is_catching_up or time.monotonic() - self._units_asked_at >= UNITS_SECONDS:
            self._drop_other_units(progress)
        if is_catching_up or since is None:
            self._history.lacking.clear()
            yield from self._long_history(since, progress)
        else:
            yield from self._latest(since, progress)
            if ledger.reached and look_back.is_sweep_due and self._history.lacking != self._tags.keys():
                since = look_back.begin_sweep(ledger.reached, self._clock)
                look_back.end_sweep((yield from self._long_history(since, progress)))
        self._is_up_to_date = True

    def sample(self, progress: Progress) -> Sample:
        with closing(Session(self._link, self._context, may_pin=True)) as session:
            nodes = session.ask(partial(described, session, self._link.nodes), progress)
            link, self._tags = replace(session.link, nodes=nodes), {node.id: _tag_of(node) for node in nodes}
            fresh, _ = self._read_present(session, progress)
            history = History(session)
            for _ in history.pages(list(self._tags), datetime.now(UTC), progress):
                progress.check()
        notes = [
            tr("The connection is encrypted, to the certificate {fingerprint}.", fingerprint=link.certificate)
            if link.encrypted
            else tr("The connection is not encrypted."),
            self.remark,
        ]
        if empty := _some(tag.name for id_, tag in self._tags.items() if id_ not in (*fresh, *self._missing)):
            notes.append(tr("These have no number just now: {names}.", names=empty))
        if lacking := _some(tag.name for id_, tag in self._tags.items() if id_ in history.lacking):
            notes.append(tr("The server keeps no history of these, so gaps cannot be filled: {names}.", names=lacking))
        return Sample(link, self._as_readings(fresh), tuple(filter(None, notes)))

    def close(self) -> None:
        self._session.close()

    def _drop_other_units(self, progress: Progress) -> None:
        """Stop reading a variable whose unit has changed. Nothing tells from when, so nothing can be converted."""
        nodes = self._link.nodes
        units = self._session.ask(partial(stated_units, self._session, [node.id for node in nodes]), progress)
        now = {node: replace(node, unit=units.get(node.id, node.unit)) if node.unit else node for node in nodes}
        self._in_other_units = [stated for node, stated in now.items() if stated != node]
        self._tags = {node.id: self._tags.get(node.id) or _tag_of(node) for node in nodes if now[node] == node}
        self._missing, self._units_asked_at = [id_ for id_ in self._missing if id_ in self._tags], time.monotonic()
        if not self._tags:
            raise SourceError(self.remark)

    def _read_present(self, session: Session, progress: Progress) -> tuple[dict[str, _Series], dict[str, _Present]]:
        """Return the present values that are to be stored, and what to remember once they are."""
        server_time, *values = session.ask(partial(_read_values, session, list(self._tags)), progress)
        now = server_time.Value.Value if server_time.Value and server_time.Value.Value else datetime.now(UTC)
        by_id = dict(zip(self._tags, values, strict=True))
        self._missing = [id_ for id_, each in by_id.items() if each.StatusCode and each.StatusCode.value in _MISSING]
        if self._missing and len(self._missing) == len(by_id):
            raise SourceError(self.remark)
        fresh, present = {}, {}
        for id_, found in by_id.items():
            before, number = self._present.get(id_), _number(found)
            # A failed instrument has a status and no number. Its last number, marked bad, shows that at once.
            value = before.value if before and math.isnan(number) and _quality(found) else number
            latest = _Present(_stamp(found), value, _quality(found), time.monotonic())
            is_steady = before is not None and before[:3] == latest[:3]
            if math.isnan(value) or (before and is_steady and latest.stored_at - before.stored_at < STEADY_SECONDS):
                continue
            has_own_time = latest.stamp and not (before and before.stamp == latest.stamp)
            stamp = latest.stamp if latest.stamp and has_own_time else now
            fresh[id_], present[id_] = {_milliseconds(stamp): (value, latest.quality)}, latest
        return fresh, present

    def _latest(self, since: pd.Timestamp, progress: Progress) -> Iterator[Batch]:
        """Yield the present values that are news, with what those variables did since a little before the last poll."""
        fresh, present = self._read_present(self._session, progress)
        if not fresh:
            return
        recent = defaultdict[str, _Series](dict)
        for id_, values in self._history.pages(list(fresh), as_instant(since, self._clock), progress):
            recent[id_] |= _series(values)
        self._look_back.usual.adapt(sum(map(len, recent.values())))
        read = self._as_readings({id_: recent[id_] | series for id_, series in fresh.items()})
        yield Batch(self._repeats.without_repeats(read), reached=self._reach(read, self._context.ledger.reached))
        self._repeats.note_stored()
        self._present |= present

    def _long_history(self, since: pd.Timestamp | None, progress: Progress) -> Generator[Batch, None, int]:
        """Yield all the variables' history in batches, and return how many values it held.

        The present values come first and then at every interval, so that no alarm waits for years of history. Only the
        last batch says how far the source has been read, which is as far as it had come at the start.
        """
        start, every = as_instant(since, self._clock) if since else BEGINNING, self._link.every.total_seconds()
        reached = self._reach((yield from self._present_alone(progress)), self._context.ledger.reached)
        gathered, size, count, looked_at = defaultdict[str, _Series](dict), 0, 0, time.monotonic()
        for id_, values in self._history.pages(list(self._tags), start, progress, one_by_one=True):
            gathered[id_] |= _series(values)
            size, count = size + len(values), count + len(values)
            if size >= _VALUES_PER_BATCH:
                yield Batch(self._as_readings(gathered))
                gathered, size = defaultdict(dict), 0
            if time.monotonic() > looked_at + every:
                yield from self._present_alone(progress)
                looked_at = time.monotonic()
        read = self._as_readings(gathered)
        yield Batch(read, reached=reached or self._reach(read, None))
        return count

    def _present_alone(self, progress: Progress) -> Generator[Batch, None, FileReadings]:
        fresh, present = self._read_present(self._session, progress)
        read = self._as_readings(fresh)
        if read.tags:
            yield Batch(read)
        self._present |= present
        return read

    def _reach(self, read: FileReadings, before: pd.Timestamp | None) -> pd.Timestamp | None:
        return newest_time(read.tags, self._clock.now(), before)

    def _as_readings(self, series: Mapping[str, _Series]) -> FileReadings:
        frames = ((id_, _frame(values)) for id_, values in series.items())
        tags = (TagReadings(self._tags[id_], in_plant_time(frame, self._clock)) for id_, frame in frames if len(frame))
        return FileReadings(_LAYOUT, tuple(tags), (), (), (), {}, by_wall_clock=False)


async def _read_values(session: Session, ids: Sequence[str], client: Client) -> list[ua.DataValue]:
    nodes = [ua.ReadValueId(node, ua.AttributeIds.Value) for node in (_SERVER_TIME, *map(session.node_id, ids))]
    values = []
    for first in range(0, len(nodes), NODES_AT_ONCE):
        request = ua.ReadParameters(0, ua.TimestampsToReturn.Source, nodes[first : first + NODES_AT_ONCE])
        values += await client.uaclient.read(request)
    return values


def _tag_of(node: Node) -> Tag:
    return replace(new_tag(node.name, node.unit), place=recognise_place(node.name), imported_as=(node.name,))


def _series(values: Iterable[ua.DataValue]) -> _Series:
    return {_milliseconds(stamp): (_number(each), _quality(each)) for each in values if (stamp := _stamp(each))}


def _frame(series: _Series) -> pd.DataFrame:
    """Make readings in UTC. A bad status with no number takes the number before it, as a present value does."""
    rows, last = [], math.nan
    for moment, (value, quality) in sorted(series.items()):
        last = last if math.isnan(value) and quality else value
        if not math.isnan(last):
            rows.append((moment * 1000, last, quality))
    moments, values, qualities = zip(*rows, strict=True) if rows else ((), (), ())
    times = pd.DatetimeIndex(np.array(moments, np.int64), dtype="datetime64[us, UTC]")
    return make_readings(times, values, quality=qualities)


def _stamp(found: ua.DataValue) -> datetime | None:
    """Return a value's own time. A device whose clock was never set gives 1601 or 1970, which is none."""
    stamps = (found.SourceTimestamp, found.ServerTimestamp)
    return next((stamp for stamp in stamps if stamp and BEGINNING.year + 10 < stamp.year < 2200), None)


def _milliseconds(stamp: datetime) -> int:
    return (stamp - _EPOCH) // _MILLISECOND


def _number(found: ua.DataValue) -> float:
    if found.Value is None or not isinstance(value := found.Value.Value, int | float) or not math.isfinite(value):
        return math.nan
    is_single = found.Value.VariantType == ua.VariantType.Float
    return float(str(np.float32(value))) if is_single else float(value)  # or 0.1 would be 0.10000000149, past a limit


def _quality(found: ua.DataValue) -> Quality:
    return Quality(min(found.StatusCode.value >> 30, Quality.BAD)) if found.StatusCode else Quality.GOOD


def _some(names: Iterable[str]) -> str:
    listed = list(names)
    return ", ".join([*listed[:_NAMES_SHOWN], "…"] if len(listed) > _NAMES_SHOWN else listed)
