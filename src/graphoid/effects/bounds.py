"""Which choices of doubtful variables give the lowest and the highest effect."""

import numpy as np

from graphoid.effects.learners import MOST_ROWS
from graphoid.effects.rows import Floats, Rows
from graphoid.effects.terms import Terms
from graphoid.graphs.cuts import NameSet

_MOST_DOUBTFUL = 100  # the search takes time with the fourth power of their number


def extreme_sets(
    rows: Rows, treatment: Floats, outcome: Floats, adjusted: NameSet, doubtful: NameSet
) -> list[NameSet]:
    """The sets to estimate with: none of the doubtful, all, and the two extremes in between.

    Each doubtful variable may be a confounder or not. The extremes are those of a linear
    regression, found by moving one variable in or out for as long as that helps.
    """
    sets = [adjusted, adjusted | doubtful]
    if 1 < len(doubtful) <= _MOST_DOUBTFUL:
        some = slice(None, None, len(rows) // MOST_ROWS + 1)
        cells = {name: rows.values[name][some] for name in sorted(adjusted | doubtful)}
        lines = {name: Terms(rows.columns[name], each).line(each) for name, each in cells.items()}
        owners = np.repeat(list(lines), [each.shape[1] for each in lines.values()])
        ends = [each[some] / (np.ptp(each) or 1) for each in (treatment, outcome)]
        moments = np.cov(np.column_stack([*ends, *lines.values()]).T, aweights=rows.weights[some])

        def slope(chosen: NameSet) -> float:
            at = [0, *(2 + np.flatnonzero(np.isin(owners, list(chosen))))]
            products = moments[np.ix_(at, at)] + 1e-10 * np.eye(len(at))
            return float(np.linalg.solve(products, moments[at, 1])[0])

        for sign in (-1, 1):
            best, moved = max(sets[:2], key=lambda each: sign * slope(each)), True
            while moved:
                moved, height = False, sign * slope(best)
                for name in sorted(doubtful):
                    if (other := sign * slope(best ^ {name})) > height + 1e-9:
                        best, height, moved = best ^ {name}, other, True
            sets.append(best)
    return list(dict.fromkeys(sets))
