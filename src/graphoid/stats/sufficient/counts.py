"""Building the counts of a table's categories."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from functools import partial

import numpy as np

from graphoid.core._runtime.kernels import Floats, Ints, lean_kernel
from graphoid.core._runtime.memory import lasting_zeros
from graphoid.core._runtime.progress import announce
from graphoid.core._runtime.threads import share_out, thread_count, thread_map
from graphoid.stats.preprocess.scale import Scale
from graphoid.stats.sufficient.summary import NO_COUNTS, Counts
from graphoid.tables.table import Part, Table

_MOST_CODES = 200_000_000  # cells kept as codes beside the bit sets
_PARTS_SENT = 64  # to an executor at once, whose number of workers is unknown


@lean_kernel
def _add_rows(values: Floats, summary: Counts, first_row: int) -> int:
    """Enter a chunk into the bit sets and codes, and return the number of its missing cells."""
    missing = 0
    for variable in range(len(values)):
        for i in range(
            values.shape[1] if summary.blocks[variable + 1] > summary.blocks[variable] else 0
        ):
            row = first_row + i
            code = int(values[variable, i]) if values[variable, i] >= 0 else -1
            if summary.codes.shape[1]:
                summary.codes[variable, row] = code
            if code >= 0:
                bit = np.uint64(1) << np.uint64(row & 63)
                summary.bits[summary.blocks[variable] + code, row >> 6] |= bit
            missing += code < 0
    return missing


def _blank(levels: Ints, rows: int, coded: bool) -> Counts:
    blocks = np.cumsum([0, *levels.tolist()])
    bits = lasting_zeros((int(blocks[-1]), -(-rows // 512) * 8), np.uint64)
    codes = lasting_zeros((len(levels), rows if coded else 0), np.int16)
    return Counts(bits, codes, blocks, float(rows), True)


def pack(chunks: Iterable[Floats], levels: Ints, rows: int) -> Counts:
    """Summarise chunks of codes, each variables by rows, with NaN for a missing cell."""
    summary, done, missing = _blank(levels, rows, rows * len(levels) <= _MOST_CODES), 0, 0
    for chunk in chunks:
        missing += _add_rows(chunk, summary, done)
        done += chunk.shape[1]
    return summary._replace(complete=not missing)


def _packed_chunks(scale: Scale, levels: Ints, coded: bool, part: Part) -> Iterator[Counts]:
    """A summary of each chunk, since a part does not know its number of rows in advance."""
    for chunk in filter(len, part.chunks()):
        summary = _blank(levels, len(chunk), coded)
        yield summary._replace(complete=not _add_rows(scale.apply(chunk), summary, 0))


def _packed_part(scale: Scale, levels: Ints, coded: bool, part: Part) -> list[Counts]:
    return list(_packed_chunks(scale, levels, coded, part))


def _append(summary: Counts, chunk: Counts, first_row: int) -> None:
    summary.codes[:, first_row : first_row + chunk.codes.shape[1]] = chunk.codes
    word, shift = divmod(first_row, 64)
    for offset, bits in enumerate((chunk.bits << shift, chunk.bits >> (64 - shift))):
        target = summary.bits[:, word + offset :][:, : bits.shape[1]]
        target |= bits[:, : target.shape[1]]


def _pack_parts(table: Table, scale: Scale, levels: Ints, executor: Executor | None) -> Counts:
    """Pack each part where it lies, and join the bit sets in the parts' order.

    Parts go out a few at a time, so that little waits in memory beside the joined sets. On this
    machine the first of each few is joined as it is read, so a single file needs no second copy.
    """
    coded = table.rows * len(levels) <= _MOST_CODES
    summary, done, complete = _blank(levels, table.rows, coded), 0, True
    packed = partial(_packed_part, scale, levels, coded)

    def join(chunks: Iterable[Counts]) -> list[Counts]:
        nonlocal done, complete
        for chunk in chunks:
            _append(summary, chunk, done)
            done, complete = done + int(chunk.rows), complete and chunk.complete
        return []

    def here(job: tuple[int, Part]) -> list[Counts]:
        turn, part = job
        return packed(part) if turn else join(_packed_chunks(scale, levels, coded, part))

    step = max(_PARTS_SENT if executor else thread_count(), len(table.parts) // 8)
    for first in range(0, len(table.parts), step):
        announce("Summarising the rows", done / table.rows)
        parts = table.parts[first : first + step]
        waiting = executor.map(packed, parts) if executor else thread_map(here, enumerate(parts))
        for chunks in waiting:
            join(chunks)
            chunks.clear()
    return summary._replace(complete=complete)


def _coded_with_counts(scale: Scale, levels: Ints, part: Part) -> list[tuple[Ints, Ints | None]]:
    return [
        (
            np.where(levels[:, None], np.nan_to_num(scale.apply(cells), nan=-1), 0).astype(
                np.int16
            ),
            times,
        )
        for cells, times in part.counted()
    ]


def _pack_counted(table: Table, scale: Scale, levels: Ints, executor: Executor | None) -> Counts:
    """Keep each row once, with its count."""
    parts = share_out(partial(_coded_with_counts, scale, levels), table.parts, executor)
    codes, times = map(np.hstack, zip(*(chunk for part in parts for chunk in part), strict=True))
    blocks, complete = np.cumsum([0, *levels.tolist()]), bool(codes.min() >= 0)
    return Counts(
        NO_COUNTS.bits, codes, blocks, float(table.rows), complete, times.astype(np.int32)
    )


def merged_counts(values: Floats, groups: Sequence[Sequence[int]], most: int) -> Counts:
    """A summary with one variable for each group, whose levels are the combinations that occur.

    A group of several keeps its ``most`` commonest combinations. Other rows count as missing.
    """
    codes = np.zeros((len(groups), values.shape[1]), np.int16)
    for row, group in zip(codes, groups, strict=True):
        labels = np.zeros(values.shape[1])
        for variable in group:
            key = labels * 2**16 + values[variable]
            labels = np.unique(key, return_inverse=True)[1] + 0 * key
        seen = ~np.isnan(labels)
        counts = np.bincount(labels[seen].astype(int), minlength=1)
        kept = np.argsort(-counts, kind="stable")[
            : np.clip(most, 1, 2**15 - 1) if len(group) > 1 else None
        ]
        renamed = np.full(len(counts), -1)
        renamed[kept] = np.arange(len(kept))
        row[:], row[seen] = -1, renamed[labels[seen].astype(int)]
    blocks = np.cumsum([0, *(codes.max(axis=1).clip(0) + 1).tolist()])
    bits = np.zeros((0, 0), np.uint64)
    return Counts(bits, codes, blocks, float(values.shape[1]), False)


def count_table(
    table: Table, values: Floats, scale: Scale, levels: Ints, executor: Executor | None = None
) -> Counts:
    """Pack the sample if it has every row, and otherwise the table's parts."""
    if table.rows > len(table.sample):
        return (_pack_counted if table.counted else _pack_parts)(table, scale, levels, executor)
    return pack([values], levels, table.rows)
