import pytest
from PySide6.QtWidgets import QApplication

from gui.desk import Desk
from gui.theme import apply_theme

PATIENCE_MS = 180_000


@pytest.fixture(scope="session", autouse=True)
def themed(qapp):
    apply_theme(dark=False)


@pytest.fixture
def desk(workspace):
    """A desk on the `workspace` fixture. An error that no screen handles fails the test."""
    desk = Desk(workspace)
    failures = []
    desk.failed.connect(failures.append)
    yield desk
    desk.close()
    assert not failures


@pytest.fixture
def settle(qtbot):
    """`settle(desk)` waits until its jobs, and the jobs that they start, have ended."""

    def wait(desk):
        QApplication.processEvents()
        qtbot.waitUntil(lambda: not desk.busy, timeout=PATIENCE_MS)

    return wait
