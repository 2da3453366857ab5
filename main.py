"""Chooses between the command line, the window and the render worker, before any heavy import."""

import gc
import sys

from proofdesk.app.launch import Launch


def main() -> None:
    # Imports and bulk reads make many lasting objects, which the default of 700 would walk again and again.
    gc.set_threshold(50_000)
    if sys.argv[1:2] == ["--render-worker"]:
        from proofdesk.render import worker

        worker.main()
        return

    from proofdesk.app.cli.root import run

    run(open_window=_open_window)


def _open_window(launch: Launch) -> int:
    from proofdesk.widgets.application import run

    return run(launch)


if __name__ == "__main__":
    main()
