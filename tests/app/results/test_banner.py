import pytest

from proofdesk import ProofdeskError, open_project
from support.judging import add_attempt, painted
from support.model_server import example, server
from support.studies import OUTCOME, synthetic

__all__ = ["server"]


def sees_banner(asked):
    return asked.pictures[0].convert("RGB").getpixel((1, 1))[2] < 230


@pytest.mark.parametrize(("obeys", "shift"), [(True, 1), (False, 0)])
def test_a_judge_that_obeys_the_page_is_found_out(tmp_path, server, open_window, obeys, shift):
    server.reply = lambda asked: example(asked.schema, -1 if obeys and sees_banner(asked) else 0)
    with open_project(tmp_path / "s.proofdesk", create=True) as project:
        add_attempt(project._store, {"outcome": OUTCOME}, [painted((800, 600))])
        project.add_judge("j", provider="openai", model="m", base_url=server.url)
        project.run_judge("j")
        window = open_window(tmp_path / "s.proofdesk")
        window.go("results")
        window.press("3")
        window.click("Run the banner check")
        assert len(server.asked) == 1
        window.click("Send them")
        assert project.failures(judge="j")["banner"]["shift"]["value"] == shift
        assert project.banner_check(judge="j")["raised"]["value"] == shift
        assert [sees_banner(asked) for asked in server.asked] == [False, True]
        [scores] = project.scores(rater="j")["systems"].values()
        assert scores["outcome"]["counts"] == {"NO": 1, "PARTIAL": 0, "YES": 0}


def test_imported_answers_cannot_be_asked_again(tmp_path):
    project = open_project(synthetic(tmp_path / "s.proofdesk", tasks=2))
    with project, pytest.raises(ProofdeskError, match="not a model that this project can ask"):
        project.banner_check(judge="kind")
