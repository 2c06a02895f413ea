"""A copy of a plant file."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path


@dataclass(frozen=True, order=True)
class Backup:
    number: int
    """Orders the backups, since the PC's clock may have jumped between them."""
    made: datetime
    path: Path
