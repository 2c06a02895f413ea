"""Queues parsed files on their way to the plant, on disk once they would take too much memory."""

import pickle
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.importing.results import FileReadings

# This many readings take about 40 MB. It is a judgement: small files need no disk, and large ones never add up.
_READINGS_IN_MEMORY = 2_000_000
# A tag's empty frame takes about as much memory as this many readings.
_READINGS_PER_TAG = 300


class Spool:
    """Queues parsed files. Its scratch file is this process's alone, so no other can plant a pickle in it."""

    def __init__(self) -> None:
        self._in_memory: list[FileReadings] = []
        self._readings = 0
        self._on_disk = 0
        self._scratch: IO[bytes] | None = None

    def add(self, file: FileReadings) -> None:
        self._in_memory.append(file)
        self._readings += sum(len(one.readings) + _READINGS_PER_TAG for one in file.tags)

    def make_room(self) -> None:
        """Move what is in memory to disk if it is much. Called before each parse, so a lone file is never moved."""
        if self._readings > _READINGS_IN_MEMORY:
            with _explained_failures():
                self._scratch = self._scratch or tempfile.TemporaryFile()  # noqa: SIM115
                for file in self._in_memory:
                    pickle.dump(file, self._scratch, protocol=5)
                self._scratch.flush()
            self._on_disk += len(self._in_memory)
            self._in_memory, self._readings = [], 0

    def drain(self) -> Iterator[FileReadings]:
        """Yield the files in the order in which they were added."""
        if self._scratch:
            self.make_room()
            self._scratch.seek(0)
            yield from (pickle.load(self._scratch) for _ in range(self._on_disk))
        yield from self._in_memory

    def close(self) -> None:
        if self._scratch:
            with _explained_failures():
                self._scratch.close()


@contextmanager
def _explained_failures() -> Iterator[None]:
    try:
        yield
    except OSError as failure:
        raise ClearwellError(
            tr(
                "The folder for temporary files could not be written to: {reason}. Import fewer files at a time.",
                reason=failure.strerror,
            )
        ) from None
