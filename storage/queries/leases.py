"""Queues for a live team. An item or dispute is held by a lease, which lapses if its holder goes away."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import BigInteger, and_, bindparam, delete, func, or_, select, union, update
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

from ...judge.errors import ProofdeskError
from ...judge.ids import content_id, event_id
from ...judge.teamwork import SHARED_QUEUE
from ..rows import Db, insert
from ..tables.answers import judgment
from ..tables.columns import unindexed
from ..tables.evidence import item
from ..tables.teams import lease
from . import facts, protocols, rulings
from .file_labels import study_id
from .in_use import IN_USE
from .items import Kind
from .judgments import CURRENT
from .levels import IS_ADDED
from .raters import PEOPLE, ids_like

LEASE_MS = 10 * 60_000
DISPUTE_LEASE_MS = 3 * 60_000
TAKEN = "This item already has as many people as the shared queue allows, so your answer was not counted."


class _NowMs(FunctionElement[int]):
    """The time by the database's clock, since those of a server's clients may differ."""

    type = BigInteger()
    inherit_cache = True


@compiles(_NowMs)
def _now_on_a_server(*_: Any, **__: Any) -> str:
    return "CAST(extract(epoch FROM statement_timestamp()) * 1000 AS bigint)"


@compiles(_NowMs, "sqlite")
def _now_in_a_file(*_: Any, **__: Any) -> str:
    return "CAST((julianday('now') - julianday('1970-01-01')) * 86400000 AS integer)"


# Conditions on a row of `item`. They are built once, as other writers wait while they run.
_ME = bindparam("me", type_=lease.c.rater_id.type)
_LIVE = lease.c.expires_ms > _NowMs()
_ANSWERERS = (
    select(judgment.c.rater_id)
    .correlate(item)
    .where(
        judgment.c.item_id == item.c.id,
        unindexed(judgment.c.question_id).in_(bindparam("asked", expanding=True)),
        unindexed(judgment.c.rater_id).in_(PEOPLE),
        judgment.c.status != "retracted",
        CURRENT,
    )
)
_HOLDERS = select(lease.c.rater_id).correlate(item).where(lease.c.item_id == item.c.id, _LIVE)
_TAKERS = union(_ANSWERERS, _HOLDERS).subquery()
_OTHERS = select(func.count()).correlate(item).where(_TAKERS.c.rater_id != _ME).scalar_subquery()
_HAS_ROOM = bindparam("overlap") > _OTHERS
_ANSWERED = _ANSWERERS.where(unindexed(judgment.c.rater_id).in_(ids_like(_ME))).exists()
_SOUND = func.coalesce(item.c.check_id, item.c.task_id).not_in(bindparam("faulty", expanding=True))
_KIND = item.c.level + ":" + item.c.benchmark
_FREE = and_(
    _KIND.in_(bindparam("kinds", expanding=True)),
    or_(_KIND.not_in(bindparam("unless_added", expanding=True)), ~IS_ADDED),
    _SOUND,
    IN_USE,
    ~_ANSWERED,
    _ME.not_in(_HOLDERS),
    _HAS_ROOM,
)
_MAY_ANSWER = select(item.c.id).where(item.c.id == bindparam("item"), or_(_ANSWERED, _HAS_ROOM))
_MINE = select(lease.c.item_id).correlate(None).where(lease.c.rater_id == _ME, _LIVE)
_HELD = select(item.c.id).where(item.c.id.in_(_MINE), ~_ANSWERED)
_EXPIRY = {"expires_ms": _NowMs() + LEASE_MS}
_RENEW = update(lease).where(lease.c.rater_id == _ME, lease.c.item_id.in_(_HELD)).values(_EXPIRY)


def overlap(db: Db) -> int | None:
    """How many people answer each item, or None while the shared queue is off."""
    wanted: int | None = facts.value(db, study_id(db), SHARED_QUEUE)
    return wanted


def set_overlap(db: Db, people: int | None) -> None:
    facts.revise(db, study_id(db), SHARED_QUEUE, people)


def held(db: Db, rater_id: str) -> list[str]:
    """The items leased to this person that they have yet to answer, in the project's order."""
    return list(
        db.scalars(_HELD.where(_SOUND).order_by(item.c.sort_key, item.c.id), _run_settings(db, rater_id))
    )


def find_free(db: Db, rater_id: str, kinds: Sequence[Kind], unless_added: Sequence[Kind] = ()) -> str | None:
    """An item that this person could take. The search starts at random, so that people seldom collide.

    Of the kinds in `unless_added`, the `ADDED` items are passed over.
    """
    start, free, run_settings = (
        content_id(event_id()),
        select(item.c.id).where(_FREE).limit(1),
        _run_settings(db, rater_id, kinds, unless_added),
    )
    found: str | None = db.scalar(free.where(item.c.id >= start).order_by(item.c.id), run_settings)
    found = found or db.scalar(free.where(item.c.id < start).order_by(item.c.id.desc()), run_settings)
    return found


def take_site(
    db: Db, rater_id: str, kinds: Sequence[Kind], item_id: str, unless_added: Sequence[Kind] = ()
) -> None:
    """Lease whatever is still free of this item's site, so that a person learns the site once."""
    db.execute(delete(lease).where(~_LIVE))
    found = db.execute(select(item).where(item.c.id == item_id)).one()
    same_site = and_(item.c.attempt_id == found.attempt_id, item.c.rival_id.is_(None))
    site = item.c.id == item_id if found.rival_id or not found.attempt_id else same_site
    run_settings = _run_settings(db, rater_id, kinds, unless_added)
    _hold(db, rater_id, db.scalars(select(item.c.id).where(site, _FREE), run_settings).all())


def confirm(db: Db, rater_id: str, item_id: str) -> None:
    """Call in the transaction that stores an answer. Raises if it would put the item over its overlap."""
    if (wanted := overlap(db)) is None:
        return
    run_settings = {"me": rater_id, "asked": _asked(db)}
    if not db.scalar(_MAY_ANSWER, {**run_settings, "overlap": wanted, "item": item_id}):
        raise ProofdeskError(TAKEN)
    _hold(db, rater_id, [item_id])  # for a while longer, so that an answer which is undone can be given again
    db.execute(_RENEW, run_settings)


def renew(db: Db, rater_id: str) -> None:
    """Extend the person's leases on items that they have yet to answer. One that has lapsed stays lapsed."""
    db.execute(_RENEW, {"me": rater_id, "asked": _asked(db)})


def release(db: Db, rater_id: str) -> None:
    db.execute(delete(lease).where(lease.c.rater_id == rater_id))


def hold_dispute(db: Db, window_id: str, item_id: str, question: str) -> bool:
    """In place of the one that this window held. False if another window holds it.

    Neither id in its row is an item's or a rater's, so it takes no grader's place.
    """
    dispute_id = content_id("dispute", item_id, question)
    db.execute(delete(lease).where(or_(lease.c.rater_id == window_id, ~_LIVE)))
    if db.scalar(select(lease.c.rater_id).where(lease.c.item_id == dispute_id)):
        return False
    expiry = _NowMs() + DISPUTE_LEASE_MS
    db.execute(insert(db, lease).values(item_id=dispute_id, rater_id=window_id, expires_ms=expiry))
    return True


def _hold(db: Db, rater_id: str, item_ids: Sequence[str]) -> None:
    upsert = (
        insert(db, lease)
        .values(_EXPIRY)
        .on_conflict_do_update(index_elements=["item_id", "rater_id"], set_=_EXPIRY)
    )
    if item_ids:
        db.execute(upsert, [{"item_id": each, "rater_id": rater_id} for each in item_ids])


def _run_settings(
    db: Db, rater_id: str, kinds: Sequence[Kind] = (), unless_added: Sequence[Kind] = ()
) -> dict[str, Any]:
    return {
        "me": rater_id,
        "asked": _asked(db),
        "faulty": list(rulings.faulty_cases(db)),
        "kinds": [f"{level}:{benchmark}" for benchmark, level in kinds],
        "unless_added": [f"{level}:{benchmark}" for benchmark, level in unless_added],
        "overlap": overlap(db) or 0,
    }


def _asked(db: Db) -> list[str]:
    return [question.id for each in protocols.in_force(db).values() for question in each.questions.values()]
