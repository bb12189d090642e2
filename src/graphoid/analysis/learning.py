"""``learn``: from data, knowledge or both to a checked graph."""

import os
from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

from graphoid import __version__
from graphoid.analysis.options import STRUCTURES, Options
from graphoid.analysis.result import Result
from graphoid.core.errors import InputError
from graphoid.core.files import PathLike
from graphoid.core.knowledge import Knowledge
from graphoid.core.names import Names
from graphoid.formats.knowledge_files import read_knowledge
from graphoid.tables.request import ReadOptions

if TYPE_CHECKING:
    from graphoid.stats.scores.custom import LocalScore


def learn(
    data: Any = None,
    knowledge: Knowledge | PathLike | None = None,
    structure: str = "auto",
    seed: int = 0,
    *,
    bootstrap: int = 0,
    penalty: float = 1.0,
    score: "LocalScore | None" = None,
    outcome: str | None = None,
    lags: int | None = None,
    targets: Mapping[Any, Names] | None = None,
    executor: Executor | None = None,
    **reading: Unpack[ReadOptions],
) -> Result:
    """Find the graph behind a table, and check whether the table contradicts it.

    Parameters
    ----------
    data
        Anything that ``read_table`` takes: a path, a data frame or a two-dimensional array.
        Without data, the graph comes from the knowledge alone.
    knowledge
        Statements, required and forbidden edges, and tiers, or the path of a file of them.
    structure
        ``"auto"`` gives a polytree if no other DAG scores better. The others are ``"polytree"``,
        ``"dag"``, ``"markov"``, ``"latent-tree"`` and ``"pag"``.
    seed
        Fixes the search's and the bootstrap's random choices.
    bootstrap
        How many half-samples to learn from again, for each edge's shares.
    penalty
        Multiplies the cost of every edge. Above 1 the graph is sparser.
    score
        Your own score: ``score.local(child, parents)`` takes names, and higher is better.
    outcome
        Centre on this variable. ``result.outcome`` then has its likely causes and their effects.
    lags
        With ``time``, how many steps back a cause may lie. By default it is chosen from the data.
    targets
        With ``regime``, the variables that each regime is known to act on. Others are found.
    executor
        Where to read the parts of a large table and to run the bootstrap.
    reading
        Options for ``read_table``, such as ``kinds``, ``drop`` or ``rows``. Of these, ``regime``,
        ``time``, ``group`` and ``weights`` name the columns that say how the rows were collected.
    """
    own = {"structure": structure, "seed": seed, "bootstrap": bootstrap, "penalty": penalty}
    options = Options.of(reading, **own, score=score, outcome=outcome, lags=lags, targets=targets)
    return learn_with(data, knowledge, options, executor)


def learn_with(
    data: Any, knowledge: Knowledge | PathLike | None, options: Options, executor: Executor | None
) -> Result:
    """``learn``, for a caller that has its options in one value."""
    settings: dict[str, object] = {
        name: os.fspath(source)
        for name, source in (("data", data), ("knowledge", knowledge))
        if isinstance(source, str | os.PathLike)
    }
    knowledge = _as_knowledge(knowledge)
    if knowledge:
        settings["knowledge lines"] = str(knowledge).splitlines()
    settings |= options.settings() | {"version": __version__}
    if data is not None:
        from graphoid.analysis.from_table import learn_from_table

        return learn_from_table(data, knowledge, options, settings, executor)
    if not knowledge:
        raise InputError("Give a table. It is needed when the knowledge is absent or empty.")
    if options != Options(options.structure, options.seed):
        raise InputError(
            "Give a table. A bootstrap, a score, an outcome and reading options need one."
        )
    from graphoid.analysis.from_statements import learn_from_statements

    return replace(learn_from_statements(knowledge, options.structure), settings=settings)


def _as_knowledge(given: Knowledge | PathLike | None) -> Knowledge:
    if isinstance(given, Knowledge):
        return given
    if isinstance(given, str) and given in STRUCTURES and not os.path.exists(given):
        raise InputError(f"The second argument is the knowledge. Write structure={given!r}.")
    if not isinstance(given, str | os.PathLike | None):
        raise InputError(f"knowledge is a path or a Knowledge, not a {type(given).__name__}.")
    return Knowledge() if given is None else read_knowledge(given)
