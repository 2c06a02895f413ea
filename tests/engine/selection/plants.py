"""A plant holding made-up series."""

from engine.domain.measurements.readings import make_readings
from engine.domain.measurements.tags import Tag
from engine.plant.readings import append_readings
from engine.plant.tags import add_tags


def store(workspace, frame, unit="mg/L", site=""):
    """Gives the tags by name."""
    tags = add_tags(workspace.plant, [Tag(name, unit, site=site) for name in frame])
    for tag in tags:
        series = frame[tag.name].dropna()
        append_readings(workspace.plant, [(tag, make_readings(series.index, series.to_numpy()))], 1)
    return {tag.name: tag for tag in tags}
