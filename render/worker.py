"""The capture worker: reads requests on standard input until it closes, and answers on standard output."""

import os
import sys

from ..judge.collecting import loading_for_good
from .environment import prepare_engine
from .webgl import find_renderer

_CAPTURE_FLAGS = (
    "--lang=en-US",
    "--mute-audio",
    "--v8-cache-options=none",  # no script is loaded twice from one origin
    # The software compositor pays for each tile that it draws.
    "--default-tile-width=1280",
    "--default-tile-height=800",
    # Each of these lets a frame's pixels depend on timing.
    "--disable-partial-raster",
    "--disable-checker-imaging",
    "--disable-threaded-animation",
)


def main() -> None:
    """Expects the variables of `worker_environment`, as `CapturePool` sets them."""
    # The engine's processes inherit our standard streams and print to them, so the pipes are moved aside.
    requests, results = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    with loading_for_good():
        prepare_engine(flags=_CAPTURE_FLAGS)
        renderer = find_renderer()

        from PySide6.QtWidgets import QApplication

        from .studio import Studio
        from .wire import READY, read_request, write_result

    application = QApplication(sys.argv[:1])
    application.setQuitOnLastWindowClosed(False)
    renderer.result()  # however long it takes: no capture may depend on how busy the computer was
    studio = Studio()
    try:
        results.write(READY)
        results.flush()
        while True:
            write_result(results, studio.capture(read_request(requests)))
    except (EOFError, BrokenPipeError):
        studio.close()
