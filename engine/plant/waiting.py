"""Records the files whose readings are not in the plant yet, since they wait on an answer or were refused."""

from engine.domain.imports import FileVersion, HeldFile
from engine.plant.records import Records

HELD_FILES = Records("held file", HeldFile)
"""By path."""

DEALT_WITH = Records("folder file", FileVersion)
"""By path, the version of each file in a watched folder that was last imported or set aside."""
