"""Dataclasses and times in the forms that the plant file keeps: JSON text and naive UTC."""

import json
from datetime import datetime
from functools import cache
from typing import TypeVar
from zoneinfo import ZoneInfo

import cattrs
import numpy as np
import pandas as pd

T = TypeVar("T")


def to_json(record: object) -> str:
    return json.dumps(_converter(ZoneInfo("UTC")).unstructure(record), ensure_ascii=False, default=np.generic.item)


def from_json(text: str, kind: type[T], tz: ZoneInfo) -> T:
    """Fields that the text lacks take their defaults, so a new field with a default needs no migration."""
    return _converter(tz).structure(json.loads(text), kind)


def to_stored_time(time: pd.Timestamp) -> datetime:
    return time.tz_convert(None).to_pydatetime(warn=False)


def from_stored_times(times: np.ndarray, tz: ZoneInfo) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(times).as_unit("us").tz_localize("UTC").tz_convert(tz)


@cache
def _converter(tz: ZoneInfo) -> cattrs.Converter:
    converter = cattrs.Converter()
    converter.register_unstructure_hook(pd.Timestamp, lambda time: time.tz_convert("UTC").isoformat())
    converter.register_structure_hook(pd.Timestamp, lambda text, _: pd.Timestamp(text).tz_convert(tz))
    converter.register_unstructure_hook(pd.Timedelta, pd.Timedelta.total_seconds)
    converter.register_structure_hook(pd.Timedelta, lambda seconds, _: pd.Timedelta(microseconds=round(seconds * 1e6)))
    return converter
