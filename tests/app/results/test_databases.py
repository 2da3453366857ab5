from proofdesk import open_project
from proofdesk.judge.causes import NOT_LOADED
from support.databases import postgres
from support.studies import StudyBuilder, synthetic

__all__ = ["postgres"]


def test_a_project_gives_the_same_figures_on_postgresql(tmp_path, postgres):
    study = StudyBuilder(synthetic(tmp_path / "s.proofdesk", tasks=6, cases=1))
    study.person("rater-1", study.item("x"), None, status="abstained", reason=NOT_LOADED)
    study.person("rater-1", study.item("y"), "NO", probability=0.25, blind=False)
    url = postgres.url(postgres.new_database())

    def figures(project):
        return [project.scores(), project.agreement(), project.compare(), project.failures(judge="kind")]

    with open_project(study.save()) as project:
        project.copy(url)
        expected = figures(project)
    with open_project(url) as project:
        assert figures(project) == expected
