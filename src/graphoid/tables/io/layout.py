"""Finding the table among the lines of a file: title, header, units, footer and decimal mark."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from graphoid.core.errors import InputError
from graphoid.core.formulas import unguarded
from graphoid.core.notes import Note
from graphoid.tables.batches import numbered_names
from graphoid.tables.io.records import Record, ragged
from graphoid.tables.request import Request, option
from graphoid.tables.spelling import NUMBER_MARKERS, is_number, parse_number

# A layout shows in a corner of the table, so no more than these are looked at.
_LOOKED_AT = 60  # columns, to judge what a row is
_CELLS_BELOW = 20  # of a column, to see that it holds numbers
_ROWS_BELOW = 200  # to see that a first row's words do not recur
_DECIMAL_CELLS = 20_000  # to find one that shows the decimal mark
_NUMERIC = 0.6  # of a column's cells, which leaves room for a row of units and some stray words
_RULE = re.compile(r"[-=:+–—]*")
_UNIT = re.compile(
    r"[-–]?|[(\[].*|.*[%°$€£/].*|[kcmµn]?[gmls]|min|h|days?|years?|usd|eur", re.IGNORECASE
)
_TOTAL = re.compile(r"(?:grand )?totals?:?|sum:?|mean:?|average:?", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    """The rows start ``skip`` records down, and each must have at least ``least`` fields.

    ``decimal`` is ``None`` if nothing has shown which mark the file uses.
    """

    names: tuple[str, ...]
    has_header: bool
    skip: int
    least: int
    decimal: str | None
    notes: tuple[Note, ...]


def find_layout(records: Sequence[Record], separator: str, request: Request, file: str) -> Layout:
    """Work out the layout from the first records of ``file``."""
    filled = [at for at, record in enumerate(records) if any(record)]
    if not filled:
        raise InputError(f"{file} is empty.")
    start, width = _first_row(records, filled)
    first, body = records[start], [records[at] for at in filled if at > start]
    notes = []
    if start > filled[0]:
        text = f"The table in {file} starts on line {start + 1}. The text above it was skipped."
        notes.append(Note("title", text))
    has_header = _is_header(first, body) if request.header is None else request.header
    if has_header:
        header, skip = _header(first, width, body, f"{file}, line {start + 2}"), start + 1
        if len(body) > 2 and _is_subheading(records[skip], body[1:]):
            body, skip = body[1:], skip + 1
            text = f"Line {skip} of {file} looks like units or a rule, and was skipped."
            notes.append(Note("subheading", text))
        # pandas, too, calls a column without a name "Unnamed: 0"
        names = [unguarded(name) or f"Unnamed: {at}" for at, name in enumerate(header)]
        least = max(at for at, name in enumerate(header) if name) + 1
    else:
        names, body, skip, least = numbered_names(width), [first, *body], start, width
        if request.header is None:
            above = records[start - 1] if start else []
            if len(above) > 1 and all(above) and not any(" " in field for field in above):
                raise ragged(f"{file}, line {start + 1}", width, len(above))
            text = (
                f"The first row of {file} looks like data, so the columns are named X0, X1 and so "
                f"on. If it holds their names, use {option('header')}."
            )
            notes.append(Note("no-header", text))
    decimal = request.decimal or find_decimal(body, separator, file)
    return Layout(tuple(names), has_header, skip, least, decimal, tuple(notes))


def footer_length(
    tail: Sequence[Record], width: int, occurrences: Callable[[str], int], file: str
) -> int:
    """How many of the last records are remarks, not rows. A row of totals is an error."""
    for length, record in enumerate(reversed(tail)):
        if not any(record):
            continue
        label = record[0]
        if not label or is_number(label) or occurrences(label) > 1:
            return length
        if _TOTAL.fullmatch(label):
            raise InputError(
                f"{file} ends with a row labelled {label!r}, which looks like a summary of the "
                "other rows. Delete it, or label it otherwise if it is a case."
            )
        is_remark = len(record) == 1 or (" " in label and not any(record[1:]))
        if width == 1 or not is_remark:
            return length
    return len(tail)


def _is_gap(field: str) -> bool:
    return not field or field.lower() in NUMBER_MARKERS


def _below(body: Sequence[Record], at: int) -> list[str]:
    return [record[at] for record in body if at < len(record) and not _is_gap(record[at])]


def _are_numbers(fields: Sequence[str]) -> bool:
    return sum(map(is_number, fields[:_CELLS_BELOW])) > _NUMERIC * len(fields[:_CELLS_BELOW])


def _first_row(records: Sequence[Record], filled: Sequence[int]) -> tuple[int, int]:
    """Skip titles and comments. Return the position of the table's first row, and its width."""
    widths = Counter(len(records[at]) for at in filled)
    width = max(widths, key=lambda length: (widths[length], length))
    sizes = {at: sum(map(bool, records[at])) for at in filled}
    usual = sorted(sizes.values())[len(sizes) // 2]

    def is_row(at: int) -> bool:
        record = records[at]
        full = sizes[at] + (not record[0]) > usual / 2
        numbers = len(record) == width and all(map(is_number, filter(None, record)))
        return len(record) >= width - 1 and (full or numbers)

    rows = [at for at in filled if is_row(at)] or [filled[0]]
    for place, (at, after) in enumerate(pairwise(rows[:-2])):
        record, later = records[at], records[after]
        odd = record[0].startswith("#") or len(record) != width or sizes[at] < sizes[after]
        if any(map(is_number, later[:_LOOKED_AT])) or all(map(_RULE.fullmatch, later)):
            return at, width
        body = [records[row] for row in rows[place + 2 :]]
        if odd or after > at + 1:
            names_follow = 2 * sum(map(_is_gap, later)) <= len(later) and _is_header(later, body)
        else:  # two full rows of text: a title and the names, or the names and their units
            units = 2 * sum(bool(_UNIT.fullmatch(text)) for text in later) >= len(later)
            names_follow = not units and len(set(later)) == width and _is_subheading(later, body)
        if not names_follow:
            return at, width
    return rows[max(len(rows) - 3, 0)], width


def _header(first: Record, width: int, body: Sequence[Record], place: str) -> Record:
    """One name, perhaps blank, for each field of a row."""
    if first[0] == "#" and len(first) == width + 1:  # NumPy writes the header as a comment
        return first[1:]
    header = [re.sub(r"^# (?=\S+$)", "", first[0]), *first[1:]]
    if len(header) < width and any(any(record[len(header) :]) for record in body):
        labels = {record[0] for record in body if record[0].isdecimal() or not is_number(record[0])}
        if len(labels) < len(body) or len(header) < width - 1:
            raise ragged(place, width, len(header))
        header = ["", *header]  # R gives its row names no heading
    return header + [""] * (width - len(header))


def _is_subheading(record: Record, body: Sequence[Record]) -> bool:
    """A rule of dashes, or units: no number above any of several columns of numbers."""
    if not any(record):
        return False
    if all(map(_RULE.fullmatch, record)) and all(len(field) != 1 for field in record):
        return True
    if any(map(is_number, record[:_LOOKED_AT])):
        return False
    above = [text for at, text in enumerate(record[:_LOOKED_AT]) if _are_numbers(_below(body, at))]
    return len(above) > 1 and any(not _is_gap(text) or text == "-" for text in above)


def _is_header(first: Record, body: Sequence[Record]) -> bool:
    body = body[:_ROWS_BELOW]
    if len(set(first)) == len(first):  # joining files repeats their header
        body = [record for record in body if record != first]
    if not body or len(first) < min(map(len, body)):
        return True
    numeric, recurs = [], []
    for at, name in enumerate(first[:_LOOKED_AT]):
        if _is_gap(name) or not (below := _below(body, at)):
            continue
        if _are_numbers(below):
            if not is_number(name):
                return True
            numeric.append((name, below))
        elif len(set(below)) <= len(below) / 2:
            recurs.append(name in below)
    names = [name for name in first if name]
    if not numeric:  # columns A, B, C may well have the levels A, B, C
        lettered = len(names) > 2 and names == sorted(set(names)) and len(max(names, key=len)) == 1
        return lettered or 2 * sum(recurs) <= len(recurs)
    # Numbers can be names: pandas writes 0, 1, 2, and people write years.
    if len(names) > 2 and names == [str(at) for at in range(len(names))]:
        return True
    if len(set(names)) < len(names) or not all(name.isdecimal() for name, _ in numeric):
        return False
    return len(numeric) > 1 and not any(text.isdecimal() for _, below in numeric for text in below)


def find_decimal(body: Sequence[Record], separator: str, file: str) -> str | None:
    """Choose the decimal mark. ``1,234`` and ``1.234`` prove nothing by themselves."""
    fields = list(islice((field for record in body for field in record), _DECIMAL_CELLS))
    if separator != ";" and not any("," in field for field in fields):
        return None
    votes: Counter[str] = Counter()
    unsure: dict[str, str] = {}
    for field in fields:
        point, comma = parse_number(field, "."), parse_number(field, ",")
        if (point is None) != (comma is None):
            votes["," if point is None else "."] += 1
        elif point != comma:
            unsure.setdefault("," if "," in field else ".", field)
    if votes:
        return votes.most_common(1)[0][0]
    if separator == ";" and unsure.keys() == {","}:
        return ","
    whole = any(field.isdecimal() and len(field) == 3 for field in fields)
    if "," in unsure or (unsure and whole):
        raise InputError(
            f"{file}: {unsure.get(',') or unsure['.']} can be read as a fraction or as thousands. "
            f"Give the decimal mark, '.' or ',', with {option('decimal')}."
        )
    return None
