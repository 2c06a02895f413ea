"""What the SCADA system and the laboratory make of the water: noise, rounding, gaps and faults."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.domain.language import translatable
from engine.example.scenario import STEP, STEPS_A_DAY, RandomStream, Scenario
from engine.example.water import simulate_water


@dataclass(frozen=True)
class Instrument:
    quantity: str
    name: str
    unit: str
    decimals: int
    noise: float
    """The standard deviation of its error, as a share of the value."""
    detection_limit: float | None = None


INTAKE_TN = Instrument("tn", translatable("Intake TN"), "mg/L", 3, 0.012)
INTAKE_DO = Instrument("intake_do", translatable("Intake DO"), "mg/L", 2, 0.005)

SENSORS = (
    Instrument("rain", translatable("Rainfall"), "mm", 1, 0.05),
    Instrument("flow", translatable("River flow"), "m³/s", 1, 0.012),
    Instrument("turbidity", translatable("Intake turbidity"), "NTU", 1, 0.04),
    Instrument("temperature", translatable("Intake temperature"), "°C", 2, 0.003),
    Instrument("ph", translatable("Intake pH"), "", 2, 0.002),
    Instrument("conductivity", translatable("Intake conductivity"), "µS/cm", 0, 0.004),
    INTAKE_TN,
    INTAKE_DO,
    Instrument("outlet_do", translatable("Outlet DO"), "mg/L", 2, 0.005),
    Instrument("chlorine", translatable("Outlet chlorine"), "mg/L", 2, 0.02),
)

ANALYSES = (
    Instrument("ammonia", translatable("Intake NH3-N"), "mg/L", 3, 0.1, detection_limit=0.025),
    Instrument("phosphorus", translatable("Intake TP"), "mg/L", 3, 0.08),
    Instrument("permanganate_index", translatable("Intake CODMn"), "mg/L", 1, 0.05),
)

_SAMPLING_TIME = "08:00"
_MISSED_SAMPLES = 0.03
_DAYS_WITH_A_FAULT = 0.14


def scada_readings(scenario: Scenario, after: pd.Timestamp, until: pd.Timestamp) -> pd.DataFrame:
    """A column for each of `SENSORS`. A gap is NaN, and a step at which the logger was down has no row."""
    water = simulate_water(scenario, after.normalize(), until.normalize())
    days = water.index[::STEPS_A_DAY]
    values = _measure(SENSORS, water, scenario.noise(RandomStream.SENSORS, days, len(SENSORS)).T)
    for day, day_values in zip(days, np.split(values, len(days)), strict=True):
        _add_fault(scenario, day, day_values)
    readings = pd.DataFrame(values, water.index, [sensor.name for sensor in SENSORS]).dropna(how="all")
    return readings[(readings.index > after) & (readings.index <= until)]


def lab_results(scenario: Scenario, after: pd.Timestamp, until: pd.Timestamp) -> pd.DataFrame:
    """A column for each of `ANALYSES`, and a row for each day that ended in this period and had its sample taken."""
    samples = simulate_water(scenario, after.normalize(), until.normalize()).at_time(_SAMPLING_TIME)
    days = samples.index.normalize()
    dice = [scenario.dice(RandomStream.LABORATORY, day) for day in days]
    values = _measure(ANALYSES, samples, np.array([die.standard_normal(len(ANALYSES)) for die in dice]))
    taken = np.array([die.random() > _MISSED_SAMPLES for die in dice])
    return pd.DataFrame(values, days, [analysis.name for analysis in ANALYSES])[taken & (days < until.normalize())]


def _measure(instruments: tuple[Instrument, ...], water: pd.DataFrame, noise: np.ndarray) -> np.ndarray:
    return np.column_stack(
        [
            (water[instrument.quantity] * (1 + instrument.noise * errors)).round(instrument.decimals)
            for instrument, errors in zip(instruments, noise.T, strict=True)
        ]
    )


def _add_fault(scenario: Scenario, day: pd.Timestamp, values: np.ndarray) -> None:
    """Perhaps spoil some hours of one day's readings, in place."""
    dice = scenario.dice(RandomStream.FAULTS, day)
    first = int(dice.integers(STEPS_A_DAY - 8))
    if dice.random() > _DAYS_WITH_A_FAULT or scenario.is_calm(day + first * STEP):
        return
    spoiled = values[first : first + dice.integers(8, STEPS_A_DAY)]
    sensor = dice.integers(1, len(SENSORS))  # not the rain gauge, whose faults look like weather
    match dice.choice(["logger down", "sensor off", "frozen", "spike", "zero"]):
        case "logger down":
            spoiled[:] = np.nan
        case "sensor off":
            spoiled[:, sensor] = np.nan
        case "frozen":
            spoiled[:, sensor] = spoiled[0, sensor]
        case "spike":
            spoiled[0, sensor] = round(1.8 * spoiled[0, sensor], SENSORS[sensor].decimals)
        case "zero":
            spoiled[:2, sensor] = 0
