"""A fitted network, and the questions that it answers."""

import warnings
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, TypeAlias, Unpack

import numpy as np
from numpy.typing import NDArray

from graphoid.core._runtime.kernels import Floats
from graphoid.core.errors import InputError
from graphoid.core.names import Names, as_names, listed, quote
from graphoid.core.network import Network
from graphoid.core.notes import Note
from graphoid.graphs.dag import Dag
from graphoid.graphs.graph import Pair
from graphoid.networks.answers import Marginals, Mean
from graphoid.networks.inference import Inference
from graphoid.networks.prediction import predictions
from graphoid.networks.sampling import forward
from graphoid.networks.unsure import UnsureArrowWarning, doubt_note, doubts
from graphoid.networks.values import check_variable, check_whole, coded, number_of, read_cells
from graphoid.stats.simulation.sampling import check_size
from graphoid.tables.request import ReadOptions, Request

if TYPE_CHECKING:
    import polars as pl

Settings: TypeAlias = Mapping[str, object] | None


@dataclass(frozen=True, eq=False, repr=False)
class BayesianNetwork(Network):
    """A network that answers "what if?". Get one from ``fit_network`` or ``read_network``.

    ``given`` says what was seen, and ``do`` what is set from outside, which cuts a variable off
    from its causes. Each maps a variable to a level or a number. With both, ``given`` is what is
    seen after the intervention.

    ``unsure`` lists the arrows whose direction was assumed. ``ranges`` has each amount's least and
    greatest value among the ``rows`` that were fitted.
    """

    unsure: tuple[Pair, ...] = ()
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    rows: int = 0
    notes: tuple[Note, ...] = ()

    @classmethod
    def of(cls, network: Network, **more: Any) -> Self:
        """Make plain data answer questions. ``more`` has the fields that this class adds."""
        return cls(network.levels, network.parents, network.tables, network.equations, **more)

    @cached_property
    def _inference(self) -> Inference:
        return Inference(Network(self.levels, self.parents, self.tables, self.equations))

    @property
    def graph(self) -> Dag:
        """The arrows."""
        return self._inference.graph

    def marginals(
        self,
        given: Settings = None,
        do: Settings = None,
        *,
        variables: Names | None = None,
        seed: int = 0,
    ) -> Marginals:
        """The distribution of each variable, or of those in ``variables``.

        A category maps each level to its probability, and an amount has a ``"mean"`` and an
        ``"sd"``. ``seed`` matters only where the answer has to be sampled.
        """
        return self._marginals(given, do, variables, seed)

    def mean(
        self, variable: str, given: Settings = None, do: Settings = None, *, seed: int = 0
    ) -> Mean:
        """The expected value of an amount, or of a category whose levels are numbers.

        For no and yes, or false and true, that is the probability of the second.
        """
        check_variable(self, variable)
        levels = self.levels[variable]
        numbers = [number for number in map(number_of, levels) if number is not None]
        if len(numbers) < len(levels):
            raise InputError(
                f"{quote(variable)} has no mean, because its levels are {listed(levels)}. "
                "Ask for its probabilities with marginals."
            )
        answer = self._marginals(given, do, [variable], seed)
        found, errors = answer[variable], answer.errors.get(variable, {})
        if not levels:
            return Mean(found["mean"], errors.get("mean", 0.0), answer.notes)
        mean = float(np.dot(list(found.values()), numbers))
        # However the levels' errors go together, that of their sum is no more than this.
        error = float(np.abs(np.array(numbers) - mean) @ list(errors.values())) if errors else 0.0
        return Mean(mean, error, answer.notes)

    def sample(self, rows: int, seed: int = 0, do: Settings = None) -> "pl.DataFrame":
        """Draw a table. The same seed gives the same table."""
        import polars as pl

        check_whole("rows", rows, 1)
        check_whole("seed", seed, 0)
        check_size(int(rows), len(self.variables))
        done = coded(self, do, "do")
        self._doubt(done, self.variables, stacklevel=3)
        values = forward(self, self.graph.order, done, rows, np.random.default_rng(seed))
        return pl.DataFrame(
            pl.Series(name, levels).gather(values.pop(name).astype(np.intp))
            if levels
            else pl.Series(name, values.pop(name))
            for name, levels in self.levels.items()
        )

    def predict(
        self, data: Any, variable: str, *, seed: int = 0, **reading: Unpack[ReadOptions]
    ) -> NDArray[Any]:
        """For each row, an amount's mean or a category's likeliest level, given the other cells.

        Cells and whole columns may be missing. The variable's own column is never used.
        """
        found = self._predictions(data, variable, seed, reading)
        levels = np.array(self.levels[variable], object)
        return np.asarray(levels[found.argmax(axis=1)] if len(levels) else found[:, 0])

    def predict_distribution(
        self, data: Any, variable: str, *, seed: int = 0, **reading: Unpack[ReadOptions]
    ) -> "pl.DataFrame":
        """As ``predict``, with a column for each level's probability, or ``mean`` and ``sd``."""
        import polars as pl

        found = self._predictions(data, variable, seed, reading)
        return pl.DataFrame(found, self.levels[variable] or ("mean", "sd"), orient="row")

    def _predictions(self, data: Any, variable: str, seed: int, reading: ReadOptions) -> Floats:
        check_variable(self, variable)
        check_whole("seed", seed, 0)
        cells = read_cells(self, data, Request.of(reading, ["seed"]), variable)
        engine, rng = self._inference.engine, np.random.default_rng(seed)
        found = predictions(self, self.graph, engine, cells, variable, rng)
        if len(impossible := np.flatnonzero(np.isnan(found[:, 0]))):
            raise InputError(
                f"Row {impossible[0]:,}, counted from 0, has probability zero in this network, so "
                f"it predicts nothing. Correct or leave out the rows like it: {len(impossible):,} "
                "in all."
            )
        return found

    def _marginals(
        self, given: Settings, do: Settings, variables: Names | None, seed: int
    ) -> Marginals:
        seen, done = coded(self, given, "given"), coded(self, do, "do")
        if both := sorted(seen.keys() & done.keys()):
            raise InputError(f"Both given and do name {listed(both)}. Keep one of them.")
        check_whole("seed", seed, 0)
        targets = self.variables
        if variables is not None:
            for name in (targets := tuple(dict.fromkeys(as_names(variables)))):
                check_variable(self, name)
        answer = self._inference.marginals(targets, seen, done, seed)
        answer.notes += self._doubt(done, (*targets, *seen), stacklevel=4)
        answer.notes += tuple(self._extrapolations(seen | done))
        return answer

    def _doubt(
        self, done: Collection[str], asked: Iterable[str], stacklevel: int
    ) -> tuple[Note, ...]:
        if not (done and self.unsure and (arrows := doubts(self.graph, self.unsure, done, asked))):
            return ()
        note = doubt_note(arrows)
        warnings.warn(note.text, UnsureArrowWarning, stacklevel=stacklevel)
        return (note,)

    def _extrapolations(self, values: Mapping[str, float]) -> Iterable[Note]:
        for name, value in values.items():
            low, high = self.ranges.get(name, (value, value))
            if not low <= value <= high:
                text = (
                    f"In the data {quote(name)} runs from {low:.4g} to {high:.4g}, so the answer "
                    f"for {value:.4g} extends a straight line beyond what was seen."
                )
                yield Note("extrapolated", text, (name,))

    def __repr__(self) -> str:
        amounts = sum(not levels for levels in self.levels.values())
        return (
            f"<BayesianNetwork categories={len(self.levels) - amounts:,} amounts={amounts:,} "
            f"arrows={len(self.edges):,} unsure={len(self.unsure):,}>"
        )
