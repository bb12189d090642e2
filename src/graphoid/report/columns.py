"""One account of what was done to each column, gathered from the notes that name it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from graphoid.core.notes import Note
from graphoid.results.data import ResultData
from graphoid.tables.table import Column

# By the note's code. Notes on anything but a column's treatment are not listed.
_TREATMENTS = {
    "constant": "left out: constant",
    "empty": "left out: empty",
    "id": "left out: row IDs",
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
    """A column as it was read, unless it was unusable, and each treatment with its note."""

    name: str
    column: Column | None
    treatments: list[tuple[str, Note]]


def accounts(result: ResultData) -> list[Account]:
    """An account of every column that was used, and then of those that were left out."""
    found = {column.name: Account(column.name, column, []) for column in result.columns}
    for name, note in _treated(result.notes):
        account = found.setdefault(name, Account(name, None, []))
        account.treatments.append((_TREATMENTS[note.code], note))
    return list(found.values())


def _treated(notes: Sequence[Note]) -> Iterator[tuple[str, Note]]:
    for note in dict.fromkeys(notes):
        if note.code in _TREATMENTS:
            yield from ((name, note) for name in note.set_aside or note.names)
