"""Deciding what each column of a table is, from the profile of all its rows."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from graphoid.core.notes import Note
from graphoid.tables.batches import Source
from graphoid.tables.request import Request
from graphoid.tables.table import Column
from graphoid.tables.typing.facts import Facts, column_facts
from graphoid.tables.typing.profile import Profile
from graphoid.tables.typing.remarks import column_notes, level_remarks, marker_notes
from graphoid.tables.typing.roles import Role, column_role, is_bell

_MOST_IDS = 2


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


def decide(source: Source, profile: Profile, request: Request) -> Typing:
    """Give each column its kind and levels, or the reason why it is not used."""
    known = {at: column_facts(at, source, profile, request) for at in sorted(profile.tallies)}
    roles = _roles(source, known, request)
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
    if request.missing is None:
        notes += marker_notes(known[at] for at in positions if at in known)
    return Typing(
        tuple(names), tuple(columns), tuple(positions), codes, tuple(worded), tuple(notes)
    )


def _roles(source: Source, known: dict[int, Facts], request: Request) -> list[Role]:
    """Each column's own role, with the doubtful ones settled by the company that they keep."""
    roles: list[Role] = ["continuous"] * len(source.names)
    for at, facts in known.items():
        roles[at] = column_role(facts, request)
    for at, declared in source.declared.items():
        if declared == "date" and not request.insists_on(source.names[at]):
            roles[at] = "date"
    count = Counter(roles)
    for at, facts in known.items():
        if roles[at] == "run":
            roles[at] = "id" if count["run"] <= _MOST_IDS else "continuous"
        elif roles[at] == "codes":
            in_minority = count["codes"] < count["categorical"]
            amounts = count["continuous"] or (not in_minority and is_bell(facts))
            roles[at] = "continuous" if amounts else "categorical"
    return roles
