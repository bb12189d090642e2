"""Searching for a small graph in which a problem's statements are all true.

An edge can only destroy independences. So each dependence gets one active walk, built edge by edge,
and a partial walk is dropped as soon as an independence fails.
"""

import heapq
from collections.abc import Iterator, Sequence
from itertools import count

from graphoid.logic.engines.sketch import Exits, Sketch, around, spread
from graphoid.logic.problem import Problem
from graphoid.logic.triples import Triple, positions


class GraphSearch:
    """Finds graphs that hold a problem's independences and obey its axioms."""

    def __init__(self, problem: Problem) -> None:
        everything = problem.universe.everything
        self._blank = Sketch.blank(problem)
        self._independences = [fact.triple for fact in problem.facts]
        self._linkable = tuple(
            everything & ~others ^ 1 << position for position, others in enumerate(problem.apart)
        )
        self._effort = 0

    def connecting(self, dependences: Sequence[Triple], effort: int) -> Sketch | None:
        """A graph that separates none of the triples, if trying ``effort`` edges finds one."""
        self._effort = effort
        # choices[k] yields the graphs that connect the first k triples.
        choices: list[Iterator[Sketch | None]] = [iter([self._blank])]
        while choices and self._effort > 0:
            if (sketch := next(choices[-1], None)) is None:
                choices.pop()
            elif len(choices) > len(dependences):
                return sketch
            else:
                choices.append(self._extensions(sketch, dependences[len(choices) - 1]))
        return None

    def _extensions(self, sketch: Sketch, triple: Triple) -> Iterator[Sketch]:
        """The ways to connect a triple by adding edges, those with fewest first (A* search)."""
        if not sketch.holds(triple):
            yield sketch
            return
        distance = self._distances(triple.y)
        agenda: list[tuple[int, int, int, Sketch, Exits, int, int]] = []
        ties = count()

        def offer(graph: Sketch, before: Exits, added: int) -> None:
            exits = graph.exits(triple.x, triple.z)
            for upward, new in ((True, exits[0] & ~before[0]), (False, exits[1] & ~before[1])):
                if not (upward or graph.directed):
                    break
                for node in positions(new):
                    useless = exits.to_parents | triple.z if upward else exits.to_children
                    for other in positions(self._linkable[node] & ~useless):
                        edge = (other, node) if upward else (node, other)
                        rank = added + distance[other], -added, next(ties)
                        heapq.heappush(agenda, (*rank, graph, exits, *edge))

        offer(sketch, Exits(0, 0), 0)
        while agenda and self._effort > 0:
            self._effort -= 1
            _, minus_added, _, graph, exits, parent, child = heapq.heappop(agenda)
            if graph.directed and spread(graph.children, 1 << child) >> parent & 1:
                continue
            if self._is_model(graph := graph.linked(parent, child), child):
                if graph.holds(triple):
                    offer(graph, exits, 1 - minus_added)
                else:
                    yield graph

    def _distances(self, targets: int) -> list[int]:
        """The fewest possible edges from each node to one of the targets."""
        distance = [len(self._linkable)] * len(self._linkable)
        wave, seen, steps = targets, targets, 0
        while wave:
            for position in positions(wave):
                distance[position] = steps
            seen |= (wave := around(self._linkable, wave) & ~seen)
            steps += 1
        return distance

    def _is_model(self, graph: Sketch, changed: int) -> bool:
        """Whether the independences still hold. Only those in one component can have failed."""
        links = tuple(map(int.__or__, graph.parents, graph.children))
        near = spread(links, 1 << changed)
        for k, triple in enumerate(self._independences):
            if triple.x & near and triple.y & near and not graph.holds(triple.within(near)):
                self._independences.insert(0, self._independences.pop(k))  # likely to fail again
                return False
        return True
