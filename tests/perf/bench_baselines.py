"""What doing nothing and stripping overrides score on the public pages, in both modes.

python tests/perf/bench_baselines.py [--turns 5] [--keep study.proofdesk]
"""

import argparse
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from perf.bench_capture import DATA

from proofdesk import open_project


def main(turns, path):
    with open_project(path, create=True) as project:
        for source in ("gpt5-generated-pages", "design2code"):
            project.add_golden(DATA / source, domain=source)
        project.approve_golden(*(page["id"] for page in project.golden_pages()))
        for mode in ("micro", "macro"):
            for page, why in project.damage(mode=mode, turns=turns, seed=1)["failed"].items():
                print(page, why)
        project.repair_baselines()
        for mode, found in project.repair_results()["modes"].items():
            for name, system in found["raters"]["pixels"]["systems"].items():
                numbers = ", ".join(
                    f"{key} {system[key]['value']:.1f}" for key in ("in_box", "out_of_box", "score", "gain")
                )
                print(f"{mode}, {name}: {numbers} (n = {system['gain']['n']})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--turns", type=int, default=5)
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        main(options.turns, options.keep or Path(folder, "study.proofdesk"))
