"""Reads the raw history of a server's variables, page by page.

asyncua's own call stops early where a server uses one continuation point twice, as some do for every page.
"""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import partial

from asyncua import Client, ua

from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.sources.opcua.session import Session
from engine.sources.protocol import SourceError

_END_OF_TIME = datetime(2200, 1, 1, tzinfo=UTC)  # not the present, since the server's clock may be ahead of this PC's
_NODES_AT_ONCE = 25  # a judgement: servers limit how many one request may name, and how many may be left half read
_TOO_MUCH = (ua.StatusCodes.BadNoContinuationPoints, ua.StatusCodes.BadTooManyOperations)
_NO_HISTORY = (
    ua.StatusCodes.BadHistoryOperationUnsupported,
    ua.StatusCodes.BadHistoryOperationInvalid,
    ua.StatusCodes.BadServiceUnsupported,
    ua.StatusCodes.BadNotImplemented,
    ua.StatusCodes.BadNotSupported,
    ua.StatusCodes.BadNotReadable,
    ua.StatusCodes.BadUserAccessDenied,
)
_NOT_JUST_NOW = (
    ua.StatusCodes.BadTimeout,
    ua.StatusCodes.BadResourceUnavailable,
    ua.StatusCodes.BadOutOfMemory,
    ua.StatusCodes.BadCommunicationError,
    ua.StatusCodes.BadServerHalted,
    ua.StatusCodes.BadServerNotConnected,
)
"""What a server says whose history is still starting or out of reach. The poll fails, so that it is asked again."""
_EMPTY_PAGES = 100  # in a row, after which a server is taken to be going round in circles


class History:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.lacking: set[str] = set()
        """The ids of the variables for which the server has said that it keeps none."""

    def pages(
        self, ids: Sequence[str], since: datetime, progress: Progress, *, one_by_one: bool = False
    ) -> Iterator[tuple[str, list[ua.DataValue]]]:
        """Yield each variable's values from `since` on, with its id. `one_by_one` suits a history that may be long."""
        wanted, at_once = [id_ for id_ in ids if id_ not in self.lacking], 1 if one_by_one else _NODES_AT_ONCE
        for first in range(0, len(wanted), at_once):
            group = wanted[first : first + at_once]
            results = self._session.ask(partial(self._read, dict.fromkeys(group), since), progress)
            for id_, result in zip(group, results, strict=True):
                if result.StatusCode.value in _TOO_MUCH and len(group) > 1:
                    continue
                yield from self._follow(id_, result, since, progress)
            refused = [id_ for id_, each in zip(group, results, strict=True) if each.StatusCode.value in _TOO_MUCH]
            yield from self.pages(refused, since, progress, one_by_one=True) if len(group) > 1 else ()

    def _follow(
        self, id_: str, result: ua.HistoryReadResult, since: datetime, progress: Progress
    ) -> Iterator[tuple[str, list[ua.DataValue]]]:
        if result.StatusCode.value in _NOT_JUST_NOW:
            raise _unread(result)
        last, stalled = None, 0
        while True:
            if result.StatusCode.value in _NO_HISTORY:
                self.lacking.add(id_)
            values = getattr(result.HistoryData, "DataValues", None) or []
            stalled = stalled + 1 if not values or values[-1] == last else 0
            if values and not stalled:
                last = values[-1]
                yield id_, values
            if not result.ContinuationPoint:
                return
            if stalled > _EMPTY_PAGES:
                raise SourceError(tr("The server's history of {node} never ends.", node=id_))
            [result] = self._session.ask(partial(self._read, {id_: result.ContinuationPoint}, since), progress)
            if result.StatusCode.is_bad():  # the rest would be passed over
                raise _unread(result)

    async def _read(
        self, points: dict[str, bytes | None], since: datetime, client: Client
    ) -> list[ua.HistoryReadResult]:
        request = ua.HistoryReadParameters()
        request.HistoryReadDetails = ua.ReadRawModifiedDetails(False, since, _END_OF_TIME, 0, False)
        request.TimestampsToReturn = ua.TimestampsToReturn.Source
        request.ReleaseContinuationPoints = False
        request.NodesToRead = [
            ua.HistoryReadValueId(NodeId=self._session.node_id(id_), ContinuationPoint=point)
            for id_, point in points.items()
        ]
        try:
            return await client.uaclient.history_read(request)
        except ua.UaStatusCodeError as refusal:
            if refusal.code not in (*_NO_HISTORY, *_TOO_MUCH):
                raise
            return [ua.HistoryReadResult(StatusCode=ua.StatusCode(refusal.code)) for _ in points]


def _unread(result: ua.HistoryReadResult) -> SourceError:
    return SourceError(tr("The server could not be read: {why}", why=result.StatusCode.name))
