"""One account of what was done to each column, gathered from the notes that name it."""

from typing import NamedTuple

from graphoid.report.sentences import note_text, note_texts
from graphoid.results.data import ResultData
from graphoid.tables.table import Column

# By the note's code. Any other note that names a column is cited by its number.
_TREATMENTS = {
    "constant": "left out: constant",
    "empty": "left out: empty",
    "id": "left out: row IDs",
    "subject": "left out: IDs of subjects",
    "compound": "left out: not single values",
    "mixed": "left out: numbers mixed with text",
    "date": "left out: dates or times",
    "text": "left out: free text",
    "copy": "left out: a copy of another column",
    "derived": "left out: computed from other columns",
    "coded": "whole numbers read as categories",
    "graded": "words read as ordered categories",
    "ratings": "read as a rating scale",
    "mixed-levels": "numbers and words read as categories",
    "merged-levels": "levels merged across letter case",
    "similar-levels": "similar levels kept apart",
    "missing": "every observed cell used",
    "wild-cells": "outliers also treated as missing",
    "extreme-value": "a frequent extreme value kept",
    "ranks": "ranks used",
}


class Account(NamedTuple):
    """A column as it was read, unless it was unusable, and a few words for each note on it.

    The number beside the words is the note's place among ``note_texts``, from 1.
    """

    name: str
    column: Column | None
    treatments: list[tuple[str, int]]


def accounts(result: ResultData) -> list[Account]:
    """An account of every column that was used, and then of those that were left out."""
    found = {column.name: Account(column.name, column, []) for column in result.columns}
    numbers = {text: number for number, text in enumerate(note_texts(result.notes), 1)}
    for note in dict.fromkeys(result.notes):
        number = numbers[note_text(note)]
        treated = (note.set_aside or note.names) if note.code in _TREATMENTS else ()
        for name in treated:
            found.setdefault(name, Account(name, None, []))
            found[name].treatments.append((_TREATMENTS[note.code], number))
        for name in found.keys() & set(note.names).difference(treated):
            found[name].treatments.append((f"see note {number}", number))
    return list(found.values())
