"""Interviewing an expert: for a whole polytree, or for the directions that data leave open."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Protocol

from graphoid.analysis.answers import Answers
from graphoid.analysis.from_statements import (
    in_own_names,
    learn_from_statements,
    settled_result,
    without_polytree,
)
from graphoid.analysis.result import Result
from graphoid.core.errors import InputError
from graphoid.core.knowledge import Knowledge
from graphoid.core.lines import Contradiction, Line, Links, Listing, UnmetKnowledge
from graphoid.core.model import index_names
from graphoid.core.names import Names, as_names, first_few
from graphoid.core.notes import Note
from graphoid.core.statement import Statement
from graphoid.discovery.background.settling import Settled, settle
from graphoid.discovery.background.unmet import refuse_contradictions, why_unmet
from graphoid.discovery.closing import Questioner, question_polytree
from graphoid.discovery.next_direction import following, leanings, most_useful_link
from graphoid.discovery.orientation import orient_class, with_arrows
from graphoid.graphs.dag import Pattern
from graphoid.graphs.graph import Edge, Pair
from graphoid.graphs.kinds import Pag
from graphoid.results.next_steps import UNFINISHED, unsure_links

_ARROWS_SHOWN = 5


class Undo(Exception):
    """An expert raises this to take back the last answer."""


class Stop(Exception):
    """An expert raises this to end the sitting."""


class Expert(Protocol):
    """Whoever answers. None means "don't know", and any question may raise Undo or Stop."""

    def independent(self, question: Statement, closing: bool) -> bool | None:
        """Whether the independence holds. ``closing`` marks the checks of the finished tree."""

    def causes(self, a: str, b: str) -> bool | None:
        """Whether the link points from ``a`` to ``b``, rather than the other way."""

    def withdraws(self, problem: str, lines: Sequence[Line]) -> Line | None:
        """Which of some conflicting lines to take back, if any."""

    def hear(self, remark: str) -> None:
        """Take note of something that needs no answer."""


def interview_for_polytree(expert: Expert, answers: Answers, variables: Names = ()) -> Result:
    """Build a polytree from an expert's answers, starting from those that are already saved.

    If the answers stop short of one, the result shows what they settle, as for any partial list.
    """
    said = {name for line in answers.said for name in line.content.variables}
    new = tuple(
        name for name in index_names(dict.fromkeys(as_names(variables))) if name not in said
    )
    if len(said) + len(new) < 2:
        raise InputError("An interview needs at least two variables. Name them after the file.")
    if new:
        answers.declare(Listing("nodes", new))
    while True:
        try:
            if result := _sitting(expert, answers):
                return result
        except Undo:
            _undo(expert, answers)
        except Stop:
            result = learn_from_statements(answers.knowledge, "polytree")
            return _unfinished(result, answers)


def _sitting(expert: Expert, answers: Answers) -> Result | None:
    """Go through the questions once. None means that a line was withdrawn, so start again."""
    try:
        knowledge = in_own_names(answers.knowledge)
        refuse_contradictions(knowledge)
    except Contradiction as contradiction:
        if _is_withdrawn(contradiction, expert, answers):
            return None
        raise
    if knowledge.complete:
        raise InputError(
            "The line `complete` leaves nothing to ask. Remove it, or run `graphoid learn`."
        )

    def ask(question: Statement, closing: bool) -> bool | None:
        if (found := expert.independent(question, closing)) is None:
            answers.add_unknown(question)
        else:
            answers.add(question if found else question.negated())
        return found

    unknown = [question for question in answers.unknown if isinstance(question, Statement)]
    finding = question_polytree(Questioner(knowledge.variables, knowledge.statements, unknown, ask))
    try:
        knowledge = in_own_names(answers.knowledge)
    except Contradiction:
        return None
    if finding.confirmed and (orientation := orient_class(finding.tree, knowledge)):
        return settled_result(Settled(*orientation), knowledge, "polytree")
    if not (finding.confirmed or finding.refuted or settle(knowledge, "polytree") is None):
        return learn_from_statements(knowledge, "polytree")
    problem = why_unmet(knowledge, "polytree")
    if _is_withdrawn(problem, expert, answers):
        return None
    if isinstance(problem, Contradiction):
        raise problem
    result = without_polytree(knowledge)
    notes = (
        Note("tree-fails", f"The tree that was grown fails on the answer `{s}`.", s.variables)
        for s in finding.broken
    )
    return replace(result, notes=(*notes, *result.notes))


def _is_withdrawn(problem: UnmetKnowledge, expert: Expert, answers: Answers) -> bool:
    if line := expert.withdraws(problem.summary, problem.lines):
        if line.source != str(answers.path):
            raise InputError(f"{line.place}: The interview never changes this file. Edit it.")
        answers.withdraw(line)
    return line is not None


def interview_for_directions(
    expert: Expert,
    answers: Answers,
    learn: Callable[[Knowledge], Result],
    opening: Callable[[Result], None] | None = None,
) -> Result:
    """Ask about each link whose direction is not firm, the most useful first.

    ``learn`` finds the graph of a table under some knowledge. The result is that of learning with
    all the answers, which are saved as required edges. ``opening`` may ask other questions first.
    """
    learn, stopped = lru_cache(maxsize=1)(learn), False
    while True:
        try:
            result = learn(before := answers.knowledge)
            if stopped:
                return _unfinished(result, answers)
            if opening and _unsure(result):
                opening(result)
            if answers.knowledge == before:
                _ask_directions(result, expert, answers)
            if answers.knowledge == before:
                return result
        except UnmetKnowledge as problem:
            try:
                if stopped or not _is_withdrawn(problem, expert, answers):
                    raise
            except Undo:
                _undo(expert, answers)
        except Undo:
            _undo(expert, answers)
        except Stop:
            stopped = True


def _unsure(result: Result) -> dict[Pair, float]:
    """The strength of each link with an open end, or with an arrow that cannot be trusted."""
    if not isinstance(result.graph, Pattern | Pag):
        raise InputError(f"A graph of kind {result.graph.kind} has no directions to ask about.")
    strength = {(each.a, each.b): each.strength or 0.0 for each in result.evidence}
    return {link: strength.get(link, 0.0) for link in unsure_links(result)}


def _ask_directions(result: Result, expert: Expert, answers: Answers) -> None:
    """Ask until no link is left, or an answer turns an arrow, so that the graph may change."""
    known = answers.knowledge.matched(result.names, result.notes)
    passed = {p for links in answers.unknown if isinstance(links, Links) for p in links.pairs()}
    passed.update(known.required)
    left = {link: w for link, w in _unsure(result).items() if passed.isdisjoint({link, link[::-1]})}
    pattern = leanings(result.graph)
    while link := most_useful_link(pattern, left):
        del left[link]
        link = min(link), max(link)  # in no order that would hint at an answer
        if (forward := expert.causes(*link)) is None:
            answers.add_unknown(Links(link[:1], "--", link[1:]))
            continue
        a, b = link if forward else link[::-1]
        answers.add(Links((a,), "->", (b,)))
        if (b, a) in pattern.directed:
            return
        before, pattern = set(pattern.directed), with_arrows(pattern, [(a, b)])
        if forced := sorted(set(pattern.directed) - before - {(a, b)}):
            shown = first_few(forced, _ARROWS_SHOWN, lambda arrow: str(Edge(*arrow)), ", ")
            expert.hear(f"The graph then also has {shown}.")
        # Whether these have become firm shows when the graph is learned again.
        for arrow in (*forced, *following(pattern, (a, b))):
            left.pop(arrow, None)
            left.pop(arrow[::-1], None)


def _undo(expert: Expert, answers: Answers) -> None:
    undone = answers.undo()
    expert.hear(f"Took back: {undone}" if undone else "There is no answer to take back.")


def _unfinished(result: Result, answers: Answers) -> Result:
    text = f"The interview is unfinished. Run it again with {answers.path.name} to go on."
    return replace(result, notes=(Note(UNFINISHED, text), *result.notes))
