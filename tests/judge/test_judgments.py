import pytest

from proofdesk.judge.judgments import Rater

JUDGE, TESTER = {"model": "m"}, {"tester_of": "a version's id"}


@pytest.mark.parametrize(
    ("settings", "bare", "numbered"),
    [
        (JUDGE, "local", "local@1"),
        (JUDGE, "local@2", "local@2"),
        (JUDGE, "local@11", "local@11"),
        (JUDGE, "ui-tester", "ui-tester@1"),
        (TESTER, "local-tester", "local@1-tester"),
        (TESTER, "local@2-tester", "local@2-tester"),
    ],
)
def test_a_version_has_the_same_two_names_whichever_it_goes_by(settings, bare, numbered):
    for name in (bare, numbered):
        version = Rater.of("model", name, settings)
        assert (version.bare_name, version.numbered_name) == (bare, numbered)
