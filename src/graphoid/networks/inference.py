"""Answering one question: exactly where that can be done, and otherwise by sampling."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property

import numpy as np

from graphoid.core.errors import InputError, Undetermined
from graphoid.core.names import first_few, quote
from graphoid.core.network import Network
from graphoid.core.notes import Note
from graphoid.graphs.dag import Dag
from graphoid.graphs.walks import reachable
from graphoid.networks.answers import Marginals
from graphoid.networks.exact import Engine, Impossible, reduced_engine, whole_engine
from graphoid.networks.sampling import FEWEST_ROWS, sampled

_Found = Callable[[str], list[float]]  # a variable's probabilities, or its mean and sd


class Inference:
    """What is worked out once for a network, and serves all its questions."""

    def __init__(self, network: Network) -> None:
        self._network = network

    @cached_property
    def graph(self) -> Dag:
        """The network's graph."""
        return Dag(self._network.edges, self._network.variables)

    @cached_property
    def engine(self) -> Engine | None:
        """The exact engine for all the variables, if they are of one kind."""
        return whole_engine(self._network)

    def marginals(
        self, targets: Sequence[str], given: Mapping[str, float], do: Mapping[str, float], seed: int
    ) -> Marginals:
        """Each target's distribution. A level is given by its position."""
        network, fixed = self._network, {**given, **do}
        # What is no ancestor of a target or of the evidence sums out, and `do` cuts off parents.
        needed: Collection[str] = network.levels
        if len(targets) < len(needed):
            needed = reachable([*targets, *given], lambda v: () if v in do else network.parents[v])
        acting = [name for name in network.variables if name in needed and name not in do]
        try:
            found = self._exact(acting, fixed)
        except Impossible:
            evidence = first_few(list(given), 8, lambda v: self._setting(v, given[v]), ", ")
            raise InputError(
                f"The evidence has probability zero in this network{', after the do' * bool(do)}: "
                f"{evidence}. Change or leave out one of these values."
            ) from None
        answer = Marginals()
        if found is None:
            free = [name for name in targets if name not in fixed]
            found = self._sampled(acting, fixed, free, seed, answer)
        for name in targets:
            levels = network.levels[name]
            if name not in fixed:
                answer[name] = dict(zip(levels or ("mean", "sd"), found(name), strict=True))
            elif levels:
                answer[name] = dict.fromkeys(levels, 0.0) | {levels[int(fixed[name])]: 1.0}
            else:
                answer[name] = {"mean": fixed[name], "sd": 0.0}
        return answer

    def _setting(self, name: str, value: float) -> str:
        levels = self._network.levels[name]
        return f"{quote(name)}={quote(levels[int(value)]) if levels else value}"

    def _exact(self, acting: Sequence[str], fixed: Mapping[str, float]) -> _Found | None:
        found = None
        if engine := self.engine:
            active = np.zeros(len(engine.index), np.bool_)
            active[[engine.index[name] for name in acting]] = True
            values = np.where(active, np.nan, 0.0)
            values[[engine.index[name] for name in fixed]] = list(fixed.values())
            found = engine.solve(values, active)
        narrower = len(acting) < len(self._network.levels) or fixed
        if found is None and narrower and (engine := reduced_engine(self._network, acting, fixed)):
            found = engine.solve(np.full(len(engine.index), np.nan))
        if found is None or engine is None:
            return None
        numbers, slots, index = found.tolist(), engine.slots.tolist(), engine.index
        return lambda name: numbers[slots[index[name]] : slots[index[name] + 1]]

    def _sampled(
        self,
        acting: Sequence[str],
        fixed: Mapping[str, float],
        free: Sequence[str],
        seed: int,
        answer: Marginals,
    ) -> _Found:
        """Sample the free targets, and put the errors in ``answer``."""
        network, wanted = self._network, set(acting)
        order = [name for name in self.graph.order if name in wanted]
        found, errors, rows = sampled(network, order, fixed, free, np.random.default_rng(seed))
        if rows < FEWEST_ROWS:
            raise Undetermined(
                "This question needs sampling, and the evidence is impossible or too rare for it: "
                f"the draws were worth {rows:.0f} rows, and {FEWEST_ROWS} are needed. "
                "Give less evidence, or ask about fewer variables."
            )
        answer.errors = {
            name: dict(zip(network.levels[name] or ("mean",), each.tolist(), strict=True))
            for name, each in errors.items()
        }
        mixed = "mixes kinds of variables" if self.engine is None else "is too wide for exact work"
        text = (
            f"The network {mixed}, so the answer was sampled, with seed {seed}. It is worth "
            f"{rows:,.0f} rows: a probability has a standard error of about {0.5 / rows**0.5:.1g}."
        )
        answer.notes = (Note("sampled", text),)
        return lambda name: found[name].tolist()
