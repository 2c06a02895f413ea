"""Words an alarm that still stands by how things are now, and not by how bad they once were."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from engine.alarms.wording.alarms import describe_condition
from engine.alarms.wording.names import amount, digits_apart
from engine.domain.clock import format_time
from engine.domain.display.numbers import format_number
from engine.domain.forecasts import Side
from engine.domain.language import tr, translatable
from engine.domain.measurements.flags import DOUBTFUL, flag_title
from engine.domain.measurements.readings import Qualifier
from engine.domain.measurements.tags import Tag
from engine.domain.watching.alarms import Alarm, Cause
from engine.domain.watching.limits import Basis, outward

_PRESENT = pd.Timedelta(hours=2)  # a judgement: an older reading is given with its time, and not as how things are
_BEYOND = {
    Side.ABOVE: translatable("{reading}, above {bound} ({limit}), since {time}."),
    Side.BELOW: translatable("{reading}, below {bound} ({limit}), since {time}."),
}


@dataclass(frozen=True)
class LastReading:
    time: pd.Timestamp
    value: float
    unit: str
    qualifier: Qualifier = Qualifier.EXACT
    date_only: bool = False
    doubt: str = ""
    """The name of its gravest flag."""

    @classmethod
    def among(cls, readings: pd.DataFrame, tag: Tag) -> Self | None:
        """Take the last of some flagged readings."""
        if readings.empty:
            return None
        last = readings.iloc[-1]
        doubt = flag_title(flags) if (flags := int(last["flags"]) & DOUBTFUL) else ""
        return cls(last["time"], last["value"], tag.unit, Qualifier(last["qualifier"]), bool(last["date_only"]), doubt)

    @property
    def figure(self) -> str:
        return self.qualifier.marking(self.value, format_number(self.value))

    @property
    def text(self) -> str:
        return f"{self.figure} {self.unit}".strip()

    @property
    def when(self) -> str:
        return f"{self.time:%Y-%m-%d}" if self.date_only else format_time(self.time)


def brief_time(time: pd.Timestamp, now: pd.Timestamp) -> str:
    """Write a time of today without its date."""
    return f"{time:%H:%M}" if time.date() == now.date() else format_time(time)


def describe_standing(alarm: Alarm, present: LastReading | None, now: pd.Timestamp) -> str:
    """Lead a standing breach with the present value. Any other alarm keeps its usual words."""
    breach, limit = alarm.condition, alarm.condition.limit
    is_standing_breach = breach.cause is Cause.BREACH and alarm.active and not alarm.withdrawn
    if not (is_standing_breach and present and limit) or limit.averaging or limit.basis is Basis.UNUSUAL:
        return describe_condition(breach, now)
    if present.unit != limit.unit or (breach.by_itself and present.value != breach.value):  # an earlier sample's alarm
        return describe_condition(breach, now)
    digits = digits_apart(present.value, limit.value)
    stated = {
        "tag": breach.subject,
        "value": present.qualifier.marking(present.value, amount(present.value, limit.unit, digits)),
    }
    is_present = not present.date_only and abs(now - present.time) <= _PRESENT
    values = {
        "reading": tr("{tag} is {value}", **stated)
        if is_present
        else tr("{tag} last read {value} ({when})", when=present.when, **stated),
        "bound": amount(limit.value, limit.unit, max(digits, 6)),
        "limit": limit.title(),
        "time": f"{breach.started:%Y-%m-%d}" if present.date_only else brief_time(breach.started, now),
    }
    sign = outward(limit.side)
    if sign * (present.value - limit.value) > 0:
        sentences = [tr(_BEYOND[limit.side], **values)]
    else:
        sentences = [tr("{reading}. Its breach of {bound} ({limit}), since {time}, has yet to clear.", **values)]
    if breach.value is not None and sign * (breach.value - present.value) > 0:
        worst = Qualifier(sign * breach.open_ended).mark + amount(breach.value, limit.unit, digits)
        sentences.append(tr("At its worst: {value}.", value=worst))
    if present.doubt:
        sentences.append(tr("The reading is doubtful: {reason}.", reason=present.doubt))
    return " ".join(sentences)
