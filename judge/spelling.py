"""Words and numbers as people type them into a table."""

import re
import unicodedata

# A comma before exactly three digits may group thousands, so that is no number.
_NUMBER = re.compile(r"[+-]?(\d{1,9}(\.\d{0,17}|,\d{1,2}|,\d{4,17})?|\.\d{1,17})([eE][+-]?0?\d)?")
_INVISIBLE = re.compile("[\u200b-\u200f\ufeff]")


def tidied(text: str) -> str:
    """A keyword without what typing and pasting add: full-width forms, invisible marks, a full stop."""
    return _INVISIBLE.sub("", unicodedata.normalize("NFKC", text)).strip().removesuffix(".")


def composed(text: str) -> str:
    """With accented letters as keyboards type them. A Mac's file names, for one, keep accents apart."""
    return unicodedata.normalize("NFC", text)


def name_key(name: str) -> str:
    """The same for names that differ only in letter case, spacing or Unicode form, such as width."""
    return " ".join(unicodedata.normalize("NFKC", _INVISIBLE.sub("", name)).casefold().split())


def number_in(text: str) -> int | float | None:
    text = tidied(text).replace("−", "-")
    if not _NUMBER.fullmatch(text):
        return None
    number = round(float(text.replace(",", ".")), 9)
    return int(number) if number.is_integer() else number
