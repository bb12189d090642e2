"""``graphoid blanket``."""

from graphoid.cli.printing import print_json
from graphoid.cli.status import Status
from graphoid.cli.table_options import PLAIN_TABLE, DataPath, TableOptions
from graphoid.core.names import quote


def blanket(
    data: DataPath,
    variable: str,
    /,
    *,
    json: bool = False,
    seed: int = 0,
    table: TableOptions = PLAIN_TABLE,
) -> Status:
    """Find the columns that, once known, make all the others irrelevant to one variable.

    Parameters
    ----------
    data
        A CSV, TSV, Parquet or Excel file, a folder of them, or - for standard input.
    variable
        The name of a column.
    json
        Print one JSON object.
    seed
        Fixes the random choices.
    """
    from graphoid.analysis import blankets
    from graphoid.report.links import STRENGTH, strength_text
    from graphoid.report.progress import showing_progress

    with showing_progress():
        found = blankets.blanket(data, variable, seed, **table.arguments())
    members = dict(zip(found.members, found.evidence, strict=True))
    if json:
        print_json(
            variable=variable,
            blanket=found.members,
            evidence=[
                {"name": name, "strength": e.strength, "sign": e.sign, "p_value": e.p_value}
                for name, e in members.items()
            ],
            notes=[str(note) for note in found.notes],
        )
        return Status.YES
    if members:
        print(f"Given these, no other column was found to bear on {quote(variable)}:")
        width = max(len(quote(name)) for name in members)
        for name, evidence in members.items():
            print(f"  {quote(name):<{width}}  {strength_text(evidence):>5}")
        print(STRENGTH)
    else:
        print(f"No column was found to bear on {quote(variable)}.")
    for note in found.notes:
        print(f"Note: {note}")
    return Status.YES
