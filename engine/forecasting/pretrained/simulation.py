"""Random series that behave like water measurements. Every range is a judgement, and none is fitted to real data."""

import numpy as np
from scipy.signal import lfilter

from engine.models.protocol import Array

_CYCLES = (1, 2, 3, 4, 6, 6, 6, 7, 7, 7, 7, 8, 12, 24, 24, 24, 24, 48, 48, 96, 96, 144)
"""The rows in a day or week at common steps. The commoner ones are listed more than once."""


class Simulator:
    def __init__(self, seed: int, rows: int) -> None:
        self._random = np.random.default_rng(seed)
        self._rows = rows

    def series(self) -> tuple[Array, int]:
        """Draw a series as an instrument would give it. Also return the number of rows in its day or week."""
        cycle = int(self._random.choice(_CYCLES))
        volatility = self._volatility(0.8)
        values = self._process(volatility)
        if cycle > 1 and self._chance(0.3 if cycle == 7 else 0.75):
            values += self._wave(cycle, volatility, wanders=False)
        if self._chance(0.3):
            values += self._wave(self._between(3, 50), volatility, wanders=self._chance(0.6))
        if self._chance(0.15):
            values += self._pulses(cycle if cycle > 3 and self._chance(0.4) else self._between(3, 30)) * _move(values)
        return self._measured(values, volatility), cycle

    def _process(self, volatility: Array) -> Array:
        """Draw a wandering level with, by chance, trends, passing upsets, a hunting controller, storms and shifts."""
        values = _decay(self._shocks() * volatility, self._between(4, 1000))
        if self._chance(0.5):
            lag = self._between(0.3, 5)
            values = _smooth(values, lag) * np.sqrt(1 + lag)
        if self._chance(0.25):
            values += np.cumsum(self._drift(self._between(5, 200))) * self._between(0.03, 0.6)
        if self._chance(0.65):
            upsets = _decay(self._shocks() * self._like(volatility), self._between(0.7, 12))
            values += _smooth(upsets, self._between(0.1, 2)) * self._between(0.4, 6)
        if self._chance(0.15):
            damping, turn = self._random.uniform(0.6, 0.95), 2 * np.pi / self._between(3, 30)
            hunting = lfilter([1], [1, -2 * damping * np.cos(turn), damping**2], self._shocks() * volatility)
            values += hunting / hunting.std() * self._between(1, 6)
        if self._chance(0.45):
            values += self._storms()
        if self._chance(0.3):
            jumps = self._events(0.001, 0.01) * self._random.normal(size=self._rows)
            values += np.cumsum(jumps) * self._between(3, 20)
        return values

    def _storms(self) -> Array:
        sizes = self._random.lognormal(0, 0.9, self._rows) * self._between(2, 25) * (1 if self._chance(0.75) else -1)
        rises, fade = _smooth(self._events(0.004, 0.06) * sizes, self._between(0.1, 2.5)), self._between(1, 20)
        storms = _decay(rises, fade) + self._random.uniform(0, 0.4) * _decay(rises, 5 * fade)
        return storms * (1 + self._random.uniform(0, 0.3) * self._drift(1))

    def _wave(self, period: float, volatility: Array, wanders: bool) -> Array:
        """Draw a cycle whose size and shape change slowly. A tide's phase also wanders."""
        random = self._random
        phase = 2 * np.pi * np.arange(self._rows) / period
        if wanders:
            phase += self._between(0.1, 2) * self._drift(period * self._between(2, 20))
        bluntness, changeable = self._between(0.7, 3), self._between(0.03, 0.8)
        wave = np.full(self._rows, random.uniform(-1, 1) * self._chance(0.4))
        for harmonic in range(1, int(min(6, period / 2)) + 1):
            size = random.normal() / harmonic**bluntness if harmonic > 1 else 1
            shift = random.uniform(0, 2 * np.pi) + changeable * self._drift(period * self._between(2, 30))
            wave += size * np.sin(harmonic * phase + shift)
        strength = np.exp(random.uniform(0.05, 0.7) * self._drift(period * self._between(0.7, 30)))
        return wave * strength * self._between(0.3, 10) * np.sqrt(period / 6) * (volatility if self._chance(0.4) else 1)

    def _pulses(self, period: float) -> Array:
        """Draw short kicks at regular times, as from a tide or a backwash, which come and go in spells."""
        turns = np.arange(self._rows + 1) / period + self._random.random()
        spells = np.maximum(self._drift(period * self._between(3, 30)) + self._random.uniform(0, 1.5), 0)
        kicks = np.diff(np.floor(turns)) * spells * self._random.lognormal(0, self._between(0.1, 0.6), self._rows)
        return _decay(kicks, self._between(0.3, period / 3)) * self._between(2, 15) * self._random.choice([-1, 1])

    def _measured(self, values: Array, volatility: Array) -> Array:
        """Add, by chance, noise, recalibrations, spikes, skew, rounding and gaps."""
        random = self._random
        if self._chance(0.85):
            values += self._shocks() * _move(values) * self._between(0.12, 3.5) * self._like(volatility)
        if self._chance(0.3):
            offsets = self._events(0.002, 0.008) * random.normal(size=self._rows)
            values += np.cumsum(offsets) * _move(values) * self._between(3, 15)
        if self._chance(0.5):
            size, upward = _move(values) * self._between(3, 25), random.choice([0.15, 0.5, 0.85, 1])
            ending = random.uniform(0.45, 1)
            for row in np.flatnonzero(self._events(0.002, 0.04)):
                sign = 1 if self._chance(upward) else -1
                values[row : row + random.geometric(ending)] += sign * size * random.lognormal(0, 0.6)
        if self._chance(0.35):
            values = np.exp(np.clip((values - np.median(values)) / values.std(), -5, 5) * random.uniform(0.1, 0.6))
        if self._chance(0.15):
            resolution = _move(values) * self._between(0.3, 1.5)
            values = np.round(values / resolution) * resolution
        if self._chance(0.4):
            for row in np.flatnonzero(self._events(0.003, 0.08)):
                values[row : row + random.geometric(self._between(0.1, 1))] = np.nan
        return values

    def _shocks(self) -> Array:
        shocks = self._random.standard_t(self._between(2.5, 20), self._rows)
        return shocks + self._chance(0.4) * self._random.uniform(0, 0.5) * (np.abs(shocks) - 0.9)

    def _volatility(self, most: float) -> Array:
        """Draw a factor that makes calm and volatile periods, which may set in at once."""
        volatility = self._random.uniform(0, most) * self._drift(self._between(5, 300))
        if self._chance(0.3):
            spell = np.cumsum(self._events(0.003, 0.02))
            volatility += self._random.normal(0, most, spell[-1] + 1)[spell]
        return np.exp(volatility)

    def _like(self, volatility: Array) -> Array:
        """Return the same volatility or, by chance, an unrelated one."""
        return volatility if self._chance(0.55) else self._volatility(0.7)

    def _drift(self, rows: float) -> Array:
        """Draw noise of unit variance that stays correlated for about `rows` rows."""
        noise = self._random.normal(size=self._rows) * np.sqrt(1 - np.exp(-2 / rows))
        noise[0] = self._random.normal()
        return _decay(noise, rows)

    def _events(self, rarest: float, commonest: float) -> Array:
        return self._random.random(self._rows) < self._between(rarest, commonest)

    def _between(self, low: float, high: float) -> float:
        """Draw a number evenly on a log scale."""
        return float(np.exp(self._random.uniform(np.log(low), np.log(high))))

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability


def _decay(values: Array, rows: float) -> Array:
    return lfilter([1], [1, -np.exp(-1 / rows)], values)


def _smooth(values: Array, rows: float) -> Array:
    return _decay(values, rows) * (1 - np.exp(-1 / rows))


def _move(values: Array) -> float:
    return float(np.abs(np.diff(values)).mean())
