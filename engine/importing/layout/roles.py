"""Tells from a heading what its column holds, where that is not a measurement."""

import re
from enum import StrEnum
from functools import lru_cache

from engine.domain.vocabulary import alphanumeric, resource, whole_pattern

_ASIDE = re.compile(r"[(\[（].*?[)\]）]")


class ColumnRole(StrEnum):
    """Names what a column holds. The values are the keys in words.toml."""

    NONE = ""
    IGNORED = "ignored"
    OTHER_DATE = "other_date"
    LATER_DATE = "later_date"
    SAMPLING_DATE = "sampling_date"
    TIME = "time"
    YEAR = "year"
    MONTH = "month"
    DAY = "day"
    HOUR = "hour"
    MINUTE = "minute"
    ZONE = "zone"
    TAG = "tag"
    VALUE = "value"
    UNIT = "unit"
    LIMIT = "limit"
    SAMPLE_TYPE = "sample_type"
    SAMPLE = "sample"
    SITE = "site"
    QUALIFIER = "qualifier"
    QUALITY = "quality"
    STATUS = "status"
    REMARK = "remark"


TIME_ROLES = (ColumnRole.SAMPLING_DATE, ColumnRole.TIME, ColumnRole.LATER_DATE)
CALENDAR_ROLES = (ColumnRole.YEAR, ColumnRole.MONTH, ColumnRole.DAY, ColumnRole.HOUR, ColumnRole.MINUTE)
FLAG_ROLES = (ColumnRole.QUALIFIER, ColumnRole.QUALITY, ColumnRole.STATUS, ColumnRole.REMARK)


@lru_cache(maxsize=65_536)
def role_of(heading: str) -> ColumnRole:
    if heading == "#":
        return ColumnRole.IGNORED
    word = bare_word(heading)
    if len(word) > 60:
        return ColumnRole.NONE
    return next(
        (ColumnRole(name) for name in resource("words")["roles"] if whole_pattern("roles", name).fullmatch(word)),
        ColumnRole.NONE,
    )


def bare_word(heading: str) -> str:
    """Return a heading's letters and digits, without anything in brackets."""
    return alphanumeric(_ASIDE.sub("", heading[:200]))


def names_a_time(heading: str) -> bool:
    return role_of(heading) in TIME_ROLES + CALENDAR_ROLES
