from collections import Counter
from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofdesk import Project, ProofdeskError
from proofdesk.judge import sharing
from proofdesk.judge.records import Attempt, Check, Item, Task
from proofdesk.storage.queries import assignments, workspace
from support.study import PROTOCOL, answer, fill, person


def queue(store, name):
    with store.read() as db:
        return list(assignments.queue(db, person(name).id))


def test_with_full_overlap_each_gets_every_item_once_and_a_skip_is_a_gap(store):
    study, project = fill(store, cases=[1] * 6), Project(store)
    assert project.assign(["a", "b", "c"], overlap=3)["added"] == 36
    queues = [queue(store, name) for name in "abc"]
    assert all(sorted(each) == sorted(study.ids) for each in queues)
    assert len(set(map(tuple, queues))) == 3
    assert project.assign(["a", "b", "c"])["added"] == 0
    for name in "abc":
        answer(store, name, dict.fromkeys(study.ids, "YES"))
    answer(store, "c", {study.ids[4]: None})
    team = project.team()
    assert team["coverage"] == {"complete": 11, "waiting": 0, "gaps": 1, "unassigned": 0, "faulty": 0}
    assert team["gap_items"] == [study.ids[4]]


@given(st.lists(st.integers(1, 11), min_size=1, max_size=30), st.integers(1, 5), st.data())
def test_sites_stay_together_and_loads_are_even(sizes, people, data):
    tasks = [Task.of(str(number)) for number in range(len(sizes))]
    items = [
        Item.of("b", task, Attempt.of(task, None), check=Check.of(task, k, ""))
        for task, size in zip(tasks, sizes, strict=True)
        for k in range(size)
    ]
    plan = sharing.SharingPlan([str(k) for k in range(people)], data.draw(st.integers(1, people)))
    made = list(sharing.share_out(items, plan, {}, set()))
    assert Counter(each.item_id for each in made) == {item.id: plan.overlap for item in items}
    loads = [sum(each.rater_id == rater for each in made) for rater in plan.rater_ids]
    assert max(loads) - min(loads) <= max(sizes)
    for rater in plan.rater_ids:
        by_id = {item.id: item for item in items}
        mine = [
            by_id[each.item_id]
            for each in sorted(made, key=lambda each: each.place)
            if each.rater_id == rater
        ]
        for site, run in groupby(mine, sharing.site_of):
            assert list(run) == [item for item in items if item.attempt_id == site]


def test_a_pilot_comes_first_and_counts_towards_the_overlap(store):
    study, project = fill(store, cases=[2] * 10), Project(store)
    assert project.assign(["a", "b", "c"], pilot=6, dry_run=True)["added"] == 18
    project.assign(["a", "b", "c"], pilot=6)
    pilot = set(queue(store, "a"))
    assert len(pilot) == 6
    project.assign(["a", "b", "c"], overlap=2, share=0.5)
    assert all(set(queue(store, name)[:6]) == pilot for name in "abc")
    people = Counter(item for name in "abc" for item in queue(store, name))
    assert people.keys() == set(study.ids)
    assert Counter(people.values())[3] == 6
    assert 14 <= Counter(people.values())[2] <= 20  # half of the sites, less what the pilot took of them


def test_a_pilot_is_scattered_over_the_sites(store):
    study = fill(store, cases=[7] * 20)
    Project(store).assign(["a"], pilot=28)
    pilot = queue(store, "a")
    sites = {sharing.site_of(item) for item in study.items if item.id in pilot}
    assert len(study.ids) == 280
    assert len(sites) > 14  # whole sites would be four


def test_when_someone_drops_out_only_their_remainder_moves(store):
    study, project = fill(store, cases=[2] * 6), Project(store)
    project.assign(["a", "b", "c"], overlap=2)
    finished = queue(store, "c")[:5]
    answer(store, "c", dict.fromkeys(finished, "NO"))
    moved = project.reassign("c")
    assert (moved["added"], moved["uncovered"], queue(store, "c")) == (11, 0, finished)
    assert Counter(item for name in "abc" for item in queue(store, name)) == dict.fromkeys(study.ids, 2)
    assert project.reassign("b", dry_run=True)["uncovered"] > 0


def test_each_persons_tally_time_mix_agreement_and_checks(store):
    ids, project = fill(store).ids, Project(store)
    answer(store, "lead", {ids[0]: "YES", ids[1]: "NO"}, blind=False)
    assert project.assign(["a", "b"], overlap=1, controls_from="lead")["controls"] == 2
    assert {ids[0], ids[1]} <= set(queue(store, "a")) & set(queue(store, "b"))
    project.assign(["a", "b"])
    answer(store, "a", {ids[0]: "NO"}, duration_ms=1)
    answer(store, "a", {ids[0]: "YES", ids[1]: "YES", ids[2]: "NO"}, duration_ms=2000)
    answer(store, "a", {ids[3]: None}, duration_ms=9000)
    answer(store, "b", {ids[0]: "YES", ids[2]: "PARTIAL"})
    with store.write() as db:
        workspace.set_draft(db, person("a").id, ids[4], {"note": "half"})
    a = project.team()["people"]["a"]
    assert [a[key] for key in ("items", "answered", "cannot_judge", "drafts", "untouched")] == [
        12,
        3,
        1,
        1,
        7,
    ]
    assert (a["active_ms"], a["median_ms"]) == (15000, 2000)
    assert a["labels"] == {"outcome": {"NO": 1, "PARTIAL": 0, "YES": 2}}
    assert (a["agreement"]["value"], a["agreement"]["n"]) == (0.5, 2)
    assert (a["controls_right"], a["controls_answered"]) == (1, 2)
    lead = project.team()["people"]["lead"]
    assert (lead["controls_right"], lead["controls_answered"]) == (0, 0)


def test_answers_to_a_reworded_question_are_kept_listed_and_queued_again(store):
    project = Project(store)
    fill(store, cases=[1] * 10)
    project.assign(["a"])
    last = queue(store, "a")[-2:]
    answer(store, "a", dict.fromkeys(last, "YES"))
    assert project.use_protocol(PROTOCOL.source.replace('"N", "P"', '"Q", "P"'))["earlier"] == []
    (earlier,) = project.use_protocol(PROTOCOL.source.replace("Does the site", "Does it"))["earlier"]
    assert earlier["question"]["prompt"].startswith("Does the site")
    assert (earlier["answers"], set(earlier["to_redo"]["a"])) == (2, set(last))
    assert project.requeue(dry_run=True)["people"] == {"a": 2} and queue(store, "a")[-2:] == last
    assert project.requeue()["people"] == {"a": 2}
    assert queue(store, "a")[:2] == last
    project.use_protocol(PROTOCOL.source)
    assert (project.requeue()["earlier"], project.team()["people"]["a"]["answered"]) == ([], 2)


def test_an_impossible_plan_is_refused(store):
    project = Project(store)
    with pytest.raises(ProofdeskError, match="no items"):
        project.assign(["a"])
    fill(store)
    for options, cause in [
        ({"overlap": 3}, "number of people, 2"),
        ({"overlap": 0}, "number of people, 2"),
        ({"share": 1.5}, "from 0 to 1"),
        ({"pilot": 0}, "at least one"),
        ({"controls_from": "z"}, "no rater “z”"),
    ]:
        with pytest.raises(ProofdeskError, match=cause):
            project.assign(["a", "b", "b "], **options)
    assert project.team()["coverage"]["unassigned"] == 12
