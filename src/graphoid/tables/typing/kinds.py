"""Deciding what each column of a table is, from the profile of all its rows."""

from collections import defaultdict
from dataclasses import dataclass

from graphoid.core.notes import Note
from graphoid.tables.batches import Source
from graphoid.tables.request import Request
from graphoid.tables.table import Cells, Column
from graphoid.tables.typing.company import settled
from graphoid.tables.typing.facts import Facts, column_facts
from graphoid.tables.typing.profile import Profile
from graphoid.tables.typing.remarks import column_notes, level_remarks, marker_notes, mixed_notes
from graphoid.tables.typing.roles import Role, column_role

_MOST_IDS = 2  # more columns of consecutive numbers are ranks


@dataclass(frozen=True)
class Draft:
    """Each column's role by itself, and the facts of those that have a tally."""

    roles: list[Role]
    known: dict[int, Facts]

    @property
    def positions(self) -> list[int]:
        """The columns that may be used."""
        used = ("continuous", "categorical", "codes", "repeated")
        return [at for at, role in enumerate(self.roles) if role in used]


@dataclass(frozen=True)
class Typing:
    """The decisions. ``positions`` says where each of ``columns`` is in the source.

    ``codes`` maps the values of a column with levels to their positions, and ``worded`` lists
    the continuous columns whose words all mean "missing". Both go by position in ``columns``.
    """

    names: tuple[str, ...]
    columns: tuple[Column, ...]
    positions: tuple[int, ...]
    codes: dict[int, dict[float, int]]
    worded: tuple[int, ...]
    notes: tuple[Note, ...]


def draft_roles(source: Source, profile: Profile, request: Request) -> Draft:
    """Read the profile of all rows."""
    known = {at: column_facts(at, source, profile, request) for at in sorted(profile.tallies)}
    roles: list[Role] = ["continuous"] * len(source.names)
    for at, facts in known.items():
        roles[at] = column_role(facts, request)
    for at, declared in source.declared.items():
        if declared == "compound":
            roles[at] = "compound"
        elif declared == "date" and not request.insists_on(source.names[at]):
            roles[at] = "date"
    for at in profile.ignored:
        roles[at] = "described"
    run: Role = "id" if roles.count("run") <= _MOST_IDS else "continuous"
    return Draft([run if role == "run" else role for role in roles], known)


def decide(source: Source, profile: Profile, request: Request, draft: Draft, raw: Cells) -> Typing:
    """Give each column its kind and levels, or the reason why it is not used.

    ``raw`` is a sample of the source's rows.
    """
    known, roles = draft.known, settled(draft.roles, draft.known, source.names, raw)
    remarks: defaultdict[str, list[str]] = defaultdict(list)
    columns: list[Column] = []
    names, positions, worded, codes = [], [], [], {}
    for at, (name, blanks) in enumerate(zip(source.names, profile.blanks.tolist(), strict=True)):
        role, facts = roles[at], known.get(at)
        if role in ("continuous", "categorical", "constant", "empty"):
            names.append(name)
        if facts and (role == "categorical" or (role == "continuous" and facts.words)):
            order = {level: code for code, level in enumerate(dict.fromkeys(facts.levels.values()))}
            codes[len(columns)] = {value: order[level] for value, level in facts.levels.items()}
        if role == "continuous":
            if facts and facts.markers and not facts.words:
                worded.append(len(columns))
            columns.append(Column(name, "continuous", (), facts.missing if facts else blanks))
        elif role == "categorical" and facts:
            columns.append(Column(name, "categorical", tuple(order), facts.missing, facts.ordered))
            for code in level_remarks(facts, request):
                remarks[code].append(name)
        else:
            remarks[role].append(name)
            continue
        positions.append(at)
    notes = column_notes(remarks)
    notes += mixed_notes(known[at] for at, role in enumerate(roles) if role == "mixed")
    if request.missing is None:
        notes += marker_notes(known[at] for at in positions if at in known)
    return Typing(
        tuple(names), tuple(columns), tuple(positions), codes, tuple(worded), tuple(notes)
    )
