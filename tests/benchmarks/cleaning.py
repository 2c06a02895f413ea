"""What cleaning leaves out of real data: `python -m tests.benchmarks.cleaning FILE...`, a plant for each file."""

import sys
import tempfile
from pathlib import Path

from engine.domain.measurements.flags import flag_title
from engine.domain.progress import Progress
from engine.workflows.data.quality import review_plant
from engine.workflows.ingest.importing import ImportOptions, import_files
from engine.workflows.plants.opening import create_plant

if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        with tempfile.TemporaryDirectory() as scratch, create_plant(Path(scratch) / "plant.clearwell") as workspace:
            import_files(workspace, [path], ImportOptions(), Progress())
            review = review_plant(workspace, None, Progress())
        totals = {name: sum(getattr(tag, name) for tag in review.tags) for name in ("readings", "faults", "warnings")}
        print(path.stem, totals)
        for fault in review.faults:
            names = ", ".join(tag.name for tag in fault.tags)
            print(
                f"    {flag_title(fault.flag)}: {names}, {fault.readings} at {fault.first_value:g} from {fault.start}"
            )
