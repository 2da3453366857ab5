import shutil
import sqlite3
from contextlib import closing, contextmanager
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image
from PIL.PngImagePlugin import PngInfo
from PySide6.QtGui import QImage

from proofdesk import Project, ProofdeskError
from proofdesk.judge.assets import Asset, site_assets
from proofdesk.judge.errors import CancelledError
from proofdesk.judge.facts import FLAG, Key
from proofdesk.judge.imaging import decoding
from proofdesk.judge.pages import Site
from proofdesk.judge.progress import no_progress
from proofdesk.judge.records import Capture
from proofdesk.storage.backups.restoring import restore
from proofdesk.storage.backups.saving import back_up
from proofdesk.storage.queries import assignments, evidence, facts, file_labels, workspace
from proofdesk.storage.rows import append
from proofdesk.storage.store import Store
from support.runs import write
from support.study import DEFECTS, alias, answer, dump, fill, person, picture


def opened(path):
    return closing(Store.open(path))


@pytest.fixture
def on_file(tmp_path):
    with closing(Store.open(tmp_path / "lead.proofdesk", create=True)) as store:
        yield store


def graded_pack(store, tmp_path, name="a", value="YES"):
    """The paths of a pack with all its items answered, and of its returned work."""
    pack, work = tmp_path / f"{name}.proofdesk", tmp_path / f"{name}-work.proofdesk"
    Project(store).pack(name, pack)
    with opened(pack) as theirs:
        answer(theirs, name, {row.id: value for row in dump(theirs)["item"]}, note="plain note")
        Project(theirs).return_work(work)
    return pack, work


@contextmanager
def tampered(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
            connection.execute(f"DROP TRIGGER {name}")
        yield connection


def test_secrets_are_absent_from_a_packs_bytes_and_its_evidence_is_whole(store, tmp_path):
    study, project, pack = fill(store), Project(store), tmp_path / "a.proofdesk"
    project.assign(["a", "zz-colleague"], overlap=1, share=0)
    answer(store, "zz-colleague", dict.fromkeys(study.ids, "NO"), note="zz-peer")
    answer(store, "zz-judge-name", dict.fromkeys(study.ids, "NO"), kind="model", note="zz-judge")
    with store.write() as db:
        mine = list(assignments.queue(db, person("a").id))
        workspace.set_draft(db, person("zz-colleague").id, mine[0], {"note": "zz-draft"})
    project.rule(mine[0], "outcome", "YES", by="zz-adjudicator", reason="zz-ruling")
    answer(store, "a", {mine[0]: "YES"})
    report = project.pack("a", pack)
    assert (report["items"], report["names_in_evidence"]) == (6, [])
    assert b"zz-" not in pack.read_bytes()
    with opened(pack) as theirs, theirs.read() as db, store.read() as ours:
        assert file_labels.pack_owner(db) == "a"
        for queued, item_id in zip(assignments.queue(db, person("a").id), mine, strict=True):
            shown, own = evidence.of_item(db, queued), evidence.of_item(ours, item_id)
            assert replace(shown, item=own.item, turns=own.turns) == own
            assert [each.screenshot_id for each in shown.turns] == [each.screenshot_id for each in own.turns]
            assert evidence.site(db, shown.site_id) == evidence.site(ours, shown.site_id)
        assert Project(theirs).verify()["faults"] == []
        assert Project(theirs).status()["judgments"] == 1


def test_a_system_named_by_its_own_page_is_reported(on_file, tmp_path):
    fill(on_file, systems=["other", "TAKE 1"])
    assert Project(on_file).pack("a", tmp_path / "a.proofdesk")["names_in_evidence"] == ["TAKE 1"]


def test_a_system_named_in_a_tasks_name_is_reported(on_file, tmp_path):
    (tmp_path / "runs.jsonl").write_text('{"task": "shop_gamma", "system": "gamma", "turns": [{}]}')
    (project := Project(on_file)).import_(tmp_path / "runs.jsonl")
    assert project.pack("a", tmp_path / "a.proofdesk")["names_in_evidence"] == ["gamma"]


def test_a_screenshot_s_metadata_stays_out_of_a_pack(on_file, tmp_path):
    (exif := Image.Exif()).update({ExifTags.Base.Software: "zz-agent", ExifTags.Base.Orientation: 6})
    (text := PngInfo()).add_text("Software", "zz-agent")
    metadata = {
        "a.png": {"pnginfo": text},
        "b.png": {"exif": exif},
        "c.jpg": {"exif": exif},
        "d.webp": {"xmp": b"zz-agent"},
        "e.jpg": {"extra": b"\xff\xeb\x00\x11JP c2pazz-agent"},
    }
    for name, options in metadata.items():
        Image.linear_gradient("L").resize((60, 40)).save(tmp_path / name, **options)
        assert b"zz-agent" in (tmp_path / name).read_bytes()
    run = {"task": "t", "system": "s", "turns": [{"screenshot": name} for name in metadata]}
    project, pack = Project(on_file), tmp_path / "a.proofdesk"
    project.import_(write(tmp_path / "runs.jsonl", [run]))

    project.pack("a", pack)

    assert b"zz-" not in pack.read_bytes()
    with opened(pack) as theirs:
        assert Project(theirs).verify()["faults"] == []
        backup = back_up(theirs, no_progress)
    pack.unlink()
    restore(pack, backup, no_progress)
    with opened(pack) as theirs, theirs.read() as db:
        for name in metadata:
            original = Asset.of((tmp_path / name).read_bytes())
            packed = evidence.asset_bytes(db, original.id)
            assert decoding.shown(packed).tobytes() == decoding.shown(original.data).tobytes()
            assert QImage.fromData(packed).size().toTuple() == decoding.shown(original.data).size
            assert not Asset(original.id, b"\0" + packed[1:]).is_sound
    project.merge(pack)
    assert project.verify()["faults"] == []


def test_returned_work_carries_new_captures_but_no_evidence(store, tmp_path):
    first, project = fill(store).ids[0], Project(store)
    pack, work = tmp_path / "a.proofdesk", tmp_path / "work.proofdesk"
    project.pack("a", pack)
    boxed, unused = picture(900), picture(901)
    with opened(pack) as theirs:
        with theirs.write() as db:
            shown = evidence.of_item(db, alias(store, first))
            append(db, [boxed, unused, Capture("c", shown.site_id, boxed.id, 1280, 800, "engine", "fonts")])
            facts.revise(db, shown.item.id, FLAG, True, owner=person("a").id)
        boxes = [
            {"x": 1, "y": 1, "w": 5, "h": 5, "image": i} for i in (boxed.id, shown.turns[0].screenshot_id)
        ]
        answer(theirs, "a", {shown.item.id: boxes}, question=DEFECTS)
        assert Project(theirs).return_work(work)["size_bytes"] < 150_000
    with closing(sqlite3.connect(work)) as connection:
        assert connection.execute("SELECT id FROM asset").fetchall() == [(boxed.id,)]
    with pytest.raises(ProofdeskError, match="work that a sent back"):
        Store.open(work)
    assert project.merge(work, dry_run=True)["added"] == project.merge(work)["added"] == 1
    assert project.merge(work)["files"][0] | {"path": ""} == {
        "path": "", "rater": "a", "added": 0, "already_there": 1, "other_rows_added": 0,
    }  # fmt: skip
    with store.read() as db:
        assert evidence.captures(db, shown.site_id)[0].image_id == boxed.id
        assert facts.value(db, first, FLAG, owner=person("a").id)
    assert project.verify()["faults"] == []


edits = st.lists(
    st.tuples(st.sampled_from("ab"), st.integers(0, 1), st.sampled_from(["YES", "NO", None, "rule", "flag"])),
    max_size=5,
)


def test_merging_is_commutative_associative_and_idempotent(on_file, tmp_path_factory):
    ids, base = fill(on_file, cases=[1]).ids, tmp_path_factory.mktemp("base") / "base.proofdesk"
    Project(on_file).copy(base)

    @settings(max_examples=8)
    @given(st.tuples(edits, edits, edits))
    def check(work):
        folder = tmp_path_factory.mktemp("copies")

        def copy_of(path):
            return shutil.copy(path, folder / f"{len(list(folder.iterdir()))}.proofdesk")

        def edited(steps):
            with opened(path := copy_of(base)) as store:
                for name, index, what in steps:
                    if what == "rule":
                        Project(store).rule(ids[index], "outcome", "PARTIAL", by=name, reason="So it is")
                    elif what == "flag":
                        with store.write() as db:
                            facts.revise(db, ids[index], FLAG, True, owner=person(name).id)
                    else:
                        answer(store, name, {ids[index]: what})
            return path

        def union(into, other):
            with opened(path := copy_of(into)) as store:
                Project(store).merge(other)
            return path

        def rows(path):
            with opened(path) as store:
                return {(table, tuple(map(str, row))) for table, some in dump(store).items() for row in some}

        a, b, c = map(edited, work)
        ab = union(a, b)
        assert rows(ab) == rows(union(b, a)) == rows(union(ab, b)) == rows(a) | rows(b)
        assert rows(union(ab, c)) == rows(union(a, union(b, c)))

    check()


def test_one_person_on_two_computers_is_reported_until_they_answer_again(store, tmp_path):
    first, project = fill(store).ids[0], Project(store)
    for laptop, value in (("one", "YES"), ("two", "NO")):
        project.pack("a", tmp_path / laptop)
        with opened(tmp_path / laptop) as theirs:
            answer(theirs, "a", {alias(store, first): value})
    merged = project.merge(tmp_path / "one", tmp_path / "two")
    assert (merged["added"], merged["forks"]) == (2, [{"item": first, "question": "outcome", "rater": "a"}])
    answer(store, "a", {first: "NO"})
    assert project.merge(tmp_path / "one")["forks"] == []


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("UPDATE alembic_version SET version_num = '9999'", "newer Proofdesk"),
        ("UPDATE project SET id = 'other'", "another study"),
        ("UPDATE asset SET data = x'00'", "do not match their hash"),
        ("UPDATE judgment SET value = '\"MAYBE\"'", "'MAYBE' is not an answer"),
        ("UPDATE judgment SET value = '{'", "its value cannot be"),
        ("UPDATE judgment SET details = '{\"a\":NaN}'", "its details cannot be"),
        ("UPDATE judgment SET revision = 'two'", "its revision cannot be"),
        ("UPDATE judgment SET note = CAST(x'ff' AS TEXT)", "is damaged"),
        ("UPDATE judgment SET status = 'failed'", "it is failed, yet"),
        ("UPDATE judgment SET selection = 'Audit '", "its selection cannot be"),
        ("UPDATE judgment SET item_id = 'gone'", "item gone, which this project lacks"),
        ("UPDATE task SET instruction = 'Other'", "disagree on the instruction of task"),
        ("DROP TABLE turn", "is damaged"),
    ],
)
def test_a_bad_file_is_refused_with_the_reason_and_nothing_is_written(on_file, tmp_path, change, cause):
    fill(on_file, cases=[1])
    (_, good), (bad, _) = graded_pack(on_file, tmp_path, "a"), graded_pack(on_file, tmp_path, "b")
    with tampered(bad) as connection:
        connection.execute(change)
    before, bytes_before = dump(on_file), bad.read_bytes()
    with pytest.raises(ProofdeskError, match=cause) as raised:
        Project(on_file).merge(good, bad)
    assert str(bad) in str(raised.value)
    assert (dump(on_file), bad.read_bytes()) == (before, bytes_before)


def test_damaged_bytes_never_become_answers(on_file, tmp_path):
    fill(on_file)
    _, work = graded_pack(on_file, tmp_path)
    sound, before = work.read_bytes(), dump(on_file)
    half = len(sound) // 2
    for data in (
        b"",
        b"hello" * 99,
        sound[:half],
        sound[:half] + bytes(half),
        sound.replace(b"plain", b"plane"),
    ):
        work.write_bytes(data)
        with pytest.raises(ProofdeskError, match=r"damaged|not a Proofdesk project"):
            Project(on_file).merge(work)
    with pytest.raises(ProofdeskError, match="no file at"):
        Project(on_file).merge(tmp_path / "absent")
    assert dump(on_file) == before


def test_a_pack_takes_its_owners_newer_pack_but_nobody_elses_work(on_file, tmp_path):
    fill(on_file)
    project = Project(on_file)
    project.assign(["a", "b"], overlap=1)
    (mine, _), (_, others) = graded_pack(on_file, tmp_path, "a"), graded_pack(on_file, tmp_path, "b")
    project.reassign("b")
    project.pack("a", tmp_path / "newer.proofdesk")
    with opened(mine) as theirs:
        Project(theirs).merge(tmp_path / "newer.proofdesk")
        assert Project(theirs).team()["people"]["a"]["untouched"] == 6
        with pytest.raises(ProofdeskError, match="is not theirs"):
            Project(theirs).merge(others)


def test_packing_never_writes_over_unmerged_work_or_leaves_half_a_file(on_file, tmp_path):
    def cancel(done, total):
        raise CancelledError

    fill(on_file)
    project, (pack, work) = Project(on_file), graded_pack(on_file, tmp_path)
    with pytest.raises(ProofdeskError, match="12 answers that are not here"):
        project.pack("a", pack)
    with pytest.raises(ProofdeskError, match="exists already"):
        project.pack("a", on_file.location)
    project.merge(work)
    project.pack("a", pack)
    with opened(pack), pytest.raises(ProofdeskError, match="is open"):
        project.pack("a", pack)
    with pytest.raises(CancelledError):
        project.pack("a", tmp_path / "out" / "a.proofdesk", progress=cancel)
    assert list((tmp_path / "out").iterdir()) == []


def test_a_project_moves_to_postgresql_and_back_without_loss(on_file, postgres, tmp_path):
    first, url = fill(on_file).ids[0], postgres.url(postgres.new_database())
    Project(on_file).assign(["a", "b"], overlap=1)
    answer(on_file, "b", {first: "NO"}, note="评测 é", probability=1 / 3, blind=False)
    with on_file.write() as db:
        workspace.set_draft(db, "b", first, {"note": "half"})
    _, work = graded_pack(on_file, tmp_path)
    assert "zz-secret" not in Project(on_file).copy(url)["location"]
    with pytest.raises(ProofdeskError, match="holds a project already"):
        Project(on_file).copy(url)
    with opened(url) as shared:
        Project(shared).copy(tmp_path / "back.proofdesk")
        assert Project(shared).merge(work)["added"] == 6
    with opened(tmp_path / "back.proofdesk") as back, back.read() as db:
        assert (dump(back), back.project_id()) == (dump(on_file), on_file.project_id())
        assert workspace.draft(db, "b", first) == {"note": "half"}


def test_verify_names_each_fault(on_file):
    fill(on_file, cases=[1])
    with on_file.write() as db:
        append(db, [replace(Asset.of(b"right"), data=b"wrong")])
    with tampered(on_file.location) as connection:
        connection.execute("DELETE FROM asset WHERE id = ?", [picture(0).id])
    hashes, links = Project(on_file).verify()["faults"]
    assert hashes == f"asset {Asset.of(b'right').id}: its bytes do not match their hash"
    assert links.endswith(f"its asset {picture(0).id} is missing")


def test_a_pack_follows_a_site_to_its_completed_copy_and_that_copys_captures(on_file, tmp_path):
    first, shot = fill(on_file, cases=[1]).ids[0], picture(900)
    manifest, files = site_assets(Site("index.html", {"index.html": b"<p>", "cdn/lib.js": b"fetched"}))
    with on_file.write() as db:
        append(db, [manifest, *files, shot, Capture("c", manifest.id, shot.id, 1280, 800, "engine", "fonts")])
        facts.revise(db, evidence.of_item(db, first).site_id, Key("completed_site"), manifest.id)
    Project(on_file).pack("a", tmp_path / "a.proofdesk")
    with opened(tmp_path / "a.proofdesk") as theirs, theirs.read() as db:
        assert evidence.site(db, manifest.id).files["cdn/lib.js"] == b"fetched"
        assert evidence.asset_bytes(db, evidence.captures(db, manifest.id)[0].image_id) == shot.data
