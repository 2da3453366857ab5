"""Output folders in MM-WebGEN-Bench's layout."""

import json

from PIL import Image

AES = "Layout: 0.8\nTypography: 1.0\nColor: 0.8\nClarity: 0.6\nProfessional: 0.8"
PAGE = """<!doctype html><body style="margin: 0"><h1 style="margin: 0; height: 100px">{title}</h1>
<img src="hero.png" style="display: block; width: 400px; height: 200px">
<div style="height: 900px"></div>
<div style="width: 300px; height: 150px; background: url(assets/band.png)"></div>
<img src="third.png" width="100" height="100">
<iframe src="sales.html" width="500" height="300"></iframe>{more}"""


def row(kind, score, reply=None, path="", **fields):
    return {
        "eval_type": kind,
        "score": score,
        "success": True,
        "raw_output": reply,
        "ref_path": path,
        **fields,
    }


ROWS = [
    row("layout", 0.9, "- No footer: Penalty--0.5\n- Gaps: Penalty--0.4\nTotal Penalty: 0.9"),
    row("style", 2.6, "**Total Penalty:** 2.6"),
    row("aes", 0.8, AES),
    row("image", 0.8, '{"score": 0.8}', "outputs/run/model/001/hero.png"),
    row("image", 0.6, '```json\n{"score": 0.6}\n```', "assets/band.png"),
    {"eval_type": "image", "score": 0, "success": True, "parsed_info": {"user_prompt": "missing-1: A map"}},
    row("image", 0.0, {"error": "timeout"}, "third.png", success=False),
    row("chart", 1.0, '{"score": 1.0}', "sales.html"),
]


def write_case(folder, rows=None, *, more="", plan=None, repaired=False):
    (folder / "assets").mkdir(parents=True)
    (folder / "main.html").write_text(PAGE.format(title="Finished", more=more))
    for name, colour in (("hero.png", "red"), ("assets/band.png", "blue"), ("third.png", "green")):
        Image.new("RGB", (80, 40), colour).save(folder / name)
    (folder / "sales.html").write_text('<body style="background: yellow">Sales')
    images = [{"save_path": "hero.png", "prompt": "A red sky"}]
    plan = {"user_prompt": "A page about the weather.", "image_generation": images, **(plan or {})}
    (folder / "planner_output.json").write_text(json.dumps(plan))
    if rows is not None:
        (folder / "eval_result.jsonl").write_text("".join(json.dumps(each) + "\n" for each in rows))
    rounds = {"image/r0": "Draft", "image/r1": "Draft", "global/r0": "Draft", "global/r1": "Finished"}
    for name, title in rounds.items() if repaired else ():
        (kept := folder / ".reflection_checkpoints" / name).mkdir(parents=True)
        (kept / "main.html").write_text(PAGE.format(title=title, more=more))
        if name.startswith("image"):
            Image.new("RGB", (80, 40), "grey" if name == "image/r0" else "red").save(kept / "hero.png")
