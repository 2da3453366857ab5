"""Online-Mind2Web's verdicts: its judge's output, and the authors' `human_label.json`."""

from .bundles import Options
from .labels import LabelRow, Table
from .problems import Problem
from .source import Entry
from .text import as_object, as_text, first_keys, read_objects

_HUMAN = "_human_label"
_VERDICTS = {"0": {"value": "NO"}, "1": {"value": "YES"}, "2": {"value": "NO", "reason": "not executable"}}


def detect(entry: Entry) -> bool:
    keys = first_keys(entry)
    return "task_id" in keys and any(key == "predicted_label" or key.endswith(_HUMAN) for key in keys)


def read(entry: Entry, options: Options) -> Table:
    """The judge's file is about one run, which must be there; the people's names its systems."""
    table = Table()
    judge = options.rater or entry.stem.removesuffix("_auto_eval_results")
    for line, row in read_objects(entry, table.problems):
        if not (key := as_text(row.get("task_id")).strip()):
            table.problems.append(Problem(entry.path, line, "it has no task_id"))
            continue
        said = [
            (label, {"system": column.removesuffix(_HUMAN), "rater": options.rater or "human"})
            for column, label in row.items()
            if column.endswith(_HUMAN) and options.system in (None, column.removesuffix(_HUMAN))
        ]
        if "predicted_label" in row:
            table.makes_items = False
            reply = as_text(as_object(row.get("evaluation_details")).get("response"))
            cells = {"system": options.system or "", "rater": judge, "rater_kind": "model", "note": reply}
            said.append((row["predicted_label"], cells))
        for label, cells in said:
            verdict = _VERDICTS.get(as_text(label).strip(), {"value": as_text(label).strip()})
            table.rows.append(
                LabelRow(entry.path, line, {"item": key, "question": "outcome", **cells, **verdict}, {})
            )
    return table
