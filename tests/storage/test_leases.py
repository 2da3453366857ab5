from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from proofdesk import Project, ProofdeskError
from proofdesk.app.teams.shared_queue import claim
from proofdesk.storage.queries import leases
from proofdesk.storage.tables.teams import lease
from support.study import answer, answer_in, dump, fill, person


def submit(store, name, item_id):
    with store.write() as db:
        leases.confirm(db, person(name).id, item_id)
        answer_in(db, name, {item_id: "YES"})


def test_people_working_at_once_fill_each_item_exactly(store):
    study = fill(store, cases=[3, 2, 1, 2])
    answer(store, "judge", dict.fromkeys(study.ids, "NO"), kind="model")
    Project(store).share_queue(2)

    def work(name):
        while held := claim(store, person(name).id):
            submit(store, name, held[0])

    with ThreadPoolExecutor(5) as pool:
        list(pool.map(work, "abcde"))
    given = Counter(row.item_id for row in dump(store)["judgment"] if row.value == "YES")
    assert given == dict.fromkeys(study.ids, 2)
    assert Project(store).team()["coverage"]["complete"] == 16


def test_a_lease_holds_one_site_until_it_is_released(store):
    study = fill(store, cases=[3], systems=["only"])
    Project(store).share_queue(1)
    assert claim(store, person("a").id) == claim(store, person("a").id) == study.ids
    assert claim(store, person("b").id) == []
    with store.write() as db:
        leases.release(db, person("a").id)
    Project(store).mark_faulty(study.ids[1], "Unclear", by="lead")
    assert claim(store, person("b").id) == [study.ids[0], study.ids[2]]


def test_a_late_answer_counts_unless_someone_else_has_taken_the_item(store):
    first, second = fill(store, cases=[2], systems=["only"]).ids
    Project(store).share_queue(1)
    claim(store, person("a").id)
    with store.write() as db:
        db.execute(lease.update().values(expires_ms=lease.c.expires_ms - leases.LEASE_MS))
    submit(store, "a", first)
    assert claim(store, person("b").id) == [second]
    with pytest.raises(ProofdeskError, match="as many people"):
        submit(store, "a", second)
    submit(store, "a", first)
    Project(store).share_queue(None)
    submit(store, "a", second)
    assert len(dump(store)["judgment"]) == 3


def test_an_answer_renews_the_leases_on_the_rest_of_the_site(store):
    first, *rest = fill(store, cases=[3], systems=["only"]).ids
    Project(store).share_queue(1)
    claim(store, person("a").id)
    for _ in range(2):
        with store.write() as db:
            db.execute(lease.update().values(expires_ms=lease.c.expires_ms - leases.LEASE_MS * 2 // 3))
        submit(store, "a", first)
    with store.read() as db:
        assert leases.held(db, person("a").id) == rest
