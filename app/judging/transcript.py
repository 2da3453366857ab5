"""A request written out as files, to be read before it is sent."""

from collections.abc import Sequence
from pathlib import Path

from ...judge.models.briefing import Briefing


def write(briefings: Sequence[Briefing], folder: Path) -> list[Path]:
    """For each request, a text that names its pictures where they stand, and the pictures as sent."""
    folder.mkdir(parents=True, exist_ok=True)
    written: list[Path] = []
    for number, briefing in enumerate(briefings, 1):
        lines = ["--- system ---", briefing.chat.system, "--- user ---"]
        pictures: list[Path] = []
        for part in briefing.chat.messages[0].parts:
            if isinstance(part, str):
                lines.append(part)
                continue
            suffix = part.media_type.removeprefix("image/")
            pictures.append(folder / f"request-{number}-picture-{len(pictures) + 1}.{suffix}")
            pictures[-1].write_bytes(part.load())
            lines.append(f"<{pictures[-1].name}>")
        text = folder / f"request-{number}.txt"
        text.write_text("\n\n".join(lines) + "\n", encoding="utf-8")
        written += [text, *pictures]
    return written
