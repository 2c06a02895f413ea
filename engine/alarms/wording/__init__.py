"""Alarms, limits and journal entries in plain sentences."""

from engine.alarms.wording.alarms import (
    describe_condition,
    describe_entry,
    describe_particulars,
    describe_point,
    describe_with_note,
)
from engine.alarms.wording.limits import (
    describe_latest,
    describe_limit,
    describe_period,
    describe_preview,
    describe_replay,
    describe_settings,
    describe_standard,
    format_day_start,
)
from engine.alarms.wording.names import amount, describe_state, name_of

__all__ = [
    "amount",
    "describe_condition",
    "describe_entry",
    "describe_latest",
    "describe_limit",
    "describe_particulars",
    "describe_period",
    "describe_point",
    "describe_preview",
    "describe_replay",
    "describe_settings",
    "describe_standard",
    "describe_state",
    "describe_with_note",
    "format_day_start",
    "name_of",
]
