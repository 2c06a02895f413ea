"""A note is what someone wrote in the logbook about a moment or a span of time."""

from dataclasses import dataclass

import pandas as pd

from engine.domain.clock import format_span


@dataclass(frozen=True)
class Note:
    """The latest version of a note. An edit makes a new version, and nothing is ever erased."""

    text: str
    start: pd.Timestamp
    end: pd.Timestamp | None
    """None for a note about one moment."""
    tag_ids: tuple[int, ...]
    """Empty for a note about the whole plant."""
    by: str
    """Who signed this version."""
    written_at: pd.Timestamp
    id: int = 0
    withdrawn: bool = False
    """It was struck out, so only the logbook still shows it."""
    earlier: "tuple[Note, ...]" = ()
    """The versions before this one, the oldest first."""

    @property
    def author(self) -> str:
        """Who first wrote it."""
        return self.earlier[0].by if self.earlier else self.by

    @property
    def signers(self) -> str:
        """The author, and anyone else who has changed it since."""
        return ", ".join(dict.fromkeys(version.by for version in (*self.earlier, self)))

    @property
    def when(self) -> str:
        return format_span(self.start, self.end)
