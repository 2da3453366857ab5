"""A PostgreSQL server of our own in a temporary folder, for root or an ordinary user."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

PASSWORD = "zz-secret p@ss/word"
_ESCAPED = "zz-secret%20p%40ss%2Fword"


def find_programs():
    """The folder of the server's programs, which Debian keeps off the PATH, or None."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return Path(found).resolve().parent if found else None


class Server:
    def __init__(self, *, durable=False, folder=None):
        """A `folder` is kept, with its databases, for the next server that is given it."""
        self._programs = find_programs()
        self._user = "nobody" if os.geteuid() == 0 else None  # the server refuses to run as root
        self._folder, self._is_kept = folder or Path(tempfile.mkdtemp(prefix="proofdesk-pg-")), bool(folder)
        self._durable = durable
        self._databases = 0
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]

    def __enter__(self):
        if not (self._folder / "data").exists():
            self._create()
        self.start()
        return self

    def _create(self):
        self._folder.mkdir(exist_ok=True)
        (self._folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run(
            "initdb", "-D", "data", "-U", "team", "--pwfile=password", "--auth=password",
            "--encoding=UTF8", "--locale=C", "--no-sync",
        )  # fmt: skip

    def __exit__(self, *_):
        if self._is_kept:
            self._run("pg_ctl", "stop", "--wait", "--timeout=600", "-D", "data")
        else:
            self.stop()
            shutil.rmtree(self._folder)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k ''" + ("" if self._durable else " -F")
        self._run("pg_ctl", "start", "--wait", "-D", "data", "-l", "log", "-o", options)

    def stop(self):
        """As abruptly as a crash."""
        self._run("pg_ctl", "stop", "--wait", "-D", "data", "-m", "immediate")

    def url(self, database, *, port=None):
        return f"postgresql://team:{_ESCAPED}@127.0.0.1:{port or self.port}/{database}"

    def new_database(self, template="template1"):
        import psycopg

        self._databases += 1
        name = f"study{self._databases}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return name

    def _run(self, program, *arguments):
        done = subprocess.run(
            [self._programs / program, *arguments],
            cwd=self._folder,
            user=self._user,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
