import os
from contextlib import closing

import pytest

from engine.domain.language import set_language
from engine.runtime.process import prepare_process

prepare_process()
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"  # never that of whoever runs the tests
os.environ["WAKEPY_FAKE_SUCCESS"] = "1"


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test reads or changes the settings, logs or example plant of whoever runs it."""
    monkeypatch.setenv("CLEARWELL_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
    yield
    set_language("en")


@pytest.fixture
def workspace(tmp_path):
    """An empty plant in UTC that computes in this process."""
    from engine.workflows.plants.opening import create_plant  # loads NumPy, which must follow `prepare_process`

    with create_plant(tmp_path / "plant.clearwell", "UTC") as opened:
        yield opened


@pytest.fixture
def webhook():
    from tests.receivers import Webhook

    with closing(Webhook()) as receiver:
        yield receiver


@pytest.fixture
def mail_server():
    from tests.receivers import MailServer

    with closing(MailServer()) as receiver:
        yield receiver


@pytest.fixture(scope="session")
def opcua_server():
    """One for all the tests, since it takes seconds to start. Each test logs to variables of its own."""
    from tests.peers import OpcUa, running

    with running(OpcUa(more_tags=12)) as server:
        yield server
