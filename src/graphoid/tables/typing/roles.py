"""The rules that say what one column is, as far as its own name and cells tell."""

import math
import re
from typing import Literal, TypeAlias

import numpy as np

from graphoid.core.errors import LimitError
from graphoid.core.names import quote
from graphoid.tables.request import MAX_LEVELS, Request, option
from graphoid.tables.spelling import DATE, LONGEST_WORD
from graphoid.tables.table import Kind
from graphoid.tables.typing.facts import FEW_LEVELS, MOSTLY, Facts
from graphoid.tables.typing.strays import are_strays, have_one_unit, spoils_numbers, stray_word

# "padding" is an empty column without a name, and "described" one that an option gave a role.
Unused: TypeAlias = Literal[
    "constant",
    "empty",
    "padding",
    "id",
    "subject",
    "date",
    "text",
    "mixed",
    "compound",
    "described",
]
# The other columns settle these. "codes" may be categories or amounts, "repeated" numbers may be
# subjects' IDs or amounts, and a "run" of consecutive numbers may be row IDs or ranks.
Doubtful: TypeAlias = Literal["codes", "repeated", "run"]
Role: TypeAlias = Kind | Unused | Doubtful

MANY_LEVELS = 128  # more values are categories only on good evidence
_ROWS_PER_LEVEL = 5  # with fewer on average, a level's effect cannot be estimated
_TINY_LEVELS = 4  # but so few values are levels even with two rows each
_FEWEST_AMOUNTS = 5  # fewer values lose nothing as categories
_FEWEST_COUNTS = 6  # the shares of fewer codes often form a bell by chance
_FADED = 10  # a bell's peak has more than so many times the rows of its highest value
_GAPS = 1.5  # codes use most of the numbers in their span: it is at most so many times theirs
_FEWEST_SUBJECTS = 20  # fewer labels are as well treated as a category, unless named as people
_MOST_VISITS = 50  # rows of each; with more, every label's own effect is well estimated
_FEW_VISITS = 15  # rows on average. Among 60 labels or more, so few are visits, however uneven.
_SHORTEST_RUN = {True: 5, False: 20}  # from 0 or 1, and from elsewhere: shorter ones may be chance
_BALANCED = 1 / 3  # the variance of the subjects' rows over their mean, which by chance is 1
_OFF_CENTRE = 0.05  # of their span: the mean of serial numbers lies nearer its middle
_UNIQUE = 0.99  # of a row ID's values, which allows for a row that was entered twice
_ZIGZAG = 0.6  # for each value of a histogram's roots. Noise alone gives a flat one 0.56.
_YEARS = (1800, 2100)

_ROW_NAME = r"index|row[\W_]?(?:names?|number)|unnamed: 0|__index_level_\d+__"
_ID_NAME = re.compile(rf"(?i:(?:.*[\W_])?id|{_ROW_NAME})|.*[a-z]I[Dd]")
_SUBJECT_NAME = re.compile(
    r"p?id|(?:u?subj(?:ect)?|patient|participant|person|respondent|individual|user|customer|student"
    r"|mrn|animal|mouse|rat|household|family)[\W_]?(?:id|no|nr|code)?",
    re.IGNORECASE,
)
_CODE_NAME = re.compile(r"(?i:(?:.*[\W_])?(?:id|zip|fips|(?:zip|post|postal)[\W_]?code))|.*[a-z]Id")
_TIME = r"age|year|yr|quarter|month|week|day|hour|time|period|wave|visit|trial"
_TIME_NAME = re.compile(rf"(?:.*[\W_])?(?:{_TIME})s?|t", re.IGNORECASE)
_AMOUNT_NAME = re.compile(
    r"(?:.*[\W_])?(?:age|years|yrs|months|weeks|days|hours|count|visits|children|kids)"
    r"|(?:years|yrs|n|num|number)[\W_].*",
    re.IGNORECASE,
)
_DATE_NAME = re.compile(r"(?:.*[\W_])?(?:date|datetime|timestamp)(?:[\W_].*)?", re.IGNORECASE)
# A spreadsheet's day, yyyymmdd, and Unix time in seconds and in milliseconds
_DATE_RANGES = ((20_000, 60_000), (19_000_101, 21_001_231), (3e8, 4e9), (3e11, 4e12))
_SERIAL = re.compile(r"[^\W\d][^\d]*\d[\w-]*|[\da-f-]{8,}")  # "patient 7", "A-17-x" or a hash


def column_role(facts: Facts, request: Request) -> Role:
    """What a column is, as far as its own cells and the user's options tell."""
    asked, insisted = request.kinds.get(facts.name), request.insists_on(facts.name)
    if facts.observed == 0:
        return "padding" if facts.name.startswith("Unnamed: ") else "empty"
    if asked == "continuous" and not facts.ordered:
        raise stray_word(facts)
    if facts.distinct == 1:
        return "constant"
    if asked == "continuous":
        return "continuous"
    if not insisted and LONGEST_WORD in map(len, facts.texts):
        return "text"
    if not insisted and (reason := _identifier(facts)):
        return reason
    if not (asked or facts.ordered or facts.declared == "category") and spoils_numbers(facts):
        if insisted or are_strays(facts):
            raise stray_word(facts)
        return "mixed"
    if not insisted and (reason := _unusable_text(facts) if facts.words else _serial(facts)):
        return reason
    if not (asked or facts.words or facts.declared == "category"):
        return _number_role(facts, insisted)
    if not asked and _are_dates(facts):
        raise stray_word(facts)
    if facts.distinct > MAX_LEVELS:
        raise LimitError(
            f"Column {quote(facts.name)} has more than {MAX_LEVELS:,} different values, the limit "
            f"for categories. Group them, or leave the column out with {option('drop')}."
        )
    return "categorical"


def _identifier(facts: Facts) -> Role | None:
    """Whether the name says that the column labels rows or subjects, and the cells agree."""
    distinct, observed = facts.distinct, facts.observed
    person = _SUBJECT_NAME.fullmatch(facts.name)
    if not (person or _ID_NAME.fullmatch(facts.name)) or not (facts.words or facts.tally.whole):
        return None
    if not _repeats(facts):
        return "id" if distinct > 2 and distinct >= min(observed / 2, MANY_LEVELS) else None
    many = distinct >= _FEWEST_SUBJECTS
    if person:  # a few words may be a school's subjects, and a bell a household's size
        labels = _are_serials(facts) if facts.words else not is_bell(facts)
        return "subject" if many or (labels and distinct >= _FEWEST_AMOUNTS) else None
    return "subject" if many and observed <= _MOST_VISITS * distinct else None


def _repeats(facts: Facts) -> bool:
    """Whether most rows share their value with another row."""
    if facts.tally.numbers is None:  # then a quarter at least repeat an earlier one
        return 4 * max(facts.tally.repeats, facts.observed - facts.span) >= facts.observed
    return 2 * facts.counts.count(1) < sum(facts.counts)


def _are_serials(facts: Facts) -> bool:
    return sum(bool(_SERIAL.fullmatch(text)) for text in facts.texts) > MOSTLY * len(facts.words)


def _are_dates(facts: Facts) -> bool:
    """A few values like ``1:10`` are more likely doses than times, unless they have a year."""
    dates = [text for text in facts.texts if DATE.fullmatch(text)]
    if len(dates) <= MOSTLY * len(facts.words):
        return False
    return len(dates) > FEW_LEVELS or bool(re.search(r"\d{4}", dates[0]))


def _is_panel(facts: Facts) -> bool:
    """Whether many values have a few rows each, or more nearly the same number than by chance."""
    if facts.tally.numbers is None:  # past counting, so see that they spread evenly
        middle = (facts.tally.low + facts.tally.high) / 2
        even = abs(facts.tally.total / facts.observed - middle) < _OFF_CENTRE * facts.span
        return even and 2 <= facts.observed / facts.span <= _MOST_VISITS
    if facts.distinct < _FEWEST_SUBJECTS or not _repeats(facts):
        return False
    rows, variance = np.mean(facts.counts), np.var(facts.counts)
    few = min(facts.distinct * _ROWS_PER_LEVEL / _FEWEST_SUBJECTS, _FEW_VISITS)
    return bool(rows < few or (rows <= _MOST_VISITS and variance < _BALANCED * rows))


def _unusable_text(facts: Facts) -> Role | None:
    distinct, observed = facts.distinct, facts.observed
    if _are_dates(facts):
        return "date"
    thin = distinct > observed / _ROWS_PER_LEVEL
    if distinct > FEW_LEVELS and (thin or distinct > MANY_LEVELS) and have_one_unit(facts):
        raise stray_word(facts)
    if _are_serials(facts) and _is_panel(facts) and not _TIME_NAME.fullmatch(facts.name):
        return "subject"
    unique = distinct == observed > 2
    sparse = distinct > max(FEW_LEVELS, observed / 2) or (thin and distinct > MANY_LEVELS)
    if not (unique or sparse or distinct > MAX_LEVELS):
        return None
    once = facts.counts.count(1) > _UNIQUE * len(facts.counts)
    return "id" if once and not any(" " in text for text in facts.texts) else "text"


def _serial(facts: Facts) -> Role | None:
    """Whether numbers are dates, or count the rows."""
    tally, observed, distinct = facts.tally, facts.observed, facts.distinct
    if not tally.whole or observed <= 2:
        return None
    dated = any(low <= tally.low and tally.high <= high for low, high in _DATE_RANGES)
    if dated and _DATE_NAME.fullmatch(facts.name):
        return "date"
    if facts.declared == "category" and distinct > max(FEW_LEVELS, observed / 2):
        return "subject" if _repeats(facts) else "id"
    # n different whole numbers from a to a + n - 1. Where they are past counting, their sum tells.
    middle = (tally.low + tally.high) / 2
    run = distinct >= observed == facts.span >= _SHORTEST_RUN[tally.low in (0, 1)]
    run = run and math.isclose(tally.total, observed * middle, rel_tol=1e-12)
    # Trends have time as their common cause.
    return "run" if run and not _TIME_NAME.fullmatch(facts.name) else None


def _number_role(facts: Facts, insisted: bool) -> Role:
    tally, distinct, name = facts.tally, facts.distinct, facts.name
    if distinct == 2:
        return "categorical"
    if not tally.whole or facts.declared == "date":
        return "continuous"
    if distinct >= _FEWEST_AMOUNTS and _AMOUNT_NAME.fullmatch(name):
        return "continuous"
    thin, dense = distinct > facts.observed / _ROWS_PER_LEVEL, facts.span <= _GAPS * distinct
    if not thin:
        labelled = _CODE_NAME.fullmatch(name) or (facts.declared == "text" and not facts.markers)
        if labelled and (distinct <= MANY_LEVELS or _ID_NAME.fullmatch(name)):
            return "categorical"
        if distinct <= FEW_LEVELS:
            return "continuous" if _are_small_amounts(facts) else "categorical"
    elif distinct <= min(_TINY_LEVELS, facts.observed / 2):
        return "categorical"
    if not dense or _YEARS[0] <= tally.low <= tally.high <= _YEARS[1]:
        return "continuous"
    if is_bell(facts):
        # So are codes that are numbered from the commonest down, but counts end in rare values.
        ranked = _commonest_first(facts) and min(facts.counts) >= _ROWS_PER_LEVEL
        return "codes" if ranked and could_be_codes(facts) else "continuous"
    if _is_panel(facts) and not (insisted or _TIME_NAME.fullmatch(name)):
        return "repeated"
    return "codes" if could_be_codes(facts) else "continuous"


def could_be_codes(facts: Facts) -> bool:
    """Whether whole numbers count from about 0, with enough rows of each for categories."""
    distinct = facts.distinct
    enough = distinct <= facts.observed / _ROWS_PER_LEVEL
    return enough and 0 <= facts.tally.low <= max(2, distinct / 10)


def _are_small_amounts(facts: Facts) -> bool:
    """Whether a few numbers are counts, or start where codes do not, as years of schooling do."""
    low = facts.tally.low
    if low not in (0, 1):
        close = facts.span <= _GAPS**2 * facts.distinct  # and not as in 10, 20, 30 or 101, 102
        return facts.distinct >= _FEWEST_AMOUNTS and close and low % 100 != 1
    code_book = low == 1 and _commonest_first(facts)
    return facts.distinct >= _FEWEST_COUNTS and not code_book and is_bell(facts)


def _histogram(facts: Facts) -> list[int]:
    numbers: dict[float, int] = facts.tally.numbers or {}
    return [numbers.get(facts.tally.low + step, 0) for step in range(int(facts.span))]


def _commonest_first(facts: Facts) -> bool:
    numbers: dict[float, int] = facts.tally.numbers or {}
    return numbers[facts.tally.low] == max(numbers.values())


def is_bell(facts: Facts) -> bool:
    """Whether the counts rise to one peak and fade out, as those of amounts do but not of codes."""
    if not facts.tally.numbers or facts.span > _GAPS**2 * facts.distinct:
        return False
    counts = _histogram(facts)
    if _FADED * counts[-1] >= max(counts):
        return False
    roots = np.sqrt([0, *counts, 0])  # the root of a count has noise of 1/2, whatever its size
    zigzag = np.abs(np.diff(roots)).sum() - 2 * roots.max()
    single = zigzag < _ZIGZAG * len(counts)
    # A preference for round numbers zigzags more, but neighbours still differ less than any two.
    smooth = len(counts) > FEW_LEVELS and np.diff(roots[1:-1]).var() < roots[1:-1].var() / 2
    return bool(single or smooth)
