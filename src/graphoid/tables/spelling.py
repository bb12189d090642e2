"""What a cell's text means: a number, a blank, a date or a word."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import blake2b
from typing import Literal

import numpy as np

from graphoid.core.formulas import unguarded
from graphoid.tables.batches import HUGE, WORD, Words
from graphoid.tables.request import MAX_LEVELS, Request
from graphoid.tables.table import Cells

# Texts that mean "missing", in lower case. A spreadsheet writes an error where a formula failed.
SHEET_ERRORS = frozenset(
    "#n/a #div/0! #value! #ref! #name? #num! #null! #spill! #calc! #error! err:502 #nv #wert! "  # noqa: SIM905
    "#zahl! #bezug! #n/d #¡div/0! #¡valor! #valor! #valeur! #nom? #nombre! #valore!".split()
)
MARKERS = SHEET_ERRORS | {"na", "n/a", "n.a.", "nan", "null", "?", "*", ".", "<na>", "\\n"}
# These do unless they are one of a column's two answers, as with "known" and "unknown".
NON_ANSWERS = frozenset(
    "unknown|unk|not known|don't know|don’t know|dont know|do not know|refused|no answer|"  # noqa: SIM905
    "not answered|no response|prefer not to say|prefer not to answer|missing|no data|unspecified|"
    "not specified|not stated|not reported|not recorded|not available|not applicable".split("|")
)
# And these only among numbers.
NUMBER_MARKERS = MARKERS | NON_ANSWERS | {"none", "-", "--", "–", "—", ".."}

DAY = 86_400  # seconds
MOST_WORDS = 2 * MAX_LEVELS  # told apart in a variable, as several may spell one level
EXACT = 2**53  # a float tells the whole numbers below this apart
LONGEST_WORD = 1_000  # characters. A longer text is prose, and only its start is kept.
_LONGEST_NUMBER = 400  # characters, which is enough for any float written in full

_AMOUNT = re.compile(r"([-+]?)[$€£¥]?\s?([-+]?[\d.,][\d.,'’\s]*(?:[eE][-+]?\d+)?)\s?([$€£¥%]?)")
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(?:(?:,\d\d)*[,'’\s]\d{3})+(?:\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(?:[.'’\s]\d{3})+(?:,\d*)?"),
}
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,16}")
_DOUBTFUL = re.compile(r"[-+]?\d{1,3},\d{3}")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?\s?(?:[ap]m)?\s?(?:z|utc|[-+]\d\d:?\d*)?"
_DATE = (
    r"\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d\d){1,2}|(?:19|20)\d\d-(?:0\d|1[012])"
    rf"|(?:[a-z]+,? )?(?:\d\d?[-. ]+{_MONTH}|{_MONTH} \d\d?(?:st|nd|rd|th)?)[-, ]+(?:\d\d){{1,2}}"
)
CLOCK = re.compile(_CLOCK, re.IGNORECASE)
DATE = re.compile(rf"(?:{_DATE})(?:[t, ]+{_CLOCK})?|{_CLOCK}", re.IGNORECASE)


def parse_number(text: str, decimal: str | None) -> float | None:
    """Read a number as a spreadsheet may show it: ``1,200.5``, ``$3``, ``12%`` or ``(4.5)``.

    If the decimal mark is not known it is a point, but ``1,200`` is too doubtful to be a number.
    """
    if len(text) > _LONGEST_NUMBER:
        return None
    if decimal is None:
        return None if _DOUBTFUL.fullmatch(text) else parse_number(text, ".")
    text = text.replace("−", "-").replace("．", ".")
    if text[:1] == "(" and text[-1:] == ")":
        text = f"-{text[1:-1]}"
    if not (found := _AMOUNT.fullmatch(text)):
        return None
    sign, digits, unit = found.groups()
    digits = digits.rstrip()
    if _GROUPED[decimal].fullmatch(digits):
        digits = re.sub(rf"[^-+\d{decimal}]", "", digits)
    elif decimal == "," and "." in digits:
        return None
    try:
        number = float(sign + digits.replace(decimal, "."))
    except ValueError:
        return None
    return None if abs(number) >= HUGE else number / 100 if unit == "%" else number


def is_number(text: str) -> bool:
    """Whether text is a number under either decimal mark."""
    return parse_number(text, ".") is not None or parse_number(text, ",") is not None


def parse_days(text: str) -> float | None:
    """Days since 1970, for dates with the year first, which can be read in only one way."""
    with suppress(ValueError):
        moment = datetime.fromisoformat(f"{text}-01" if len(text) == 7 else text.replace("/", "-"))
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / DAY
    return None


def _word_value(word: str) -> float:
    digest = blake2b(word.encode(errors="surrogatepass"), digest_size=6).digest()
    return WORD * (1 + (1 + int.from_bytes(digest)) / 2**49)


@dataclass(frozen=True)
class Spelling:
    """How one column's text is read, which depends on its ``use``.

    In a ``variable``, words are told apart only until there are too many for a category. ``days``
    is the same, but a date is a number. In ``times`` and ``labels`` all words are told apart, and
    in ``labels`` even ``07`` is a word, since it is not ``7``.
    """

    decimal: str | None = None
    use: Literal["variable", "days", "times", "labels"] = "variable"

    def values(self, texts: Iterable[str], count: int) -> tuple[Cells, Words]:
        """The value of each of ``count`` distinct texts, and then NaN, which position -1 picks.

        The words that are not told apart share the value ``WORD``.
        """
        values = np.full(count + 1, WORD)
        values[-1] = math.nan
        words: Words = {}
        most = math.inf if self.use in ("times", "labels") else MOST_WORDS
        for at, raw in enumerate(texts):
            text = raw.strip()
            number = self._number(text) if text else math.nan
            if number is None:
                text = unicodedata.normalize("NFC", unguarded(text))
                number = _word_value(text)
                words[number] = text[:LONGEST_WORD]
                if len(words) > most:
                    words[WORD] = words[number]
                    break
            values[at] = number
        return values, words

    def _number(self, text: str) -> float | None:
        if self.use == "labels":
            whole = text.removesuffix(".0")
            return float(whole) if _WHOLE.fullmatch(whole) and abs(int(whole)) < EXACT else None
        number = parse_number(text, self.decimal)
        return parse_days(text) if number is None and self.use == "days" else number


def spelling_of(name: str, request: Request, decimal: str | None) -> Spelling:
    """How to read the text of a column."""
    if name in (request.regime, request.group):
        return Spelling(decimal, "labels")
    if name == request.time:
        return Spelling(decimal, "times")
    days = request.insists_on(name) and request.kinds.get(name) != "categorical"
    return Spelling(decimal, "days" if days else "variable")


def spellings(names: Sequence[str], request: Request, decimal: str | None) -> tuple[Spelling, ...]:
    """How to read the text of each named column."""
    return tuple(spelling_of(name, request, decimal) for name in names)


def shown(number: float) -> str:
    """Write a number as a level: ``2``, not ``2.0``."""
    return str(int(number)) if number.is_integer() and abs(number) < 1e16 else repr(number)
