"""Whether Chromium's sandbox is whole on Linux. The engine runs pages without it, and says nothing."""

import logging
import os
import re
import sys
import threading
from contextlib import suppress
from pathlib import Path

_logger = logging.getLogger(__name__)
_RISK = "A page that attacks the browser could reach your files."
checked = threading.Event()
"""Once it is set, this process gives no warning."""


def warn_unless_sandboxed() -> None:
    """Call it while an engine is running. Only the first call looks."""
    if sys.platform == "linux" and not checked.is_set():
        checked.set()
        if os.geteuid() == 0:
            _logger.warning(
                "Pages are running without Chromium's sandbox, which does not work for root. %s "
                "Use an ordinary account.",
                _RISK,
            )
        elif not has_isolated_descendant():
            _logger.warning(
                "Pages are running with only part of Chromium's sandbox. %s `proofdesk doctor` says why.",
                _RISK,
            )


def has_isolated_descendant() -> bool:
    """Whether a process that we started has a PID namespace of its own, as Chromium's sandbox makes."""
    parents: dict[int, int] = {}
    depths: dict[int, int] = {}
    for file in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):  # it has just ended
            fields = dict(re.findall(r"^(PPid|NSpid):(.*)", file.read_text(errors="replace"), re.MULTILINE))
            pid = int(file.parent.name)
            parents[pid], depths[pid] = int(fields["PPid"]), len(fields.get("NSpid", "").split())
    family = [os.getpid()]
    for member in family:
        family += [pid for pid, parent in parents.items() if parent == member]
    return len({depths.get(pid) for pid in family}) > 1
