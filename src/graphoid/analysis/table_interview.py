"""The interview about a table: two broad questions first, since one answer directs many links."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol

from graphoid.analysis.answers import Answers
from graphoid.analysis.interview import Expert, interview_for_directions
from graphoid.analysis.result import Result
from graphoid.core.knowledge import Knowledge
from graphoid.core.lines import Exogenous, Tiers
from graphoid.core.notes import sources_of
from graphoid.results.context import past_of

_UNCAUSED, _ORDER = "what nothing can cause", "what came before what"
_FIXED = re.compile(
    r"sex|gender|(fe)?male|race|ethnic(ity|group)?|age(group|band|years|yrs)?|"
    r"(birth)?(year|cohort)|yearofbirth|season|month"
)


class TableExpert(Expert, Protocol):
    """An expert who also answers about many columns at once. An empty answer means "pass"."""

    def uncaused(self, names: Sequence[str], candidates: Sequence[str]) -> Sequence[str]:
        """Which of the names nothing can cause. ``candidates`` look so, by their names alone."""

    def tiers(self, names: Sequence[str]) -> Sequence[Sequence[str]]:
        """Two or more groups of the names, the earliest first."""


def interview_about_table(
    expert: TableExpert, answers: Answers, learn: Callable[[Knowledge], Result]
) -> Result:
    """Ask what nothing can cause and what came first, learn again, and ask about single links."""
    return interview_for_directions(expert, answers, learn, partial(_ask_broadly, expert, answers))


def _ask_broadly(expert: TableExpert, answers: Answers, result: Result) -> None:
    """Ask each of the two questions unless a line of its kind is known, or it was passed."""
    aside = {*sources_of(result.notes), *past_of(result)}  # the past is first in any case
    names = [name for name in result.graph.nodes if name not in aside]

    def is_open(topic: str, kind: type) -> bool:
        said = any(isinstance(line.content, kind) for line in answers.said)
        return not said and not answers.has_passed(topic)

    if is_open(_UNCAUSED, Exogenous):
        candidates = [n for n in names if _FIXED.fullmatch(re.sub(r"[\W_]", "", n.casefold()))]
        if uncaused := expert.uncaused(names, candidates):
            answers.add(Exogenous(tuple(uncaused)))
        else:
            answers.add_pass(_UNCAUSED)
    exogenous = answers.knowledge.matched(result.names, result.notes).exogenous
    if len(rest := [name for name in names if name not in exogenous]) > 1 and is_open(
        _ORDER, Tiers
    ):
        if groups := expert.tiers(rest):
            answers.add(Tiers(tuple(map(tuple, groups))))
        else:
            answers.add_pass(_ORDER)
