"""Holds past situations that were like one in question, and says what followed them."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from engine.advice.similarity import CLOSE, VERY_CLOSE
from engine.domain.clock import format_time
from engine.domain.display.numbers import format_number, format_value
from engine.domain.durations import describe_duration
from engine.domain.forecasts import Forecast
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.watching.limits import LimitLine


@dataclass(frozen=True)
class Happening:
    """An alarm, a signed change or a note from the time of a situation."""

    time: pd.Timestamp
    kind: str
    text: str


@dataclass(frozen=True, eq=False)
class Situation:
    origin: pd.Timestamp
    values: pd.DataFrame
    """The step means of the target and then its drivers, before and after, indexed by the time since the origin."""
    distance: float = 0.0
    breached: bool = False
    """Whether the target was in breach at any time in the horizon that followed."""
    happenings: tuple[Happening, ...] = ()

    @property
    def is_close(self) -> bool:
        return self.distance <= CLOSE

    @property
    def likeness(self) -> str:
        if self.distance <= VERY_CLOSE:
            return tr("Very alike")
        return tr("Alike") if self.is_close else tr("Not alike")

    @property
    def then(self) -> pd.Series:
        """Each tag's last value at the origin."""
        return self.values.loc[: pd.Timedelta(0)].ffill().iloc[-1]

    @property
    def followed(self) -> pd.Series:
        """The target's values after the origin, without its gaps."""
        return self.values.iloc[self.values.index > pd.Timedelta(0), 0].dropna()


@dataclass(frozen=True, eq=False)
class Precedents:
    tags: Mapping[str, Tag]
    """The target, and then the drivers that were compared."""
    horizon: pd.Timedelta
    since: pd.Timestamp
    """Where the history that was searched begins."""
    asked: Situation
    found: tuple[Situation, ...]
    limits: tuple[LimitLine, ...] = ()
    forecast: Forecast | None = None
    """The current one, when the situation in question is the present."""

    @property
    def target(self) -> Tag:
        return next(iter(self.tags.values()))

    @property
    def conclusion(self) -> str:
        """Say what followed the close situations, or that there are none."""
        close, span = [each for each in self.found if each.is_close], describe_duration(self.horizon)
        if not self.found:
            return tr("{tag} has too little history before this to compare with.", tag=self.target.name)
        if not close:
            return tr("Nothing in the history is close to this. The nearest situations are no guide to what follows.")
        sentences = [tr("Situations like this one: {count}.", count=len(close))]
        if self.limits:
            breached = sum(each.breached for each in close)
            sentences.append(tr("Followed by a breach within {span}: {count}.", span=span, count=breached))
        followed = pd.concat([each.followed for each in close])
        if len(followed):
            ends = {"lowest": format_number(followed.min()), "highest": format_value(followed.max(), self.target.unit)}
            sentences.append(tr("{tag} then ran from {lowest} to {highest}.", tag=self.target.name, **ends))
        return " ".join(sentences)

    @property
    def basis(self) -> str:
        """Say what was compared with what, and that the plans for the time after were not."""
        compared = tr(
            "Compared: {tags}, over the {span} up to {time}, with the history since {since}.",
            tags=", ".join(self.tags),
            span=describe_duration(-self.asked.values.index[0]),
            time=format_time(self.asked.origin),
            since=f"{self.since:%Y-%m-%d}",
        )
        if planned := [name for name, tag in self.tags.items() if tag.known_ahead]:
            return f"{compared} {tr('What {tags} did afterwards may differ.', tags=', '.join(planned))}"
        return compared

    @property
    def table(self) -> pd.DataFrame:
        """Give each situation that was found as data, the nearest first."""
        rows = [
            (
                each.origin,
                round(each.distance, 3),
                "yes" if each.is_close else "no",
                each.then.iloc[0],
                each.followed.min(),
                each.followed.max(),
                self.target.unit,
                "yes" if each.breached else "no",
                " | ".join(f"{format_time(one.time)} {one.kind}: {one.text}" for one in each.happenings),
            )
            for each in self.found
        ]
        columns = ["origin", "distance", "close", "value", "lowest", "highest", "unit", "breach", "happened"]
        return pd.DataFrame(rows, columns=columns)

    def rows(self) -> tuple[list[str], list[tuple[object, ...]]]:
        """Give the situations that were found in words, as headings and rows."""
        unit, span = f" ({self.target.unit})" if self.target.unit else "", describe_duration(self.horizon)
        values = [heading + unit for heading in (tr("Then"), tr("Lowest after"), tr("Highest after"))]
        headings = [tr("When"), tr("Likeness"), *values, tr("Within {span}", span=span)]
        return headings, [
            (
                each.origin,
                each.likeness,
                *(float(value) for value in (each.then.iloc[0], each.followed.min(), each.followed.max())),
                self._outcome(each),
            )
            for each in self.found
        ]

    def _outcome(self, situation: Situation) -> str:
        if situation.breached:
            return tr("In breach")
        if situation.followed.empty:
            return tr("No readings")
        return tr("No breach") if self.limits else ""
