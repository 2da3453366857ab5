"""The model is far too small to test a site well. This shows that the whole path works on a real server."""

import pytest

from proofdesk import open_project
from support.judging import answers
from support.site_testing import write_order

pytestmark = pytest.mark.timeout(3600)


def test_it_works_a_real_page_until_it_decides_or_fails(llama, tmp_path, shared_data):
    sites, tasks = write_order(tmp_path, shared_data, [("Add a card to the board.", "The card is listed.")])
    settings = {"max_pictures": 1, "max_tokens": 200, "temperature": 0, "concurrency": 1, "timeout_s": 1800}
    with open_project(tmp_path / "study.proofdesk", create=True) as project:
        project.add_judge("smolvlm", provider="openai", model=llama.model, base_url=llama.url, **settings)

        result = project.test_sites(sites, tasks=tasks, judge="smolvlm", steps=1, key=llama.key)

        outcome, appearance = answers(project._store)
        print(f"\n{result}\n{project.status()}\n{outcome}\n{appearance}")
        assert (result["stopped"], result["remaining"]) == (None, 0)
        assert "error" not in result["failures"]
        assert 2 <= result["calls"] <= 5
        assert outcome.value in ("YES", "PARTIAL", "NO") or outcome.reason in ("invalid", "truncated")
        assert project.test_sites(sites, tasks=tasks, judge="smolvlm", steps=1, key=llama.key)["calls"] == 0
