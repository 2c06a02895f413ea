"""What a plant holds, for tests to compare."""

from engine.plant.imports import load_coverage
from engine.plant.tags import TAGS


def tag_coverage(workspace):
    return load_coverage(workspace.plant, TAGS.all(workspace.plant))
