"""Real database servers, which the tests start on the loopback address and may kill or freeze."""

import hashlib
import json
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil
import pytest

PASSWORD = "p@ss;w0rd/{x}#?"
"""It has every sign that means something in an address."""
_STARTING_SECONDS = 120


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Peer:
    """A server in a process of its own."""

    account = None
    """Whom it runs as, since PostgreSQL refuses to be root."""
    home = "/"

    def __init__(self):
        if sys.platform == "win32":
            pytest.skip("The tests freeze their servers with signals that Windows lacks")
        self.folder, self.port, self._process = Path(tempfile.mkdtemp()), free_port(), None

    def command(self):
        raise NotImplementedError

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port))

    def start(self):
        with (self.folder / "log").open("ab") as log:
            self._process = subprocess.Popen(
                self.command(), stdin=subprocess.PIPE, stdout=log, stderr=log, user=self.account, cwd=self.home
            )
        deadline = time.monotonic() + _STARTING_SECONDS
        while True:
            try:
                self.connect().close()
                return
            except Exception:
                assert self._process.poll() is None, (self.folder / "log").read_text()
                assert time.monotonic() < deadline
                time.sleep(0.05)

    def kill(self):
        processes = self._signal(signal.SIGKILL)
        self._process.communicate()
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                while process.status() != psutil.STATUS_ZOMBIE:
                    time.sleep(0.01)

    @contextmanager
    def frozen(self):
        self._signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._signal(signal.SIGCONT)

    def close(self):
        if self._process and self._process.poll() is None:
            self.kill()
        shutil.rmtree(self.folder)

    def _signal(self, number):
        main = psutil.Process(self._process.pid)
        main.send_signal(signal.SIGSTOP)  # so that it starts no more meanwhile
        processes = [*main.children(recursive=True), main]
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)
        return processes


class Database:
    """What a historian does to its database."""

    time_type, placeholder = "TIMESTAMP", "%s"

    def execute(self, *statements):
        with closing(self.connect()) as connection:
            for statement in statements:
                connection.cursor().execute(statement)
            connection.commit()

    def insert(self, table, rows):
        marks = ", ".join([self.placeholder] * len(rows[0]))
        with closing(self.connect()) as connection:
            connection.cursor().executemany(f"INSERT INTO {table} VALUES ({marks})", rows)
            connection.commit()

    def count(self, table):
        with closing(self.connect()) as connection:
            cursor = connection.cursor()
            cursor.execute(f"SELECT count(*) FROM {table}")
            return cursor.fetchone()[0]


class Sqlite(Database):
    placeholder = "?"

    def __init__(self, path):
        self.path, self.address = path, f"sqlite:///{path}"

    def connect(self):
        return sqlite3.connect(self.path)


class Postgres(Database, Peer):
    def __init__(self):
        found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), *filter(None, [shutil.which("initdb")])]
        _require(found, "PostgreSQL", "postgresql")
        super().__init__()
        self._programs, self.account = Path(found[-1]).parent, "nobody" if os.getuid() == 0 else None
        self.address = f"postgresql://plant:{PASSWORD}@127.0.0.1:{self.port}/postgres"
        (self.folder / "password").write_text(PASSWORD)
        if self.account:
            shutil.chown(self.folder, self.account)
        options = ["-U", "plant", "-A", "scram-sha-256", "--pwfile", "password", "-E", "UTF8", "--no-locale", "-N"]
        command = [self._programs / "initdb", "-D", "data", *options]
        subprocess.run(command, check=True, capture_output=True, user=self.account, cwd=self.folder)

    def command(self):
        for stale in self.folder.glob("data/postmaster.pid"):
            stale.unlink()
        settings = ["-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-F", "-c", "timezone=America/Denver"]
        settings += ["-c", "dynamic_shared_memory_type=mmap"]  # which a kill leaves nowhere but in its own folder
        return [self._programs / "postgres", "-D", self.folder / "data", *settings]

    def connect(self):
        import pg8000

        return pg8000.connect("plant", "127.0.0.1", "postgres", self.port, PASSWORD, ssl_context=False)


class MariaDb(Database, Peer):
    time_type = "DATETIME(3)"

    def __init__(self):
        self._program = shutil.which("mariadbd", path=f"{os.environ['PATH']}:/usr/sbin")
        _require(self._program, "MariaDB", "mariadb-server-core and mariadb-client-core")
        super().__init__()
        self.address = f"mysql://plant:{PASSWORD}@127.0.0.1:{self.port}/plant"
        self._settings = ["--no-defaults", f"--datadir={self.folder / 'data'}", "--innodb-log-file-size=4M"]
        self._settings += ["--user=root"] if os.getuid() == 0 else []
        subprocess.run(["mariadb-install-db", *self._settings, "--skip-test-db"], check=True, capture_output=True)
        (self.folder / "start.sql").write_text(
            "CREATE DATABASE IF NOT EXISTS plant CHARACTER SET utf8mb4;\n"
            f"GRANT ALL ON plant.* TO plant@'127.0.0.1' IDENTIFIED BY '{PASSWORD}';\n"
        )

    def command(self):
        place = ["--bind-address=127.0.0.1", f"--port={self.port}", f"--socket={self.folder / 'socket'}"]
        return [
            self._program,
            *self._settings,
            *place,
            "--skip-name-resolve",
            f"--init-file={self.folder / 'start.sql'}",
        ]

    def connect(self):
        import pymysql

        return pymysql.connect(host="127.0.0.1", port=self.port, user="plant", password=PASSWORD, database="plant")


class OpcUa(Peer):
    """The server in `opcua_server.py`."""

    home = Path(__file__).parents[1]

    def __init__(self, more_tags=0):
        super().__init__()
        self.address, self._more_tags = f"opc.tcp://127.0.0.1:{self.port}", more_tags
        (self.folder / "values").touch()

    @property
    def fingerprint(self):
        return hashlib.sha256((self.folder / "clearwell.der").read_bytes()).hexdigest()

    def command(self):
        return [sys.executable, "-m", "tests.opcua_server", str(self.port), self.folder]

    def start(self, namespaces=("urn:plant",)):
        settings = {"password": PASSWORD, "namespaces": namespaces, "more_tags": self._more_tags}
        (self.folder / "settings.json").write_text(json.dumps(settings))
        (self.folder / "taken").write_text("")
        super().start()
        self._wait_until_taken()

    def write(self, values):
        """Each value is a name, a time, a number, a status, and "present", "history" or "both"; or a new "unit"."""
        with (self.folder / "values").open("a") as file:
            file.writelines(json.dumps(value, default=str) + "\n" for value in values)
        self._process.stdin.write(b"\n")
        self._process.stdin.flush()
        self._wait_until_taken()

    def _wait_until_taken(self):
        while (self.folder / "taken").read_text() != str((self.folder / "values").stat().st_size):
            assert self._process.poll() is None, (self.folder / "log").read_text()
            time.sleep(0.01)


def require_odbc_driver(name, package):
    pyodbc = pytest.importorskip("pyodbc", reason="ODBC is not installed (Debian's libodbc2)", exc_type=ImportError)
    _require(name in pyodbc.drivers(), f"The ODBC driver {name}", package)


@contextmanager
def running(peer):
    with closing(peer):
        peer.start()
        yield peer


def _require(found, what, package):
    if not found:
        pytest.skip(f"{what} is not installed (Debian's {package})")
