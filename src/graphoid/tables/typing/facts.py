"""A column's tally, read: which words mean "missing", and what the levels would be."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from graphoid.tables.batches import WORD, Declared, Source
from graphoid.tables.request import MAX_LEVELS, Request
from graphoid.tables.spelling import (
    MARKERS,
    NON_ANSWERS,
    NUMBER_MARKERS,
    SHEET_ERRORS,
    Spelling,
    shown,
)
from graphoid.tables.typing.ladders import MOST_RUNGS, usual_order
from graphoid.tables.typing.profile import FEW_FRACTIONS, Profile, Tally

FEW_LEVELS = 10  # up to so many values may be a question's answers, however they are written
MOSTLY = 0.8  # of a column's words, to say what they all are despite some typing errors

_REGIONS = frozenset({"EMEA", "APAC", "LATAM", "EU"})


@dataclass(frozen=True)
class Facts:
    """``markers`` are the words that mean "missing", and ``words`` the others.

    ``levels`` gives the level of each value, in the order of the levels. ``distinct`` counts the
    levels, and is infinite if they are past counting. ``ordered`` says that their order means more
    than the alphabet.
    """

    name: str
    tally: Tally
    declared: Declared | None
    observed: int
    missing: int
    markers: set[float]
    words: list[float]
    levels: dict[float, str]
    distinct: float
    ordered: bool

    @property
    def texts(self) -> list[str]:
        """The spelling of each of ``words``."""
        return [self.tally.texts[value] for value in self.words]

    @property
    def word_cells(self) -> int:
        """How many observed cells are not numbers."""
        return self.tally.word_cells - sum(self.tally.words[value] for value in self.markers)

    @property
    def span(self) -> float:
        """How many whole numbers lie from the lowest number to the highest."""
        return self.tally.high - self.tally.low + 1

    @property
    def counts(self) -> list[int]:
        """The rows of each value, as far as they were counted."""
        words = [self.tally.words[value] for value in self.words if value != WORD]
        return [*(self.tally.numbers or {}).values(), *words]


def column_facts(at: int, source: Source, profile: Profile, request: Request) -> Facts:
    """The facts of a column that has a tally."""
    tally, blanks, declared = profile.tallies[at], int(profile.blanks[at]), source.declared.get(at)
    many_fractions = not tally.whole and len(tally.numbers or ()) > FEW_FRACTIONS
    if profile.measured[at] or (many_fractions and not profile.categorical[at]):
        tally.numbers, tally.whole = None, False
    markers = _spelt(tally, SHEET_ERRORS)
    if request.missing is not None:
        markers |= {value for value, text in tally.texts.items() if text in request.missing}
    else:
        markers |= set() if declared == "category" else _usual_markers(tally, blanks > 0)
        non_answers = _spelt(tally, NON_ANSWERS)
        answers = len(tally.words.keys() - markers - non_answers) + len(tally.numbers or ())
        markers |= non_answers if answers > 1 or tally.numbers is None else set()
    words = [value for value in tally.words if value not in markers]
    missing = blanks + sum(tally.words[value] for value in markers)
    levels = _levels(tally, words)
    uncounted = tally.numbers is None or len(words) > MAX_LEVELS
    distinct = math.inf if uncounted else len(set(levels.values()))
    name, observed = source.names[at], profile.rows - missing
    order = _in_order(levels, source.orders.get(name, ()))
    if not order and words and distinct <= MOST_RUNGS:
        order = _in_order(levels, usual_order(sorted(set(levels.values()))) or ())
    levels, ordered = order or levels, bool(order or not words)
    return Facts(
        name, tally, declared, observed, missing, markers, words, levels, distinct, ordered
    )


def _spelt(tally: Tally, texts: Collection[str]) -> set[float]:
    return {value for value, text in tally.texts.items() if text.lower() in texts}


def _usual_markers(tally: Tally, has_blanks: bool) -> set[float]:
    """``NA`` is a category where blanks alone mark the gaps, or among codes such as ``EU``."""
    others = [text for text in tally.texts.values() if text.lower() not in NUMBER_MARKERS]
    has_numbers = tally.numbers is None or bool(tally.numbers)
    usual = NUMBER_MARKERS if has_numbers and len(others) <= 1 else MARKERS
    found = {text: value for value, text in tally.texts.items() if text.lower() in usual}
    if others and not has_numbers and ((has_blanks and len(found) == 1) or are_places(others)):
        found.pop("NA", None)
    return set(found.values())


def are_places(texts: Collection[str]) -> bool:
    """Sales regions or two-letter codes, but not genotypes such as ``AA`` and ``AG``."""
    codes = all(re.fullmatch("[A-Z]{2}", text) for text in texts)
    return not _REGIONS.isdisjoint(texts) or (codes and len(set("".join(texts))) > len("ACGT"))


def _levels(tally: Tally, words: Collection[float]) -> dict[float, str]:
    """``yes``, ``Yes`` and ``YES`` are one level, under the commonest spelling.

    Short codes, such as the genotypes ``AA``, ``Aa`` and ``aa``, stay apart.
    """
    spellings: defaultdict[str, list[float]] = defaultdict(list)
    for value in words:
        text = tally.texts[value]
        plain = text in (text.lower(), text.upper(), text.title(), text.capitalize())
        is_word = len(set(text.lower())) > 2 or text.lower() in ("no", "off")
        spellings[text.lower() if plain and is_word else text].append(value)
    names: dict[float, str] = {}
    for values in spellings.values():
        usual = min(values, key=lambda value: (-tally.words[value], tally.texts[value]))
        names |= dict.fromkeys(values, tally.texts[usual])
    numbers = {number: shown(number) for number in sorted(tally.numbers or ())}
    return numbers | dict(sorted(names.items(), key=lambda item: (item[1].lower(), item[1])))


def _in_order(levels: dict[float, str], labels: Sequence[str]) -> dict[float, str] | None:
    """The levels in the order of the labels, or None unless each of them has one."""
    values, _ = Spelling().values(labels, len(labels))
    rank = {levels[value]: at for at, value in enumerate(values.tolist()) if value in levels}
    if not rank or rank.keys() != set(levels.values()):
        return None
    return dict(sorted(levels.items(), key=lambda item: rank[item[1]]))
