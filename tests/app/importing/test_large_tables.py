"""A large table is read in pieces, waits on the disk, and is written in batches and in another order."""

import csv
import io
import random
from collections import Counter

import pytest

from proofdesk import ProofdeskError
from proofdesk.app.importing.answers import pipeline
from proofdesk.judge.judgments import Judgment
from proofdesk.storage import spool
from proofdesk.storage.formats import label_table, text
from proofdesk.storage.formats.sheets import read_sheets
from proofdesk.storage.formats.source import open_entry
from proofdesk.storage.rows import get_all
from support.runs import write
from support.withdrawing import rows_in_use

HEADER = "item,system,cluster,category,rater,value,note\n"


def as_if_large(monkeypatch):
    monkeypatch.setattr(spool, "_HELD", 7)
    monkeypatch.setattr(label_table, "_IN_MEMORY_BYTES", 4000)
    monkeypatch.setattr(text, "MB", 50)
    monkeypatch.setattr(pipeline, "_LARGE", 1)
    monkeypatch.setattr(pipeline, "BATCH_ROWS", 60)


def shuffled_rows():
    chance = random.Random(0)
    rows = [
        f"t{task},{system},c{task // 2},k{task % 2},{rater},{chance.choice(['YES', 'NO'])},é{task % 3}\n"
        for task in range(8)
        for system in "ab"
        for rater in ("Al", "Bo", "final")
    ]
    return "".join(chance.sample(rows, len(rows)))


def test_it_gives_the_same_rows_and_can_be_withdrawn(project, tmp_path, monkeypatch):
    table, empty = write(tmp_path / "labels.csv", HEADER + shuffled_rows()), rows_in_use(project)
    planned = project.import_(table, dry_run=True)
    with monkeypatch.context() as patch:
        as_if_large(patch)
        report = project.import_(table)
    assert report == planned | {"dry_run": False, "raters": report["raters"]}
    assert (report["added"]["tasks"], report["added"]["judgments"], report["rulings"]) == (4, 32, 16)
    with project._store.read() as db:
        answers = get_all(db, Judgment)
    assert answers == [each.imported() for each in answers]
    assert Counter(each.note for each in answers) == {"é0": 12, "é1": 12, "é2": 8}
    stored = rows_in_use(project)
    project.withdraw(import_=project.imports()["imports"][-1]["id"])
    assert rows_in_use(project) == empty
    project.import_(table)
    assert rows_in_use(project) == stored


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        (b"t0,a,c0,,Cy,YES,\nt0,a,,,Cy,NO,\n", "line 51: Cy answers .* “NO” here, but “YES” on line 50"),
        (b't0,a,c0,,Cy,"YES\n', "line 50: a quote is not closed"),
        (b"t0,a,c0,,Cy,YES,caf\xe9\n", "line 50: it is not UTF-8"),
    ],
)
def test_a_fault_in_the_last_row_leaves_nothing_written(project, tmp_path, monkeypatch, last, cause):
    as_if_large(monkeypatch)
    (table := tmp_path / "labels.csv").write_bytes((HEADER + shuffled_rows()).encode() + last)
    with pytest.raises(ProofdeskError, match=cause):
        project.import_(table)
    assert not any(project.status().values())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_piece_may_end_anywhere(tmp_path, monkeypatch, encoding, end):
    written = end.join(["item,note", f'é😀,"two{end}lines"', "a\u2028b,\x0c", "last,row"])
    (table := tmp_path / "labels.csv").write_bytes(written.encode(encoding))
    header, *rows = csv.reader(io.StringIO(written, newline=""))
    for size in range(1, 8):
        monkeypatch.setattr(text, "MB", size)
        (sheet,) = read_sheets(open_entry(table), lambda cells: len(cells) > 1)
        assert (sheet.header, list(sheet.rows)) == ((1, header), list(zip((2, 4, 5), rows, strict=True)))
