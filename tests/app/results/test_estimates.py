import pytest

from proofdesk import open_project
from proofdesk.judge.facts import NOT_RUN, START_FAILED, Fact
from support.studies import StudyBuilder


@pytest.fixture
def study(tmp_path):
    """People would pass the first 60 of 300 items. The judge passes 100, and a second judge 80."""
    study = StudyBuilder(tmp_path / "study.proofdesk", missing="zero")
    study.truth = {study.item(task): "YES" if task < 60 else "NO" for task in range(300)}
    for task in range(300):
        study.judge("j", study.item(task), "YES" if task < 100 else "NO")
        study.judge("k", study.item(task), "YES" if task < 80 else "NO")
    return study


def results(study, method, **options):
    with open_project(study.save()) as project:
        return getattr(project, method)(**options)


def grade(study, item_ids, **how):
    for item_id in item_ids:
        study.person("a", item_id, study.truth[item_id], **how)


def test_labels_of_unknown_origin_stay_out_unless_assumed_random(tmp_path):
    study = StudyBuilder(tmp_path / "s.proofdesk")
    for task in range(300):
        study.judge("j", study.item(task), "YES" if task < 60 else "NO")
    for task in (*range(10), *range(60, 100)):
        study.person("a", study.item(task), "YES" if task < 8 or 60 <= task < 65 else "NO")
    found = results(study, "estimate", judge="j")
    assert (found["systems"]["a"]["corrected"]["value"], found["left_out"]["chance_unknown"]) == (None, 50)
    system = results(study, "estimate", judge="j", assume_random=True)["systems"]["a"]
    assert system["raw"]["value"] == 0.2
    assert [system["corrected"]["value"], *system["corrected"]["interval"]] == pytest.approx(
        [0.26, 54 / 300, 107 / 300]
    )


def test_an_audit_is_kept_and_grows_at_its_end(study):
    first = results(study, "audit", size=40)
    assert (len(first["items"]), first["probability"]) == (40, 40 / 300)
    grade(study, first["items"][:10], selection="audit", probability=first["probability"])
    assert results(study, "audit")["items"] == first["items"][10:]
    grown = results(study, "audit", size=70)["items"]
    assert (grown[:30], len(set(grown))) == (first["items"][10:], 60)


def test_only_the_part_of_an_audit_that_was_reached_counts(study):
    items = results(study, "audit", size=100)["items"]
    grade(study, [items[3], items[90]], selection="suspected")
    grade(study, [*items[:3], *items[5:40]], selection="audit", probability=1 / 3)
    found = results(study, "estimate", judge="j")
    assert found["systems"]["a"]["corrected"]["n"] == 39
    assert (found["left_out"]["audit_skipped"], found["left_out"]["chance_unknown"]) == (1, 1)


def test_likely_errors_come_first_and_bend_neither_estimate_nor_agreement(study):
    suspects = results(study, "likely_errors", judge="j")["items"]
    assert set(suspects) == {study.item(task) for task in range(80, 100)}
    grade(study, [study.item(task) for task in (*range(10), *range(200, 220))])
    before = results(study, "estimate", judge="j", assume_random=True)["systems"]
    grade(study, suspects, selection="suspected")
    assert results(study, "estimate", judge="j", assume_random=True)["systems"] == before
    card = results(study, "agreement")["questions"]["outcome"]["judges"]["j"]
    assert (card["agreement"]["value"], card["left_out"]["chosen_as_likely_errors"]) == (1, 20)


def test_a_site_that_never_started_is_a_known_failure(study):
    grade(study, study.truth, selection="assigned", probability=1.0)
    study.add(*(Fact.of(study.item(task), NOT_RUN, START_FAILED) for task in range(300, 400)))
    system = results(study, "estimate", judge="j")["systems"]["a"]
    assert (system["raw"]["value"], system["corrected"]["interval"], system["corrected"]["n"]) == (
        0.25,
        [0.15, 0.15],
        300,
    )


def test_labels_on_tuning_tasks_do_not_speak_for_other_items(study):
    grade(study, [study.item(task) for task in range(0, 300, 3)])
    results(study, "split")
    found = results(study, "estimate", judge="j", assume_random=True)
    assert 0 < found["left_out"]["on_tuning_tasks"] == 100 - found["systems"]["a"]["corrected"]["n"]


def test_scales_are_corrected_and_level_systems_are_not_distinguishable(tmp_path):
    study = StudyBuilder(tmp_path / "s.proofdesk", {"look": {"type": "scale", "range": [1, 5]}})
    for task in range(120):
        for system, base in (("a", 3), ("b", 3), ("c", 1)):
            study.judge("j", study.item(task, system), base + task % 2 + 1, "look")
            if task < 40:
                study.person("p", study.item(task, system), base + task % 2, "look", probability=1 / 3)
    found = results(study, "estimate", judge="j")
    assert (found["scale"], found["systems"]["a"]["raw"]["value"]) == ([1, 5], 0.875)
    assert found["systems"]["a"]["corrected"]["value"] == pytest.approx(0.625)
    assert [gap["distinguishable"] for gap in found["differences"]] == [False, True, True]
