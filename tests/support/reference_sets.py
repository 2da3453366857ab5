"""A made-up task set in RefCraft's layout, with submissions and an evaluation."""

import io
import json

from PIL import Image

QUESTION = "页面顶部是否有导航栏？"
PAGE = """<!doctype html><h1>Packing list</h1><input id=thing aria-label=Thing><button id=add>Add</button>
<ul></ul>
<script>add.onclick = () =>
document.querySelector("ul").insertAdjacentHTML("beforeend", `<li>${thing.value}`)</script>"""
INERT_PAGE = PAGE.partition("<script>")[0] + "<script>missing()</script>"


def picture(colour, kind="PNG"):
    file = io.BytesIO()
    Image.new("RGB", (640, 360), colour).save(file, kind)
    return file.getvalue()


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, str | bytes):
        rows = content if path.suffix == ".jsonl" else [content]
        content = "\n".join(json.dumps(row, ensure_ascii=False) for row in rows)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def write_tasks(root, *, count=1, groups=True):
    keypoints = [
        {"id": "a", "question": QUESTION, "depth": "existence", "importance": "critical"},
        {"id": 2, "question": "Is the palette that of A?", "depth": "correctness", "importance": "low"},
        {"id": "c", "question": "Is the grid that of B?", "depth": "precision", "importance": "high"},
        {"id": "d", "question": "Does it run cleanly?", "depth": "correctness", "importance": "medium"},
        {"id": "e", "question": "Is there a footer?", "depth": "existence", "importance": "zero"},
    ]
    keypoints[3] |= {"deterministic": True, "probe": "no_js_errors"}
    outcomes = [
        {"key": "add", "endpoint": "A thing is listed", "test_cases": ["Add a tent", "Add two things"]},
        {"key": "pack", "endpoint": "A thing is packed", "test_cases": ["Tick", "Untick", "Tick all"]},
    ]
    grouped = [
        {"aspect": "palette", "reference_source": "A", "items": [{"id": 2}]},
        {"aspect": "layout", "reference_source": "B", "items": [{"id": "c"}]},
    ]
    checklist = {"keypoints": keypoints, "core_scope": {"outcomes": outcomes}}
    checklist["reference_groups"] = grouped if groups else []
    frames = [f"references/refcraft_001/screenshot_{n}.png" for n in (1, 2, 3)]
    for path, colour in zip(frames, ("teal", "navy", "orange"), strict=True):
        write(root / path, picture(colour))
    named = [{"id": f"refcraft_{n:03d}", "sample_id": n, "language": "zh"} for n in range(1, count + 1)]
    mix = {
        "ref_directives": {"palette": "copy", "layout": "invert"},
        "ref_aspect_source": {"palette": "A", "layout": "B"},
        "ref_mix": [{"label": "A", "shot_range": [1, 2]}, {"label": "B", "shot_range": [3, 3]}],
    }
    data = root / "data"
    write(
        data / "queries.jsonl", [{**e, "query": "做一个行李清单", "reference_images": frames} for e in named]
    )
    write(data / "task_metadata.json", [{**each, **mix} for each in named])
    write(data / "keypoints.jsonl", [{"sample_id": each["sample_id"], **checklist} for each in named])
    write(data / "programmatic.json", {"1": {"verifiable": [{**keypoints[3], "max_allowed": 0}]}})
    return root


def write_evaluation(root, *, model="alpha", d=None, last="unresolved", first="pass", page=PAGE):
    scores = {"a": 2, 2: 1, "c": 2, "d": d}
    items = [
        {
            "id": name,
            "status": "unresolved" if score is None else "assessed",
            "score": score,
            "reason": "理由",
        }
        for name, score in scores.items()
    ]
    cases = [
        {"outcome_key": key, "case_index": index, "status": status}
        for key, statuses in (("add", (first, first)), ("pack", ("pass", "fail", last)))
        for index, status in enumerate(statuses)
    ]
    folder = root / "tasks" / "refcraft_001"
    write(root / "run.json", {"schema": "refcraft.evaluation.v1", "model": model})
    write(folder / "result.json", {"sample_id": 1, "status": "evaluated", "items": items, "cases": cases})
    write(folder / "submission.html", page)
    shots = {
        "scenario-0-initial.jpg": "initial",
        "scenario-0-step-01.jpg": {"action": "click", "selector": "#add"},
    }
    for name in shots:
        write(folder / "scenario_000" / name, picture("white", "JPEG"))
    snapshots = [{"step": step, "screenshot": name} for name, step in shots.items()]
    write(
        folder / "scenario_000/output.json", {"outcome_key": "add", "case_index": 0, "snapshots": snapshots}
    )
    return root
