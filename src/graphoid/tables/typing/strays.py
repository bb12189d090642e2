"""Words in a column of numbers: a fault to correct, or a sign that it holds no amounts."""

import re
from collections import Counter

from graphoid.core.errors import InputError
from graphoid.core.names import quote
from graphoid.tables.request import CATEGORICAL, MAX_LEVELS, option
from graphoid.tables.spelling import CLOCK, DATE
from graphoid.tables.typing.facts import FEW_LEVELS, MOSTLY, Facts
from graphoid.tables.typing.profile import FEW_FRACTIONS, not_finite

_STRAY_CELLS, _STRAY_SHARE = 3, 0.05  # so few that the user can correct them one by one
_RARE_LEVEL = 0.005  # among codes, a word in more of the rows is a level, as in 0, 1, 2+
_WITH_UNIT = re.compile(r"[-+<>]?\s?[\d.,]*\d\s?([^\d\s]{0,8})")
_LIMIT = re.compile(r"[<>≤≥]=?\s?-?[\d.,]+")
_OTHER_MARK = re.compile(r"[-+]?[\d.,]*\d[.,]\d+")
_INFINITE = re.compile(r"[-+]?inf(?:inity)?", re.IGNORECASE)


def spoils_numbers(facts: Facts) -> bool:
    """Whether the words are out of place: any among amounts, and rare ones among codes."""
    numbers, minority = facts.tally.numbers, 2 * facts.word_cells <= facts.observed
    if numbers is None or len(numbers) > (FEW_FRACTIONS if facts.tally.whole else FEW_LEVELS):
        return len(facts.words) <= FEW_LEVELS or (minority and len(facts.words) <= MAX_LEVELS)
    return minority and facts.word_cells <= max(1, _RARE_LEVEL * facts.observed)


def are_strays(facts: Facts) -> bool:
    """Whether the words are few, or are numbers that cannot be used as they are written."""
    few = facts.word_cells <= max(_STRAY_CELLS, _STRAY_SHARE * facts.observed)
    if facts.tally.whole and len(facts.words) > FEW_LEVELS and not have_one_unit(facts):
        few = False  # so many different ones among whole numbers are codes, such as C5363
    forms = (_LIMIT, _OTHER_MARK, _INFINITE)
    numeric = sum(any(form.fullmatch(text) for form in forms) for text in facts.texts)
    return few or numeric > MOSTLY * len(facts.words)


def have_one_unit(facts: Facts) -> bool:
    """Whether the words are amounts such as ``12 kg``, or fractions with another decimal mark."""
    units = Counter(found[1] for text in facts.texts if (found := _WITH_UNIT.fullmatch(text)))
    return max(units.values(), default=0) > MOSTLY * len(facts.words)


def first_word(facts: Facts) -> tuple[str, str]:
    """The start of the column's first word, and its place."""
    words = set(facts.words)
    value = next(value for value in facts.tally.places if value in words)
    return facts.tally.texts[value][:60], facts.tally.places[value]


def stray_word(facts: Facts) -> InputError:
    """The error for a column that should hold only numbers."""
    (text, place), cells = first_word(facts), facts.word_cells
    if _INFINITE.fullmatch(text):
        return not_finite(facts.name, text, place)
    if CLOCK.fullmatch(text):
        fix = "To be used as amounts, times and durations must be numbers, such as minutes."
    elif DATE.fullmatch(text):
        fix = "To be used as numbers, dates must have the year first, as in 2024-01-31."
    elif _LIMIT.fullmatch(text):
        fix = "For a value past a limit of detection, write a number, such as the limit itself."
    elif _OTHER_MARK.fullmatch(text):
        fix = f"Write all numbers with one decimal mark, and give it with {option('decimal')}."
    else:
        fix = (
            f"Correct the cell, name the text with {option('missing')} if it means that the value "
            f"is unknown, or read the column as categories with {CATEGORICAL}."
        )
    count = f" ({cells:,} of its cells are not numbers)" if cells > 1 else ""
    return InputError(
        f"Column {quote(facts.name)} should hold numbers, but has {text!r} in {place}{count}. "
        f"{fix} To do without the column, use {option('drop')}."
    )
