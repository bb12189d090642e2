"""Saying why knowledge cannot be obeyed: it contradicts itself, or no graph was found."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import chain

from graphoid.core.errors import Undetermined
from graphoid.core.knowledge import Knowledge
from graphoid.core.lines import Contradiction, Line, NoGraphFound, UnmetKnowledge
from graphoid.core.names import quote
from graphoid.discovery.background.graph_solver import Budget, Family, GraphSolver, thinned
from graphoid.graphs.dag import Dag
from graphoid.graphs.trails import open_trail, opening_edges
from graphoid.logic.conflicts import find_conflict

FAMILY_NAMES = {"dag": "DAG", "polytree": "polytree", "markov": "Markov network"}
_PROVER_SECONDS = 3.0


def refuse_contradictions(knowledge: Knowledge) -> None:
    """Raise ``Contradiction`` for what ``Knowledge`` cannot see by itself.

    That is an independence across a trail of required edges, which more edges can never block, or
    statements that the semigraphoid axioms set against each other.
    """
    if knowledge.required:
        least = Dag(knowledge.required, knowledge.variables)
        for s, line in knowledge.statement_lines.items():
            if s.holds and (trail := open_trail(least, s.x, s.y, s.given)):
                first, *_, last = map(quote, trail.nodes)
                reasons = (knowledge.arrows[edge] for edge in opening_edges(least, trail))
                raise Contradiction.between(
                    chain([line], *reasons), f"the required edges make {first} depend on {last}"
                )
    if not all(statement.holds for statement in knowledge.statements):
        with suppress(Undetermined):
            if conflict := find_conflict(knowledge.statements, seconds=_PROVER_SECONDS):
                lines = (knowledge.statement_lines[statement] for statement in conflict)
                raise Contradiction.between(lines, "no distribution satisfies them all")


def why_unmet(knowledge: Knowledge, family: Family) -> UnmetKnowledge:
    """The error for knowledge that no graph of the family obeys, with few lines to look at."""
    try:
        refuse_contradictions(knowledge)
    except Contradiction as contradiction:
        return contradiction
    causes = {
        "dag": "A hidden common cause, feedback or effects that cancel",
        "polytree": "Two paths between the same variables",
        "markov": "A common effect, which only arrows can show,",
    }
    return NoGraphFound.obeying(
        unmet_lines(knowledge.lines, knowledge.variables, family),
        f"No contradiction was found in them, but no {FAMILY_NAMES[family]} fits them all. "
        f"{causes[family]} can do that. Change or remove one of them.",
    )


def unmet_lines(lines: Iterable[Line], names: Iterable[str], family: Family) -> list[Line]:
    """Thin out lines that no graph obeys, for as long as the budget lasts."""
    budget, ordered = Budget(), sorted(names)

    def is_unmet(some: list[Line]) -> bool:
        with suppress(Undetermined):
            return GraphSolver(Knowledge.from_lines(some), ordered, family, budget).find() is None
        return False

    return thinned(list(lines), is_unmet)
