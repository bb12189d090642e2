"""Which of a sample's columns to set aside, because others determine them."""

import re
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from graphoid.core._runtime.kernels import Flags, Floats, Ints
from graphoid.core.knowledge import Knowledge
from graphoid.core.names import listed, quote
from graphoid.core.notes import Note
from graphoid.stats.preprocess import redundancy
from graphoid.stats.sample import CategoricalSample, MatrixSample, NumericSample, RowSample, Sample

_MOST_ITEMS = 200  # in a wider table of categories, no totals are sought
_MOST_SCORES = 128  # different values in a mean of scores
_WHOLE = re.compile(r"-?[0-9]{1,9}")


def surplus_columns(sample: Sample, known: Knowledge) -> Iterator[tuple[str, Note]]:
    """Each column that others determine, with the note that says so."""
    names, copies = sample.names, dict[int, int]()
    if isinstance(sample, RowSample):
        categorical = np.flatnonzero(sample.levels).tolist()
        copies = redundancy.recoded_copies(sample.values, categorical, sample.levels)
        if isinstance(sample, NumericSample):
            copies = _numeric_copies(sample) | copies
        copies = _regrouped(copies, names, known)
        numbers, matrix, rows = _summable(sample, copies)
        coarse = _coarse(sample, numbers) if rows else np.zeros(len(numbers), bool)
    else:
        assert isinstance(sample, MatrixSample)
        for a, b in redundancy.close_pairs(sample.summary.gram):
            copies.setdefault(b, a)
        copies = _regrouped(copies, names, known)
        numbers = np.delete(np.arange(len(names)), list(copies))
        matrix, rows = sample.summary.gram[np.ix_(numbers, numbers)], int(sample.summary.rows)
        coarse = np.zeros(len(numbers), bool)
    for copy, original in sorted(copies.items()):
        yield names[copy], _copy_note(names, original, copy)

    def precedes(a: int, b: int) -> bool:
        return known.precedence.holds(names[numbers[a]], names[numbers[b]])

    for position, others in redundancy.exact_sums(matrix, rows, coarse, precedes).items():
        derived, terms = numbers[position], numbers[others]
        # Among categories a total has more values than its items. An "or" of rare events has not.
        if isinstance(sample, CategoricalSample) and (
            sample.levels[derived] <= sample.levels[terms].max()
        ):
            continue
        if len(terms) == 1:
            yield names[derived], _copy_note(names, terms[0], derived)
        else:
            yield names[derived], _sum_note(names, derived, terms.tolist())


def _regrouped(copies: dict[int, int], names: Sequence[str], known: Knowledge) -> dict[int, int]:
    """Point a column's copies at one: the earliest that the knowledge names, or the first."""
    groups: dict[int, list[int]] = {}
    for copy, original in sorted(copies.items()):
        first = copies.get(original, original)
        groups.setdefault(first, [first]).append(copy)

    def lateness(v: int) -> tuple[bool, int]:
        return names[v] not in known.variables, known.precedence.bits_before(names[v]).bit_count()

    kept = ((min(group, key=lateness), group) for group in groups.values())
    return {copy: original for original, group in kept for copy in group if copy != original}


def _coarse(sample: RowSample, numbers: Ints) -> Flags:
    """In a table with scores such as 1 to 5, which variables have a few values, but over two."""
    if sample.levels[numbers].max(initial=0) <= 2:
        return np.zeros(len(numbers), bool)
    counts = np.array([sample.levels[v] or len(np.unique(sample.values[v])) for v in numbers])
    coarse: Flags = (counts > 2) & (counts < min(_MOST_SCORES, sample.values.shape[1] / 3))
    return coarse


def _summable(sample: RowSample, copies: Collection[int]) -> tuple[Ints, Floats, int]:
    """The variables that could be in a sum, and their correlations over so many complete rows."""
    labels = {
        v: sample.columns[sample.scale.source[v]].levels
        for v in np.flatnonzero(sample.levels > 2).tolist()
    }
    scored = {v: each for v, each in labels.items() if all(map(_WHOLE.fullmatch, each))}
    numbers = np.delete(np.arange(len(sample.names)), [*copies, *labels.keys() - scored.keys()])
    if isinstance(sample, NumericSample):
        complete = isinstance(sample.together, int) and not sample.scale.knots.size
        if complete and len(numbers) == len(sample.summary.gram):
            return numbers, sample.summary.gram, int(sample.summary.rows)
        if len(numbers) > redundancy.MOST_SUMMED:
            return numbers, np.eye(0), 0
        raw = sample.raw_scale.apply(sample.table.sample)[numbers]
    elif scored and len(numbers) <= _MOST_ITEMS and np.ptp(sample.levels):
        raw = sample.values[numbers]
    else:
        return numbers, np.eye(0), 0
    for row, v in zip(raw, numbers.tolist(), strict=True):
        if v in scored and scored[v] != tuple(map(str, range(len(scored[v])))):
            row[:] = np.interp(row, np.arange(len(scored[v])), np.array(scored[v], float))
    return numbers, *redundancy.complete_correlations(raw)


def _numeric_copies(sample: NumericSample) -> dict[int, int]:
    """Confirm on the rows each pair that the summary shows to be very close."""
    blocks, copies = sample.summary.blocks, dict[int, int]()
    exact = isinstance(sample.together, int) and not sample.scale.knots.size
    for pair in redundancy.close_pairs(sample.summary.gram, 0.995 if exact else 0.95):
        a, b = (np.searchsorted(blocks, pair, side="right") - 1).tolist()
        if a not in copies and b not in copies and max(sample.levels[[a, b]]) <= 2:
            cells = sample.table.sample[:, sample.scale.source[[a, b]]].T
            raw = np.where(np.isnan(sample.values[[a, b]]), np.nan, cells)
            if (
                redundancy.is_copy(*sample.values[[a, b]])
                or redundancy.is_copy(*raw)
                or redundancy.is_monotone_copy(*raw)
            ):
                copies[b] = a
    return copies


def _copy_note(names: Sequence[str], original: int, copy: int) -> Note:
    """The note for a copied column."""
    first, second = quote(names[original]), quote(names[copy])
    text = f"{second} is a copy of {first}, up to its scale or labels, so {first} keeps the edges."
    return Note("copy", text, (names[original], names[copy]))


def _sum_note(names: Sequence[str], derived: int, terms: Sequence[int]) -> Note:
    """The note for a column that is a weighted sum of others."""
    used = [names[term] for term in terms]
    text = f"{quote(names[derived])} is computed from {listed(used)}, so it gets no edges."
    return Note("derived", text, (names[derived], *used))
