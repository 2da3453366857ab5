"""Numbers and lists, as a sentence gives them."""

import re
from collections.abc import Iterable


def counted(number: int, noun: str) -> str:
    """Such as `1 box` or `1,200 replies`. The noun is singular, and its plural regular."""
    if number != 1:
        noun = re.sub(r"(?<![aeou])y$", "ie", noun) + ("es" if noun.endswith("x") else "s")
    return f"{number:,} {noun}"


def listed(parts: Iterable[str]) -> str:
    *rest, last = [*parts] or [""]
    return f"{', '.join(rest)} and {last}" if rest else last


def in_two(name: str) -> tuple[str, str]:
    """A long name as two lines, broken after the space, hyphen or the like that is nearest its middle."""
    middle = len(name) // 2
    breaks = (found.end() for found in re.finditer(r"[\s/_-]", name))
    at = min(breaks, key=lambda each: abs(each - middle), default=middle)
    at = at if abs(at - middle) <= len(name) // 4 else middle
    return name[:at].rstrip(), name[at:]


def readable(answer: object) -> str:
    """An answer as text. A number has at most two decimals, or two digits if it is smaller than that."""
    if not isinstance(answer, float):
        return str(answer)
    return f"{answer:.2g}" if 0 < abs(answer) < 0.1 else f"{answer + 0.0:.2f}".rstrip("0").rstrip(".")


def amount(money: float) -> str:
    return f"{money:,.2f}" if money >= 0.1 or money == 0 else f"{money:.4f}"


def earlier_wording_warning(answers: int) -> str:
    return (
        f"This leaves {counted(answers, 'answer')} under a wording that is not in force: kept, but in no "
        "figure. Put that wording back in force, or ask people again with `proofdesk requeue`."
    )
