"""MM-WebGEN-Bench: pages with images, videos and charts, scored on six dimensions."""

from functools import partial
from typing import TYPE_CHECKING

from ...benchmark import Benchmark, BenchmarkScores
from .scoring import BENCHMARK, BENCHMARKS

if TYPE_CHECKING:
    from ....judge.progress import Progress
    from ....storage.store import Store
    from ...importing.formats import ImportFormat
    from ...importing.report import ImportReport
    from ...study.study import Study


def _import_formats() -> "list[ImportFormat]":
    from ...importing.formats import ImportFormat
    from .briefs import import_briefs
    from .formats import runs

    return [
        ImportFormat(
            BENCHMARK,
            "MM-WebGEN-Bench outputs",
            runs.detect,
            runs.read,
            ("system", "tasks"),
            before=import_briefs,
            after=_find_media,
        )
    ]


def _find_media(store: "Store", report: "ImportReport", progress: "Progress") -> None:
    from .media_search import complete_import

    complete_import(store, report, progress)


def _scores(store: "Store", study: "Study", rater: str | None) -> BenchmarkScores:
    from .dimensions import dimensions, sections

    found = dimensions(study, rater)
    by_system = {system: each.to_json() for system, each in found.items()}
    return BenchmarkScores(by_system, partial(sections, found, rater))


MM_WEBGEN = Benchmark(protocols=BENCHMARKS, import_formats=_import_formats, scores=_scores)
