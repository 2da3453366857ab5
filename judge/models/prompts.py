"""The editable templates of a judge's instructions.

They are `string.Template`s, which run no code, because a project from someone else brings its own.
"""

from collections.abc import Mapping
from functools import cache
from string import Template

from ...resources import resource_text

PROMPT_NAMES = ("outcome", "appearance", "region", "general", "boxes", "penalties", "preference", "ground")
"""`ground` follows whichever other one is used."""
PLACEHOLDERS = ("rubric", "guidelines")


@cache
def default_prompts() -> Mapping[str, str]:
    return {name: resource_text("prompts", f"{name}.txt").strip() for name in PROMPT_NAMES}


def check_prompts(prompts: Mapping[str, str]) -> None:
    for name, text in prompts.items():
        if name not in PROMPT_NAMES:
            raise ValueError(f"there is no prompt “{name}”; they are {', '.join(PROMPT_NAMES)}")
        template = Template(text)
        if not template.is_valid():
            raise ValueError(f"in “{name}”, write $$ for a dollar sign")
        if unknown := [each for each in template.get_identifiers() if each not in PLACEHOLDERS]:
            raise ValueError(f"“{name}” uses ${unknown[0]}; only $rubric and $guidelines are filled in")


def fill(prompts: Mapping[str, str], name: str, *, rubric: str, guidelines: str) -> str:
    text = Template(f"{prompts[name]}\n\n{prompts['ground']}").substitute(
        rubric=rubric, guidelines=guidelines
    )
    return "\n\n".join(paragraph.strip("\n") for paragraph in text.split("\n\n") if paragraph.strip())
