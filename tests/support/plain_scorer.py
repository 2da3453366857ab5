"""docs/statistics.md's "What counts", item by item and in exact fractions. It imports none of Proofdesk."""

from collections import Counter, defaultdict
from fractions import Fraction
from itertools import combinations
from statistics import mean
from typing import NamedTuple

WORTH = {"NO": Fraction(0), "PARTIAL": Fraction(50), "YES": Fraction(100)}
NOT_LOADED, TESTER_FAILED = "could not load", "testing agent failed"


class Said(NamedTuple):
    """Without a value, the rater was asked and gave none."""

    value: str | None
    cause: str = ""
    tried: bool = False


class Run(NamedTuple):
    task: str
    system: str
    people: tuple = ()
    """What each person said, or None."""
    judge: Said | None = None
    ruling: Said | None = None
    is_stale: bool = False
    never_ran: bool = False


def _verdict(said, tried):
    return None if said.cause == TESTER_FAILED and said.value != "YES" and not tried else said.value


def _of_people(run):
    """The one answer, the two sides of a split, or nothing."""
    people = [said for said in run.people if said]
    if run.ruling and not run.is_stale:
        return [*filter(None, [_verdict(run.ruling, any(said.tried for said in people))])]
    given = sorted(filter(None, (_verdict(said, said.tried) for said in people)), key=WORTH.get)
    return sorted({given[(len(given) - 1) // 2], given[len(given) // 2]}) if given else []


def fate(run, by_judge):
    """What the item is counted as, and the answers that give its value."""
    if run.never_ran:
        return "start_failed", ["NO"]
    everyone = [*run.people, run.judge, None if run.is_stale else run.ruling]
    causes = {said.cause for said in everyone if said}
    if not _of_people(run) and NOT_LOADED in causes:
        return "could_not_load", []
    if not _of_people(run) and TESTER_FAILED in causes:
        return "testing_agent_failed", []
    if not by_judge:
        if _of_people(run):
            return "counts", _of_people(run)
        return "cannot_judge" if any(run.people) else "missing", []
    if run.judge is None:
        return "missing", []
    if run.judge.value:
        return "counts", [run.judge.value]
    return "could_not_load" if run.judge.cause == NOT_LOADED else "no_verdict", []


class PlainScores:
    def __init__(self, runs, faulty, by_judge):
        self.fates = defaultdict(list)
        for run in runs:
            if run.task not in faulty:
                self.fates[run.system].append((run.task, *fate(run, by_judge)))

    def cases(self, system, filled=(), worth=None):
        """Each case's value, with the items counted as one of `filled` at `worth`."""
        repeats = defaultdict(list)
        for task, counted_as, answers in self.fates[system]:
            if answers:
                repeats[task].append(mean(WORTH[each] for each in answers))
            elif counted_as in filled:
                repeats[task].append(Fraction(worth))
        return {task: mean(values) for task, values in repeats.items()}

    def counted_as(self, system):
        return Counter(counted_as for _, counted_as, _ in self.fates[system])

    def score(self, system):
        kinds, cases = self.counted_as(system), self.cases(system)
        is_waiting = not kinds["counts"] and any(kinds[each] for each in _OPEN)
        return mean(cases.values()) if cases and not is_waiting else None

    def bounds(self, system):
        return [mean(self.cases(system, _OPEN, end).values() or [end]) for end in (0, 100)]

    def difference(self, first, second, filled=()):
        mine, theirs = self.cases(first, filled, 0), self.cases(second, filled, 100)
        gaps = [mine[task] - theirs[task] for task in mine if task in theirs]
        return mean(gaps) if gaps else None

    def changes(self, old, new):
        """The tasks of each kind. Failures to start give a task no value while its other runs all wait."""

        def value(system, task):
            kinds = {counted_as for its, counted_as, _ in self.fates[system] if its == task}
            return None if "counts" not in kinds and kinds & set(_OPEN) else self.cases(system).get(task)

        found = {"better": [], "worse": [], "same": [], "not_compared": []}
        for task in sorted({task for system in (old, new) for task, *_ in self.fates[system]}):
            before, after = value(old, task), value(new, task)
            if None in (before, after):
                found["not_compared"].append(task)
            else:
                found["better" if after > before else "worse" if after < before else "same"].append(task)
        return found

    def attempted(self, system):
        """Each case's share of runs that never ran, and its value if the open ones are like the graded."""
        repeats, found = defaultdict(list), {}
        for task, counted_as, answers in self.fates[system]:
            if answers or counted_as in _OPEN:
                repeats[task].append((counted_as, answers))
        for task, runs in repeats.items():
            failed = Fraction(sum(counted_as == "start_failed" for counted_as, _ in runs), len(runs))
            graded = [mean(map(WORTH.get, answers)) for counted_as, answers in runs if counted_as == "counts"]
            found[task] = failed, 0 if failed == 1 else (1 - failed) * mean(graded) if graded else None
        return found

    def projected_at_worst(self, first, second):
        mine, theirs, kinds = self.attempted(first), self.attempted(second), defaultdict(list)
        for task in mine.keys() & theirs.keys():
            kinds[tuple((side[task][0] > 0) + (side[task][0] == 1) for side in (mine, theirs))].append(task)
        if not any(map(any, kinds)):
            return self.difference(first, second)
        gaps = []
        for tasks in kinds.values():
            known = [mine[t][1] - theirs[t][1] for t in tasks if None not in (mine[t][1], theirs[t][1])]
            gaps += [mean(known) if known else -100 * (1 - theirs[task][0]) for task in tasks]
        return mean(gaps)

    def leader(self):
        scored = [system for system in self.fates if self.score(system) is not None]
        for system in scored:
            gaps = [
                self.difference(system, other, f) for other in scored if other != system for f in ((), _ASKED)
            ]
            gaps += [self.projected_at_worst(system, other) for other in scored if other != system]
            if gaps and all(gap is not None and gap > 0 for gap in gaps):
                return system
        return None

    def pass_rate(self, system, k, passes):
        """`passes` is `any` or `all`. Every way to draw k runs is listed."""
        repeats = defaultdict(list)
        for task, _, answers in self.fates[system]:
            if answers:
                repeats[task].append(Fraction(answers.count("YES"), len(answers)))
        if sum(len(runs) < k for runs in repeats.values()) > len(repeats) / 100:
            return None
        chances = []
        for runs in repeats.values():
            for rounded in (sum(runs) // 1, -(-sum(runs) // 1)):
                outcomes = [place < rounded for place in range(len(runs))]
                chances.append(
                    mean(Fraction(passes(drawn)) for drawn in combinations(outcomes, min(k, len(runs))))
                )
        return mean(chances)


_ASKED = ("cannot_judge", "no_verdict")
_OPEN = (*_ASKED, "missing")
