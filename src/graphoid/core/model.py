"""The one question that graphs, distributions, samples and experts all answer."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Protocol, runtime_checkable

from graphoid.core.errors import InputError, LimitError, Undetermined
from graphoid.core.names import Names, as_names, check_names, listed, unknown_name
from graphoid.core.statement import Statement


@runtime_checkable
class DependencyModel(Protocol):
    """Anything that can say whether X is independent of Y given Z.

    A model may also have ``guarantees``, the names of the axioms that it is known to obey, and
    ``dependent_given_rest(a)``, which lists at once each b that depends on a given all the others.
    """

    @property
    def variables(self) -> Collection[str]:
        """The names that questions may use."""

    def independent(self, x: Names, y: Names, given: Names = ()) -> bool:
        """Answer the question, or raise ``Undetermined``."""


def variables_of(model: DependencyModel) -> tuple[str, ...]:
    """Check a model that a user supplied, and return its variables in order of name."""
    if not (hasattr(model, "variables") and hasattr(model, "independent")):
        raise InputError(
            "A dependency model needs `variables` and `independent(x, y, given)`, "
            f"which this {type(model).__name__} lacks. To start from data, use `learn` or `pc`."
        )
    return tuple(sorted(index_names(model.variables)))


def answer(model: DependencyModel, x: Names, y: Names, given: Names = ()) -> bool | None:
    """Ask a question, and return None if the model cannot answer it."""
    try:
        return bool(model.independent(x, y, given))
    except Undetermined:
        return None


def check_size(names: Collection[str], most: int, work: str) -> None:
    """Refuse work that grows exponentially, before it starts."""
    if len(names) > most:
        raise LimitError(
            f"{work} takes exponential time, so it is limited to {most} variables, "
            f"and here there are {len(names):,}. Use fewer variables."
        )


def index_names(names: Iterable[str]) -> dict[str, int]:
    """Check a model's variable names, and return the position of each."""
    names = as_names(names)
    check_names(names)
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"Each variable needs its own name, but some share {listed(repeated)}.")
    return {name: position for position, name in enumerate(names)}


def index_question(
    index: Mapping[str, int], x: Names, y: Names, given: Names
) -> tuple[list[int], int, int]:
    """Check a question, and return the positions of X, Y and Z in a row, with |X| and |Y|."""
    x = (x,) if isinstance(x, str) else tuple(x)  # not as_names: a graph answers in microseconds
    y = (y,) if isinstance(y, str) else tuple(y)
    names = (*x, *y, given) if isinstance(given, str) else (*x, *y, *given)
    positions = []
    try:
        for name in names:
            positions.append(index[name])
    except KeyError as error:
        raise unknown_name(error.args[0], index) from None
    if len({*positions}) < len(positions):
        given = names[len(x) + len(y) :]
        Statement(x, y, given)  # refuses parts that overlap; a repeat within one part is harmless
        return index_question(index, dict.fromkeys(x), dict.fromkeys(y), dict.fromkeys(given))
    return positions, len(x), len(y)


def index_parts(
    index: Mapping[str, int], x: Names, y: Names, given: Names
) -> tuple[list[int], list[int], list[int]]:
    """Check a question, and return the positions of X, of Y and of Z."""
    positions, xs, ys = index_question(index, x, y, given)
    return positions[:xs], positions[xs : xs + ys], positions[xs + ys :]
