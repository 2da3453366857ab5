"""For the API and the commands: from the names that people type, and to JSON."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from ...judge.errors import ProofdeskError, unknown
from ...judge.judgments import JUDGE, PERSON, Rater, shared_name
from ...judge.progress import Progress
from ...judge.search import SearchQuery
from ...judge.spelling import name_key
from ...storage.queries import facts, file_labels, items, names, raters
from ...storage.rows import Db
from ...storage.search import index
from ...storage.store import Store
from ..importing.catalog import item_id
from ..review.sheet import load_sheet
from . import inbox, indexing, listing, verdicts
from .inbox import Thread
from .listing import Filter
from .looking import opinions

Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class FilterNames:
    """The parts of a filter that must name something in the project."""

    verdict: str | int | None
    question: str | None
    cause: str | None
    rater: str | None
    system: str | None
    category: str | None


def search(
    store: Store,
    wanted: Filter,
    named: FilterNames,
    *,
    grader: str | None,
    limit: int | None,
    progress: Progress,
) -> Json:
    _check_ranges(wanted, limit)
    if grader and (wanted.asks_of_runs or named.system or named.rater):
        raise ProofdeskError(
            "A blind search cannot filter by system, cost, metadata or another rater. Leave out --as."
        )
    if (query := SearchQuery.parse(wanted.text)).terms:
        indexing.catch_up(store, progress)
    with store.read() as db:
        blind_as = raters.called(db, grader) if grader else None
        found, _ = listing.matching(store, db, _resolved(db, wanted, named, blind_as), blind_as=blind_as)
        shown = found[:limit]
        hits = index.hits(db, query, shown, blind_as=blind_as) if query.terms else {}
        called = names.public_names(db, shown) if blind_as else names.names_of(db, shown)

    def listed(found_id: str) -> Json:
        hit = hits.get(found_id)
        turn = hit.turn + 1 if hit and hit.turn is not None else None
        where = {"turn": turn, "place": hit and hit.place, "snippet": hit and hit.snippet}
        return {"item": called[found_id], "id": found_id, **where}

    return {"total": len(found), "items": list(map(listed, shown))}


def look(db: Db, item: str) -> Json:
    sheet = load_sheet(db, Rater.of("human", "nobody"), item_id(db, item))
    evidence, said = sheet.evidence, opinions(db, None, sheet)
    name = names.names_of(db, [sheet.item_id]).get(sheet.item_id, evidence.title)
    return {
        "item": name,
        "id": sheet.item_id,
        "systems": list(said.revealed.systems),
        "task": evidence.task.instruction,
        "test": evidence.check and evidence.check.instruction,
        "expected": evidence.expected,
        "turns": [
            {
                "turn": t.position + 1,
                "action": t.words,
                "reasoning": t.reasoning,
                "output": t.details.get("output"),
            }
            for t in evidence.turns
        ],
        "last_message": said.revealed.closing,
        "answers": [
            {
                "rater": each.rater.name,
                "question": q.name,
                "value": j.value,
                "reason": j.reason,
                "note": j.note,
            }
            for each in said.revealed.opinions
            for q, j in each.answers
        ],
        "inbox": [_entry(each, name) for each in said.threads],
    }


def entries(db: Db, *, settled_too: bool) -> list[Json]:
    """A pack lists what is settled too, since that is news to its owner."""
    settled_too = settled_too or bool(file_labels.pack_owner(db))
    found = [each for each in inbox.threads(db) if settled_too or not each.is_settled]
    called = names.names_of(db, [each.item_id for each in found])
    return [_entry(each, called[each.item_id]) for each in found]


def chosen_thread(db: Db, item: str, rater: str | None, option: str) -> Thread:
    found = {each.rater.name: each for each in inbox.threads(db, item_id(db, item))}
    if not found:
        raise ProofdeskError(f"Nobody has flagged {item} or left a note on it.")
    if rater is None and len(found) > 1:
        raise ProofdeskError(f"{item} has flags or notes from {', '.join(found)}. Choose one with {option}.")
    if rater is not None and rater.strip() not in found:
        raise ProofdeskError(f"{rater} has no flag or note on {item}. It has some from {', '.join(found)}.")
    return found[rater.strip()] if rater else next(iter(found.values()))


def entry_now(db: Db, thread: Thread) -> Json:
    now = next(each for each in inbox.threads(db, thread.item_id) if each.key == thread.key)
    return _entry(now, names.names_of(db, [now.item_id]).get(now.item_id, now.title))


def _entry(thread: Thread, name: str) -> Json:
    return {
        "item": name,
        "id": thread.item_id,
        "rater": thread.rater.name,
        "flagged": thread.flag is not None,
        "answer": thread.answer,
        "note": thread.note,
        "replies": [asdict(each) for each in thread.replies],
        "settled": thread.is_settled,
    }


def _check_ranges(wanted: Filter, limit: int | None) -> None:
    ranges = {"turns": (wanted.min_turns, wanted.max_turns), "cost": (wanted.min_cost, wanted.max_cost)}
    for name, (least, most) in ranges.items():
        if least is not None and most is not None and least > most:
            raise ProofdeskError(f"--min-{name} is {least}, which is more than --max-{name}, {most}.")
    if limit is not None and limit < 0:
        raise ProofdeskError(f"--limit cannot be {limit}.")


def _resolved(db: Db, wanted: Filter, named: FilterNames, blind_as: Rater | None) -> Filter:
    wanted = replace(wanted, blind=blind_as is not None)
    if named.question and named.verdict is None:
        raise ProofdeskError("--question says which question --verdict answers. Give both.")
    if named.rater and named.verdict is None and not named.cause:
        raise ProofdeskError("--rater says whose --verdict or --cause counts. Give one of those too.")
    if named.verdict is not None:
        offered = verdicts.offered(db)
        question = _one_of("choice or scale", named.question, offered) if named.question else ""
        labels = [each for name, some in offered.items() if question in ("", name) for each in some]
        wanted = replace(wanted, question=question, verdict=_one_of("verdict", str(named.verdict), labels))
    if named.cause:
        wanted = replace(wanted, cause=_one_of("cause", named.cause, verdicts.offered_causes(db)))
    if named.category:
        wanted = replace(wanted, category=_one_of("category", named.category, items.categories(db)))
    if named.system:
        wanted = replace(wanted, system_id=_id_of("system", named.system, facts.system_names(db)))
    return replace(wanted, rater_id=_rater_id(db, named.rater)) if named.rater else wanted


def _rater_id(db: Db, name: str) -> str:
    known = verdicts.rater_names(db)
    if {PERSON + name, JUDGE + name} <= set(known.values()):
        raise shared_name(name)
    return _id_of(
        "rater", name if name in known.values() else name.removeprefix(PERSON).removeprefix(JUDGE), known
    )


def _id_of(kind: str, name: str, by_id: Mapping[str, str]) -> str:
    return {each: key for key, each in by_id.items()}[_one_of(kind, name, by_id.values())]


def _one_of(kind: str, name: str, known: Collection[str]) -> str:
    """As the project spells it."""
    alike: Sequence[str] = (
        [name] if name in known else sorted({k for k in known if name_key(k) == name_key(name)})
    )
    if len(alike) != 1:
        raise unknown(kind, name, known)
    return alike[0]
