"""Which of a dataset's columns to set aside, because others determine them."""

import re
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from graphoid.core._runtime.kernels import Flags, Floats, Ints
from graphoid.core.knowledge import Knowledge
from graphoid.core.names import listed, quote
from graphoid.core.notes import Note
from graphoid.stats.dataset import Dataset
from graphoid.stats.preprocess import redundancy
from graphoid.stats.sufficient.statistics import Statistics
from graphoid.tables.table import Table

_MOST_ITEMS = 200  # in a wider table of categories, no totals are sought
_MOST_SCORES = 128  # different values in a mean of scores
_CLOSE, _CLOSE_IF_BENT = 0.995, 0.95  # correlations from which the rows are searched for a copy
_WHOLE = re.compile(r"-?[0-9]{1,9}")


def surplus_columns(statistics: Statistics, known: Knowledge) -> Iterator[tuple[str, Note]]:
    """Each column that others determine, with the note that says so."""
    dataset, names = statistics.dataset, statistics.dataset.names
    categories = range(dataset.amounts, dataset.size)
    recoded = redundancy.recoded_copies(dataset.values, categories, dataset.levels)
    copies = _regrouped(_numeric_copies(statistics) | recoded, names, known)
    numbers, matrix, rows = _summable(statistics, copies)
    coarse = _coarse(dataset, numbers) if rows else np.zeros(len(numbers), bool)
    for copy, original in sorted(copies.items()):
        yield names[copy], _copy_note(names, original, copy)

    def precedes(a: int, b: int) -> bool:
        return known.precedence.holds(names[numbers[a]], names[numbers[b]])

    for position, others in redundancy.exact_sums(matrix, rows, coarse, precedes).items():
        derived, terms = numbers[position], numbers[others]
        # Among categories a total has more values than its items. An "or" of rare events has not.
        if (
            dataset.levels[terms].all()
            and 0 < dataset.levels[derived] <= dataset.levels[terms].max()
        ):
            continue
        if isinstance(dataset.source, Table) and redundancy.only_rise_together(
            dataset.source.sample[:, dataset.scale.source[[derived, *terms]]].T.copy()
        ):
            continue
        if len(terms) == 1:
            yield names[derived], _copy_note(names, terms[0], derived)
        else:
            yield names[derived], _sum_note(names, derived, terms.tolist())


def _regrouped(copies: dict[int, int], names: Sequence[str], known: Knowledge) -> dict[int, int]:
    """Point a column's copies at the earliest that the knowledge names, or the first by name."""
    groups: dict[int, list[int]] = {}
    for copy, original in sorted(copies.items()):
        first = copies.get(original, original)
        groups.setdefault(first, [first]).append(copy)

    def lateness(v: int) -> tuple[bool, int, str]:
        before = known.precedence.bits_before(names[v]).bit_count()
        return names[v] not in known.variables, before, names[v]

    kept = ((min(group, key=lateness), group) for group in groups.values())
    return {copy: original for original, group in kept for copy in group if copy != original}


def _coarse(dataset: Dataset, numbers: Ints) -> Flags:
    """In a table with scores such as 1 to 5, which variables have a few values, but over two."""
    if dataset.levels[numbers].max(initial=0) <= 2:
        return np.zeros(len(numbers), bool)
    counts = np.array([dataset.levels[v] or len(np.unique(dataset.values[v])) for v in numbers])
    coarse: Flags = (counts > 2) & (counts < min(_MOST_SCORES, dataset.values.shape[1] / 3))
    return coarse


def _is_exact(statistics: Statistics) -> bool:
    """Whether the moments are those of the raw cells, none of them missing."""
    return isinstance(statistics.summed.together, int) and not statistics.dataset.scale.knots.size


def _summable(statistics: Statistics, copies: Collection[int]) -> tuple[Ints, Floats, int]:
    """The variables that could be in a sum, and their correlations over so many complete rows."""
    dataset, gram = statistics.dataset, statistics.moments.gram
    labels = {v: dataset.column(v).levels for v in np.flatnonzero(dataset.levels > 2).tolist()}
    scored = {v: each for v, each in labels.items() if all(map(_WHOLE.fullmatch, each))}
    numbers = np.delete(np.arange(dataset.size), [*copies, *labels.keys() - scored.keys()])
    if _is_exact(statistics) and len(gram) == dataset.size:
        whole = len(numbers) == dataset.size
        return numbers, gram if whole else gram[np.ix_(numbers, numbers)], dataset.rows
    could_add_up = dataset.amounts or (scored and np.ptp(dataset.levels))
    if not could_add_up or len(numbers) > (
        redundancy.MOST_SUMMED if dataset.amounts else _MOST_ITEMS
    ):
        return numbers, np.eye(0), 0
    raw = dataset.on_raw_scale().values[numbers]
    for row, v in zip(raw, numbers.tolist(), strict=True):
        if v in scored and scored[v] != tuple(map(str, range(len(scored[v])))):
            row[:] = np.interp(row, np.arange(len(scored[v])), np.array(scored[v], float))
    return numbers, *redundancy.complete_correlations(raw)


def _numeric_copies(statistics: Statistics) -> dict[int, int]:
    """The pairs that the moments show to be very close, as far as the rows confirm them."""
    dataset, gram, copies = statistics.dataset, statistics.moments.gram, dict[int, int]()
    if not isinstance(dataset.source, Table):
        return {b: a for a, b in reversed(list(redundancy.close_pairs(gram)))}
    narrow = np.count_nonzero(dataset.levels <= 2)
    floor = _CLOSE if _is_exact(statistics) else _CLOSE_IF_BENT
    for a, b in redundancy.close_pairs(gram[:narrow, :narrow], floor):
        if a not in copies and b not in copies:
            cells = dataset.source.sample[:, dataset.scale.source[[a, b]]].T
            raw = np.where(np.isnan(dataset.values[[a, b]]), np.nan, cells)
            if (
                redundancy.is_copy(*dataset.values[[a, b]])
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
    used = sorted(names[term] for term in terms)
    text = f"{quote(names[derived])} is computed from {listed(used)}, so it gets no other edges."
    return Note("derived", text, (names[derived], *used))
