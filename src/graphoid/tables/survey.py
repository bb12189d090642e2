"""The passes over an opened source that make it a table.

The first pass profiles every row, and the second fetches a sample. The profile and the sample give
the columns their kinds, and the kinds give the coding that later passes apply.
"""

from collections.abc import Collection, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from graphoid.core._runtime.progress import announce
from graphoid.core._runtime.threads import share_out
from graphoid.core.errors import InputError
from graphoid.tables.batches import WORD, Batch, Piece, Source, hold
from graphoid.tables.coding import CodedPart, Coding
from graphoid.tables.counts import Counted, refuse_frequency_table
from graphoid.tables.design import design_of, design_part
from graphoid.tables.io.matrix import refuse_matrix
from graphoid.tables.request import Request
from graphoid.tables.sampling import (
    Hashes,
    canonical_order,
    column_salts,
    draw,
    fetch_rows,
    sample_size,
    stacked,
)
from graphoid.tables.spelling import parse_number
from graphoid.tables.table import Cells, Positions, Table
from graphoid.tables.typing.kinds import decide, draft_roles
from graphoid.tables.typing.profile import Profile

_HELD_CELLS = 2**25  # 256 MB. A file that seemed small and has more is read as a large one.


def survey(source: Source, request: Request, executor: Executor | None) -> Table:
    """Profile every row, decide the kinds, and keep a sample."""
    held = _held(source) if source.small else None
    if held:
        executor = None
    source, at_hand = _prepared(source, request), _prepared(held or source, request)
    found = _first_pass(at_hand, request, executor)
    rows = found.profile.rows
    if rows < 2:
        raise InputError(
            f"The table has {'only one row' if rows else 'no rows'}. Finding dependences "
            "takes many rows, one for each case."
        )
    draft = draft_roles(source, found.profile, request)
    size = sample_size(len(draft.positions))
    if rows <= size:
        raw, sampled = _every_row(at_hand), np.arange(rows)
    else:
        used = [*draft.positions, *_design_positions(source, request)]
        raw, sampled = _drawn_rows(at_hand, found, used, size, executor)

    typing = decide(source, found.profile, request, draft, raw)
    if not typing.names:
        raise InputError(" ".join(["No column can be used.", *map(str, typing.notes)]))
    coding = Coding(typing, len(source.names))
    design = design_of(found.described, source, request, sampled) if found.described else None
    sample = coding.apply(raw, overwrite=rows > size)
    if rows <= size:
        ties = (design.weights, design.times, design.groups, design.regimes) if design else ()
        order = canonical_order(sample, typing.columns, [each for each in ties if each is not None])
        sample, design = stacked([sample], order), design and replace(design, sampled=order)
    # Workers read their own share of a larger table, so its parts name the files.
    parts = tuple(
        CodedPart(piece, coding) for piece in (at_hand if rows <= size else source).pieces
    )
    table = Table(
        typing.names,
        typing.columns,
        rows,
        np.asfortranarray(sample),
        parts,
        source.notes + typing.notes,
        request.keep,
        design,
        request.counts is not None,
    )
    refuse_frequency_table(table, request)
    return table


def _held(source: Source) -> Source | None:
    """The source in memory, unless it turns out to be large."""
    width, batches, rows = len(source.names), [], 0
    for batch in (batch for piece in source.pieces for batch in piece.batches()):
        batches.append(batch)
        rows += len(batch.cells)
        if rows > max(_HELD_CELLS // width, sample_size(width)):
            return None
    return replace(source, pieces=hold(batches), rows=rows)


def _design_positions(source: Source, request: Request) -> list[int]:
    named = (name for role, name in request.row_columns.items() if role != "counts")
    return [source.names.index(name) for name in dict.fromkeys(named)]


def _prepared(source: Source, request: Request) -> Source:
    """The source with the numbers that mean "missing" blank, and with its counts."""
    pieces, numbers = (
        source.pieces,
        [parse_number(t, request.decimal) for t in request.missing or ()],
    )
    if sentinels := tuple(number for number in numbers if number is not None):
        variables = tuple(name not in request.row_columns.values() for name in source.names)
        pieces = tuple(_Blanked(piece, sentinels, variables) for piece in pieces)
    if (counts := request.counts) is None:
        return replace(source, pieces=pieces)
    pieces = tuple(Counted(piece, source.names.index(counts), counts) for piece in pieces)
    return replace(source, pieces=pieces, rows=None)


@dataclass(frozen=True)
class _Blanked:
    """A piece in which some numbers, such as -999, mean "missing" in the ``variables``."""

    piece: Piece
    sentinels: tuple[float, ...]
    variables: tuple[bool, ...]

    def batches(self) -> Iterator[Batch]:
        for batch in self.piece.batches():
            blank = np.isin(batch.cells, self.sentinels) & self.variables
            yield replace(batch, cells=np.where(blank, np.nan, batch.cells))


@dataclass
class _Found:
    """What the first pass finds, in one piece or in all.

    The lists have an entry for each batch, or none: ``described`` has the columns of the design.
    ``hashes`` has such a list for each piece, and covers ``hashed`` columns.
    """

    profile: Profile
    hashed: int
    hashes: list[list[Hashes]]
    counts: list[Positions] = field(default_factory=list)
    described: list[Batch] = field(default_factory=list)


def _first_pass(source: Source, request: Request, executor: Executor | None) -> _Found:
    # Hash while profiling, in the hope that every column is used. If not, hash again.
    few = source.rows is not None and source.rows <= sample_size(len(source.names))
    hashed = [] if few else [at for at, name in enumerate(source.names) if name != request.counts]
    if hashed:
        announce("Reading the table")
    look = partial(_look_over, replace(source, pieces=()), request, hashed)
    found, *later = share_out(look, source.pieces, executor)
    for more in later:
        found.profile.absorb(more.profile)
        found.hashes += more.hashes
        found.counts += more.counts
        found.described += more.described
    return found


def _look_over(source: Source, request: Request, hashed: Collection[int], piece: Piece) -> _Found:
    names = source.names
    categorical = np.zeros(len(names), dtype=np.bool_)
    categorical[[at for at, kind in source.declared.items() if kind == "category"]] = True
    for name in request.kinds.keys() & names:
        categorical[names.index(name)] = request.kinds[name] == "categorical"
    profile = Profile(names, categorical, {names.index(n) for n in request.row_columns.values()})
    found = _Found(profile, len(hashed), [[]])
    salts = column_salts(names, hashed) if hashed else None
    design = _design_positions(source, request)
    for batch in piece.batches():
        profile.add(batch)
        if salts is not None:
            found.hashes[0].append(_row_hashes(batch.cells, salts))
        if batch.counts is not None:
            found.counts.append(batch.counts)
        if design:
            found.described.append(design_part(batch, design))
    return found


def _hash(salts: Hashes, piece: Piece) -> list[Hashes]:
    return [_row_hashes(batch.cells, salts) for batch in piece.batches()]


def _row_hashes(cells: Cells, salts: Hashes) -> Hashes:
    from graphoid.tables.hashing import row_hashes  # a small table needs no compiled code

    return row_hashes(cells, salts)


def _every_row(source: Source) -> Cells:
    blocks = [
        batch.cells if batch.counts is None else batch.cells.repeat(batch.counts, axis=0)
        for piece in source.pieces
        for batch in piece.batches()
    ]
    raw = blocks[0] if len(blocks) == 1 else np.concatenate(blocks)
    if len(raw) in (raw.shape[1], raw.shape[1] - 1):  # a square, perhaps with a column of labels
        refuse_matrix(raw[:, ~(raw >= WORD).any(axis=0)])
    return raw


def _drawn_rows(
    source: Source, found: _Found, used: Collection[int], size: int, executor: Executor | None
) -> tuple[Cells, Positions]:
    """A uniform draw that goes by the ``used`` columns, and where its rows are in the source."""
    hashes = found.hashes
    if len(used) != found.hashed:
        hashes.clear()
        salts = column_salts(source.names, used)
        hashes += share_out(partial(_hash, salts), source.pieces, executor)
    counts = np.concatenate(found.counts) if found.counts else None
    fetch, order = draw(hashes, counts, size)
    starts = np.cumsum([0, *(sum(map(len, piece)) for piece in hashes)])
    hashes.clear()
    fetched = share_out(fetch_rows, zip(source.pieces, fetch, strict=True), executor)
    raw = stacked([block for blocks in fetched for block in blocks], order)
    rows = np.concatenate([start + each for start, each in zip(starts, fetch, strict=False)])[order]
    return raw, rows if counts is None else counts.cumsum()[rows] - 1
