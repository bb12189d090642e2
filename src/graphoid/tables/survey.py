"""The passes over an opened source that make it a table."""

from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from graphoid.core._runtime.progress import announce
from graphoid.core._runtime.threads import share_out
from graphoid.core.errors import InputError
from graphoid.tables.batches import WORD, Batch, Piece, Source, hold
from graphoid.tables.coding import CodedPart, Coding
from graphoid.tables.counts import refuse_frequency_table, with_counts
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
from graphoid.tables.table import Cells, Table
from graphoid.tables.typing.kinds import decide, draft_roles
from graphoid.tables.typing.profile import Profile


def survey(source: Source, request: Request, executor: Executor | None) -> Table:
    """Profile every row, decide the kinds, and keep a sample."""
    kept = source.small
    at_hand = _prepared(_loaded(source) if kept else source, request)
    source = _prepared(source, request)
    names, pieces = source.names, at_hand.pieces
    if kept:
        executor = None
    # Hash while profiling, in the hope that every column is used. If not, hash again.
    few = at_hand.rows is not None and at_hand.rows <= sample_size(len(names))
    hashed = () if few else range(len(names))
    profile, hashes = _first_pass(at_hand, request, hashed, executor)
    if profile.rows < 2:
        raise InputError(
            f"The table has {'only one row' if profile.rows else 'no rows'}. Finding dependences "
            "takes many rows, one for each case."
        )
    draft = draft_roles(source, profile, request)
    size = sample_size(len(draft.positions))
    if profile.rows <= size:
        blocks = [batch.cells for piece in pieces for batch in piece.batches()]
        raw = blocks[0] if len(blocks) == 1 else np.concatenate(blocks)
    else:
        if len(draft.positions) < len(hashed):
            hashes.clear()
            salts = column_salts(names, draft.positions)
            hashes = list(share_out(partial(_hash, salts), pieces, executor))
        fetch, order = draw(hashes, size)
        hashes.clear()
        fetched = share_out(fetch_rows, zip(pieces, fetch, strict=True), executor)
        raw = stacked([block for blocks in fetched for block in blocks], order)
    typing = decide(source, profile, request, draft, raw)
    if not typing.names:
        raise InputError(" ".join(["No column can be used.", *map(str, typing.notes)]))
    coding = Coding(typing, len(names))
    if profile.rows <= size:
        if len(raw) in (raw.shape[1], raw.shape[1] - 1):  # a square, perhaps with labels
            refuse_matrix(raw[:, ~(raw >= WORD).any(axis=0)])
        cells = coding.apply(raw, overwrite=len(blocks) > 1)
        sample = stacked([cells], canonical_order(cells, typing.columns))
    else:
        sample = np.asfortranarray(coding.apply(raw, overwrite=True))
    parts = tuple(CodedPart(piece, coding) for piece in source.pieces)
    notes = source.notes + typing.notes
    table = Table(typing.names, typing.columns, profile.rows, sample, parts, notes, request.keep)
    refuse_frequency_table(table, request)
    return table


def _loaded(source: Source) -> Source:
    batches = [batch for piece in source.pieces for batch in piece.batches()]
    return replace(source, pieces=hold(batches), rows=sum(len(batch.cells) for batch in batches))


def _prepared(source: Source, request: Request) -> Source:
    numbers = (parse_number(text, request.decimal) for text in request.missing or ())
    if sentinels := tuple(number for number in numbers if number is not None):
        source = replace(source, pieces=tuple(_Blanked(p, sentinels) for p in source.pieces))
    return source if request.counts is None else with_counts(source, request.counts)


@dataclass(frozen=True)
class _Blanked:
    """A piece in which some numbers, such as -999, mean "missing"."""

    piece: Piece
    sentinels: tuple[float, ...]

    def batches(self) -> Iterator[Batch]:
        for batch in self.piece.batches():
            cells = np.where(np.isin(batch.cells, self.sentinels), np.nan, batch.cells)
            yield replace(batch, cells=cells)


def _first_pass(
    source: Source, request: Request, hashed: Collection[int], executor: Executor | None
) -> tuple[Profile, list[list[Hashes]]]:
    names = source.names
    categorical = np.zeros(len(names), dtype=np.bool_)
    categorical[[at for at, kind in source.declared.items() if kind == "category"]] = True
    for name, kind in request.kinds.items():
        if name in names:
            categorical[names.index(name)] = kind == "categorical"
    if hashed:
        announce("Reading the table")
    salts = column_salts(names, hashed) if hashed else None
    found = list(share_out(partial(_profile, names, categorical, salts), source.pieces, executor))
    profile = found[0][0]
    for later, _ in found[1:]:
        profile.absorb(later)
    return profile, [hashes for _, hashes in found]


def _profile(
    names: Sequence[str], categorical: NDArray[np.bool_], salts: Hashes | None, piece: Piece
) -> tuple[Profile, list[Hashes]]:
    profile, hashes = Profile(names, categorical), []
    for batch in piece.batches():
        profile.add(batch)
        if salts is not None:
            hashes.append(_row_hashes(batch.cells, salts))
    return profile, hashes


def _hash(salts: Hashes, piece: Piece) -> list[Hashes]:
    return [_row_hashes(batch.cells, salts) for batch in piece.batches()]


def _row_hashes(cells: Cells, salts: Hashes) -> Hashes:
    from graphoid.tables.hashing import row_hashes  # a small table needs no compiled code

    return row_hashes(cells, salts)
