from contextlib import ExitStack

import pytest

from tests.engine.workflows.ingest.inbox import Inbox


@pytest.fixture
def inbox_in(tmp_path):
    """Makes an empty plant in a zone, or in none."""
    with ExitStack() as stack:

        def make(zone, name="plant"):
            inbox = Inbox(tmp_path / name, zone)
            stack.enter_context(inbox.workspace)
            return inbox

        yield make


@pytest.fixture
def inbox(inbox_in):
    return inbox_in("UTC")
