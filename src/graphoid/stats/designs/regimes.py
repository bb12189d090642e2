"""Rows from several experiments: each regime gets an indicator that nothing causes.

An edge from it says that a variable's level differs there. That is joint causal inference (Mooij,
Magliacane and Claassen, 2020).
"""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from graphoid.core.errors import InputError
from graphoid.core.names import listed, nearest, quote, unknown_name
from graphoid.core.notes import Note
from graphoid.stats.designs.rows import Rows
from graphoid.tables.request import option
from graphoid.tables.table import Column, Design

FEW_ROWS = 20  # in a regime, where only a shift of about a standard deviation can show
_REFERENCE = re.compile(r"control|ctrl|ref|base|obs|none|placebo|untreated|before|pre", re.I)


def indicator_names(design: Design) -> list[str]:
    """A column's name for each regime."""
    return [f"{design.columns['regime']}={label}" for label in design.regime_labels]


def with_indicators(rows: Rows, targets: Mapping[str, Sequence[str]]) -> Rows:
    """Add the indicators, as amounts, which cost least to score. Two regimes need only one.

    The other is the reference: it has no stated targets, is named like a control, or is larger.
    """
    design = rows.design
    assert design.regimes is not None
    present = np.unique(design.regimes)
    if len(present) <= 2:
        labels, sizes = design.regime_labels, np.bincount(design.regimes)

        def is_reference(at: int) -> tuple[bool, bool, int]:
            return not targets.get(labels[at]), bool(_REFERENCE.match(labels[at])), sizes[at]

        present = present[present != max(present, key=is_reference)]
    names = indicator_names(design)
    columns = [Column(names[regime], "continuous") for regime in present]
    return rows.with_columns(columns, (design.regimes == present[:, None]).astype(float))


def check_targets(
    targets: Mapping[str, Sequence[str]], design: Design | None, known: Sequence[str]
) -> None:
    """Refuse a regime or a variable that the table lacks."""
    if design is None or design.regimes is None:
        raise InputError(f"Targets belong to regimes. Name their column with {option('regime')}.")
    for label, names in targets.items():
        if label not in design.regime_labels:
            near = nearest(label, design.regime_labels)
            hint = f"Did you mean {quote(near)}? " if near else ""
            raise InputError(
                f"The targets name the regime {quote(label)}, which no row has in "
                f"{quote(design.columns['regime'])}. {hint}"
                f"The regimes are {listed(design.regime_labels)}."
            )
        for name in names:
            if name not in known:
                raise unknown_name(name, known, f"The targets of {quote(label)}")


def regime_notes(design: Design) -> list[Note]:
    """On regimes that are too small to show much."""
    assert design.regimes is not None
    labels = design.regime_labels
    if len(labels) == 1:
        text = f"Every row has the same {quote(design.columns['regime'])}, so nothing is compared."
        return [Note("one-regime", text)]
    if not (few := [labels[at] for at in np.flatnonzero(np.bincount(design.regimes) < FEW_ROWS)]):
        return []
    text = (
        f"These regimes have fewer than {FEW_ROWS} rows, so only a large change of level can show "
        f"in them: {listed(few)}. Merge those that are alike."
    )
    return [Note("small-regime", text)]
