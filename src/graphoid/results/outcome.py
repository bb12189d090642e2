"""A result seen from one variable: its causes, its effects, and its other links."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from graphoid.core.names import listed, quote
from graphoid.results.effect import Effect, figures, span

_NAMES = 20


@dataclass(frozen=True)
class Influence:
    """What one variable does to the outcome, or would do if it were a cause.

    It is ``direct`` if it has a link to the outcome. ``effect`` is the total one, unless the
    outcome's other causes were ``held`` fixed because that is not identified. It is None if it was
    not estimated.
    """

    name: str
    direct: bool = True
    held: bool = False
    effect: Effect | None = None

    def __repr__(self) -> str:
        subject = self.effect.subject if self.effect else quote(self.name)
        return f"<Influence of {subject}: {self.size}{', other causes held fixed' * self.held}>"

    @property
    def size(self) -> str:
        """The estimate with its interval, or else the range that is left."""
        effect = self.effect
        if effect and effect.estimate is not None and effect.interval:
            part = f", in the {effect.overlap:.0%} of rows that overlap" * (effect.overlap < 1)
            return figures(effect.estimate, effect.interval) + part
        if effect and len(effect.scenarios) == 1:
            return figures(*effect.scenarios[0][1:])
        if effect and effect.bounds:
            return f"between {span(effect.bounds, 'and')}"
        return "not identified" if effect else "not estimated"


class Section(NamedTuple):
    """A heading, and rows of a change, its effect and a remark. Any display can show these."""

    heading: str
    rows: list[tuple[str, str, str]]


@dataclass(frozen=True)
class OutcomeView:
    """The variables around the outcome ``name``, the strongest links first.

    ``causes`` reach it by firm or stated arrows, and it reaches its ``effects`` by them. ``unsure``
    are linked to it in a direction that is unknown. ``remark`` says why sizes are lacking.
    """

    name: str
    causes: tuple[Influence, ...] = ()
    unsure: tuple[Influence, ...] = ()
    effects: tuple[str, ...] = ()
    remark: str = ""

    def sections(self) -> Iterator[Section]:
        """The causes and the links of unknown direction, where there are any."""
        y = quote(self.name)
        estimated = (each.effect for each in (*self.causes, *self.unsure) if each.effect)
        measure = next((effect.measure for effect in estimated), y)
        for heading, influences in (
            (f"Likely causes of {y}, with their effects on {measure}", self.causes),
            (
                f"Links of unknown direction. If all are causes, their effects on {measure}",
                self.unsure,
            ),
        ):
            if influences:
                yield Section(heading, [row for each in influences for row in _rows(each)])

    def remarks(self) -> Iterator[str]:
        """What is to be said below the sections."""
        y = quote(self.name)
        if not self.causes:
            yield f"The table settles no cause of {y}."
        if self.unsure:
            names = ", ".join(quote(each.name) for each in self.unsure)
            yield f"To direct the links, state what came first, as in `tiers: {names} < {y}`."
        if self.effects:
            yield f"Effects of {y}, which do not explain it: {listed(self.effects, _NAMES)}."
        if self.remark:
            yield self.remark
        if any(each.effect for each in (*self.causes, *self.unsure)):
            yield (
                "The sizes assume no hidden common cause, and these links were chosen from the "
                "same rows, which flatters weak ones. `graphoid effect` gives the details of one."
            )

    def __repr__(self) -> str:
        causes, unsure = ([each.name for each in some] for some in (self.causes, self.unsure))
        groups = {"causes": causes, "unsure": unsure, "effects": list(self.effects)}
        parts = [f"{title}: {listed(names)}" for title, names in groups.items() if names]
        return f"<OutcomeView of {'; '.join([quote(self.name), *parts])}>"

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return {"text/plain": str(self)}

    def __str__(self) -> str:
        paragraphs = []
        for heading, rows in self.sections():
            first, second = (min(max(len(row[at]) for row in rows), 48) for at in (0, 1))
            lines = (f"  {a:{first}}  {b:{second}}  {c}".rstrip() for a, b, c in rows)
            paragraphs.append("\n".join([heading, *lines]))
        return "\n\n".join(filter(None, [*paragraphs, "\n".join(self.remarks())]))


def _rows(each: Influence) -> Iterator[tuple[str, str, str]]:
    """One row, or one for each level that was compared."""
    effect, remark = each.effect, "" if each.direct else "through others"
    remark = "with the other causes held fixed" if each.held else remark
    if effect and len(effect.contrasts) > 1:
        for level, estimate, interval, overlap in effect.contrasts:
            own = replace(
                effect, level=level, estimate=estimate, interval=interval, overlap=overlap
            )
            yield own.subject, replace(each, effect=own).size, remark
    else:
        yield effect.subject if effect else quote(each.name), each.size, remark
