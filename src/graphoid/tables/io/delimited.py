"""Reading delimited text a block at a time."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import IO

import numpy as np
import polars as pl

from graphoid.core._runtime.forks import require_working_polars
from graphoid.core._runtime.progress import announce
from graphoid.core.errors import InputError, LimitError
from graphoid.tables.batches import Batch
from graphoid.tables.io.layout import Layout, footer_length
from graphoid.tables.io.polars_frames import frame_cells
from graphoid.tables.io.records import BLANKS, Record, find_separator, ragged, split_records
from graphoid.tables.io.streams import LONGEST_LINE, File
from graphoid.tables.request import Request
from graphoid.tables.spelling import Spelling

_BLOCK = 2**22  # characters that are parsed at once,
_BLOCK_PER_COLUMN = 2**12  # or enough for a few hundred rows
_HEAD = 2**16  # characters from which the layout is found,
_HEAD_LINES = 30  # and at least the lines of a title and some rows
_MOST_FIELDS = 1_000_000  # in a line, of which some may be picked. More take too long to look over.
_FOOTER_LINES = 20  # at the end, which may be remarks

csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))


def read_head(file: File, request: Request, whole: bool = False) -> tuple[list[Record], str]:
    """The first records of a file, or all of them, and its separator."""
    with file.text(request.encoding) as (stream, _):
        lines, size = list[str](), 0
        while line := file.line(stream):
            lines.append(line)
            size += len(line)
            enough = size >= (_HEAD if len(lines) >= _HEAD_LINES else LONGEST_LINE)
            if enough and not whole:
                break
        text = "".join(lines)
        if "\0" in text:
            raise UnicodeError
        fields = max(line.count(mark) for line in lines or [""] for mark in ",;|\t")
        if fields > _MOST_FIELDS:
            raise LimitError(
                f"{file.label} has a line of more than {_MOST_FIELDS:,} fields, which is the "
                "limit. Variables go in columns and cases in rows."
            )
        separator = request.separator or find_separator(text)
        return split_records(text, separator), separator


def without_filler(batch: Batch, header: Record | None) -> Batch:
    """Drop empty rows, and the copies of the header that joining files leaves."""
    cells = batch.cells
    empty = np.flatnonzero(np.isnan(cells[:, 0]))
    filler = [empty[np.isnan(cells[empty]).all(axis=1)]]
    if header and len(batch.words) == cells.shape[1] == len(header) > 1:
        values, _ = Spelling().values(header, len(header))
        echoes = np.flatnonzero(cells[:, 0] == values[0])
        filler.append(echoes[(cells[echoes] == values[:-1]).all(axis=1)])
    rows = np.concatenate(filler)
    return batch.take(np.delete(np.arange(len(cells)), rows)) if len(rows) else batch


@dataclass(frozen=True)
class Delimited:
    """One text file. ``wanted`` holds the positions of the columns to read."""

    file: File
    encoding: str
    separator: str
    layout: Layout
    wanted: tuple[int, ...]
    spellings: tuple[Spelling, ...]

    @property
    def _width(self) -> int:
        return len(self.layout.names)

    @property
    def _delimiter(self) -> str:
        """The separator in the text that polars is given."""
        return "\t" if self.separator in BLANKS else self.separator

    def batches(self) -> Iterator[Batch]:
        return self.file.unchanged(self._batches())

    def _batches(self) -> Iterator[Batch]:
        require_working_polars()
        layout, label, size = self.layout, self.file.label, self.file.size
        header = [layout.names[at] for at in self.wanted] if layout.has_header else None
        with self.file.text(self.encoding) as (stream, raw):
            above = csv.reader(stream, delimiter=self._delimiter, skipinitialspace=True)
            list(islice(above, layout.skip))
            line = above.line_num + 1
            uses = zip(self.wanted, self.spellings, strict=True)
            numeric = {at for at, how in uses if how.use != "labels" and how.decimal != ","}
            for block in self._blocks(stream):
                if block.isspace():
                    line += block.count("\n")
                    continue
                frame = self._parse(block, numeric, line)
                if self.wanted != tuple(range(self._width)):
                    frame = frame[:, list(self.wanted)]
                cells, words = frame_cells(frame, self.spellings)
                numeric.difference_update(self.wanted[at] for at in words)
                batch = Batch(cells, words, f"{label}, line", range(line, line + len(cells)))
                yield from without_filler(batch, header).split()
                line += len(cells)
                if size > 8 * _BLOCK:
                    announce(f"Reading {label}", raw.tell() / size)

    def _blocks(self, stream: IO[str]) -> Iterator[str]:
        """Whole lines, ending outside quotes unless one stays open for a block's length."""
        size = max(_BLOCK, _BLOCK_PER_COLUMN * self._width)
        while start := stream.read(size):
            lines, room = [start, self.file.line(stream)], size
            quotes = sum(line.count('"') for line in lines if '"' in line)
            while quotes % 2 and room > 0 and (line := self.file.line(stream)):
                lines.append(line)
                quotes, room = quotes + line.count('"'), room - len(line)
            block = "".join(lines)
            yield block if len(start) == size else self._without_footer(block)

    def _without_footer(self, block: str) -> str:
        lines = block.rsplit("\n", _FOOTER_LINES)
        # A line with one quote is the end of a cell that has line breaks, and no remark.
        tail = [
            ["", line] if line.count('"') % 2 else (split_records(line, self.separator) or [[]])[0]
            for line in lines[1:]
        ]

        def occurrences(label: str) -> int:
            return len(re.findall(rf'\n *"?{re.escape(label)}', block))

        length = footer_length(tail, self._width, occurrences, self.file.label)
        return "\n".join([*lines[: len(lines) - length], ""])

    def _parse(self, block: str, numeric: set[int], line: int) -> pl.DataFrame:
        """Try the quickest way first: columns that have had no words as numbers, then as text."""
        if self.separator in BLANKS or self._is_loosely_quoted(block):
            block = self._tidied(block, line)
        for floats in (numeric, set()) if numeric else (numeric,):
            with suppress(pl.exceptions.PolarsError):
                frame = self._read(block, floats)
                if not self._may_have_short_rows(block, frame):
                    return frame
                break
        return self._read(self._tidied(block, line), set())

    def _read(self, block: str, floats: set[int]) -> pl.DataFrame:
        schema = {
            str(at): pl.Float64() if at in floats else pl.String() for at in range(self._width)
        }
        data = f"{self._delimiter.join(schema)}\n{block}".encode()
        return pl.read_csv(data, separator=self._delimiter, schema=schema)

    def _may_have_short_rows(self, block: str, frame: pl.DataFrame) -> bool:
        """polars fills a short row with blanks, which would hide a lost separator."""
        if not frame.to_series(self.layout.least - 1).null_count():
            return False
        unquoted = "".join(block.split('"')[::2])
        return unquoted.count(self._delimiter) != len(frame) * (self._width - 1)

    def _is_loosely_quoted(self, block: str) -> bool:
        """Whether a quote is inside a cell, as in 5" disk, or has a space on its outer side."""
        if '"' not in block:
            return False
        plain = rf'[^"\n{re.escape(self.separator)}]'
        return block.count('"') % 2 == 1 or bool(re.search(f'"(?<={plain}"){plain}', block))

    def _tidied(self, block: str, line: int) -> str:
        """Check each record's width, and write the records again as strict CSV."""
        width, out = self._width, io.StringIO()
        writer = csv.writer(out, delimiter=self._delimiter, lineterminator="\n")
        quoted = '"' in block
        for at, record in enumerate(split_records(block, self.separator), start=line):
            if quoted and any(map(self._holds_rows, record)):
                raise InputError(
                    f"{self.file.label}, line {at} opens a quote that it does not close. "
                    'Close it, or write it as "" inside a quoted cell.'
                )
            if any(record[width:]) or (len(record) < self.layout.least and any(record)):
                raise ragged(f"{self.file.label}, line {at}", len(record), width)
            writer.writerow(record[:width] + [""] * (width - len(record)))
        return out.getvalue()

    def _holds_rows(self, field: str) -> bool:
        return "\n" in field and field.split("\n")[1].count(self.separator) == self._width - 1
