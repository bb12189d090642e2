"""Missing cells: the rows that have none stand in for rows like them."""

from collections.abc import Collection
from typing import Any

import numpy as np

from graphoid.core.names import listed
from graphoid.core.notes import Note
from graphoid.effects.learners import Predictor
from graphoid.effects.rows import Rows

_LEAST_KEPT = 0.25  # of the rows. Below it, the noise costs more than a filled-in confounder does.
_MOST_STOOD_FOR = 10  # times the average, so that no row decides the estimate alone


def complete(
    rows: Rows, needed: Collection[str], covariates: Collection[str], learner: Any
) -> tuple[Rows, list[Note]]:
    """The rows that show what is needed, each weighted by one over its chance of doing so.

    That chance is learned from the columns that have no gaps. If too few rows would be left, the
    covariates with the most gaps keep them, and "missing" is then one of their values.
    """
    gaps = {name: np.isnan(rows.values[name]) for name in sorted({*needed, *covariates})}
    whole = [name for name, missing in gaps.items() if not missing.any()]
    if len(whole) == len(gaps):
        return rows, []
    kept = ~np.any([gaps[name] for name in needed], axis=0)
    fewest, patchy = _LEAST_KEPT * kept.sum(), []
    for name in sorted(covariates, key=lambda name: (gaps[name].sum(), name)):
        if (kept & ~gaps[name]).sum() >= fewest:
            kept &= ~gaps[name]
        else:
            patchy.append(name)
    notes = []
    if patchy:
        text = (
            f"Too few rows show {listed(patchy)}. These were adjusted for only where they are "
            "shown, so some of their confounding may remain."
        )
        notes.append(Note("partly-adjusted", text, tuple(patchy)))
    if kept.all() or not kept.any():
        return rows.where(kept), notes
    lacking = [name for name in gaps if name not in whole and name not in patchy]
    text = (
        f"{rows.count(~kept):,} of {rows.count():,} rows have a missing cell in "
        f"{listed(lacking)}. The others were weighted to stand for them, which assumes that "
        "whether a cell is missing depends only on the columns that have no gaps."
    )
    chance = Predictor(rows, whole, learner).predict(kept.astype(float))[kept]
    factor = 1 / np.maximum(chance, kept.mean() / _MOST_STOOD_FOR)
    return rows.where(kept, factor), [Note("missing-cells", text, tuple(lacking)), *notes]
