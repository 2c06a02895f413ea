"""Converts dataclasses, times and marks to and from the forms that the plant file keeps: JSON, naive UTC and bits."""

import json
from collections.abc import Sequence
from datetime import date, datetime
from functools import cache
from typing import TypeVar
from zoneinfo import ZoneInfo

import cattrs
import numpy as np
import pandas as pd

from engine.domain.watching.limits import Averaging, Calendar

T = TypeVar("T")

DATE_ONLY_BIT = 16
_MARKS = ("qualifier", "quality", "date_only")


def to_json(record: object) -> str:
    return json.dumps(_converter(ZoneInfo("UTC")).unstructure(record), ensure_ascii=False, default=np.generic.item)


def from_json(text: str, kind: type[T], tz: ZoneInfo) -> T:
    """Rebuild a record. Missing fields take their defaults, so a new field with a default needs no migration."""
    return _converter(tz).structure(json.loads(text), kind)


def to_stored_time(time: pd.Timestamp | None) -> datetime | None:
    return None if time is None else time.tz_convert(None).to_pydatetime(warn=False)


def from_stored_times(times: np.ndarray | Sequence[datetime], tz: ZoneInfo) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(times).as_unit("us").tz_localize("UTC").tz_convert(tz)


def to_marks(readings: pd.DataFrame) -> np.ndarray:
    """Pack marks into bits: 1 above a limit or 3 below, 4 uncertain or 8 bad, and 16 for a date with no time."""
    qualifier, quality, date_only = (readings[name].to_numpy(np.int8) for name in _MARKS)
    return (qualifier & 3) + 4 * quality + DATE_ONLY_BIT * date_only


def from_marks(marks: np.ndarray) -> dict[str, np.ndarray]:
    bits = marks.astype(np.int8)
    return dict(zip(_MARKS, (((bits + 1) & 3) - 1, (bits >> 2) & 3, bits >= DATE_ONLY_BIT), strict=True))


@cache
def _converter(tz: ZoneInfo) -> cattrs.Converter:
    converter = cattrs.Converter()
    converter.register_unstructure_hook(pd.Timestamp, lambda time: time.tz_convert("UTC").isoformat())
    converter.register_structure_hook(pd.Timestamp, lambda text, _: pd.Timestamp(text).tz_convert(tz))
    converter.register_unstructure_hook(pd.Timedelta, pd.Timedelta.total_seconds)
    converter.register_structure_hook(pd.Timedelta, lambda seconds, _: pd.Timedelta(microseconds=round(seconds * 1e6)))
    converter.register_unstructure_hook_func(lambda kind: kind is date, date.isoformat)
    converter.register_structure_hook_func(lambda kind: kind is date, lambda text, _: date.fromisoformat(text))
    converter.register_structure_hook(
        Averaging, lambda it, _: Calendar(it) if isinstance(it, str) else it and converter.structure(it, pd.Timedelta)
    )
    return converter
