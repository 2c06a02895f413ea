"""The tags that the operator watches, keyed by tag id."""

from engine.domain.watches import Watch
from engine.plant.records import Records

WATCHES = Records("watch", Watch)
