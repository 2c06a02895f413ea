"""Where plants go when the user has not said: the example, and the plant that a first drop starts."""

import os
from contextlib import closing
from itertools import count
from pathlib import Path

import platformdirs

from engine.domain.progress import Progress
from engine.runtime.home import HOME_VARIABLE, home_folder
from engine.runtime.runner import ChildRunner
from engine.workflows.plants.opening import PLANT_SUFFIX


def example_path() -> Path:
    return home_folder() / f"Example plant{PLANT_SUFFIX}"


def make_example(progress: Progress) -> Path:
    with closing(ChildRunner()) as runner:
        runner.run(_write_example, example_path(), progress=progress)
    return example_path()


def plants_folder() -> Path:
    folder = home_folder() if HOME_VARIABLE in os.environ else platformdirs.user_documents_path() / "Clearwell"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def unused_plant_path(name: str) -> Path:
    names = (f"{name} {number}" if number > 1 else name for number in count(1))
    return next(path for each in names if not (path := plants_folder() / f"{each}{PLANT_SUFFIX}").exists())


def _write_example(path: Path, progress: Progress) -> None:
    from engine.workflows.plants.example import create_example

    create_example(path, progress)
