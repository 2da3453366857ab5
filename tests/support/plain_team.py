"""The team's figures, disputes and box agreement, counted item by item to check a `Tally`."""

from collections import Counter, defaultdict
from itertools import combinations
from statistics import median

import numpy as np

from proofdesk.app.review.draft import needed
from proofdesk.app.teams.boxes import BoxComparison
from proofdesk.app.teams.disputes import ListedDispute
from proofdesk.app.teams.overview import Coverage, Person, Team
from proofdesk.judge.geometry import Box
from proofdesk.judge.ids import content_id
from proofdesk.judge.questions import BoxesQuestion
from proofdesk.judge.records import TABLE_BENCHMARK, Item
from proofdesk.judge.rulings import in_force, standing
from proofdesk.judge.stats import means
from proofdesk.judge.stats.boxes import THRESHOLDS, box_agreement
from proofdesk.judge.teamwork import KNOWN
from proofdesk.storage.queries import (
    assignments,
    facts,
    file_labels,
    in_use,
    items,
    judgments,
    leases,
    protocols,
    rulings,
)
from proofdesk.storage.rows import get_all


class _Answers:
    """A record for each item and answer."""

    def __init__(self, db, kinds=("human",)):
        self.study_id, self.protocols = file_labels.study_id(db), protocols.in_force(db)
        unused, excluded = in_use.unused_ids(db), rulings.excluded_items(db)
        every = [
            item
            for item in sorted(get_all(db, Item), key=lambda item: item.sort_key)
            if item.benchmark in self.protocols and self.asked(item) and item.id not in unused
        ]
        self.items = {item.id: item for item in every if item.id not in excluded}
        self.faulty_items, self.assignments = len(every) - len(self.items), assignments.current(db)
        self.raters = {rater.id: rater for rater in judgments.raters(db) if rater.kind in kinds}
        self._answers, self.assigned = defaultdict(dict), defaultdict(set)
        for said in (
            each for rater_id in self.raters for each in judgments.all_current(db, rater_id=rater_id)
        ):
            if said.trial == 0:
                self._answers[said.item_id, said.question_id][said.rater_id] = said
        self.finished = {
            item.id: set.intersection(*(set(self.said(item.id, each)) for each in self.needed(item)))
            for item in self.items.values()
        }
        given = self.assignments.values()
        for each in (each for each in given if each.active):
            self.assigned[each.item_id].add(each.rater_id)
        self.holders = {each: self.assigned[each] | self.finished[each] for each in self.items}
        working = {each.rater_id for each in given} - {each.rater_id for each in given if not each.active}
        working.update(*(self.assigned[each] - self.finished[each] for each in self.items))
        self.team = {rater_id: rater for rater_id, rater in self.raters.items() if rater_id in working}

    def asked(self, item):
        return {each.id: each for each in self.protocols[item.benchmark].asks(item.level)}

    def needed(self, item):
        return [each.id for each in needed(list(self.asked(item).values()))]

    def said(self, item_id, question_id):
        return self._answers[item_id, question_id]

    def named(self, name):
        return next(rater for rater in self.raters.values() if rater.name == name)


def overview(db):
    team_answers, known, shared = (_Answers(db), facts.values(db, KNOWN), leases.overlap(db))
    states = {item.id: _coverage(team_answers, item, shared) for item in team_answers.items.values()}
    people = {
        rater.name: _person(team_answers, rater, items.drafted(db, rater.id), known)
        for rater in team_answers.raters.values()
    }
    return Team(
        len(team_answers.items) + team_answers.faulty_items,
        list(team_answers.protocols),
        Coverage(**Counter(states.values()), faulty=team_answers.faulty_items),
        {name: person for name, person in people.items() if person.items or person.labels},
        [rater.name for rater in team_answers.team.values()],
        [item_id for item_id, state in states.items() if state == "gaps"],
        shared,
    )


def clusters(task_ids):
    return np.unique(np.array(list(task_ids), str), return_inverse=True)[1].astype(np.int64)


def _coverage(team_answers, item, shared):
    assigned, finished = (team_answers.assigned[item.id], team_answers.finished[item.id])
    if len(finished) < shared if shared else assigned - finished:
        return "waiting"
    if not finished:
        return "unassigned"
    if not (shared or assigned) and len(finished) < team_answers.protocols[item.benchmark].review.raters:
        return "waiting"
    answered = [rater_id for rater_id in finished if not _abstained(team_answers, item, rater_id)]
    return "complete" if len(answered) >= (shared or len(assigned) or 1) else "gaps"


def _abstained(team_answers, item, rater_id):
    return any(
        team_answers.said(item.id, each)[rater_id].status != "answered" for each in team_answers.needed(item)
    )


def _person(team_answers, rater, drafted, known):
    theirs = [
        item
        for item in team_answers.items.values()
        if rater.id in team_answers.holders[item.id] or not team_answers.assignments
    ]
    done = [item for item in theirs if rater.id in team_answers.finished[item.id]]
    skipped = sum(_abstained(team_answers, item, rater.id) for item in done)
    drafts = sum(item.id in drafted and rater.id not in team_answers.finished[item.id] for item in theirs)
    said = [
        (item, mine)
        for item in team_answers.items.values()
        for question_id in team_answers.asked(item)
        if (mine := team_answers.said(item.id, question_id).get(rater.id))
    ]
    times = [ms for _, ms in {(item.id, mine.duration_ms) for item, mine in said} if ms]
    graded = [
        (item, mine)
        for item, mine in said
        if mine.status == "answered" and team_answers.asked(item)[mine.question_id].labels
    ]
    controls = [
        mine.value == known[item.id][mine.question_id]
        for item, mine in graded
        if mine.question_id in known.get(item.id, ())
    ]
    return Person(
        len(theirs),
        len(done) - skipped,
        skipped,
        drafts,
        len(theirs) - len(done) - drafts,
        sum(times),
        median(times) if times else None,
        _label_mix(team_answers, graded),
        _agreement(team_answers, graded),
        sum(controls),
        len(controls),
    )


def _label_mix(team_answers, graded):
    mix = {}
    for item, mine in graded:
        question = team_answers.asked(item)[mine.question_id]
        if question.name not in mix:
            mix[question.name] = dict.fromkeys(map(str, question.labels), 0)
        counts = mix[question.name]
        counts[str(mine.value)] = counts.get(str(mine.value), 0) + 1
    return mix


def _agreement(team_answers, graded):
    shares, tasks = ([], [])
    for item, mine in graded:
        others = [
            other.value == mine.value
            for other in team_answers.said(item.id, mine.question_id).values()
            if other is not mine and other.blind and (other.status == "answered")
        ]
        if mine.blind and others:
            shares.append(sum(others) / len(others))
            tasks.append(item.task_id)
    return means.mean(np.array(shares, float), clusters(tasks), (0.0, 1.0), empty="no shared items")


def list_disputes(db):
    team_answers, made = (_Answers(db), rulings.current(db))
    found = []
    for item in team_answers.items.values():
        review = team_answers.protocols[item.benchmark].review
        for question_id, question in team_answers.asked(item).items():
            said = list(team_answers.said(item.id, question_id).values())
            state = _state(made.get((item.id, question_id), []), said)
            if state == "open" and (len(said) < 2 or review.adjudicate == "never"):
                continue
            severity, lot = (
                question.severity(said),
                content_id(team_answers.study_id, item.id, question.name),
            )
            audited = question.scale.labels and int(lot, 16) < review.audit * 16 ** len(lot)
            if severity or audited or state != "open":
                awaited = len(team_answers.assigned[item.id] - team_answers.finished[item.id])
                found.append(ListedDispute(item.id, question.name, severity, state, awaited))
    return sorted(found, key=lambda dispute: -dispute.severity)


def _state(current, said):
    if not standing(current):
        return "open"
    return "ruled" if in_force(current, [each.id for each in said]) else "stale"


def compare_boxes(db, names=()):
    asked = (question for each in protocols.in_force(db).values() for question in each.questions.values())
    boxed = {each.id for each in asked if isinstance(each, BoxesQuestion)}
    team_answers = _Answers(db, kinds=("human", "model"))
    rater_ids = [team_answers.named(name).id for name in names] or list(team_answers.raters)
    shared = defaultdict(list)
    for item in team_answers.items.values():
        for question_id, question in team_answers.asked(item).items():
            if question_id in boxed:
                drawn = _drawn(team_answers, item, question_id)
                for a, b in combinations([each for each in rater_ids if each in drawn], 2):
                    shared[question.name, a, b].append((item.task_id, drawn[a], drawn[b]))
    found = []
    for (name, a, b), rows in shared.items():
        answers, tasks = ([(first, second) for _, first, second in rows], clusters(row[0] for row in rows))
        if names or any((first or second for first, second in answers)):
            by_iou = {str(least): box_agreement(answers, tasks, least) for least in THRESHOLDS}
            found.append(
                BoxComparison(name, team_answers.raters[a].name, team_answers.raters[b].name, by_iou)
            )
    return sorted(found, key=lambda each: (each.question, each.first, each.second))


def _drawn(team_answers, item, question_id):
    answered = [
        {
            each.rater_id
            for each in team_answers.said(item.id, question).values()
            if each.status == "answered" and team_answers.raters[each.rater_id].kind == "human"
        }
        for question in team_answers.needed(item)
    ]
    if item.benchmark == TABLE_BENCHMARK:
        answered = [people for people in answered if people] or [set()]
    graded = {rater_id: [] for rater_id in set.intersection(*answered)}
    said = team_answers.said(item.id, question_id).values()
    drawn = graded | {
        each.rater_id: [*map(Box.from_json, each.value)] for each in said if each.status == "answered"
    }
    swayed = {each.rater_id for each in said if "answers" in each.seen}
    return {rater_id: boxes for rater_id, boxes in drawn.items() if rater_id not in swayed}
