"""One forecast point taken apart by tag, ready to draw or print."""

import math
from dataclasses import dataclass

import pandas as pd

from engine.domain.display.numbers import format_value
from engine.domain.forecasts import Forecast, InputRole, Threshold
from engine.domain.language import tr
from engine.explanation.wording import (
    SMALLEST_SHOWN,
    caveat,
    describe_base,
    largest_figure,
    main_reason,
    noticeable,
    reason,
    source_name,
)


@dataclass(frozen=True)
class Bar:
    name: str
    role: InputRole
    value: float
    reason: str
    reading: str = ""
    """The tag's own latest value, with its unit."""


@dataclass(frozen=True)
class Waterfall:
    """The parts of one forecast point: `base` plus the bars is `total`, the forecast shown."""

    tag: str
    unit: str
    time: pd.Timestamp
    base_name: str
    base: float
    base_reason: str
    bars: tuple[Bar, ...]
    """The target's own past first, then the rest by size."""
    total_name: str
    total: float
    sentence: str
    noticeable: float
    """The smallest bar that means anything."""
    decimals: int
    """The decimals that all figures share, so that they visibly add up."""
    limit: Threshold | None
    """The limit that is nearest to `total`."""

    def fewer_bars(self, most: int) -> tuple[Bar, ...]:
        """Return the bars, with the smallest summed into one if there are more than `most`."""
        if len(self.bars) <= most:
            return self.bars
        kept, rest = self.bars[: most - 1], self.bars[most - 1 :]
        name = tr("{count} smaller inputs", count=len(rest))
        return *kept, Bar(
            name, InputRole.OTHER_TAG, sum(bar.value for bar in rest), ", ".join(bar.name for bar in rest)
        )

    def amount(self, value: float, *, signed: bool = False) -> str:
        sign = "+" if signed and round(value, self.decimals) else ""
        return f"{value:{sign}z.{self.decimals}f} {self.unit}".strip()

    @property
    def margin(self) -> str:
        """Say how far the point lies from the limit, in the decimals of the other figures."""
        if self.limit is None:
            return ""
        gap = round(self.total - self.limit.value, self.decimals)
        value = f"{self.limit.value:.9g} {self.unit}".strip()
        limit = tr("{value} on the mean", value=value) if self.limit.averaging else value
        if not gap:
            return tr("That is at the limit of {limit}.", limit=limit)
        if gap > 0:
            return tr("That is {gap} above the limit of {limit}.", gap=self.amount(gap), limit=limit)
        return tr("That is {gap} below the limit of {limit}.", gap=self.amount(-gap), limit=limit)

    @property
    def summary(self) -> str:
        """Say what the target's own past gives, apart from what other tags add."""
        sums = {role: [bar.value for bar in self.bars if bar.role is role] for role in InputRole}
        own, others = (self.amount(sum(sums[role]), signed=True) for role in (InputRole.OWN_PAST, InputRole.OTHER_TAG))
        if not sums[InputRole.OTHER_TAG]:
            return tr("No other tag plays a part here.")
        if not sums[InputRole.OWN_PAST]:
            return tr("Other tags add {others} to the starting point. {caveat}", others=others, caveat=caveat())
        return tr(
            "The past of {tag} itself accounts for {own}, and other tags add {others}. {caveat}",
            tag=self.tag,
            own=own,
            others=others,
            caveat=caveat(),
        )


def waterfall(forecast: Forecast, step: int) -> Waterfall:
    """Take apart the point at `forecast.times[step]`."""
    bars = [
        Bar(
            source_name(each.tag, each.role),
            each.role,
            each.values[step],
            reason(forecast, each, step),
            "" if each.latest is None else format_value(each.latest, each.unit),
        )
        for each in forecast.explanation.contributions
    ]
    thresholds = (risk.threshold for risk in forecast.risks)
    return Waterfall(
        tag=forecast.tag,
        unit=forecast.unit,
        time=forecast.times[step],
        base_name=tr("Starting point"),
        base=forecast.explanation.base[step],
        base_reason=describe_base(forecast, step),
        bars=tuple(sorted(bars, key=lambda bar: (bar.role is not InputRole.OWN_PAST, -abs(bar.value)))),
        total_name=tr("Estimate") if forecast.is_estimate else tr("Forecast"),
        total=forecast.median[step],
        sentence=main_reason(forecast, step),
        noticeable=noticeable(forecast, step),
        decimals=decimals_for(largest_figure(forecast, step)),
        limit=min(thresholds, key=lambda each: abs(each.value - forecast.median[step]), default=None),
    )


def decimals_for(largest: float) -> int:
    """Return how many decimals give `largest` two digits."""
    return max(0, 1 - math.floor(math.log10(max(largest, SMALLEST_SHOWN))))
