"""Writes NNNN.tar.xz, with files of today's format, and NNNN.json, with what they hold. All is synthetic.

Run it when a format is released, and never again for that format.
"""

import io
import json
import os
import sys
import tarfile
import tempfile
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path

from PIL import Image
from PIL.PngImagePlugin import PngInfo

sys.path.insert(0, str(Path(__file__).parents[2]))

from proofdesk import Project
from proofdesk.app.benchmarks.mm_webgen.demo import add_multimodal_example
from proofdesk.judge.assets import Asset
from proofdesk.judge.facts import FLAG, SETTINGS, SITE, Fact
from proofdesk.judge.models.calls import Call
from proofdesk.judge.progress import no_progress
from proofdesk.judge.protocol import Protocol
from proofdesk.judge.records import Attempt, Capture, Check, Item, System, Task, Turn
from proofdesk.storage import schema
from proofdesk.storage.backups.saving import back_up
from proofdesk.storage.formats.runs.settings import RecordedSystem
from proofdesk.storage.queries import facts, protocols, workspace
from proofdesk.storage.rows import append, get, get_all
from proofdesk.storage.store import Store
from proofdesk.storage.tables.teams import lease, receipt
from support.model_server import ModelServer
from support.releases import PACK, STUDY, WORK, observe
from support.study import BENCHMARK, DEFECTS, alias, answer, fill, person, picture

KINDS = """
name = "kinds"
[questions]
stars = { type = "scale", range = [1, 5] }
looks = { type = "rubric", options = ["Colour", "Spacing"], range = [1, 5] }
remark = { type = "text" }
"""
MISTAKE = """
name = "mistake"
[questions]
wrong = { type = "choice", options = ["x", "y"], per = "check" }
"""


def add_evidence(store):
    ids, task, shot = fill(store).ids, Task.of("kinds", "Build a page, 评测"), picture(99)
    attempt = Attempt.of(task, System.of("zz-secret-model"))
    item, kinds = Item.of("kinds", task, attempt), Protocol.parse(KINDS)
    turn = Turn(Turn.id_for(attempt, None, 0), attempt.id, None, 0, "Build", screenshot_id=shot.id)
    with store.write() as db:
        site_id = min(facts.values(db, SITE).values())
        append(
            db, [task, attempt, item, shot, turn, Capture("capture", site_id, shot.id, 64, 40, "engine", "")]
        )
        protocols.put_in_force(db, "kinds", kinds)
    for name, value in (("stars", 4), ("looks", {"Colour": 2, "Spacing": 5}), ("remark", "Tidy, é")):
        answer(store, "a", {item.id: value}, question=kinds.questions[name])
    return ids


def add_from_a_harness(store, item_id):
    """A system's settings, and a screenshot whose metadata a pack leaves out."""
    (text := PngInfo()).add_text("Software", "zz-secret-model")
    Image.new("RGB", (64, 40), "green").save(png := io.BytesIO(), "PNG", pnginfo=text)
    shot, name = Asset.of(png.getvalue()), "zz-secret-model"
    recorded = RecordedSystem(name, {"model": {"temperature": "0.7"}}, ["run-1"], name)
    with store.write() as db:
        item = get(db, Item, item_id)
        turn_id = Turn.id_for(get(db, Attempt, item.attempt_id), get(db, Check, item.check_id), 1)
        turn = Turn(turn_id, item.attempt_id, item.check_id, 1, "Look", screenshot_id=shot.id)
        append(db, [shot, turn, Fact.of(System.of(name).id, SETTINGS, asdict(recorded))])


def add_answers(store, ids):
    """Of each system's six test cases, the first system passes all and the second none."""
    truth = {item_id: "NO" if place // 3 % 2 else "YES" for place, item_id in enumerate(ids)}
    answer(store, "a", {ids[0]: "PARTIAL"}, note="First thought")
    answer(store, "a", truth, duration_ms=30_000)
    answer(store, "b", truth | {ids[0]: "NO", ids[1]: None})
    box = {"x": 1, "y": 2, "w": 30, "h": 20, "label": DEFECTS.options[0], "image": picture(0).id}
    answer(store, "a", {ids[0]: DEFECTS.check([box])}, question=DEFECTS)
    Project(store).rule(ids[0], "outcome", "YES", by="lead", reason="Tried it")
    with store.write() as db:
        facts.revise(db, ids[2], FLAG, True, owner=person("a").id)
        workspace.set_draft(db, person("a").id, ids[3], {"answers": {"outcome": "PARTIAL"}, "note": "half"})
        workspace.set_bookmark(db, person("a").id, "item", ids[3])
        db.execute(lease.insert().values(item_id=ids[4], rater_id=person("b").id, expires_ms=1))
        db.execute(receipt.insert().values(connection_id="connection", write_id="write"))


def add_question(store):
    """It adds items, which stay out of the earlier question's score."""
    with store.read() as db:
        source = protocols.in_force(db)[BENCHMARK].source
    tidy = '\n[questions.tidy]\ntype = "scale"\nper = "attempt"\nrange = [1, 3]\n'
    Project(store).use_protocol(source + tidy, benchmark=BENCHMARK)


def add_withdrawn(store):
    """An import with rows of every kind, taken back."""
    task, protocol = Task.of("mistake", "Build the wrong page"), Protocol.parse(MISTAKE)
    system, shot = System.of("zz-secret-mistake"), picture(98)
    attempt, check = Attempt.of(task, system), Check.of(task, 0, "Try it")
    item = Item.of("mistake", task, attempt, check=check)
    turn = Turn(Turn.id_for(attempt, check, 0), attempt.id, check.id, 0, "Click", screenshot_id=shot.id)
    project, capture = Project(store), Capture("mistake", shot.id, shot.id, 64, 40, "engine", "")
    with store.importing("attempts", "mistake.jsonl"):
        with store.write() as db:
            call = replace(get_all(db, Call)[0], id="mistake", subject=item.id)
            append(db, [task, system, shot, attempt, check, item, turn, capture, call])
            protocols.put_in_force(db, "mistake", protocol)
        answer(store, "d", {item.id: "x"}, question=protocol.questions["wrong"])
        project.rule(item.id, "wrong", "y", by="lead", reason="Tried it")
        project.assign(["d"], benchmark="mistake")
    project.withdraw(import_=project.imports()["imports"][-1]["id"])


def make(folder):
    with closing(Store.open(folder / STUDY, create=True)) as store, closing(ModelServer()) as server:
        project, ids = Project(store), add_evidence(store)
        add_from_a_harness(store, ids[0])
        add_answers(store, ids)
        project.add_judge("judge", provider="openai", model="scripted", base_url=server.url)
        project.run_judge("judge", questions=["outcome"])
        project.assign(["c"], benchmark=BENCHMARK)
        project.pack("c", folder / PACK)
        with closing(Store.open(folder / PACK)) as pack:
            answer(pack, "c", {alias(store, each): "YES" for each in ids[:3]})
            Project(pack).return_work(folder / WORK)
            answer(pack, "c", {alias(store, ids[3]): "NO"})
        add_question(store)
        add_multimodal_example(store)
        add_withdrawn(store)
        back_up(store, no_progress)


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


if __name__ == "__main__":
    out = Path(__file__).with_name(schema.latest_revision())
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as scratch:
        os.environ |= dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"), home)
        os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.null.Keyring"
        make(Path(scratch))
        with tarfile.open(f"{out}.tar.xz", "w:xz") as archive:
            archive.add(scratch, ".", filter=anonymous)
        held = {name: observe(Path(scratch, name)) for name in (STUDY, PACK)}
    Path(f"{out}.json").write_text(json.dumps(held, indent=1) + "\n", encoding="ascii")
