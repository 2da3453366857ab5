"""A crash leaves a log, and then something else takes the name of its file."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from proofdesk import Project, ProofdeskError, open_project
from proofdesk.judge.assets import Asset
from proofdesk.storage.rows import append
from proofdesk.storage.store import Store
from support.commands import run
from support.databases import location, postgres, store
from support.study import DEFECTS, answer, answer_in, dump, fill, picture

__all__ = ["location", "postgres", "store"]

PAGE_BYTES = 16384


@contextmanager
def as_first_release(store):
    """Writes as the first release did, without stamps."""
    with store._database.transaction(write=True) as db:
        yield db


@pytest.fixture(params=[Store.write, as_first_release], ids=["stamped", "unstamped"])
def writing(request):
    return request.param


def crash(path, ids, writing=Store.write, work=None):
    """Leaves what `kill -9` would: `path` as it was, and a log with the answers. Returns all the rows."""
    with closing(Store.open(path)) as store:
        with store.read() as reader:  # keeps the answers out of the file
            reader.exec_driver_sql("SELECT * FROM project").all()
            for number, item_id in enumerate(ids):
                with writing(store) as db:
                    answer_in(db, "a", {item_id: "YES"}, note="é" * 1500 * number, probability=0.25)
            if work:
                work(store)
            left = {Path(name): Path(name).read_bytes() for name in (path, f"{path}-wal", f"{path}-shm")}
        rows = dump(store)
    for file, data in left.items():
        file.write_bytes(data)
    return rows


def rows_of(path):
    with closing(Store.open(path)) as store:
        assert Project(store).verify()["faults"] == []
        return dump(store)


def log_of(path):
    return Path(f"{path}-wal")


def set_aside(path):
    (log,) = path.parent.glob(f"{path.name}.unclaimed-*.wal")
    return log


@pytest.fixture
def ids(path):
    with closing(Store.open(path, create=True)) as store:
        return fill(store).ids


@pytest.fixture
def pack(path, ids):
    with open_project(path) as project:
        project.pack("a", path.with_name("a.proofdesk"))
    return path.with_name("a.proofdesk")


def items_in(pack):
    return [row.id for row in rows_of(pack)["item"]]


def newer_pack(path, other, ids):
    with closing(Store.open(path)) as store:
        fill(store, cases=(3, 3, 4))
        Project(store).pack("a", other)


def older_copy(path, other, ids):
    shutil.copy(path, other)
    with closing(Store.open(path)) as store:
        answer(store, "b", dict.fromkeys(ids, "NO"), note="long " * 500)


def newer_copy(path, other, ids):
    shutil.copy(path, other)
    with closing(Store.open(other)) as store, as_first_release(store) as db:
        answer_in(db, "b", {ids[-1]: "NO"})


def another_project(path, other, ids):
    with closing(Store.open(other, create=True)) as store:
        fill(store, systems=("one", "two"))


@pytest.mark.parametrize("put", [os.replace, shutil.copyfile])
@pytest.mark.parametrize("make", [newer_pack, older_copy, newer_copy, another_project])
def test_a_log_is_kept_away_from_the_file_that_replaced_its_own(path, ids, writing, make, put, caplog):
    other = path.with_name("other")
    make(path, other, ids)
    expected = rows_of(shutil.copy(other, path.with_name("untouched")))
    crash(path, ids[:5], writing)
    log = log_of(path).read_bytes()
    put(other, path)
    assert rows_of(path) == expected
    assert set_aside(path).read_bytes() == log
    assert str(set_aside(path)) in caplog.text


def test_a_copy_from_a_few_answers_ago_stays_as_it_was(path, ids):
    older = shutil.copy(path, path.with_name("older"))
    with closing(Store.open(path)) as store:
        answer(store, "a", {ids[0]: "NO"})
    crash(path, ids[1:3])
    shutil.copyfile(older, path)
    assert rows_of(path)["judgment"] == []


@pytest.mark.parametrize("carry", [shutil.copytree, shutil.move])
def test_a_files_own_log_is_applied_wherever_the_folder_goes(path, ids, writing, carry, tmp_path_factory):
    expected = crash(path, ids, writing)
    moved = Path(carry(path.parent, tmp_path_factory.mktemp("elsewhere") / "folder"), path.name)
    assert rows_of(moved) == expected
    assert list(moved.parent.iterdir()) == [moved]


def test_a_files_own_log_is_applied_after_a_crash_at_any_page_of_a_checkpoint(path, ids, writing):
    expected = crash(path, ids[:8], writing)
    before, log = path.read_bytes(), log_of(path).read_bytes()
    Store.open(path).close()
    after = path.read_bytes()
    starts = range(0, len(after), PAGE_BYTES)
    changed = [at for at in starts if before[at : at + PAGE_BYTES] != after[at : at + PAGE_BYTES]]
    assert len(changed) > 8
    for at in changed:
        # In order, as SQLite writes them; and the other way round, as a disk may before the power fails.
        for torn in (after[:at] + before[at:], before[:at].ljust(at, b"\0") + after[at:]):
            path.write_bytes(torn)
            log_of(path).write_bytes(log)
            with closing(Store.open(path)) as store:
                assert dump(store) == expected


def test_a_new_project_under_the_name_of_a_deleted_one_keeps_its_log(path, ids, writing):
    crash(path, ids, writing)
    log = log_of(path).read_bytes()
    path.unlink()
    run("status", path, fails=True)
    assert log_of(path).read_bytes() == log
    open_project(path, create=True).close()
    assert rows_of(path)["judgment"] == []
    assert set_aside(path).read_bytes() == log


def test_a_file_that_was_renamed_away_gets_its_answers_back(path, ids, writing):
    expected = crash(path, ids, writing)
    renamed = path.rename(path.with_name("renamed"))
    open_project(path, create=True).close()
    refused = run("recover", path, set_aside(path))
    assert "Left out 12 answers" in refused.stderr
    assert rows_of(path)["rater"] == []
    assert run("recover", renamed, set_aside(path), "--json")["added"] == 12
    assert rows_of(renamed) == expected
    again = run("recover", renamed, set_aside(path), "--json")
    assert again == {"added": 0, "already_there": 12, "left_out": 0}


def test_answers_are_recovered_into_a_server_or_a_file_with_their_pictures(store, tmp_path):
    ids, boxed, path = fill(store).ids, picture(900), tmp_path / "crashed"
    Project(store).copy(path)

    def draw(crashing):
        with crashing.write() as db:
            append(db, [boxed, Asset.of(b"unused")])
            answer_in(
                db, "a", {ids[0]: [{"x": 1, "y": 1, "w": 5, "h": 5, "image": boxed.id}]}, question=DEFECTS
            )

    expected = crash(path, ids[:2], work=draw)
    assets = len(dump(store)["asset"])
    assert Project(store).recover(log_of(path))["added"] == 3
    assert dump(store)["judgment"] == expected["judgment"]
    assert len(dump(store)["asset"]) == assets + 1


def test_a_torn_last_commit_is_not_recovered(path, ids):
    target = shutil.copy(path, path.with_name("target"))
    crash(path, ids[:3])
    log_of(path).write_bytes(log_of(path).read_bytes()[:-4] + b"torn")
    assert run("recover", target, log_of(path), "--json")["added"] == 2
    assert rows_of(target) == rows_of(path)
    assert "is not the log of a project" in run("recover", target, path, fails=True).stderr


def test_restoring_after_a_newer_pack_took_the_name_loses_no_answer(path, pack, writing):
    items = items_in(pack)
    with closing(Store.open(pack)) as store:
        answer(store, "a", dict.fromkeys(items[:4], "NO"))
    run("backup", pack)
    expected = crash(pack, items[4:], writing)
    newer_pack(path, path.with_name("newer"), items)
    newer = shutil.copyfile(path.with_name("newer"), pack).read_bytes()
    said = run("backup", pack, "--restore", "latest").stdout
    assert f"Later answers may be in {set_aside(pack).name}" in said
    (replaced,) = path.parent.glob("a.replaced-*")
    assert replaced.read_bytes() == newer
    assert run("recover", pack, set_aside(pack), "--json")["added"] == 8
    assert rows_of(pack) == expected
    assert run("recover", replaced, set_aside(pack), "--json")["added"] == 12


@pytest.mark.parametrize("kind", ["pack", "copy", "return"])
def test_commands_write_to_a_name_that_has_a_stale_log(path, pack, kind):
    out = Path(shutil.copy(pack, path.with_name("out")))
    crash(out, items_in(pack)[:2])
    log = log_of(out).read_bytes()
    out.unlink()
    arguments = {"pack": [path, "--for", "a", "--out"], "copy": [path], "return": [pack, "--out"]}
    run(kind, *arguments[kind], out)
    assert set_aside(out).read_bytes() == log
    assert run("merge", path, out, "--json")["added"] == 0


def test_merge_reads_a_files_own_log_and_no_other(path, pack, writing):
    items, sent = items_in(pack), shutil.copy(pack, path.with_name("sent"))
    with closing(Store.open(sent)) as store:
        answer(store, "a", dict.fromkeys(items[:7], "NO"))
    crash(pack, items[7:], writing)
    log = log_of(pack).read_bytes()
    assert run("merge", path, pack, "--dry-run", "--json")["added"] == 5
    shutil.copyfile(sent, pack)
    assert run("merge", path, pack, "--json")["added"] == 7
    assert set_aside(pack).read_bytes() == log


def test_the_log_of_a_replaced_file_that_is_still_open_is_left_alone(path, pack, ids):
    with closing(Store.open(path)) as store:
        answer(store, "a", {ids[0]: "YES"})
        pack.replace(path)
        with pytest.raises(ProofdeskError, match="is still open"):
            Store.open(path)
        assert log_of(path).exists()


def test_a_real_kill_and_the_message_on_the_terminal(path, pack, ids):
    killed = """
import os, sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.execute("INSERT INTO draft VALUES ('a', 'item', '1')")
os._exit(9)
"""
    subprocess.run([sys.executable, "-S", "-c", killed, path], check=False)
    shutil.copyfile(pack, path)
    status = [sys.executable, "-c", "from proofdesk.main import main; main()", "status", path]
    said = subprocess.run(status, capture_output=True, text=True, check=True).stderr
    assert f"It was not applied, and is kept as {set_aside(path)}" in said
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("SELECT * FROM draft").fetchall() == []


def test_the_window_says_that_a_log_was_set_aside(path, pack, ids, open_window):
    crash(path, ids[:2])
    shutil.copyfile(pack, path)
    desk = open_window(path)
    for _ in range(2):
        desk.desk.warned.emit("Another warning.", None)
    first, second = desk.window.status.banner.text().splitlines()
    assert (set_aside(path).name in first, second) == (True, "Another warning.")


def test_the_window_says_that_the_log_of_a_merged_file_was_set_aside(path, pack, open_window):
    sent = shutil.copy(pack, path.with_name("sent"))
    crash(pack, items_in(pack)[:2])
    shutil.copyfile(sent, pack)
    desk = open_window(path)
    desk.desk.bridge.start("Merging", lambda _: desk.desk.project.merge(pack), lambda _: None)
    desk.until(lambda: "It was not applied" in desk.window.status.banner.text())
    assert set_aside(pack).name in desk.window.status.banner.text()
