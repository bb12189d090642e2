"""Cutting a problem down to the size that an exponential method can take."""

from dataclasses import replace

from graphoid.logic.facts import Fact, weakened
from graphoid.logic.problem import Problem
from graphoid.logic.triples import Triple, Universe


class Window:
    """What a problem says about the variables nearest to one denial.

    A refutation of that is a refutation of the whole problem. A model of it shows nothing.
    """

    def __init__(self, whole: Problem, denial: Fact, size: int) -> None:
        self._outer = whole.universe
        variables = _nearest(whole, denial.triple.support, size)
        self._inner = Universe(whole.universe.named(variables))
        cut = [(fact, fact.triple.within(variables)) for fact in whole.facts]
        kept = [weakened(f, t) for f, t in cut if not (t.is_trivial or t.z & ~variables)]
        kept += [other for other in whole.denials if not other.triple.support & ~variables]
        self._originals = {
            Fact(f.rule, (_moved(f.triple, self._outer, self._inner),), holds=f.holds): f
            for f in kept
        }
        self.problem = replace(whole, universe=self._inner).only(self._originals)

    def lifted(self, refutation: Fact) -> Fact:
        """A refutation within the window, as one of the whole problem."""
        lifted = dict(self._originals)
        for fact in refutation.history():
            if fact not in lifted:
                claims = tuple(_moved(claim, self._inner, self._outer) for claim in fact.claims)
                lifted[fact] = new = fact.rebuilt(claims, tuple(lifted[use] for use in fact.uses))
                if fact.identity:
                    terms = (
                        (w, _moved(t, self._inner, self._outer)) for w, t in fact.identity.terms
                    )
                    new.identity = fact.identity._replace(terms=tuple(terms))
        return lifted[refutation]


def _moved(triple: Triple, source: Universe, target: Universe) -> Triple:
    return target.triple(source.statement(triple))


def _nearest(problem: Problem, variables: int, size: int) -> int:
    """Grow a set by whole premises that touch it, always by one that adds the fewest variables."""
    supports = [fact.triple.support for fact in (*problem.facts, *problem.denials)]
    while True:
        options = (variables | s for s in supports if s & variables and s & ~variables)
        grown = min(options, key=int.bit_count, default=0)
        if not 0 < grown.bit_count() <= size:
            return variables
        variables = grown
