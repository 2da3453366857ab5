"""Costs that most tests would pay afresh: starting a capture worker, the schema, and compiling queries.

A test of one of them is marked `from_scratch`. Programs that a test starts always begin from scratch.
"""

import os
import threading
from functools import partial

from alembic import command
from sqlalchemy import create_engine, event, inspect

from proofdesk.render import client

_MOST_SPARE = 2
_spare_workers, _handing_over = [], threading.Lock()
_schemas = {}
_upgrade = command.upgrade


class ReusedWorker(client._Worker):
    """Leaves an idle process to the next pool. Captures are the same whatever came before them."""

    _is_busy, _setting = False, None

    def capture(self, request):
        try:
            return super().capture(request)
        finally:
            self._is_busy = False

    def retire(self):
        with self._starting:
            self._retired = True
            if self._process and self._is_ready and not self._is_busy:
                spare = ReusedWorker()
                spare._swap(self)
                _spare_workers.append(spare)
        super().retire()
        end_spare_workers(keep=_MOST_SPARE)

    def _running(self):
        self._is_busy = True
        if self._process is None:
            self._setting = _setting()
            with _handing_over:
                if spare := next((each for each in _spare_workers if each._setting == self._setting), None):
                    _spare_workers.remove(spare)
                    self._swap(spare)
                    spare.reap()
        return super()._running()

    def _swap(self, other):
        for name in ("_process", "_log", "_is_ready", "_setting"):
            ours = getattr(self, name)
            setattr(self, name, getattr(other, name))
            setattr(other, name, ours)


def _setting():
    variables = client.worker_environment(os.environ) | {"PYTEST_CURRENT_TEST": ""}
    return client.own_command("--render-worker"), variables


def end_spare_workers(*, keep=0):
    with _handing_over:
        while len(_spare_workers) > keep:
            _spare_workers.pop(0).reap()


def repeated_upgrade(config, revision):
    """An empty database gets the very statements that the migrations sent to the first one."""
    db = config.attributes["connection"]
    if inspect(db).get_table_names():
        return _upgrade(config, revision)
    key = db.dialect.name, config.get_main_option("script_location"), revision
    if key in _schemas:
        for statement, parameters in _schemas[key]:
            db.exec_driver_sql(statement, parameters)
        return None
    sent = []

    def note(connection, cursor, statement, parameters, *rest):
        sent.append((statement, parameters))

    event.listen(db, "before_cursor_execute", note)
    _upgrade(config, revision)
    event.remove(db, "before_cursor_execute", note)
    _schemas[key] = sent
    return None


class _SharedQueries(dict):
    """SQLAlchemy files a compiled query under its engine's own dialect. Here, under the dialect's name."""

    def get(self, key):
        return super().get((key[0].name, *key[1:]))

    def __setitem__(self, key, compiled):
        super().__setitem__((key[0].name, *key[1:]), compiled)


engine_sharing_queries = partial(create_engine, execution_options={"compiled_cache": _SharedQueries()})
