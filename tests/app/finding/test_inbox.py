import itertools
import shutil
from contextlib import closing

import pytest

from proofdesk import ProofdeskError, open_project
from proofdesk.app.finding import inbox, listing
from proofdesk.app.finding.listing import Filter
from proofdesk.app.project import Project
from proofdesk.app.review.sheet import load_sheet
from proofdesk.judge.facts import FLAG
from proofdesk.storage.queries import facts
from proofdesk.storage.rows import append
from proofdesk.storage.store import Store
from support.commands import run
from support.findable import NEW, OLD, PASSWORD, fill
from support.study import answer, dump, person

TRAINS, SHOP = f"trains_0|{OLD}", f"shop_0|{OLD}"


def flag(store, name, item_id, raised=True):
    with store.write() as db:
        append(db, [person(name)])
        facts.revise(db, item_id, FLAG, raised, owner=person(name).id)


def waiting(project):
    return [
        (each["item"], each["rater"], each["flagged"], each["note"]) for each in project.inbox()["entries"]
    ]


def test_settling_lasts_until_there_is_a_new_flag_or_note(store):
    ids, project = fill(store), Project(store)
    answer(store, "ann", {ids[SHOP]: "NO"}, note=f"It shows {PASSWORD}")
    answer(store, "judge", {ids[SHOP]: "NO"}, kind="model", note="A judge's reason is no note")
    flag(store, "bob", ids[TRAINS])
    assert waiting(project) == [(TRAINS, "bob", True, ""), (SHOP, "ann", False, "It shows ••••••••")]
    assert project.settle(TRAINS)["settled"]
    assert (
        project.reply(SHOP, f"Is it {PASSWORD}?", by="lead", settle=True)["replies"][0]["text"]
        == "Is it ••••••••?"
    )
    answer(store, "ann", {ids[SHOP]: "YES"}, note=f"It shows {PASSWORD}")
    assert waiting(project) == listing.find(store, person("bob"), Filter(state="Flagged")).item_ids == []
    assert len(project.inbox(settled_too=True)["entries"]) == 2
    flag(store, "bob", ids[TRAINS], False)
    flag(store, "bob", ids[TRAINS])
    answer(store, "ann", {ids[SHOP]: "YES"}, note="And another thing")
    assert waiting(project) == [(TRAINS, "bob", True, ""), (SHOP, "ann", False, "And another thing")]
    project.settle(SHOP)
    assert not project.settle(SHOP, undo=True)["settled"]


def test_a_note_that_the_lead_has_not_seen_is_not_settled(store):
    ids = fill(store)
    answer(store, "ann", {ids[SHOP]: "NO"}, note="Seen")
    with store.read() as db:
        (seen,) = inbox.threads(db)
    answer(store, "ann", {ids[SHOP]: "NO"}, note="Unseen")
    store.transact(lambda db: inbox.settle(db, seen))
    assert len(waiting(Project(store))) == 1


def test_a_reply_that_cannot_be_sent_says_why(store):
    ids, project = fill(store), Project(store)
    for name in ("ann", "bob"):
        flag(store, name, ids[TRAINS])
    before = dump(store)
    for item, text, to, message in [
        (SHOP, "Hello", None, "Nobody has flagged"),
        (TRAINS, "Hello", None, "from ann, bob. Choose one with --to"),
        (TRAINS, "Hello", "cy", "cy has no flag"),
        (TRAINS, " \n", "ann", "empty"),
        (TRAINS, f"It is not {NEW.upper()}.", "ann", "names the system"),
    ]:
        with pytest.raises(ProofdeskError, match=message):
            project.reply(item, text, by="lead", to=to)
    assert dump(store) == before


def test_replies_reach_only_their_grader_and_merge_in_any_order(tmp_path):
    study, other, pack, newer, bobs, work = (
        tmp_path / f"{n}.proofdesk" for n in ("s", "o", "p", "n", "b", "w")
    )
    with closing(Store.open(study, create=True)) as store:
        fill(store)
    run("assign", study, "--to", "ann", "--to", "bob")
    run("pack", study, "--for", "ann", "--out", pack)
    with closing(Store.open(pack)) as store:
        (hit,) = Project(store).search("venice")["items"]
        flag(store, "ann", hit["id"])
        with pytest.raises(ProofdeskError, match="This is the pack of"):
            Project(store).settle(hit["id"])
    run("merge", study, pack)
    run("copy", study, other)
    run("reply", study, TRAINS, "The test is at fault", "--by", "lead")
    run("reply", other, TRAINS, "- Leave it out", "--by", "deputy", "--settle")
    with open_project(study) as project:
        project.mark_faulty(TRAINS, "Unclear", by="lead")
    shutil.copy(study, start := tmp_path / "start.proofdesk")
    run("merge", study, other)
    run("pack", study, "--for", "ann", "--out", newer)
    run("pack", study, "--for", "bob", "--out", bobs)
    assert b"at fault" not in bobs.read_bytes()
    run("merge", pack, newer)
    for each in (pack, newer):
        with closing(Store.open(each)) as store, store.read() as db:
            told = load_sheet(db, person("ann"), hit["id"]).feedback
        assert [reply.by for reply in told.replies] == ["lead", "deputy"]
        assert told.is_flag_settled
    run("return", pack, "--out", work)
    outcomes = []
    for number, order in enumerate(itertools.permutations([other, work])):
        with closing(Store.open(shutil.copy(start, tmp_path / f"{number}.proofdesk"))) as store:
            for file in order:
                Project(store).merge(file)
            outcomes.append((dump(store), Project(store).inbox(settled_too=True)))
    assert outcomes[0] == outcomes[1]
    assert outcomes[0][1] == run("inbox", study, "--settled-too", "--json")
    assert "deputy: - Leave it out" in run("look", study, TRAINS).output


def test_looking_gives_everything_and_writes_nothing(store):
    ids = fill(store)
    answer(store, "ann", {ids[SHOP]: "NO"}, note="Stuck")
    before, seen = dump(store), Project(store).look(SHOP)
    assert (seen["systems"], seen["test"], len(seen["turns"])) == ([OLD], "Log in", 2)
    assert [(each["rater"], each["value"], each["note"]) for each in seen["answers"]] == [
        ("ann", "NO", "Stuck")
    ]
    assert PASSWORD not in str(seen)
    assert dump(store) == before
