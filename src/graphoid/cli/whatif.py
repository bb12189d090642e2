"""``graphoid whatif``."""

import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from graphoid.cli.arguments import Outputs, names_in, split_names
from graphoid.cli.printing import print_json
from graphoid.cli.status import Status
from graphoid.cli.table_options import PLAIN_TABLE, DataPath, TableOptions
from graphoid.core.errors import InputError
from graphoid.core.names import quote

if TYPE_CHECKING:
    from graphoid.networks.answers import Marginals
    from graphoid.networks.network import BayesianNetwork


def whatif(
    network: Path,
    data: DataPath | None = None,
    /,
    *,
    given: tuple[str, ...] = (),
    do: tuple[str, ...] = (),
    variables: tuple[str, ...] = (),
    seed: int = 0,
    output: Outputs = (),
    json: bool = False,
    table: TableOptions = PLAIN_TABLE,
) -> Status:
    """Say what to expect of each variable, given what is seen and what is done.

    The exit status is 3 if the answer to a --do rests on an arrow whose direction is unsure.

    Parameters
    ----------
    network
        A BIF file or a saved network. With DATA, a graph file or a saved result.
    data
        A table to fit the graph to: a CSV, TSV, Parquet or Excel file, a folder of them, or - for
        standard input.
    given
        What is seen, as NAME=VALUE. Separate several by commas, or repeat the option.
    do
        What is set from outside, as NAME=VALUE.
    variables
        Show only these variables.
    seed
        For an answer that has to be sampled, and for missing cells.
    output
        Save the network to this .json or .bif file.
    json
        Print one JSON object.
    """
    from graphoid.analysis.saved import read_for_questions
    from graphoid.core._runtime.modes import sized
    from graphoid.formats.replacing import check_replaceable
    from graphoid.networks.files import read_network, write_network
    from graphoid.networks.unsure import UNSURE, UnsureArrowWarning

    inputs = [network, *([data] if data else [])]
    for path in output:
        check_replaceable(path, inputs)
    if data:
        from graphoid.networks.fitting import fit_network

        model = fit_network(read_for_questions(network), data, seed=seed, **table.arguments())
    elif table.arguments():
        raise InputError("The table's options need a table. Name one after the graph.")
    else:
        model = read_network(network)
    seen, done = _settings(given, model, "--given"), _settings(do, model, "--do")
    shown = names_in(model.levels, *variables) or None
    # The warning is among the notes too.
    with (
        warnings.catch_warnings(action="ignore", category=UnsureArrowWarning),
        sized(len(model.levels)),
    ):
        answer = model.marginals(seen, done, variables=shown, seed=seed)
        compared = (seen or done) and not json
        before = model.marginals(variables=shown, seed=seed) if compared else None
    for path in output:
        write_network(model, path, inputs=inputs)
    notes = (*answer.notes, *model.notes)
    if json:
        print_json(
            marginals=answer,
            exact=answer.exact,
            errors=answer.errors,
            notes=list(map(asdict, notes)),
        )
    else:
        from graphoid.report.sentences import printable

        asked = shown or [name for name in answer if name not in seen and name not in done]
        print(*_table(model, asked, answer, before), sep="\n")
        if notes:
            print("\nNotes", *(f"  - {printable(note.text)}" for note in notes), sep="\n")
    return Status.UNKNOWN if any(note.code == UNSURE for note in notes) else Status.YES


def _settings(arguments: Iterable[str], model: "BayesianNetwork", option: str) -> dict[str, str]:
    """Each argument is one NAME=VALUE as it stands, or else several with commas between them."""
    settings: dict[str, str] = {}
    for argument in arguments:
        name, value = _split(argument, model.levels)
        whole = "=" not in value or value in model.levels.get(name, ())
        for text in [argument] if whole else split_names(argument):
            name, value = _split(text, model.levels)
            if not value:
                raise InputError(f"{option} takes NAME=VALUE, as in smoke=yes, and not {text!r}.")
            if settings.setdefault(name, value) != value:
                raise InputError(f"{option} gives {quote(name)} two values. Keep one of them.")
    return settings


def _split(text: str, known: Collection[str]) -> tuple[str, str]:
    """Split at the sign that follows a variable's name. Names and levels may hold signs too."""
    signs = [at for at, sign in enumerate(text) if sign == "="] or [len(text)]
    at = next((at for at in signs if text[:at].strip() in known), signs[0])
    return text[:at].strip(), text[at + 1 :].strip()


def _table(
    model: "BayesianNetwork", names: Iterable[str], answer: "Marginals", before: "Marginals | None"
) -> Iterator[str]:
    from graphoid.report.sentences import printable

    columns = {"as is": answer} if before is None else {"as is": before, "what if": answer}
    rows = [["", "", *columns]]
    for name in names:
        for at, key in enumerate(answer[name]):
            cells = (_cell(each, name, key, model.levels) for each in columns.values())
            rows.append(["" if at else printable(name), printable(key), *cells])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()


def _cell(answer: "Marginals", name: str, key: str, levels: Mapping[str, tuple[str, ...]]) -> str:
    """A number, with as many digits as its spread calls for, and with its error if it has one."""
    value, error, decimals = answer[name][key], answer.errors.get(name, {}).get(key), 4
    if not levels[name]:
        exponent = int(f"{answer[name]['sd'] or value:e}".partition("e")[2])
        decimals = max(0, 3 - exponent)
    elif 0 < value < 10**-decimals and not error:
        return f"{value:.1e}"
    return f"{value:z.{decimals}f}" + (f" ± {error:.{decimals}f}" if error else "")
