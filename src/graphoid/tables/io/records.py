"""Cutting text into records. Python's csv module forgives more than polars, but is slower."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from typing import TypeAlias

from graphoid.core.errors import InputError
from graphoid.tables.request import option
from graphoid.tables.spelling import is_number

Record: TypeAlias = list[str]

# As a separator, one space is any run of blanks, and two are a run that is longer than one.
BLANKS = {" ": re.compile(r'(?:"[^"]*")+|\S+'), "  ": re.compile(r"\S+(?: \S+)*")}

_SEPARATORS = ("\t", ";", ",", "|", *BLANKS)
_LINES, _LAST_LINES, _FIELDS = 100, 10, 60  # that are cut, and of these that are read as numbers
# A separator earns 2 for cutting every line alike, and up to 1/2 for the numbers that this gives.
_BLANKS_HANDICAP = 0.6  # spaces also occur inside cells, so numbers alone cannot make them win
_LEAST_MERIT = 0.5  # with less, most lines are left whole, and the table has one column


def split_records(text: str, separator: str, most: int | None = None) -> list[Record]:
    """Split text into records of stripped fields."""
    lines = io.StringIO(text)
    if separator not in BLANKS:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        return [[field.strip() for field in record] for record in islice(reader, most)]
    split = str.split if separator == " " and '"' not in text else BLANKS[separator].findall
    records = [split(line) for line in islice(lines, most)]
    if '"' not in text:
        return records
    return [[field.strip('"').replace('""', '"') for field in record] for record in records]


def find_separator(text: str) -> str:
    """Choose the separator that cuts the lines most evenly, and into the most numbers."""

    def merit(separator: str) -> float:
        if separator not in text:
            return 0.0
        try:
            records = [record for record in split_records(text, separator, _LINES) if any(record)]
        except csv.Error:
            return 0.0
        widths = Counter(len(record) for record in records if len(record) > 1)
        if not widths:
            return 0.0
        fields = [field for record in records[-_LAST_LINES:] for field in record[:_FIELDS]]
        numbers = sum(map(is_number, fields)) / len(fields)
        evenness = (widths.total() + max(widths.values())) / len(records)
        return evenness + numbers / 2 - _BLANKS_HANDICAP * (separator in BLANKS)

    merits = {separator: merit(separator) for separator in _SEPARATORS}
    best = max(merits, key=merits.__getitem__)
    return best if merits[best] > _LEAST_MERIT else ","


def ragged(place: str, fields: int, columns: int) -> InputError:
    """The error for a row that is too long or too short."""
    return InputError(
        f"{place} has {fields:,} field{'s' * (fields != 1)}, but the table has {columns:,} "
        "columns. Put quotes around cells that contain the separator, write NA in empty ones, "
        f"or give the separator with {option('separator')}."
    )
