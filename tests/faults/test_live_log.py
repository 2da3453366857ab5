"""Whatever happens to the files of an open project, an answer is either kept or refused."""

import gc
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path, PurePosixPath, PureWindowsPath

import pytest

from proofdesk.judge.errors import ProofdeskError
from proofdesk.judge.progress import no_progress
from proofdesk.storage import connections
from proofdesk.storage.backups.saving import back_up
from proofdesk.storage.store import Store
from support.desk_study import make_study

SCRIPT = """
import os, sys
from proofdesk.storage import connections
from proofdesk.storage.store import Store
connections.BUSY_TIMEOUT_S = 0.3
store = Store.open(sys.argv[1])
def save(text):
    with store.write() as db:
        db.exec_driver_sql("INSERT INTO saved VALUES (?)", (text,))
"""
VISITOR = "import sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.execute('PRAGMA schema_version')\n"


@pytest.fixture
def store(path):
    with closing(Store.open(path, create=True)) as store, store.write() as db:
        db.exec_driver_sql("CREATE TABLE saved (text)")
    with closing(Store.open(path)) as store:
        yield store


def save(store, text):
    with store.write() as db:
        db.exec_driver_sql("INSERT INTO saved VALUES (?)", (text,))


def texts(db):
    return list(db.exec_driver_sql("SELECT text FROM saved").scalars())


def saved_in(path):
    with closing(Store.open(path)) as store, store.read() as db:
        return texts(db)


def elsewhere(path, code):
    return subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True, check=False)


def files(path):
    return sorted(path.parent.glob(f"{path.name}*"))


def read_every_file(path):
    for file in files(path):
        if file.is_file():
            file.read_bytes()


def in_a_copy(path, *suffixes):
    """What `cp` gets. With "-wal", that is what would be left after a crash."""
    copy = path.with_name(f"copy-{time.monotonic_ns()}")
    for suffix in ("", *suffixes):
        shutil.copy(f"{path}{suffix}", f"{copy}{suffix}")
    with closing(sqlite3.connect(copy)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return [text for (text,) in db.execute("SELECT text FROM saved")]


def until_the_file_holds(path, text, meanwhile=lambda: None):
    for _ in range(400):
        if text.encode() in path.read_bytes():
            return
        meanwhile()
        time.sleep(0.05)
    pytest.fail(f"{text} never reached the file")


@pytest.mark.parametrize(
    "disturb",
    [
        read_every_file,
        connections.sync_to_disk,
        lambda path: (Store.open(path).close(), read_every_file(path)),
        lambda path: (back_up(other := Store.open(path), no_progress), other.close(), path.touch()),
    ],
    ids=["hashing", "syncing", "second store", "backup and touch"],
)
def test_opening_the_files_in_this_process_costs_no_answer(store, path, disturb):
    save(store, "before")
    disturb(path)
    elsewhere(path, VISITOR + "db.close()")
    save(store, "after")
    assert in_a_copy(path, "-wal") == ["before", "after"]
    store.close()
    assert [file for file in files(path) if file.is_file()] == [path]


def test_no_other_writer_gets_in_during_a_write(store, path):
    with store.write() as db:
        db.exec_driver_sql("INSERT INTO saved VALUES ('ours')")
        read_every_file(path)
        assert "another program has been writing" in elsewhere(path, SCRIPT + "save('theirs')").stderr
    assert saved_in(path) == ["ours"]


@pytest.mark.parametrize("is_log_empty", [True, False])
def test_a_reader_keeps_its_moment_though_its_locks_are_dropped(store, path, is_log_empty):
    save(store, "before")
    if is_log_empty:
        store.close()
    with store.read() as db:
        db.exec_driver_sql("SELECT * FROM project").all()
        db.exec_driver_sql("PRAGMA shrink_memory")  # or the rows would come from its cache
        read_every_file(path)
        done = elsewhere(path, SCRIPT + "store.close()\nfor n in range(9): save('later')\nstore.close()")
        assert (done.stderr, texts(db)) == ("", ["before"])


def test_a_commit_reaches_the_file_itself_while_others_keep_coming(store, path):
    def grade_and_read():
        save(store, "another")
        with store.read() as db:
            texts(db)

    save(store, "the first answer")
    until_the_file_holds(path, "the first answer", grade_and_read)


def test_a_reader_of_an_earlier_moment_delays_the_file_but_never_tears_it(store, path):
    save(store, "x" * 50_000)
    with store.read() as db:
        texts(db)
        elsewhere(path, SCRIPT + "save('left in the log'); store.close()")
        assert "left in the log" not in in_a_copy(path)
    until_the_file_holds(path, "left in the log")


def test_a_checkpoint_waits_for_the_write_in_progress(store, path):
    """The two at once are what the WAL-reset bug needs."""
    with store.write() as db:
        db.exec_driver_sql("INSERT INTO saved VALUES ('committed')")
        db.exec_driver_sql("COMMIT")
        elsewhere(path, SCRIPT + "store.close()")
        assert in_a_copy(path) == []
    with store.read() as db:
        names = ("wal_autocheckpoint", "fullfsync", "checkpoint_fullfsync")
        assert [db.exec_driver_sql(f"PRAGMA {name}").scalar() for name in names] == [0, 1, 1]


def test_a_project_that_is_never_closed_still_leaves_one_file(store, path):
    store.close()
    assert elsewhere(path, SCRIPT + "save('at exit')").stderr == ""
    save(Store.open(path), "dropped")
    gc.collect()
    assert (files(path), in_a_copy(path)) == ([path], ["at exit", "dropped"])


def test_a_forked_child_keeps_no_lock_of_its_dead_parent(store, path):
    dies = """
with store.write():
    if child := os.fork():
        print(child, flush=True)
        os._exit(0)
    os.close(1); os.close(2)
    import time; time.sleep(60); os._exit(0)
"""
    child = int(elsewhere(path, SCRIPT + dies).stdout)
    try:
        save(store, "after")
        store.close()
        assert files(path) == [path]
    finally:
        os.kill(child, signal.SIGKILL)


@contextmanager
def refusing_afterwards(store, said):
    save(store, "before")
    yield
    for _ in range(2):
        with pytest.raises(ProofdeskError, match=f"{said}.* while it was open"):
            save(store, "after")
    store.close()


@pytest.mark.parametrize("suffixes", [["-wal"], ["-shm"], ["-wal", "-shm"]], ids="".join)
def test_a_deleted_log_is_noticed_and_its_answers_are_kept(store, path, suffixes):
    with refusing_afterwards(store, "lost its log"):
        for suffix in suffixes:
            Path(f"{path}{suffix}").unlink()
    assert saved_in(path) == ["before"]


def test_a_log_lost_during_a_write_fails_that_write(store, path):
    with pytest.raises(ProofdeskError, match="lost its log"), store.write() as db:
        db.exec_driver_sql("INSERT INTO saved VALUES ('during')")
        Path(f"{path}-wal").unlink()


def test_a_log_that_another_program_has_begun_is_left_to_it(store, path):
    with refusing_afterwards(store, "lost its log"), store.read():
        save(store, "only in the old log")
        for log in files(path)[1:]:
            log.unlink()
        elsewhere(path, VISITOR + "db.execute('INSERT INTO saved VALUES (1)'); db.commit()")
    (rescued,) = path.parent.glob("*.rescued-*")
    assert saved_in(rescued) == ["before", "only in the old log"]
    assert saved_in(path)[-1] == 1


def test_a_renamed_project_has_its_answers(store, path):
    with refusing_afterwards(store, "deleted, moved or replaced"):
        moved = path.rename(path.with_name("moved.proofdesk"))
    assert (path.exists(), saved_in(moved)) == (False, ["before"])


def test_a_deleted_project_is_rescued(store, path):
    with refusing_afterwards(store, "deleted, moved or replaced"):
        path.unlink()
    (rescued,) = path.parent.glob("*.rescued-*")
    assert (path.exists(), saved_in(rescued)) == (False, ["before"])


@pytest.mark.parametrize("put", [shutil.move, shutil.copyfile])
def test_a_file_put_in_the_projects_place_is_not_written_to(store, path, put):
    make_study(other := path.with_name("other.proofdesk"))
    content = other.read_bytes()
    store.close()  # which puts the next checkpoint a second away, however long that took
    with refusing_afterwards(store, "(replaced|changed by another program)"):
        put(other, path)
    assert path.read_bytes() == content


def test_an_earlier_copy_written_over_the_project_is_noticed(store, path):
    content = path.read_bytes()
    save(store, "the first answer")
    until_the_file_holds(path, "the first answer")
    with refusing_afterwards(store, "changed by another program"):
        modified_ns = path.stat().st_mtime_ns
        path.write_bytes(content)
        os.utime(path, ns=(modified_ns, modified_ns))  # as within one tick of the disk's clock


def test_the_window_does_not_say_saved_once_the_log_is_gone(path, open_window):
    make_study(path)
    desk = open_window(path, review=True)
    Path(f"{path}-wal").unlink()
    desk.press("Y", "Enter")
    desk.until(desk.workspace.panel.banner.text)
    assert "lost its log" in desk.workspace.panel.banner.text()
    assert "Saved" not in desk.text()


@pytest.mark.parametrize(
    ("file", "uri"),
    [
        (PureWindowsPath(r"\\server\share\a b#1.proofdesk"), "file:////server/share/a%20b%231.proofdesk"),
        (PureWindowsPath(r"C:\work\a.proofdesk"), "file:///C:/work/a.proofdesk"),
        (PurePosixPath("/work/a?.proofdesk"), "file:///work/a%3F.proofdesk"),
    ],
)
def test_a_uri_names_no_host(file, uri):
    assert connections.file_uri(file) == uri


def test_sqlite_opens_the_uri_of_a_share(store, path):
    """Here //tmp/folder is /tmp/folder, so the first folder can play the server."""
    share = PureWindowsPath(f"/{path}")
    with pytest.raises(sqlite3.OperationalError, match="authority"):
        sqlite3.connect(share.as_uri(), uri=True)
    with closing(sqlite3.connect(f"{connections.file_uri(share)}?mode=ro", uri=True)) as db:
        assert db.execute("SELECT count(*) FROM saved").fetchone() == (0,)


def test_the_log_is_guarded_from_the_moment_of_connecting(store, path, monkeypatch):
    def connect_and_be_disturbed(file):
        (connection := connect(file)).execute("PRAGMA schema_version").fetchall()
        read_every_file(path)
        elsewhere(path, VISITOR + "db.close()")
        return connection

    store.close()
    connect = connections.SqliteFile._connect
    monkeypatch.setattr(connections.SqliteFile, "_connect", connect_and_be_disturbed)
    save(store, "after")
    assert in_a_copy(path, "-wal") == ["after"]


def test_an_index_that_a_power_cut_left_behind_its_log_is_not_believed(store, path):
    index = Path(f"{path}-shm").read_bytes()
    with store.read():  # keeps the commit in the log
        save(store, "in the log")
        for suffix in ("", "-wal"):
            shutil.copy(f"{path}{suffix}", f"{path}.cut{suffix}")
    Path(f"{path}.cut-shm").write_bytes(index)
    with closing(connections.SqliteFile(Path(f"{path}.cut"))) as file, file.transaction(write=False) as db:
        assert texts(db) == ["in the log"]


def test_a_long_command_leaves_room_for_a_checkpoint_between_its_writes(store, path):
    save(store, "the first batch")
    for _ in range(60):
        if b"the first batch" in path.read_bytes():
            break
        with store.write():
            time.sleep(0.3)
    assert in_a_copy(path) == ["the first batch"]


def test_a_project_opens_after_a_kill_halfway_through_its_change_to_wal_mode(store, path, monkeypatch):
    monkeypatch.setattr(connections, "BUSY_TIMEOUT_S", 0.3)
    save(store, "kept")
    store.close()
    killed = path.with_name("killed.proofdesk")
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.executescript("PRAGMA journal_mode=DELETE; PRAGMA synchronous=OFF; BEGIN; PRAGMA user_version=7")
        shutil.copyfile(f"{path}-journal", f"{killed}-journal")
        content = path.read_bytes()
    killed.write_bytes(content[:18] + b"\2\2" + content[20:])
    assert saved_in(killed) == ["kept"]
