"""The self-test is itself the widest test there is, so it runs once: on a PC where TensorFlow does not load."""

import os
import subprocess
import sys

from engine.domain import language
from engine.domain.progress import Progress
from engine.runtime.home import home_folder, log_file
from engine.runtime.runner import ChildRunner, InlineRunner
from engine.workflows.selftest import steps as selftest


def test_without_tensorflow_only_the_network_fails_and_is_named(tmp_path):
    (tmp_path / "tensorflow.py").write_text("raise ImportError('DLL load failed')")
    done = subprocess.run(
        [sys.executable, "-m", "main", "selftest"],
        env={**os.environ, "PYTHONPATH": str(tmp_path)},
        capture_output=True,
        encoding="utf-8",
    )
    *steps, verdict = done.stdout.splitlines()
    [failed] = [step for step in steps if not step.startswith("Passed")]
    assert done.returncode == 1
    assert failed.startswith("FAILED: Train a neural network.")
    assert "TensorFlow cannot be loaded" in failed
    assert any(step.startswith("Passed: Open the window") for step in steps)
    assert steps[-1].startswith("Passed: Stop the monitor")
    assert "Train a neural network" in verdict
    assert str(log_file()) in verdict
    assert "ImportError: DLL load failed" in log_file().read_text(encoding="utf-8")
    assert [path.name for path in home_folder().iterdir()] == [log_file().name]


def test_nothing_is_tried_on_a_plant_that_could_not_be_made(monkeypatch):
    def refuse(*_, **__):
        raise RuntimeError("Traceback (most recent call last):\nImportError: no module named python_calamine\n")

    monkeypatch.setattr(ChildRunner, "run", refuse)
    [outcome] = selftest.self_test(None, Progress())
    assert outcome.describe() == "FAILED: Import a workbook. ImportError: no module named python_calamine"


def test_the_steps_find_their_tags_in_a_chinese_example(monkeypatch, tmp_path):
    monkeypatch.setattr(language, "_current", "zh_CN")
    steps = selftest._steps(tmp_path / "a.clearwell", InlineRunner(), None)
    results = [selftest._attempt(title, steps[title], Progress()) for title in ("Import a workbook", "Raise an alarm")]
    assert [result.failure for result in results] == ["", ""]
