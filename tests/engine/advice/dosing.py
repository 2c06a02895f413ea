"""A simulated works whose outlet TN answers to a carbon dose in a known way, with several ways of setting that dose."""

import numpy as np
import pandas as pd

from engine.domain.forecasts import Side
from engine.domain.measurements.grid import Grid
from engine.domain.measurements.readings import make_readings
from engine.domain.measurements.tags import Tag
from engine.domain.watching.limits import Level, Limit
from engine.domain.watching.watches import Watch
from engine.plant.tags import add_tags
from engine.workflows.alarms.limits import set_limit
from engine.workflows.data.watches import save_watch
from engine.workflows.ingest.lab_results import store_typed_readings

HOUR = pd.Timedelta("1h")
NOW = pd.Timestamp("2025-03-05 12:00", tz="UTC")
MEMORY, GAIN, DEAD_TIME, USUAL_DOSE = 0.8, -0.03, 2, 40.0
LIMIT = 14.0


def true_effect(extra_dose, steps):
    """The change in TN at each step ahead, if the dose is raised from the first of them on."""
    acting = np.maximum(np.arange(1, steps + 1) - DEAD_TIME, 0)
    return GAIN * extra_dose * (1 - MEMORY**acting) / (1 - MEMORY)


def by_plan(hour, dose, tn, load, rng):
    return rng.uniform(20, 60) if rng.random() < 0.1 else dose[-1]


def drifting(hour, dose, tn, load, rng):
    return USUAL_DOSE + 0.9 * (dose[-1] - USUAL_DOSE) + rng.normal(0, 4)


def by_the_clock(hour, dose, tn, load, rng):
    return 50.0 if 8 <= hour % 24 < 17 and hour // 24 % 7 < 5 else 30.0


def each_shift(hour, dose, tn, load, rng):
    return dose[-1] if hour % 8 else rng.uniform(20, 60)


def proportional(hour, dose, tn, load, rng):
    return USUAL_DOSE + 6 * (tn[-2] - 12) + rng.normal(0, 1)


def within_the_step(hour, dose, tn, load, rng):
    return USUAL_DOSE + 6 * (tn[-1] - 12)


def within_the_step_roughly(hour, dose, tn, load, rng):
    return USUAL_DOSE + 6 * (tn[-1] - 12) + rng.normal(0, 0.7)


def with_integral(hour, dose, tn, load, rng):
    return np.clip(dose[-1] + 3 * (tn[-1] - tn[-2]) + 0.5 * (tn[-1] - 12), 0, 90)


def on_and_off(hour, dose, tn, load, rng):
    return 50.0 if tn[-2] > 12.8 else 30.0 if tn[-2] < 11.2 else dose[-1]


def each_morning(hour, dose, tn, load, rng):
    return dose[-1] if hour % 24 != 8 else round(USUAL_DOSE + 4 * (np.mean(tn[-24:]) - 12) + rng.normal(0, 2))


def when_it_is_high(hour, dose, tn, load, rng):
    return 55.0 if tn[-2] > 13.5 else USUAL_DOSE if rng.random() < 0.1 else dose[-1]


def paced_to_the_load(hour, dose, tn, load, rng):
    return USUAL_DOSE + 4 * load[-1] + rng.normal(0, 1)


OPEN_LOOPS = (by_plan, drifting, by_the_clock, each_shift)
CLOSED_LOOPS = (
    proportional,
    within_the_step,
    within_the_step_roughly,
    with_integral,
    on_and_off,
    each_morning,
    when_it_is_high,
)


def simulate(set_dose, hours=1500, seed=0):
    """Return hourly TN, dose and inlet load up to `NOW`. `set_dose` is given the histories so far."""
    rng = np.random.default_rng(seed)
    tn, dose, load, upset = [12.0] * 3, [USUAL_DOSE] * 3, [0.0] * 3, 0.0
    for hour in range(hours):
        upset = 0.8 * upset + rng.normal(0, 0.12)
        load.append(0.9 * load[-1] + rng.normal(0, 0.4))
        pushed = GAIN * (dose[-DEAD_TIME] - USUAL_DOSE) + 0.12 * load[-3] + 0.1 * np.sin(hour * np.pi / 12) + upset
        tn.append(12 + MEMORY * (tn[-1] - 12) + pushed + rng.normal(0, 0.1))
        dose.append(set_dose(hour, dose, tn, load, rng))
    columns = {"TN": tn[3:], "Dose": dose[3:], "Load": 30 + np.array(load[3:])}
    return pd.DataFrame(columns, pd.date_range(end=NOW, periods=hours, freq="h", name="time"))


def grid_of(values):
    tags = {name: Tag(name, known_ahead=name == "Dose") for name in values}
    return Grid("TN", HOUR, tags, values, pd.DataFrame(), values[["Dose"]])


def store(workspace, values):
    """Put the columns in the plant as tags 1, 2..., and watch TN twelve hours ahead against a limit."""
    tags = add_tags(workspace.plant, [Tag(name, "mg/L", known_ahead=name == "Dose") for name in values])
    for tag in tags:
        column = values[tag.name].dropna()
        store_typed_readings(workspace, tag, make_readings(column.index, column))
    watch = Watch(tags[0].id, HOUR, 12 * HOUR)
    save_watch(workspace, watch)
    set_limit(workspace, Limit(tags[0].id, Side.ABOVE, (Level(LIMIT),), "mg/L"), by="Engineer")
    return watch


def planned_works(set_dose=by_plan, hours=1000):
    """The simulated works with its present dose planned for another twelve hours."""
    values = simulate(set_dose, hours)
    values = values.reindex(pd.date_range(values.index[0], NOW + 12 * HOUR, freq="h"))
    return values.assign(Dose=values["Dose"].ffill())
