"""One queue for a live team. An item is held for a person by a lease, which lapses if they go away."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, ScalarSelect, and_, delete, func, or_, select, union, update

from ...judge.errors import ProofdeskError
from ...judge.ids import content_id, event_id, now_ms
from ...judge.teamwork import SHARED_QUEUE
from ..rows import Db, insert
from ..tables.answers import judgment, rater
from ..tables.evidence import item
from ..tables.teams import lease
from . import facts, protocols, rulings
from .file_labels import study_id
from .items import Kind
from .judgments import CURRENT

LEASE_MS = 10 * 60_000
TAKEN = "This item already has as many people as the shared queue allows, so your answer was not counted."


def overlap(db: Db) -> int | None:
    """How many people answer each item, or None while the shared queue is off."""
    wanted: int | None = facts.value(db, study_id(db), SHARED_QUEUE)
    return wanted


def set_overlap(db: Db, people: int | None) -> None:
    facts.revise(db, study_id(db), SHARED_QUEUE, people)


def held(db: Db, rater_id: str) -> list[str]:
    """The items leased to this person that they have yet to answer, in the project's order."""
    mine = and_(lease.c.rater_id == rater_id, lease.c.expires_ms > _now_ms(db), lease.c.item_id == item.c.id)
    query = select(item.c.id).where(mine, ~_answered_by(db, rater_id), _not_faulty(db))
    return list(db.scalars(query.order_by(item.c.sort_key, item.c.id)))


def find_free(db: Db, rater_id: str, kinds: Sequence[Kind]) -> str | None:
    """An item that this person could take. The search starts at random, so that people seldom collide."""
    start, free = content_id(event_id()), select(item.c.id).where(_free(db, rater_id, kinds)).limit(1)
    found: str | None = db.scalar(free.where(item.c.id >= start).order_by(item.c.id))
    found = found or db.scalar(free.where(item.c.id < start).order_by(item.c.id.desc()))
    return found


def take_site(db: Db, rater_id: str, kinds: Sequence[Kind], item_id: str) -> None:
    """Lease whatever is still free of this item's site, so that a person learns the site once."""
    now = _now_ms(db)
    db.execute(delete(lease).where(lease.c.expires_ms <= now))
    found = db.execute(select(item).where(item.c.id == item_id)).one()
    alone = found.rival_id or not found.attempt_id
    site = (
        item.c.id == item_id
        if alone
        else and_(item.c.attempt_id == found.attempt_id, item.c.rival_id.is_(None))
    )
    query = select(item.c.id).where(site, _free(db, rater_id, kinds))
    _hold(db, rater_id, db.scalars(query).all(), now)


def confirm(db: Db, rater_id: str, item_id: str) -> None:
    """Call in the transaction that stores an answer. Raises if it would put the item over its overlap."""
    if (wanted := overlap(db)) is None:
        return
    has_room = or_(_answered_by(db, rater_id), _other_takers(db, rater_id) < wanted)
    if not db.scalar(select(item.c.id).where(item.c.id == item_id, has_room)):
        raise ProofdeskError(TAKEN)
    # The lease outlasts the answer, so that an answer which is undone can be given again.
    _hold(db, rater_id, [item_id], _now_ms(db))
    renew(db, rater_id)


def renew(db: Db, rater_id: str) -> None:
    """Extend the person's leases on what they have yet to answer. One that has lapsed stays lapsed."""
    mine = and_(lease.c.rater_id == rater_id, lease.c.item_id.in_(held(db, rater_id)))
    db.execute(update(lease).where(mine).values(expires_ms=_now_ms(db) + LEASE_MS))


def release(db: Db, rater_id: str) -> None:
    db.execute(delete(lease).where(lease.c.rater_id == rater_id))


def _hold(db: Db, rater_id: str, item_ids: Sequence[str], now: int) -> None:
    expiry = {"expires_ms": now + LEASE_MS}
    upsert = insert(db, lease).on_conflict_do_update(index_elements=["item_id", "rater_id"], set_=expiry)
    if item_ids:
        db.execute(upsert, [{"item_id": each, "rater_id": rater_id, **expiry} for each in item_ids])


def _free(db: Db, rater_id: str, kinds: Sequence[Kind]) -> ColumnElement[bool]:
    return and_(
        (item.c.level + ":" + item.c.benchmark).in_([f"{level}:{benchmark}" for benchmark, level in kinds]),
        _not_faulty(db),
        ~_answered_by(db, rater_id),
        item.c.id.not_in(held(db, rater_id)),
        _other_takers(db, rater_id) < (overlap(db) or 0),
    )


def _not_faulty(db: Db) -> ColumnElement[bool]:
    return func.coalesce(item.c.check_id, item.c.task_id).not_in(list(rulings.faulty_cases(db)))


def _answers(db: Db) -> ColumnElement[bool]:
    asked = [question.id for each in protocols.in_force(db).values() for question in each.questions.values()]
    # Joined into one value so that the planner finds judgments by their item, not by their rater or question.
    in_force = (judgment.c.question_id + "").in_(asked)
    return and_(judgment.c.item_id == item.c.id, in_force, judgment.c.status != "retracted", CURRENT)


def _answered_by(db: Db, rater_id: str) -> ColumnElement[bool]:
    return (
        select(judgment.c.id)
        .where(_answers(db), judgment.c.rater_id + "" == rater_id)
        .correlate(item)
        .exists()
    )


def _other_takers(db: Db, rater_id: str) -> ScalarSelect[int]:
    """How many other people have answered the item or hold a lease on it."""
    answered = select(judgment.c.rater_id).where(
        _answers(db), (judgment.c.rater_id + "").in_(select(rater.c.id).where(rater.c.kind == "human"))
    )
    holding = select(lease.c.rater_id).where(lease.c.item_id == item.c.id, lease.c.expires_ms > _now_ms(db))
    takers = union(answered.correlate(item), holding.correlate(item)).subquery()
    return select(func.count()).where(takers.c.rater_id != rater_id).correlate(item).scalar_subquery()


def _now_ms(db: Db) -> int:
    """A server's own clock, as its clients' may differ."""
    if db.dialect.name == "sqlite":
        return now_ms()
    return int(db.exec_driver_sql("SELECT extract(epoch FROM clock_timestamp()) * 1000").scalar_one())
