"""Choosing which attempts to compare, and on which side each is shown."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations

from .ids import content_id
from .records import Attempt

Pair = tuple[Attempt, Attempt]
"""Left, then right."""
_Match = frozenset[str | None]
"""Two systems."""


def possible_pairs(attempts: Iterable[Attempt]) -> list[Pair]:
    """Attempts by different systems on one task."""
    by_task: dict[str, list[Attempt]] = defaultdict(list)
    for attempt in sorted(attempts, key=lambda each: each.id):
        if attempt.system_id:
            by_task[attempt.task_id].append(attempt)
    return [
        (a, b) for some in by_task.values() for a, b in combinations(some, 2) if a.system_id != b.system_id
    ]


def choose_pairs(possible: Iterable[Pair], made: Sequence[Pair], total: int | None, seed: str) -> list[Pair]:
    """New pairs, to bring those `made` up to `total`, or to all that are possible.

    Every two systems meet as often as any other two, on tasks used as evenly as can be, and each of the two
    is on the left half of the time.
    """
    taken = {frozenset(pair) for pair in made}
    waiting: dict[_Match, list[Pair]] = defaultdict(list)
    for pair in sorted(possible, key=lambda pair: content_id(seed, pair[0].id, pair[1].id)):
        if frozenset(pair) not in taken:
            waiting[_match(pair)].append(pair)
    meetings, task_uses = Counter(map(_match, made)), Counter(left.task_id for left, _ in made)
    on_left = Counter((left.system_id, right.system_id) for left, right in made)
    chosen: list[Pair] = []
    while waiting and (total is None or len(made) + len(chosen) < total):
        match = min(waiting, key=lambda each: meetings[each])
        pairs = waiting[match]
        at = 0 if total is None else min(range(len(pairs)), key=lambda at: task_uses[pairs[at][0].task_id])
        a, b = pairs.pop(at)
        if not pairs:
            del waiting[match]
        left, right = min(
            ((a, b), (b, a)),
            key=lambda way: (
                on_left[way[0].system_id, way[1].system_id],
                content_id(seed, way[0].id, way[1].id),
            ),
        )
        meetings[match] += 1
        task_uses[a.task_id] += 1
        on_left[left.system_id, right.system_id] += 1
        chosen.append((left, right))
    return chosen


def _match(pair: Pair) -> _Match:
    return frozenset(each.system_id for each in pair)
