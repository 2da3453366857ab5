"""The lead's inbox: what graders have flagged or noted, replies to it, and settling it."""

import re
from collections import defaultdict
from dataclasses import dataclass

from ...judge.errors import ProofdeskError
from ...judge.evidence import item_title
from ...judge.ids import content_id, now_ms
from ...judge.judgments import Judgment, Rater
from ...judge.questions import Question
from ...judge.records import Check, Item, Task, Turn
from ...judge.replies import SETTLED, Reply
from ...storage.queries import facts, judgments, passwords, protocols, replies, systems
from ...storage.queries.in_use import unused_ids
from ...storage.queries.replies import ThreadFacts, ThreadKey
from ...storage.queries.study_keys import require_study
from ...storage.rows import Db, batches, get_many
from ...storage.search.texts import MaskedTracks

_Answers = list[tuple[Question, Judgment]]


@dataclass(frozen=True, slots=True)
class Thread:
    """One grader's flag and note on one item, with the replies."""

    item_id: str
    title: str
    instruction: str
    rater: Rater
    answer: str
    note: str
    flag: int | None
    """While it is up, a number that tells it from earlier flags."""
    replies: tuple[Reply, ...]
    is_settled: bool
    """It opens again when the grader flags the item anew, or changes the note."""
    verdict: str | None = None
    """The YES, PARTIAL or NO that `answer` begins with."""

    @property
    def key(self) -> ThreadKey:
        return self.item_id, self.rater.id


def threads(db: Db, item_id: str | None = None) -> list[Thread]:
    """Of one item, or of all that are in use: flags first, and then in the project's order."""
    people = {each.id: each for each in judgments.raters(db) if each.kind == "human"}
    stated = replies.thread_facts(db, item_id)
    concerned = (
        {item_id} if item_id else {each for each, _ in stated} | replies.items_with_notes(db, list(people))
    )
    items = get_many(db, Item, concerned if item_id else concerned - unused_ids(db))
    in_order = sorted(items, key=lambda each: (items[each].sort_key, each))
    found = [
        thread
        for some in batches(in_order)
        for thread in _threads(db, {each: items[each] for each in some}, people, stated)
    ]
    return sorted(found, key=lambda each: each.flag is None)


def reply(db: Db, thread: Thread, by: str, text: str) -> None:
    require_study(db, "reply or settle")
    if not (text := text.strip()):
        raise ProofdeskError("The reply is empty.")
    for name in systems.telling_names(db):
        if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.IGNORECASE):
            raise ProofdeskError(
                f"The reply names the system “{name}”, which graders must not learn. Leave the name out."
            )
    masked = passwords.of_item(db, thread.item_id).mask(text)
    after = max((each.created_ms + 1 for each in thread.replies), default=0)  # whatever the clocks say
    replies.add_reply(db, thread.key, Reply(Rater.of("human", by).name, masked, max(after, now_ms())))


def settle(db: Db, thread: Thread, *, undo: bool = False) -> None:
    """Only as `thread` shows it: a flag or note that has arrived since stays open."""
    require_study(db, "reply or settle")
    settled = None if undo else {"flag": thread.flag, "note": _hash(thread.note)}
    facts.revise(db, thread.item_id, SETTLED, settled, owner=thread.rater.id)


def _threads(
    db: Db, items: dict[str, Item], people: dict[str, Rater], stated: dict[ThreadKey, ThreadFacts]
) -> list[Thread]:
    tasks = get_many(db, Task, (each.task_id for each in items.values()))
    checks = get_many(db, Check, (each.check_id for each in items.values()))
    turns = get_many(db, Turn, (each.turn_id for each in items.values()))
    answers, found = _answers(db, items, people), []
    for item in items.values():
        task, check = tasks[item.task_id], checks.get(item.check_id or "")
        for person in people.values():
            said, own = (
                answers.get((item.id, person.id), []),
                stated.get((item.id, person.id)) or ThreadFacts(),
            )
            note = "\n".join(dict.fromkeys(each.note for _, each in said if each.note))
            if note or own.raised or own.replies:
                is_open = (own.raised and not own.is_flag_settled) or (
                    note and own.settled.get("note") != _hash(note)
                )
                title = item_title(task, check, turns.get(item.turn_id or ""))
                about = item.id, title, (check or task).instruction, person
                answer, verdict = _in_short(said)
                found.append(
                    Thread(*about, answer, note, own.raised, tuple(own.replies), not is_open, verdict)
                )
    return found


def _answers(db: Db, items: dict[str, Item], people: dict[str, Rater]) -> dict[ThreadKey, _Answers]:
    """People's current answers to the questions in force, in the form's order, with passwords masked."""
    masker = passwords.AnswerMasker(db, MaskedTracks(db, items).typed_in)
    asked = {
        name: {q.id: q for q in each.questions.values()} for name, each in protocols.in_force(db).items()
    }
    found: dict[ThreadKey, _Answers] = defaultdict(list)
    order = {question_id: place for some in asked.values() for place, question_id in enumerate(some)}
    for said in sorted(
        judgments.current(db, items).values(), key=lambda each: order.get(each.question_id, 0)
    ):
        question = asked.get(items[said.item_id].benchmark, {}).get(said.question_id)
        if question and said.rater_id in people and said.status != "retracted":
            found[said.item_id, said.rater_id].append((question, masker.judgment(said)))
    return found


def _in_short(said: _Answers) -> tuple[str, str | None]:
    """The answers in words, and the verdict that they begin with."""
    if reason := next((each.reason for _, each in said if each.status == "abstained"), None):
        return f"Cannot judge: {reason}", None
    graded = [(question, each.value) for question, each in said if question.labels and each.value is not None]
    verdict = next((question.verdict(value) for question, value in graded), None)
    return " · ".join(question.captioned(value) for question, value in graded), verdict


def _hash(note: str) -> str:
    return content_id("note", note)[:12]
