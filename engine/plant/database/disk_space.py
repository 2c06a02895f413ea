"""Tells whether a plant's disk has room for large writes, so that none of them takes what the monitoring needs."""

import shutil
from pathlib import Path

# A checkpoint may rewrite 122,880 forecasts at once, which is the most that routine work needs.
RESERVE_BYTES = 250 * 2**20


def has_room(path: Path, size: int = 0) -> bool:
    """Tell whether the disk that holds `path` could take `size` more bytes, and still have its reserve."""
    try:
        return shutil.disk_usage(path.absolute().parent).free >= size + RESERVE_BYTES
    except OSError:
        return True  # some shares do not say, and a write that fails is explained anyway
