"""Writing a study through the API: every change is as large as its preview said."""

import random
import shutil

import pytest

from proofdesk import open_project
from proofdesk.app.authoring.matching import match_pages
from proofdesk.app.judging.plan import JudgePlan, Scope
from proofdesk.app.review.queue import Queue
from proofdesk.app.review.route import plan_route
from proofdesk.app.review.sheet import load_sheet
from proofdesk.app.teams import shared_queue
from proofdesk.judge.errors import ProofdeskError
from proofdesk.judge.judgments import Rater
from proofdesk.judge.protocol import Protocol
from proofdesk.storage.queries import evidence
from proofdesk.storage.queries.names import named_items
from support.databases import location, postgres

__all__ = ["location", "postgres"]
SHEET = "task\ttest\texpected\nshop\tBuy\tPaid\nshop\tSearch\tFound\nblog\tPost\tShown\n"
PAGES = Protocol.built_in("pages").source
TIDY = '[questions.tidy]\ntype = "scale"\nper = "attempt"\nrange = [1, 3]\n[scores.tidy]\nquestion = "tidy"'


@pytest.fixture
def project(tmp_path):
    with open_project(tmp_path / "study.proofdesk", create=True) as made:
        yield made


@pytest.fixture
def folder(tmp_path):
    def make(system, *pages):
        for page in pages:
            (file := tmp_path / system / page).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f"<h1>{system} {page}</h1>")
        return tmp_path / system

    return make


def queue(project):
    """In a grader's order: each item's name, and whether it has a page to show."""
    with project._store.read() as db:
        names = {each.id: each.name for each in named_items(db)}
        shown = [
            evidence.of_item(db, each) for each in plan_route(db, Rater.of("human", "a"), Queue()).item_ids
        ]
    assert all(bool(each.site_id) != bool(each.not_run) for each in shown)
    return {names[each.item.id]: bool(each.site_id) for each in shown}


def answer(project, tmp_path, item, value="YES", question="outcome"):
    (table := tmp_path / "labels.csv").write_text(f"item,rater,question,value\n{item},a,{question},{value}\n")
    project.import_(table, rater_kind="human")


@pytest.mark.parametrize(
    "task, names, how",
    [
        ("tiny-kanban", ("Tiny_Kanban",), "name"),
        ("Tiny Kanban", ("TinyKanban",), "name"),
        ("tiny kanban", ("apps", "tinykanban", "public"), "name"),
        ("café 7", ("cafe\u0301-007",), "name"),
        ("看板", ("看板",), "name"),
        ("journey-flow", ("journey-flow-5.2",), "similar"),
        ("task-1", ("task-10",), "none"),
        ("task-1-2", ("task-12",), "none"),
        ("c++ quiz", ("c-quiz",), "none"),
    ],
)
def test_matching_by_name(task, names, how):
    assert match_pages([task], {"page": names})[task].how == how


def test_two_systems_whose_folders_are_laid_out_differently(project, folder):
    assert project.add_sheet(text=SHEET)["summary"].startswith("Added 2 tasks and 3 tests.")
    project.add_pages(folder("a", "Shop.html", "blog/index.html", "other.html"))
    second = folder("b", "index.html", "SHOP/dist/index.html")
    assert project.add_pages(second, dry_run=True)["items_added"] == 3
    assert project.status()["items"] == 3
    assert project.add_pages(second)["never_ran"] == ["blog"]
    assert queue(project) == {
        **dict.fromkeys(("shop_0|a", "shop_1|a", "shop_0|b", "shop_1|b", "blog_0|a"), True),
        "blog_0|b": False,
    }
    assert project.add_sheet(text=SHEET)["already_there"] == 3
    assert project.add_pages(second)["summary"].startswith("Nothing new")


def test_later_tasks_tests_and_pages_get_their_items(project, folder):
    project.add_pages(folder("a", "shop.html"))
    assert queue(project) == {"shop|a": True}
    change = project.add_task("Shop", "Build a shop", tests=["Buy", "Search"])
    assert (change["items_added"], change["items_retired"]) == (2, 1)
    assert project.add_task("blog", tests="Post")["items_without_page"] == 1
    assert queue(project) == {"shop_0|a": True, "shop_1|a": True, "blog_0|a": False}
    assert project.add_pages(folder("a", "blog.html"))["items_completed"] == 1
    assert all(queue(project).values())
    assert project.tasks()["tasks"][0]["instruction"] == "Build a shop"


def test_an_answer_given_before_there_was_a_page_is_asked_again(project, folder, tmp_path):
    project.add_sheet(text=SHEET)
    project.add_pages(folder("a", "shop.html"))
    answer(project, tmp_path, "blog_0|a", "NO")
    assert "asked again: 1 answer" in project.add_pages(folder("a", "blog.html"))["notes"][0]
    assert all(queue(project).values()) and project.scores()["systems"]["a"]["accuracy"]["n"] == 0
    project.withdraw(import_=project.imports()["imports"][-1]["id"])
    assert queue(project) == {"shop_0|a": True, "shop_1|a": True, "blog_0|a": False}


def test_a_test_written_while_a_system_was_withdrawn_reaches_it(project, folder):
    project.add_pages(folder("a", "shop/public/index.html", "blog/public/index.html"))
    project.add_pages(folder("b", "shop.html", "blog.html"))
    project.withdraw(system="b")
    project.add_task("shop", tests="Buy")
    project.withdraw(system="b", undo=True)
    assert queue(project) == dict.fromkeys(("shop_0|a", "shop_0|b", "blog|a", "blog|b"), True)


def test_on_each_database(location, folder):
    with open_project(location, create=True) as project:
        project.add_sheet(text=SHEET)
        project.add_pages(folder("a", "shop.html"))
        project.retire("shop_0")
        project.retire("blog", dry_run=True)
        assert list(queue(project).items()) == [("shop_1|a", True), ("blog_0|a", False)]


def test_graders_meet_tasks_and_tests_in_the_order_given(project, folder, tmp_path):
    project.add_sheet(text=SHEET)
    project.add_pages(folder("a", "shop.html", "blog.html"))
    assert list(queue(project)) == ["shop_0|a", "shop_1|a", "blog_0|a"]
    project.move("shop_1", 1)
    project.move("blog", 1)
    assert list(queue(project)) == ["blog_0|a", "shop_1|a", "shop_0|a"]
    project.pack("a", tmp_path / "pack.proofdesk")
    with open_project(tmp_path / "pack.proofdesk") as pack:
        assert [name.partition("|")[0] for name in queue(pack)] == ["blog_0", "shop_1", "shop_0"]
        with pytest.raises(ProofdeskError, match="This is the pack of a"):
            pack.add_task("more")


def test_a_retired_test_returns_with_its_answers_and_for_systems_added_since(project, folder, tmp_path):
    project.add_sheet(text=SHEET)
    project.add_pages(folder("a", "shop.html", "blog.html"))
    answer(project, tmp_path, "shop_1|a")
    assert project.retire("shop_1", dry_run=True)["summary"] == "Will retire 1 item, with 1 answer."
    project.retire("shop_1")
    assert project.status()["judgments"] == 0
    assert "shop_1 is retired" in project.add_sheet(text=SHEET)["notes"][0]
    project.add_pages(folder("b", "shop.html", "blog.html"))
    assert project.retire("shop_1", undo=True)["summary"] == "Added 2 items, with 1 answer."
    assert queue(project)["shop_1|b"] and project.status()["judgments"] == 1


def test_a_wrong_folder_is_withdrawn_and_the_right_one_takes_its_name_but_not_its_answers(
    project, folder, tmp_path
):
    project.add_task("shop", tests="Buy")
    before = project.status()
    project.add_pages(folder("wrong", "shop.html"), system="a")
    answer(project, tmp_path, "shop_0|a")
    right = folder("right", "shop.html")
    with pytest.raises(ProofdeskError, match="another page for shop"):
        project.add_pages(right, system="a")
    project.withdraw(import_=project.imports()["imports"][0]["id"])
    assert project.status() == before
    project.add_pages(right, system="a")
    assert queue(project) == {"shop_0|a": True} and project.status()["judgments"] == 0
    assert project.add_pages(right, system="a", dry_run=True)["faults"] == []


@pytest.mark.parametrize(
    "pages, fault",
    [
        (["shop.html", "shop/index.html"], "Choose the page of shop"),
        (["a/shop.html", "b/shop.html"], "a folder for each system"),
        (["store.html"], "No page in run is named like a task"),
        (["shop/package.json"], "build the site first"),
        (["notes.txt"], "run has no page"),
    ],
)
def test_a_doubtful_folder_imports_nothing(project, folder, pages, fault):
    project.add_task("shop")
    before = project.status()
    with pytest.raises(ProofdeskError, match=fault):
        project.add_pages(folder("run", *pages))
    assert project.status() == before


def test_a_match_can_be_corrected_and_a_similar_name_is_not_used_unasked(project, folder):
    project.add_sheet(text=SHEET)
    run = folder("a", "shop.html", "blog-v2/index.html")
    assert project.add_pages(run, dry_run=True)["never_ran"] == ["blog"]
    project.add_pages(run, match={"blog": "blog-v2", "shop": None})
    assert queue(project) == {"shop_0|a": False, "shop_1|a": False, "blog_0|a": True}


@pytest.mark.parametrize("seed", (1, 2))
def test_any_sequence_keeps_one_item_for_each_system_and_test(project, folder, seed):
    chance, pages = random.Random(seed), {}
    for step in range(20):
        listed, before = project.tasks(), project.status()["items"]
        task, system = chance.choice(["shop", "blog", "quiz"]), chance.choice("ab")
        live = [e["name"] for t in listed["tasks"] for e in (t, *t["tests"])]
        retired = [
            *listed["retired_tasks"],
            *(e["name"] for t in listed["tasks"] for e in t["retired_tests"]),
        ]
        if (kind := chance.randrange(4)) == 0 and task in live:
            change, arguments, options = project.add_pages, [folder(system, f"{task}.html")], {}
            pages.setdefault(system, set()).add(task)
        elif kind == 1 and live:
            change, arguments, options = project.retire, [chance.choice(live)], {}
        elif kind == 2 and retired:
            change, arguments, options = project.retire, [chance.choice(retired)], {"undo": True}
        else:
            change, arguments, options = project.add_task, [task], {"tests": [f"Try {step}"][: step % 3]}
        said = change(*arguments, **options, dry_run=True)
        change(*arguments, **options)
        assert project.status()["items"] - before == said["items_added"] - said.get("items_retired", 0)
        assert queue(project) == {
            f"{case['name']}|{name}": each["name"] in pages[name]
            for each in project.tasks()["tasks"]
            for case in each["tests"] or [each]
            for name in pages
        }


def test_a_question_for_each_attempt_leaves_the_other_questions_as_they_were(location, folder, tmp_path):
    person = Rater.of("human", "a")

    def asked(question):
        """The cases that a person's form, their queue for that question, and a judge all ask it of."""
        with project._store.read() as db:
            names = {each.id: each.case for each in named_items(db)}
            every = plan_route(db, person, Queue()).item_ids
            forms = {each for each in every if load_sheet(db, person, each, only=question).questions}
            assert set(plan_route(db, person, Queue(question=question)).item_ids) == forms
        assert {job.item_id for job in JudgePlan(project._store, "judge", Scope([question]))} == forms
        return {names[each] for each in forms}

    with open_project(location, create=True) as project:
        project.add_sheet(text=SHEET)
        project.add_task("quiz")
        project.add_pages(folder("a", "shop.html", "quiz.html"))
        answer(project, tmp_path, "shop_0|a")
        answer(project, tmp_path, "quiz|a")
        before = project.scores()["systems"]["a"]["accuracy"]

        project.use_protocol(PAGES + TIDY)
        assert project.scores()["systems"]["a"]["accuracy"] == before
        assert asked("outcome") == {"shop_0", "shop_1", "blog_0", "quiz"}
        assert asked("tidy") == {"shop", "blog", "quiz"}
        answer(project, tmp_path, "shop|a", 3, "tidy")
        assert project.scores()["systems"]["a"]["tidy"]["value"] == 2  # the blog never ran
        with project._store.read() as db:
            done = plan_route(db, person, Queue()).done
            assert {each.case for each in named_items(db) if each.id in done} == {"shop_0", "shop"}
        assert project.team()["people"]["a"]["answered"] == 2

        project.add_task("quiz", tests=["Answer"])
        project.retire("blog_0")
        assert asked("outcome") == {"shop_0", "shop_1", "blog", "quiz_0"}
        project.use_protocol(PAGES)
        assert asked("outcome") == {"shop_0", "shop_1", "blog", "quiz_0"}

        project.use_protocol(PAGES + TIDY)
        project.share_queue(1)
        claimed = shared_queue.claim(project._store, "b", "outcome", at_least=9)
        with project._store.read() as db:
            assert {each.case for each in named_items(db) if each.id in claimed} == {
                "shop_1",
                "blog",
                "quiz_0",
            }


def test_an_agent_s_attempt_is_scored_on_the_same_items_as_the_others(project, folder):
    def agent(folder, instruction):
        (folder / "index.html").write_text("<h1>Tea</h1>")

    def totals():
        return {name: each["accuracy"]["total"] for name, each in project.scores()["systems"].items()}

    project.add_task("shop", instruction="Sell tea")
    project.add_pages(folder("a", "shop.html"))
    project.add_task("shop", tests=["Buy", "Search"])
    project.run_agent(agent=agent, name="b")
    project.use_protocol(PAGES + TIDY)
    project.run_agent(agent=agent, name="c")
    assert totals() == {"a": 2, "b (one shot)": 2, "c (one shot)": 2}
    assert project.use_protocol(PAGES)["items_retired"] == 3


def test_real_folders_as_they_are(project, shared_data, tmp_path):
    project.add_pages(shared_data / "gpt5-generated-pages", system="first")
    assert len(project.tasks()["tasks"]) == 8
    plan = project.add_pages(shared_data / "gpt5-apps", dry_run=True)
    assert [each["candidates"] for each in plan["matches"] if each["how"] == "similar"] == [
        ["customer-journey-flow-5.2/index.html"]
    ]
    archive = shutil.make_archive(tmp_path / "loose", "zip", shared_data / "design2code")
    assert len(project.add_pages(archive, new_tasks=True)["new_tasks"]) == 6
