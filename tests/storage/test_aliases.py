"""A grader who guesses a system's name finds nothing in a pack that confirms it, and their work merges."""

import re
import shutil
import sqlite3
from contextlib import closing

import pytest

from proofdesk import Project, ProofdeskError, open_project
from proofdesk.judge import sharing
from proofdesk.judge.facts import FLAG, Key
from proofdesk.judge.progress import no_progress
from proofdesk.judge.records import Attempt, Item
from proofdesk.storage.backup_folder import backups_of
from proofdesk.storage.backups.restoring import restore
from proofdesk.storage.backups.saving import back_up
from proofdesk.storage.queries import assignments, evidence, facts, judgments, protocols, study_keys
from proofdesk.storage.rows import get_all
from proofdesk.storage.store import Store
from support.commands import command
from support.releases import PACK, STUDY, WORK, unpack
from support.runs import png, write, write_case, write_grade, write_task_file
from support.study import BENCHMARK, PROTOCOL, answer, dump, fill, person

NAMES = ("zz-alder", "zz-birch")
SEEN = Key("seen", hidden=True)


def opened(path, create=False):
    return closing(Store.open(path, create=create))


def import_runs(store, folder, names):
    """Two systems' runs, with the grader's own imported answers, pairs and an example in the protocol."""
    project, replies = (
        Project(store),
        ["Thought: Look.\nAction: Click [1]", "Thought: So.\nAction: ANSWER; YES"],
    )
    for name, colour in zip(names, ("red", "blue"), strict=True):
        for site, position in ((1, 0), (1, 1), (2, 0)):
            write_case(folder / name, site, position, replies, picture=lambda _, c=colour: png(c))
        write_grade(folder / name, 1, "Grade: 4", picture=png(colour))
        project.import_(folder / name, tasks=write_task_file(folder / "tasks.jsonl"))
    table = f"item,rater,value,system,cluster,run\n{names[0]}/1,a,YES,{names[0]},site,{names[0]} again\n"
    project.import_(write(folder / "labels.csv", table))
    with store.read() as db:
        first = min((each for each in get_all(db, Item) if each.check_id), key=lambda each: each.sort_key)
        source = protocols.in_force(db)[BENCHMARK].source
    example = f'\n[[examples]]\nitem = "{first.id}"\nquestion = "outcome"\nanswer = "YES"\n'
    with store.write() as db:
        protocols.put_in_force(db, BENCHMARK, PROTOCOL.parse(source + example))
        facts.revise(db, first.attempt_id, SEEN, {"items": [first.id]}, owner=person("a").id)
    project.add_pairs(criteria=["layout"])
    project.assign(["a"])


def ids_in(store):
    """Every id, and the parts of ids that sort keys and places hold."""
    rows = {name: some for name, some in dump(store).items() if name != "asset"}
    text = " ".join(str(value) for some in rows.values() for row in some for value in row)
    return {
        *re.findall(r"\b[0-9a-f]{32}\b", text),
        *(f" {row.id[:8]} " for row in rows["attempt"]),
        *(row.place[2:18] for row in rows["assignment"]),
    }


def grade(pack, work):
    """Answers and flags whatever is unanswered, by what it shows. Returns the number of answers."""
    with opened(pack) as theirs:
        with theirs.write() as db:
            todo = [each for each in get_all(db, Item) if each.benchmark == BENCHMARK and each.check_id]
            notes = {each.id: look(db, each.id) for each in todo}
            for each in todo:
                facts.revise(db, each.id, FLAG, True, owner=person("a").id)
                facts.revise(db, each.attempt_id, SEEN, {"items": [each.id]}, owner=person("a").id)
        for item_id, note in notes.items():
            answer(theirs, "a", {item_id: "PARTIAL"}, note=note)
        assert Project(theirs).verify()["faults"] == []
        Project(theirs).return_work(work)
    return len(notes)


def look(db, item_id):
    shown = evidence.of_item(db, item_id)
    return f"{shown.title} {[each.screenshot_id for each in shown.turns]}"


def check_graded(store, count):
    with store.read() as db:
        given = [
            each for each in judgments.all_current(db, rater_id=person("a").id) if each.note.endswith("]")
        ]
        assert [each.note for each in given] == [look(db, each.item_id) for each in given]
        assert facts.values(db, FLAG, owner=person("a").id).keys() >= {each.item_id for each in given}
        seen = facts.values(db, SEEN, owner=person("a").id)
        assert all(evidence.of_item(db, said["items"][0]).item.attempt_id == of for of, said in seen.items())
    assert (len(given), Project(store).verify()["faults"]) == (count, [])


@pytest.fixture
def study(tmp_path):
    with opened(tmp_path / "study", create=True) as store:
        import_runs(store, tmp_path / "runs", NAMES)
        yield store


def test_importing_the_run_under_a_guessed_name_confirms_nothing(study, tmp_path):
    with opened(tmp_path / "right", create=True) as right, opened(tmp_path / "wrong", create=True) as wrong:
        import_runs(right, tmp_path / "guess", NAMES)
        import_runs(wrong, tmp_path / "guess", ("other", "another"))
        telling = ids_in(right) - ids_in(wrong)
    assert len(telling & ids_in(study)) > 40
    Project(study).pack("a", tmp_path / "pack")
    grade(tmp_path / "pack", tmp_path / "work")
    (secret,) = (row.value for row in dump(study)["fact"] if row.key == "study_key")
    for name in ("pack", "work"):
        data = (tmp_path / name).read_bytes()
        assert [each for each in (*telling, "zz-") if each.encode() in data] == []
        assert secret.encode() not in data


def test_no_order_or_grouping_in_a_pack_follows_from_the_names(tmp_path):
    with opened(tmp_path / "study", create=True) as store:
        items = fill(store, cases=[1] * 10).items
        Project(store).assign(["a"])
        Project(store).pack("a", tmp_path / "pack")
        public = sorted(items, key=lambda each: sharing.place(each, person("a").id, store.project_id()))
        with store.read() as db:
            guessed = [look(db, each.id) for each in public]
    with opened(tmp_path / "pack") as pack, pack.read() as db:
        assert [look(db, each) for each in assignments.queue(db, person("a").id)] != guessed
        assert {each.system_id for each in get_all(db, Attempt)} == {None}
    with closing(sqlite3.connect(tmp_path / "pack")) as connection:
        for table in ("task", "task_check", "attempt", "turn", "item", "assignment"):
            ids = connection.execute(f"SELECT id FROM {table} ORDER BY rowid").fetchall()
            assert ids == sorted(ids)


def test_a_pilot_cannot_be_drawn_again_from_what_a_pack_holds(store):
    items = fill(store, cases=[5] * 6).items
    Project(store).assign(["a"], pilot=20)
    guessed = sharing.share_out(
        items, sharing.SharingPlan(["a"], 1, pilot=20, seed=store.project_id()), {}, set()
    )
    assert {each.item_id for each in guessed} != {row.item_id for row in dump(store)["assignment"]}


def test_an_untouched_pack_adds_nothing_and_can_be_written_again(study, tmp_path):
    project = Project(study)
    project.pack("a", tmp_path / "pack")
    before = dump(study)
    project.merge(tmp_path / "pack")
    project.pack("a", tmp_path / "pack")
    assert dump(study) == before
    with opened(tmp_path / "pack") as pack, pack.read() as db:
        assert evidence.of_item(db, protocols.in_force(db)[BENCHMARK].examples[0].item).check
        with pytest.raises(ProofdeskError, match="This is the pack of a"):
            Project(pack).pack("a", tmp_path / "again")


def test_work_merges_alike_into_every_earlier_copy_in_any_order(study, location, tmp_path):
    project, pack, work = Project(study), tmp_path / "pack", tmp_path / "work"
    project.copy(location)
    shutil.copy(project.copy(tmp_path / "restored")["location"], tmp_path / "plain")
    with opened(tmp_path / "restored") as store:
        restored = back_up(store, no_progress)
    restore(tmp_path / "restored", restored, no_progress)
    project.pack("a", pack)
    count = grade(pack, work)
    assert project.merge(work, pack)["added"] == count == 10
    check_graded(study, count)
    for place in (location, tmp_path / "restored", tmp_path / "plain"):
        with opened(place) as other:
            assert [Project(other).merge(each)["added"] for each in (pack, work, pack)] == [count, 0, 0]
            assert dump(other) == dump(study)


def test_a_pack_brings_an_earlier_copy_its_assignments_and_protocol_under_their_own_ids(tmp_path):
    with opened(tmp_path / "study", create=True) as store:
        first = fill(store).ids[0]
        Project(store).copy(tmp_path / "earlier")
        example = f'\n[[examples]]\nitem = "{first}"\nquestion = "outcome"\nanswer = "YES"\n'
        with store.write() as db:
            protocols.put_in_force(db, BENCHMARK, PROTOCOL.parse(PROTOCOL.source + example))
        Project(store).assign(["a"])
        Project(store).pack("a", tmp_path / "pack")
        with opened(tmp_path / "earlier") as earlier:
            Project(earlier).merge(tmp_path / "pack")
            wanted = dump(store)
            wanted["fact"] = [row for row in wanted["fact"] if row.key != "round"]  # hidden from graders
            assert dump(earlier) == wanted


def test_a_newer_pack_doubles_nothing_in_the_older_one(study, tmp_path):
    project = Project(study)
    project.pack("a", tmp_path / "pack")
    grade(tmp_path / "pack", tmp_path / "work")
    project.merge(tmp_path / "work")
    project.pack("a", tmp_path / "newer")
    with opened(tmp_path / "pack") as older:
        before = dump(older)
        Project(older).merge(tmp_path / "newer", tmp_path / "work")
        assert dump(older) == before


@pytest.mark.parametrize("sent", ["pack", "work"])
def test_a_copy_that_lacks_the_items_refuses_and_stays_as_it_was(tmp_path, sent):
    with opened(tmp_path / "study", create=True) as store:
        Project(store).copy(tmp_path / "earlier")
        fill(store)
        Project(store).pack("a", tmp_path / "pack")
    count = grade(tmp_path / "pack", tmp_path / "work")
    with opened(tmp_path / "earlier") as earlier:
        before = dump(earlier)
        with pytest.raises(ProofdeskError, match="that this project lacks, so nothing was merged"):
            Project(earlier).merge(tmp_path / sent)
        assert dump(earlier) == before
        Project(earlier).merge(tmp_path / sent, tmp_path / "study")
        check_graded(earlier, count)


def test_a_study_from_before_keys_gets_one_which_reaches_its_copies(tmp_path):
    unpack("0001", tmp_path)
    shutil.copy(tmp_path / STUDY, tmp_path / "co-lead")
    with opened(tmp_path / STUDY) as store:
        Project(store).assign(["a"])
        Project(store).pack("a", tmp_path / "new")
        Project(store).pack("c", tmp_path / "new-c")
        before = dump(store)
        Project(store).merge(tmp_path / "new-c")
        assert dump(store) == before
        assert not any(
            row.place.encode() in (tmp_path / "new-c").read_bytes()
            for row in before["assignment"]
            if row.rater_id == person("c").id
        )
    count = grade(tmp_path / "new", tmp_path / "sent")
    with open_project(tmp_path / PACK) as older, pytest.raises(ProofdeskError, match="open that by itself"):
        older.merge(tmp_path / "new-c")
    with opened(tmp_path / "co-lead") as other:
        Project(other).assign(["d"])  # which makes a key of its own
        with pytest.raises(ProofdeskError, match="whose key this copy of the study lacks"):
            Project(other).merge(tmp_path / "sent")
        Project(other).merge(tmp_path / "sent", tmp_path / WORK, tmp_path / STUDY)
        check_graded(other, count)


def test_an_export_keeps_the_key_for_its_own_study_only(study, tmp_path):
    Project(study).export(tmp_path / "export", format="project")
    Project(study).pack("a", tmp_path / "pack")
    count = grade(tmp_path / "pack", tmp_path / "work")
    with opened(tmp_path / "another", create=True) as another, another.read() as db:
        keys = study_keys.stored(db)
    with opened(tmp_path / "another") as another:
        Project(another).import_(tmp_path / "export")
        with another.read() as db:
            assert study_keys.stored(db) == keys
    assert command("import", tmp_path / "same", tmp_path / "export").exit_code == 0
    with opened(tmp_path / "same") as same:
        Project(same).merge(tmp_path / "work")
        check_graded(same, count)


@pytest.mark.parametrize("is_lost", [False, True])
def test_a_backup_from_before_the_key_is_restored_with_it(tmp_path, is_lost):
    unpack("0001", tmp_path)
    oldest = backups_of(tmp_path / STUDY)[0]
    with open_project(tmp_path / STUDY) if is_lost else Project(Store.open(tmp_path / STUDY)) as project:
        project.assign(["a"])
        project.pack("a", tmp_path / "new")
    count = grade(tmp_path / "new", tmp_path / "sent")
    if is_lost:
        (tmp_path / STUDY).unlink()
    restore(tmp_path / STUDY, oldest, no_progress)
    with opened(tmp_path / STUDY) as store:
        Project(store).merge(tmp_path / "sent")
        check_graded(store, count)
