"""Chooses between the command line, the window and the render worker, before any heavy import."""

import gc
import sys

from proofdesk.app.launch import Launch


def main() -> None:
    if sys.argv[1:2] == ["--render-worker"]:
        from proofdesk.render import worker

        worker.main()
        return
    if sys.argv[1:2] == ["--probe-webgl"]:
        from proofdesk.render import webgl

        webgl.probe()
        return

    try:
        from proofdesk.app.cli.root import run
    except KeyboardInterrupt:  # from here on, Click turns it into "Aborted!"
        sys.exit(130)

    try:
        run(open_window=_open_window)
    finally:
        gc.freeze()  # or Python would spend a fifth of a short command on freeing memory as it ends


def _open_window(launch: Launch) -> int:
    gc.disable()  # imports make many objects, and all of them last; `run` turns it on again
    try:
        from proofdesk.render.environment import load_qt

        load_qt()
        # Many imports deep, declaring the tables makes Python get and free stack memory thousands of times.
        import proofdesk.storage.tables  # noqa: F401
        from proofdesk.widgets.application import run
    except ImportError as error:
        sys.exit(f"The window cannot open: {error}\n`proofdesk doctor` lists what this computer lacks.")

    return run(launch)


if __name__ == "__main__":
    main()
