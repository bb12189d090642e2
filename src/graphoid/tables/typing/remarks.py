"""The notes on how a table's columns were read."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from graphoid.core.names import listed, quote
from graphoid.core.notes import Note
from graphoid.tables.request import CATEGORICAL, CONTINUOUS, Request, option
from graphoid.tables.spelling import MARKERS
from graphoid.tables.typing.facts import Facts
from graphoid.tables.typing.strays import first_word

_KEEP = f"Use {option('keep')} to include such a column."
_TEXTS = {
    "constant": "Left unconnected, because every row has the same value: {}.",
    "empty": "Left unconnected, because every cell is missing: {}.",
    "id": f"Set aside as row IDs: {{}}. {_KEEP}",
    "subject": "Set aside as IDs of subjects with several rows each: {}. A subject's rows are not "
    f"independent, so name its ID with {option('group')}. {_KEEP}",
    "date": f"Set aside as dates or times: {{}}. {_KEEP}",
    "text": f"Set aside as free text, with too many different values for categories: {{}}. {_KEEP}",
    "compound": "Set aside, because their cells are not single numbers or texts: {}.",
    "coded": f"Whole numbers were read as categories in {{}}. Use {CONTINUOUS} for amounts.",
    "graded": f"Words were read as ordered categories in {{}}. Use {CONTINUOUS} for amounts.",
    "mixed-levels": "Read as categories, because they hold both numbers and words: {}.",
    "merged-levels": "Levels that differ only in letter case were merged in {}.",
    "similar-levels": "Levels that differ only in case or punctuation were kept apart in {}.",
}


def column_notes(named: Mapping[str, Sequence[str]]) -> list[Note]:
    """One note for each code, given the names of the columns that it concerns."""
    return [_note(code, text, named[code]) for code, text in _TEXTS.items() if code in named]


def _note(code: str, text: str, names: Iterable[str]) -> Note:
    ordered = tuple(sorted(names))
    return Note(code, text.format(listed(ordered)), ordered)


def mixed_notes(columns: Iterable[Facts]) -> Iterator[Note]:
    """Name each column that is neither amounts nor categories, with one of its words."""
    for facts in columns:
        word, place = first_word(facts)
        text = (
            f"Set aside {quote(facts.name)}, which holds numbers but also {facts.word_cells:,} "
            f"cells of text, such as {word!r} in {place}. If that means unknown, name it with "
            f"{option('missing')}. To read the column as categories, use {CATEGORICAL}."
        )
        yield Note("mixed", text, (facts.name,))


def level_remarks(facts: Facts, request: Request) -> list[str]:
    """The codes of the notes that a categorical column's levels call for."""
    inferred = facts.name not in request.kinds and facts.declared is None
    levels = {facts.levels[value] for value in facts.words}
    bare = {re.sub(r"[\s.,;_]", "", unicodedata.normalize("NFKC", text).lower()) for text in levels}
    found = {
        "coded": inferred and not facts.words and facts.distinct > 2,
        "graded": facts.name not in request.kinds
        and bool(facts.words)
        and facts.ordered
        and facts.distinct > 2,
        "mixed-levels": inferred and 0 < len(facts.words) < len(facts.levels),
        "merged-levels": len(levels) < len(facts.words),
        "similar-levels": len(bare) < len(levels),
    }
    return [code for code, holds in found.items() if holds]


def marker_notes(columns: Iterable[Facts]) -> list[Note]:
    """Name each reading of a word that could be either a missing cell or a category."""
    readings: defaultdict[tuple[bool, str], list[str]] = defaultdict(list)
    for facts in columns:
        for value, text in facts.tally.texts.items():
            if value in facts.markers or text.lower() in MARKERS or text.lower() == "none":
                readings[value in facts.markers, text].append(facts.name)
    return [
        _note(
            "missing-marker" if is_missing else "marker-as-level",
            f"{text!r} was read as {'a missing cell' if is_missing else 'a category'} in {{}}. "
            f"Use {option('missing')} to list the texts that mean missing.",
            names,
        )
        for (is_missing, text), names in sorted(readings.items())
    ]
