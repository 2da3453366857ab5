"""Files that ship with the program: protocols, scripts, icons and the demo."""

from pathlib import Path


def resource_path(*parts: str) -> Path:
    return Path(__file__).parent.joinpath(*parts)


def resource_text(*parts: str) -> str:
    return resource_path(*parts).read_text(encoding="utf-8")
