"""What importers store must be sound, and must keep its secrets out of a pack, on both databases."""

from proofdesk import Project, open_project
from support.runs import write, write_case, write_grade, write_task_file


def packed(project, tmp_path):
    assert project.verify()["faults"] == []
    report = project.pack("a", tmp_path / "a.proofdesk")
    with open_project(report["path"]) as pack:
        assert pack.verify()["faults"] == []
        assert (pack.status()["items"], pack.status()["judgments"]) == (project.status()["items"], 0)
    return (tmp_path / "a.proofdesk").read_bytes()


def test_a_webgen_bench_run(store, tmp_path):
    run, project = tmp_path / "zz-secret-model", Project(store)
    replies = [
        "Thought: Look around.\nAction: Click [1]",
        "Thought: zz-closing thought\nAction: ANSWER; YES zz-verdict",
    ]
    write_case(run, 1, 0, replies)
    write_grade(run, 1, "zz-judge says\nGrade: 4")
    project.import_(run, tasks=write_task_file(tmp_path / "tasks.jsonl"))
    data = packed(project, tmp_path)
    assert b"Look around" in data and b"zz-" not in data


def test_a_labels_table(store, tmp_path):
    table = "item,rater,value,system,cluster,note\nzz-model/1,zz-colleague,YES,zz-model,site,zz-peer\n"
    Project(store).import_(write(tmp_path / "labels.csv", table))
    assert b"zz-" not in packed(Project(store), tmp_path)
