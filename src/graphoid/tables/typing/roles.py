"""The rules that say what one column is."""

import math
import re
from collections import Counter
from typing import Literal, TypeAlias

import numpy as np

from graphoid.core.errors import InputError, LimitError
from graphoid.core.names import quote
from graphoid.tables.request import CATEGORICAL, MAX_LEVELS, Request, option
from graphoid.tables.spelling import CLOCK, DATE
from graphoid.tables.table import Kind
from graphoid.tables.typing.facts import Facts
from graphoid.tables.typing.profile import FEW_FRACTIONS, not_finite

# The other columns settle the last two: "codes" are many whole numbers from about 0, which may be
# categories or amounts, and a "run" holds consecutive numbers, which may be IDs or ranks.
Unused: TypeAlias = Literal["constant", "empty", "padding", "id", "date", "text"]
Role: TypeAlias = Kind | Unused | Literal["codes", "run"]

_FEW_LEVELS = 10
_MANY_LEVELS = 128
_ROWS_PER_LEVEL = 5

_ID_NAME = re.compile(
    r"(?i:(?:.*[\W_])?id|index|row[\W_]?(?:names?|number)|unnamed: 0|__index_level_\d+__)"
    r"|.*[a-z]I[Dd]"
)
_CODE_NAME = re.compile(r"(?i:(?:.*[\W_])?(?:id|zip|fips|(?:zip|post|postal)[\W_]?code))|.*[a-z]Id")
_TIME_NAME = re.compile(r"(?:.*[\W_])?(?:age|year|yr|quarter|month|week|day|time)s?", re.IGNORECASE)
_DATE_NAME = re.compile(r"(?:.*[\W_])?(?:date|datetime|timestamp)(?:[\W_].*)?", re.IGNORECASE)
# A spreadsheet's day, yyyymmdd, and Unix time in seconds and in milliseconds
_DATE_RANGES = ((20_000, 60_000), (19_000_101, 21_001_231), (3e8, 4e9), (3e11, 4e12))
_WITH_UNIT = re.compile(r"[-+<>]?\s?[\d.,]*\d\s?([^\d\s]{0,8})")


def column_role(facts: Facts, request: Request) -> Role:
    """What a column is, as far as its own cells and the user's options tell."""
    asked = request.kinds.get(facts.name)
    if facts.observed == 0:
        return "padding" if facts.name.startswith("Unnamed: ") else "empty"
    if (
        facts.words
        and not facts.ordered
        and (asked == "continuous" or (not asked and _has_strays(facts)))
    ):
        raise _stray_word(facts)
    if facts.distinct == 1:
        return "constant"
    if asked == "continuous":
        return "continuous"
    if not request.insists_on(facts.name):
        reason = _unusable_text(facts) if facts.words else _unusable_numbers(facts)
        if reason:
            return reason
    if not (asked or facts.words or facts.declared == "category"):
        return _number_role(facts)
    if not asked and _are_dates(facts):
        raise _stray_word(facts)
    if facts.distinct > MAX_LEVELS:
        raise LimitError(
            f"Column {quote(facts.name)} has more than {MAX_LEVELS:,} different values, the limit "
            f"for categories. Group them, or leave the column out with {option('drop')}."
        )
    return "categorical"


def is_bell(facts: Facts) -> bool:
    """Whether the counts rise to one peak and fade out, as those of amounts do but not of codes."""
    numbers: dict[float, int] = facts.tally.numbers or {}
    counts = [numbers.get(number, 0) for number in range(int(facts.tally.high) + 1)]
    roots = np.sqrt([0, *counts, 0])  # the root of a count has noise of 1/2, whatever its size
    zigzag = np.abs(np.diff(roots)).sum() - 2 * roots.max()
    return bool(10 * counts[-1] < max(counts) and zigzag < 0.6 * len(counts))


def _has_strays(facts: Facts) -> bool:
    """Words spoil a column of amounts, and rare words a column of codes. ``0, 1, 2+`` is fine."""
    numbers, few_words = facts.tally.numbers, len(facts.words) <= _FEW_LEVELS
    minority = 2 * facts.word_cells <= facts.observed
    if facts.declared == "category" or _ID_NAME.fullmatch(facts.name):
        return False
    if numbers is None or len(numbers) > (FEW_FRACTIONS if facts.tally.whole else _FEW_LEVELS):
        return few_words or (minority and len(facts.words) <= MAX_LEVELS)
    return minority and facts.word_cells <= max(1, facts.observed // 200)


def _stray_word(facts: Facts) -> InputError:
    tally, cells = facts.tally, facts.word_cells
    words = set(facts.words)
    value = next(value for value in tally.places if value in words)
    text = tally.texts[value]
    if text.lower().lstrip("+-") in ("inf", "infinity"):
        return not_finite(facts.name, text, tally.places[value])
    if CLOCK.fullmatch(text):
        fix = "To be used as amounts, times and durations must be numbers, such as minutes."
    elif DATE.fullmatch(text):
        fix = "To be used as numbers, dates must have the year first, as in 2024-01-31."
    elif text[0] in "<>≤≥":
        fix = "For a value past a limit of detection, write a number, such as the limit itself."
    elif re.fullmatch(r"[-+]?[\d.,]*\d[.,]\d+", text):
        fix = f"Write all numbers with one decimal mark, and give it with {option('decimal')}."
    else:
        fix = (
            f"Correct the cell, name the text with {option('missing')} if it means that the value "
            f"is unknown, or read the column as categories with {CATEGORICAL}."
        )
    count = f" ({cells:,} of its cells are not numbers)" if cells > 1 else ""
    return InputError(
        f"Column {quote(facts.name)} should hold numbers, but has {text[:60]!r} in "
        f"{tally.places[value]}{count}. {fix}"
    )


def _are_dates(facts: Facts) -> bool:
    """A few values like ``1:10`` are more likely doses than times, unless they have a year."""
    dates = [text for text in facts.texts if DATE.fullmatch(text)]
    if len(dates) <= 0.8 * len(facts.words):
        return False
    return len(dates) > _FEW_LEVELS or bool(re.search(r"\d{4}", dates[0]))


def _unusable_text(facts: Facts) -> Role | None:
    distinct, observed = facts.distinct, facts.observed
    if _are_dates(facts):
        return "date"
    named, texts = bool(_ID_NAME.fullmatch(facts.name)), facts.texts
    thin = distinct > observed / _ROWS_PER_LEVEL
    if distinct > _FEW_LEVELS and (thin or distinct > _MANY_LEVELS) and not named:
        units = Counter(found[1] for text in texts if (found := _WITH_UNIT.fullmatch(text)))
        if max(units.values(), default=0) > 0.8 * len(texts):  # amounts such as "12 kg"
            raise _stray_word(facts)
    unique = distinct == observed > 2
    sparse = distinct > max(_FEW_LEVELS, observed / 2) or (thin and distinct > _MANY_LEVELS)
    if not (unique or sparse or distinct > MAX_LEVELS):
        return None
    once = Counter(facts.tally.words.values())[1] > 0.99 * len(texts)
    return "id" if named or (once and not any(" " in text for text in texts)) else "text"


def _unusable_numbers(facts: Facts) -> Role | None:
    tally, observed, distinct = facts.tally, facts.observed, facts.distinct
    if not tally.whole or observed <= 2:
        return None
    dated = any(low <= tally.low and tally.high <= high for low, high in _DATE_RANGES)
    if dated and _DATE_NAME.fullmatch(facts.name):
        return "date"
    if _ID_NAME.fullmatch(facts.name) and distinct >= min(observed, _MANY_LEVELS):
        return "id"
    if facts.declared == "category" and distinct > max(_FEW_LEVELS, observed / 2):
        return "id"
    # n different whole numbers from a to a + n - 1. Where they are past counting, their sum tells.
    middle = (tally.low + tally.high) / 2
    spans = distinct >= observed and tally.high - tally.low + 1 == observed
    run = spans and math.isclose(tally.total, observed * middle, rel_tol=1e-12)
    run = run and not _TIME_NAME.fullmatch(facts.name)  # trends have it as their common cause
    return "run" if run and observed >= (5 if tally.low in (0, 1) else 20) else None


def _number_role(facts: Facts) -> Role:
    tally, distinct, observed = facts.tally, facts.distinct, facts.observed
    if distinct == 2:
        return "categorical"
    if not tally.whole or distinct > _MANY_LEVELS or facts.declared == "date":
        return "continuous"
    if distinct > observed / _ROWS_PER_LEVEL:
        return "categorical" if distinct <= min(4, observed / 2) else "continuous"
    if distinct <= _FEW_LEVELS or (facts.declared == "text" and not facts.markers):
        return "categorical"
    if _CODE_NAME.fullmatch(facts.name):
        return "categorical"
    from_zero = 0 <= tally.low <= max(2, distinct / 10) and tally.high <= 1.5 * distinct
    return "codes" if from_zero else "continuous"
