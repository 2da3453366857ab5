"""Small projects to run judges on."""

import io
from functools import cache

from PIL import Image

from proofdesk.judge.assets import Asset
from proofdesk.judge.protocol import Protocol
from proofdesk.judge.records import Attempt, Item, System, Task, Turn
from proofdesk.storage.queries import judgments, protocols
from proofdesk.storage.rows import append, get_all


@cache
def painted(size, colour="white", kind="PNG"):
    data = io.BytesIO()
    Image.new("RGB", size, colour).save(data, kind)
    return Asset.of(data.getvalue())


def add_attempt(store, questions, shots, *, rival_shots=None):
    """One item, with a turn for each of `shots`. `questions` is a protocol's table of them."""
    task, records = Task.of("task", "Build a shop"), []
    attempts = []
    for name, pictures in (("zz-one", shots), ("zz-two", rival_shots))[: 2 if rival_shots else 1]:
        attempts.append(attempt := Attempt.of(task, System.of(name)))
        records += [System.of(name), attempt, *pictures]
        records += [
            Turn(Turn.id_for(attempt, None, k), attempt.id, None, k, f"Step {k + 1}", screenshot_id=shot.id)
            for k, shot in enumerate(pictures)
        ]
    item = Item.of("own", task, attempts[0], rival=attempts[1] if rival_shots else None)
    with store.write() as db:
        append(db, [task, item, *records])
        protocols.put_in_force(db, "own", Protocol.from_data({"name": "own", "questions": questions}))
    return item


def answers(store):
    """Current judgments, in the order of their items."""
    with store.read() as db:
        order = {item.id: item.sort_key for item in get_all(db, Item)}
        return sorted(judgments.all_current(db), key=lambda each: (order[each.item_id], each.trial, each.id))
