"""Counting in arrays gives what counting item by item does, on untidy studies made at random."""

import json
import random
from dataclasses import replace

import pytest

from proofdesk.app.document.plain import plain
from proofdesk.app.review.queue import Queue
from proofdesk.app.review.route import longer_route, needs, plan_route, still_to_grade
from proofdesk.app.teams import disputes as listing
from proofdesk.app.teams.boxes import compare_boxes
from proofdesk.app.teams.disputes import DisputeList, ListedDispute, first_disputes, list_disputes
from proofdesk.app.teams.overview import overview
from proofdesk.judge.authoring import PLACE
from proofdesk.judge.corrections import MERGED_INTO
from proofdesk.judge.facts import JOINED, Fact
from proofdesk.judge.judgments import Judgment, Rater
from proofdesk.judge.protocol import Protocol
from proofdesk.judge.records import Attempt, Check, Item, System, Task
from proofdesk.judge.teamwork import FAULTY, KNOWN, Assignment, Ruling
from proofdesk.storage.queries import assignments, items, judgments, leases, protocols, rulings, workspace
from proofdesk.storage.rows import append, get_all
from support import plain_team

QUESTIONS = {
    "outcome": {"per": "check", "type": "choice", "options": ["NO", "PARTIAL", "YES"]},
    "looks": {"type": "scale", "range": [1, 5]},
    "remark": {"per": "attempt", "type": "text"},
    "defects": {"type": "boxes", "options": ["Text"]},
}
BOX = {"label": "Text", "x": 0, "y": 0, "w": 10, "h": 10}
VALUES = {
    "outcome": ["NO", "PARTIAL", "YES", "YES", "YES"],
    "looks": [1, 3, 3, 3.0, 3, 5],
    "remark": ["a", "b"],
    "defects": [[], [BOX], [BOX | {"x": 4}], [BOX, BOX | {"x": 40}]],
}
PEOPLE = [Rater.of("human", name) for name in "abcde"]
RATERS = [*PEOPLE, Rater.of("model", "judge")]
SEED_WITH_ASSIGNMENTS, SEED_WITHOUT = 5, 7


def protocol(chance, name):
    review = {"raters": chance.randint(1, 3), "audit": 0.4, "adjudicate": "unless-unanimous"}
    review |= {"adjudicate": "never"} if chance.random() < 0.2 else {}
    asked = {each: QUESTIONS[each] for each in chance.sample(list(QUESTIONS), chance.randint(2, 4))}
    if "looks" in asked:
        asked["looks"] = asked["looks"] | {"required": chance.random() < 0.5}
    return Protocol.from_data({"name": name, "review": review, "questions": asked})


def evidence(chance):
    for number in range(6):
        task, system = Task.of(f"site{number}"), System.of(chance.choice("xy"))
        attempt, checks = Attempt.of(task, system), [Check.of(task, n, f"Try {n}") for n in range(2)]
        yield from (task, system, attempt, *checks)
        for benchmark in chance.sample(["one", "labels", "lacks a protocol"], 2):
            yield from (Item.of(benchmark, task, attempt, check=each) for each in (None, *checks))
        if chance.random() < 0.15:
            yield Fact.of(chance.choice([task, *checks]).id, FAULTY, {"reason": "Broken", "by": "a"})


def answers(chance, item, question):
    for rater in chance.sample(RATERS, chance.choice([0, 2, 4, 6, 6])):
        for _ in range(chance.choice([1, 1, 1, 2, 3])):
            status = chance.choice(["answered"] * 9 + ["abstained", "retracted", "failed"])
            yield Judgment(
                item.id, question.id, rater.id, int(chance.random() < 0.03), status,
                chance.choice(VALUES[question.name]) if status == "answered" else None,
                blind=chance.random() < 0.8, duration_ms=chance.choice([None, 0, 900, 900, 1500, 4000]),
                id=f"{chance.getrandbits(128):032x}", revision=chance.randint(1, 2),
                details=chance.choice([{}, {"seen": ["answers"]}, {"seen": ["system"]}]),
            )  # fmt: skip


def fill(db, chance):
    in_force = {name: protocol(chance, name) for name in ("one", "labels")}
    for name, each in in_force.items():
        protocols.put_in_force(db, name, each)
    questions = list({q.id: q for each in in_force.values() for q in each.questions.values()}.values())
    records, assigned = [*RATERS, *evidence(chance)], chance.choice([0, 0.3, 0.8])
    every = [each for each in records if isinstance(each, Item)]
    for item in every:
        answered = (each for each in questions if chance.random() < (0.5 if each.name == "defects" else 0.9))
        records += [said for each in answered for said in answers(chance, item, each)]
        for rater in (each for each in RATERS for _ in range(2) if chance.random() < assigned / 2):
            is_active = rater in PEOPLE[:2] or chance.random() < 0.7
            given = Assignment(
                item.id, rater.id, chance.choice("abc"), 0.5, active=is_active, revision=chance.randint(1, 2)
            )
            records.append(given._replace(id=given.derived_id()))
        if chance.random() < 0.2:
            records.append(Fact.of(item.id, KNOWN, {q.id: chance.choice(VALUES[q.name]) for q in questions}))
        if chance.random() < 0.08:
            records.append(Fact.of(item.id, JOINED, every[0].id))
    if chance.random() < 0.5:
        records.append(Fact.of(PEOPLE[4].id, MERGED_INTO, PEOPLE[3].id))
    append(db, records)
    seen = rulings.answer_ids(db, (each.id for each in every))
    for number in range(20):
        place, status = (chance.choice(every).id, chance.choice(questions).id), ("abstained", "retracted")
        ids = seen.get(place, [])[chance.random() < 0.3 :]
        append(db, [Ruling(f"r{number}", *place, PEOPLE[0].id, 1, status[number > 16], None, "", "", ids, 0)])
        workspace.set_draft(db, chance.choice(PEOPLE).id, chance.choice(every).id, {"note": "Hm"})
    leases.set_overlap(db, chance.choice([None, None, 2]))


def rounded(records):
    return json.loads(json.dumps(plain(records)), parse_float=lambda text: round(float(text), 12))


def check_what_is_left(db):
    wanted, every = needs(db), get_all(db, Item)
    given, ids = assignments.current(db), [each.id for each in every]
    for person in (PEOPLE[0], PEOPLE[3]):
        current = judgments.all_current(db, rater_id=person.id)
        said = {(each.item_id, each.question_id) for each in current if each.status != "failed"}
        done = {
            item.id
            for item in every
            if all((item.id, each) in said for each in wanted.get((item.benchmark, item.level), [None]))
        }
        assert items.done(db, person.id, wanted) == done
        own = sorted((a.place, a.item_id) for a in given.values() if a.active and a.rater_id == person.id)
        assert [(each.part, item) for item, each in (assignments.queue(db, person.id) or {}).items()] == own
        for queue in (Queue(item_ids=tuple(ids[::-2])), Queue()):
            route = plan_route(db, person, queue)
            start = plan_route(db, person, queue, ahead=3)
            assert route.is_shared or start.item_ids == route.item_ids[: len(start.item_ids)]
            for item_id in ids[:3]:
                one = plan_route(db, person, queue, start=item_id)
                assert (one.held, one.done) == (route.held & {item_id}, route.done & {item_id})
                assert one.assigned.get(item_id) == route.assigned.get(item_id)
        left = set(items.search(db, list(wanted)) if route.is_shared else route.item_ids) - done
        assert still_to_grade(db, person) == left
        assert still_to_grade(db, person, among=ids[::2]) == left.intersection(ids[::2])
    queued = {each.item_id for each in given.values() if each.active}
    assert not assignments.any_drawn(db, set(ids) - queued)
    assert assignments.any_drawn(db, ids) == bool(queued)


class UndoneError(Exception):
    pass


def test_the_team_disputes_and_boxes_are_those_of_counting_item_by_item(store, monkeypatch):
    states, coverage, with_blanks = set(), set(), 0
    for seed in range(8):
        monkeypatch.setattr(items, "_WORTH_A_PASS", 1000 * (seed % 2))
        with pytest.raises(UndoneError), store.write() as db:
            fill(db, random.Random(seed))
            team, disputes = plain(overview(db)), list_disputes(db)
            assert repr(team) == repr(plain(plain_team.overview(db))), seed
            assert disputes == plain_team.list_disputes(db), seed
            few = [each.id for each in get_all(db, Item)][::2]
            assert list_disputes(db, among=few) == [each for each in disputes if each.item in few], seed
            for names in ((), ("c", "a")):
                boxes = compare_boxes(db, names)
                assert rounded(boxes) == rounded(plain_team.compare_boxes(db, names)), seed
                with_blanks += any(each.by_iou["0.5"].both_empty for each in boxes)
            check_what_is_left(db)
            states |= {(each.state, bool(each.severity)) for each in disputes}
            coverage |= {state for state, count in team["coverage"].items() if count}
            raise UndoneError
    assert len(states) == 6 and len(coverage) == 5 and with_blanks > 3


def check_early_order(db, person, queue):
    """Returns how many early moves led somewhere."""
    whole, moves = plan_route(db, person, queue), 0
    parts = [plan_route(db, person, queue, start=each) for each in whole.item_ids[::4]]
    parts += [longer_route(db, person, each) for each in parts if each.extent == "one"]
    for part in (*parts, plan_route(db, person, queue, ahead=3)):
        indexes = [whole.item_ids.index(each) for each in part.item_ids]
        assert not part.is_whole and part.done == whole.done & part.held
        assert all(part.assigned.get(each) == whole.assigned.get(each) for each in part.held)
        if part.is_shared:
            assert indexes == sorted(indexes) and part.held - part.done == whole.held - whole.done
        elif indexes:
            assert indexes == list(range(indexes[0], indexes[-1] + 1))
            assert indexes[0] == 0 or part.goes_on(back=True)
        for index, in_whole in enumerate(indexes):
            if (following := part.after(index)) is not None:
                assert indexes[following] == whole.after(in_whole)
                moves += 1
    return moves


@pytest.mark.parametrize("order", ["project", "arranged", "assigned", "shared", "drawn", "picked"])
def test_what_is_read_first_is_in_the_order_of_the_whole(store, monkeypatch, order):
    monkeypatch.setattr("proofdesk.app.review.route._HEAD_START", 6)
    monkeypatch.setattr(listing, "_QUICKLY_READ", 2)
    monkeypatch.setattr(listing, "_HEAD_START", 4)
    chance, person = random.Random(SEED_WITH_ASSIGNMENTS if order == "assigned" else SEED_WITHOUT), PEOPLE[3]
    with store.write() as db:
        fill(db, chance)
        assert assignments.exist(db) == (order == "assigned")
        every = get_all(db, Item)
        chosen = Queue(item_ids=tuple(each.id for each in every), selection="random")
        queue = {"drawn": chosen, "picked": replace(chosen, selection="picked")}.get(order, Queue())
        leases.set_overlap(db, 6 if order == "shared" else None)
        for each in every[:6] if order == "shared" else ():
            leases.take_site(db, person.id, list(needs(db)), each.id)
        for case in (*get_all(db, Task), *get_all(db, Check)) if order == "arranged" else ():
            append(db, [Fact.of(case.id, PLACE, chance.randrange(9))])
        assert check_early_order(db, person, queue) > 5
        top = list(first_disputes(db))
        assert top == list_disputes(db)[: len(top)]


def test_an_empty_study_has_no_team_and_no_disputes(store):
    with store.read() as db:
        assert overview(db) == plain_team.overview(db)
        assert list_disputes(db) == []


def test_the_list_keeps_its_counts_and_skips_what_is_ruled():
    disputes = DisputeList([ListedDispute(item, "outcome", 1, "open", 0) for item in "abcd"])
    disputes.note(("d", "outcome"), "ruled")
    disputes.note(("a", "outcome"), "stale")
    assert [each.item for each in disputes.waiting(2)] == ["c", "a", "b"]
    assert disputes.counts == {"open": 2, "ruled": 1, "stale": 1}
    assert (disputes.index_of(("c", "outcome")), disputes.index_of(("c", "looks"))) == (2, None)
