"""``graphoid interview``."""

import sys
from pathlib import Path
from typing import Literal

from graphoid.cli.arguments import Outputs, split_names, targets_in
from graphoid.cli.status import Status
from graphoid.cli.table_options import PLAIN_TABLE, TableOptions


def interview(
    file: Path,
    /,
    *variables: str,
    data: Path | None = None,
    knowledge: Path | None = None,
    structure: Literal["auto", "polytree", "dag", "pag"] = "auto",
    lags: int | None = None,
    targets: tuple[str, ...] = (),
    output: Outputs = (),
    leanings: bool = False,
    full: bool = False,
    json: bool = False,
    seed: int = 0,
    table: TableOptions = PLAIN_TABLE,
) -> Status:
    """Build a graph by answering plain questions, or direct the links that data leave open.

    Each answer is saved at once, and the same command resumes. The exit status is 0 when the
    interview is finished, 1 if no polytree fits the answers, and 3 if they leave the graph open.

    Parameters
    ----------
    file
        The text file that keeps the answers. It is created if need be.
    variables
        What the interview is about. They are needed only the first time.
    data
        A table. Then the questions are what nothing can cause, what came before what, and which
        way each unsure link points.
    knowledge
        A further knowledge file to obey. It is never changed.
    structure
        The kind of graph to learn from the table. Without a table it is a polytree.
    lags
        With --time, how many steps back a cause may lie. By default it is chosen from the data.
    targets
        With --regime, what a regime is known to act on, as in drug=mek,erk. May be repeated.
    output
        Save the result. The format follows the extension. May be repeated.
    leanings
        Show which way each link without a firm direction leans, in the text and in pictures.
    full
        Print the whole result, and not only what fits on a screen.
    json
        Print the result as one JSON object.
    seed
        Fixes the random choices in learning from the table.
    """
    from graphoid.analysis.interview import interview_for_polytree
    from graphoid.cli.sitting import interview as interview_table
    from graphoid.cli.sitting import sitting
    from graphoid.core.errors import InputError
    from graphoid.core.files import check_output
    from graphoid.report.saving import check_destination, save
    from graphoid.report.terminal import result_text
    from graphoid.results.next_steps import UNFINISHED
    from graphoid.results.serial import to_json

    if data and variables:
        raise InputError("With --data the variables are its columns. Choose some with --columns.")
    if not data and (structure in ("dag", "pag") or table != PLAIN_TABLE or lags or targets):
        raise InputError(
            "Table options and --structure dag or pag need a table. Give it with --data."
        )
    sources = [path for path in (data, knowledge) if path]
    check_output(file, sources)
    for path in output:
        check_destination(path, sources)
        if path.resolve() == file.resolve():
            raise InputError(f"Writing {path} would destroy the answers. Choose another name.")

    if data:
        result = interview_table(
            data,
            file,
            knowledge,
            structure=structure,
            seed=seed,
            lags=lags,
            targets=targets_in(targets),
            **table.arguments(),
        )
    else:
        answers, prompt = sitting(file, knowledge)
        names = split_names(*variables) or (() if answers.said else prompt.variables())
        result = interview_for_polytree(prompt, answers, names)

    print(file=sys.stderr)
    print(to_json(result) if json else result_text(result, full=full, leanings=leanings))
    for path in output:
        save(result, path, leanings=leanings)
    if any(note.code == UNFINISHED for note in result.notes):
        return Status.UNKNOWN
    return Status.YES if data else Status.of(result.polytree)
