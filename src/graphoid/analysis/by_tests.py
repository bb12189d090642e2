"""``pc`` and ``fci`` as users call them: on a dependency model, or on a table and a test."""

from dataclasses import replace
from numbers import Real
from typing import TYPE_CHECKING, Any, Unpack

from graphoid.core.errors import InputError
from graphoid.core.model import DependencyModel
from graphoid.core.notes import sources_of
from graphoid.discovery.fci import FciResult
from graphoid.discovery.fci import fci as fci_of_model
from graphoid.discovery.pc import PcResult
from graphoid.discovery.pc import pc as pc_of_model
from graphoid.tables.request import ReadOptions, Request

if TYPE_CHECKING:
    from graphoid.stats.citests.tested_model import PairTest


def pc(
    model: Any,
    depth: int | None = None,
    *,
    alpha: float | None = None,
    test: "PairTest | None" = None,
    **reading: Unpack[ReadOptions],
) -> PcResult:
    """Find a class of DAGs by the PC algorithm, which trusts the answer of every test.

    Parameters
    ----------
    model
        A dependency model, or anything that ``read_table`` takes with the ``reading`` options.
    depth
        The size of the largest conditioning set to try.
    alpha
        For a table, a p-value above this means independent. The default is 0.01.
    test
        For a table, your own test: ``test.p_value(x, y, given)`` takes names.
    """
    return pc_of_model(_as_model(model, alpha, test, reading), depth)


def fci(
    model: Any,
    depth: int | None = None,
    *,
    alpha: float | None = None,
    test: "PairTest | None" = None,
    **reading: Unpack[ReadOptions],
) -> FciResult:
    """Find a PAG, which allows hidden causes, by the FCI algorithm. It takes what ``pc`` does."""
    return fci_of_model(_as_model(model, alpha, test, reading), depth)


def _as_model(
    data: Any, alpha: float | None, test: "PairTest | None", reading: ReadOptions
) -> DependencyModel:
    request = Request.of(reading, ["depth", "alpha", "test"])
    if callable(getattr(type(data), "independent", None)) or "independent" in getattr(
        data, "__dict__", ()
    ):
        if alpha is not None or test is not None or reading:
            raise InputError(
                "A dependency model gives its own answers. The options are for a table."
            )
        return data  # type: ignore[no-any-return]
    if not (alpha is None or (isinstance(alpha, Real) and 0 < alpha < 1)):
        raise InputError(f"alpha must lie between 0 and 1, such as 0.01, and not be {alpha!r}.")
    if test is not None and not callable(getattr(test, "p_value", None)):
        raise InputError(f"test must have a method p_value(x, y, given), which {test!r} lacks.")
    from graphoid.stats.preparation import prepare
    from graphoid.tables.reading import read_requested

    tested = prepare(table := read_requested(data, request))
    alpha = tested.alpha if alpha is None else alpha
    if test is not None:
        return replace(tested, variables=table.names, test=test, alpha=alpha)
    aside = sources_of(tested.notes)
    names = tuple(name for name in table.names if name not in aside)  # or they look independent
    return replace(tested, variables=names, alpha=alpha)
