"""From a graph with the regimes' indicators to the graph of the variables, and the targets."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from graphoid.analysis.pipelines.found import Assessment, Found
from graphoid.core.names import first_few, quote
from graphoid.core.notes import Note
from graphoid.diagnostics.fit import Fit
from graphoid.discovery.invariance import directed_by_cost
from graphoid.graphs.dag import Dag, Pattern
from graphoid.graphs.graph import Graph
from graphoid.results.data import Variant
from graphoid.results.evidence import Evidence, Shares
from graphoid.stats.designs.mechanisms import Mechanism, Mechanisms
from graphoid.stats.designs.regimes import indicator_names
from graphoid.stats.sufficient.statistics import Statistics
from graphoid.tables.table import Design, Table

Targets = Mapping[str, Sequence[str]]

_MARGIN = 6.0  # in deviance: odds of 20 to 1
_BENT = 30.0  # the deviance that a curve saves within the regimes, which chance rarely gives


@dataclass(frozen=True, eq=False)
class Regimes:
    """The regimes of a dataset, with the targets that the user stated."""

    statistics: Statistics
    stated: Targets
    dispersion: float = 1.0

    @cached_property
    def _design(self) -> Design:
        source = self.statistics.dataset.source
        assert isinstance(source, Table)
        assert source.design is not None
        return source.design

    @cached_property
    def indicators(self) -> dict[str, int]:
        """Each indicator's regime."""
        return {name: at for at, name in enumerate(indicator_names(self._design))}

    @cached_property
    def _mechanisms(self) -> Mechanisms:
        labels, stated = self._design.regime_labels, self.stated
        known = {
            v: [at for at, label in enumerate(labels) if name in stated.get(label, ())]
            for name, v in self.statistics.dataset.index.items()
        }
        return Mechanisms(self.statistics, self.dispersion, known)

    @cached_property
    def _amounts(self) -> frozenset[str]:
        dataset = self.statistics.dataset
        return frozenset(dataset.names[: dataset.amounts]).difference(dataset.given)

    def _of(self, name: str, parents: Collection[str], curved: bool = True) -> Mechanism:
        if name not in self._amounts:  # a category has only a level, which its indicators show
            return Mechanism(0.0)
        index = self.statistics.dataset.index
        own = [index[v] for v in parents if v in index and v not in self.indicators]
        return self._mechanisms.of(index[name], own, curved)

    def directed(self, pattern: Pattern) -> Pattern:
        """With the arrows that changes of spread and slope add. Curves would tilt those."""
        scale = self._mechanisms.scale

        def cost(name: str, parents: Collection[str]) -> float:
            return self._of(name, parents, curved=False).cost

        def bends(a: str, b: str) -> bool:
            parents = (*pattern.parents(b), a)
            return cost(b, parents) - self._of(b, parents).cost > _BENT * scale

        links = pattern.undirected if self.statistics.terms.curves else ()
        bent = {name for a, b in links if bends(a, b) or bends(b, a) for name in (a, b)}
        return directed_by_cost(pattern, cost, _MARGIN * scale, self._amounts - bent)

    def changed(self, dag: Dag) -> dict[str, set[int]]:
        """For each variable, the regimes in which it has an equation of its own.

        One regime's other slope tilts the pooled one, which can make further levels seem to differ.
        """
        found = {}
        for name in (name for name in dag.nodes if name not in self.statistics.dataset.given):
            mechanism = self._of(name, dag.parents(name))
            levels = {self.indicators[v] for v in dag.parents(name) if v in self.indicators}
            if mechanism.changed:
                levels = levels.difference(mechanism.usual)
            found[name] = levels.union(mechanism.changed)
        return found

    def targets(self, dag: Dag) -> dict[str, tuple[str, ...]]:
        """Each regime's stated and found targets. Of two regimes, one is the reference."""
        changed, labels = self.changed(dag), self._design.regime_labels
        if len(labels) == 2:
            other = {at for name, at in self.indicators.items() if name in dag.index}
            changed = {name: regimes and other for name, regimes in changed.items()}
        return {
            label: tuple(n for n in changed if at in changed[n] or n in self.stated.get(label, ()))
            for at, label in enumerate(labels)
        }

    def notes(self, dag: Dag) -> list[Note]:
        """On interventions that turned out to be hard."""
        labels = self._design.regime_labels
        cut = [
            (n, labels[r]) for n in sorted(self._amounts) for r in self._of(n, dag.parents(n)).cut
        ]
        shown = first_few(cut, 8, lambda each: f"{quote(each[0])} in {quote(each[1])}")
        text = (
            f"These were cut off from their usual causes, as when a value is set by hand: {shown}."
        )
        return [Note("cut-off", text, tuple(dict.fromkeys(n for n, _ in cut)))] if cut else []

    def without_indicators(self, pattern: Pattern) -> Pattern:
        """The graph of the variables alone."""
        edges = (edge for edge in pattern.edges if edge.a not in self.indicators)
        return Pattern.from_edges(edges, [n for n in pattern.nodes if n not in self.indicators])

    def fit_of_variables(self, fit: Fit) -> Fit:
        """A graph does not say where its equations change, so no regime can contradict it."""
        kept = tuple(
            each
            for each in fit.violations
            if self.indicators.keys().isdisjoint((*each.statement.x, *each.statement.y))
        )
        unneeded = tuple(edge for edge in fit.unneeded if edge[0] not in self.indicators)
        fit = replace(fit, unneeded=unneeded)
        if len(kept) == len(fit.violations):
            return fit
        holds = not any(each.serious for each in kept)
        p_value = min((each.p_value for each in kept), default=1.0)
        return replace(fit, violations=kept, holds=holds, p_value=p_value)


def with_targets(found: Found, stated: Targets) -> Found:
    """Direct what the regimes can, and leave their indicators out."""
    regimes, pooled = Regimes(found.statistics, stated, found.dispersion), found.graph
    assert isinstance(pooled, Pattern)
    whole = regimes.directed(pooled)
    graph, fit = regimes.without_indicators(whole), regimes.fit_of_variables(found.fit)
    by_pair = {frozenset((each.a, each.b)): each for each in found.evidence}
    trusted = fit.holds is not False and found.dispersion == 1
    return replace(
        found,
        graph=graph,
        fit=fit,
        evidence=tuple(replace(by_pair[frozenset(e[:2])], a=e.a, b=e.b) for e in graph.edges),
        assess=partial(_assessed, found.assess, pooled, graph, trusted),
        estimator=partial(_estimate, found.estimator, stated, found.dispersion),
        notes=(*found.notes, *regimes.notes(whole.member)),
        faint=tuple(each for each in found.faint if {each.a, each.b} <= graph.index.keys()),
        targets=regimes.targets(whole.member),
    )


def _estimate(
    pooled: Callable[[Statistics, int], Graph],
    stated: Targets,
    dispersion: float,
    statistics: Statistics,
    seed: int,
) -> Graph:
    regimes, pattern = Regimes(statistics, stated, dispersion), pooled(statistics, seed)
    assert isinstance(pattern, Pattern)
    return regimes.without_indicators(regimes.directed(pattern))


def _assessed(
    assess: Callable[[tuple[Evidence, ...]], Assessment],
    pooled: Pattern,
    graph: Pattern,
    trusted: bool,
    evidence: tuple[Evidence, ...],
) -> Assessment:
    """The pooled assessment, where an added arrow takes the probability of its open link."""
    added, found = set(graph.directed).difference(pooled.directed), assess(evidence)

    def completed(each: Evidence) -> Evidence:
        if (each.a, each.b) not in added or not (old := each.probabilities):
            return each
        shares = Shares(old.forward + old.undetermined, old.backward, 0.0, old.absent)
        return replace(each, probabilities=shares, firm=trusted and shares.forward > 0.9)

    before, best, variants = set(pooled.member.directed), set(graph.member.directed), []
    for variant in found.variants:
        drawn = before.difference(variant.removed).union(variant.added)
        if not any((b, a) in drawn for a, b in added):
            drawn = {edge for edge in drawn if edge[0] in graph.index}
            variants.append(Variant(tuple(sorted(drawn - best)), tuple(sorted(best - drawn))))
    return Assessment(tuple(map(completed, found.evidence)), tuple(variants))
