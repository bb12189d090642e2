"""``graphoid interview``."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from graphoid.cli.arguments import Outputs, split_names
from graphoid.cli.status import Status
from graphoid.cli.table_options import PLAIN_TABLE, TableOptions

if TYPE_CHECKING:
    from graphoid.analysis.result import Result
    from graphoid.core.knowledge import Knowledge


def interview(
    file: Path,
    /,
    *variables: str,
    data: Path | None = None,
    knowledge: Path | None = None,
    structure: Literal["auto", "polytree", "dag"] = "auto",
    output: Outputs = (),
    json: bool = False,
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
        A table. Then only the directions that it leaves undetermined are asked.
    knowledge
        A further knowledge file to obey. It is never changed.
    structure
        The kind of graph to learn from the table. Without a table it is a polytree.
    output
        Save the result. The format follows the extension. May be repeated.
    json
        Print the result as one JSON object.
    """
    from graphoid.analysis.answers import Answers
    from graphoid.analysis.interview import (
        UNFINISHED,
        interview_for_directions,
        interview_for_polytree,
    )
    from graphoid.cli.prompt import Prompt
    from graphoid.core.errors import InputError
    from graphoid.core.files import check_output
    from graphoid.formats.knowledge_files import read_knowledge
    from graphoid.report.saving import check_destination, save
    from graphoid.report.terminal import result_text
    from graphoid.results.serial import to_json

    if data and variables:
        raise InputError("With --data the variables are its columns. Choose some with --columns.")
    if not data and (structure == "dag" or table != PLAIN_TABLE):
        raise InputError("Table options and --structure dag need a table. Give it with --data.")
    sources = [path for path in (data, knowledge) if path]
    check_output(file, sources)
    for path in output:
        check_destination(path, sources)
        if path.resolve() == file.resolve():
            raise InputError(f"Writing {path} would destroy the answers. Choose another name.")
    answers, prompt = Answers(file, read_knowledge(knowledge) if knowledge else None), Prompt()
    prompt.hear(f"Each answer is saved in {file}, so you can stop at any time and resume later.")

    if data:
        rows = table.read(data)

        def learned(known: "Knowledge") -> "Result":
            from graphoid.analysis.learning import learn
            from graphoid.report.progress import showing_progress

            with showing_progress():
                return learn(rows, knowledge=known or None, structure=structure)

        result = interview_for_directions(prompt, answers, learned)
        reading = {name: repr(value) for name, value in table.arguments().items()}
        result = replace(result, settings={"data": str(data), **result.settings, **reading})
    else:
        names = split_names(*variables) or (() if answers.said else prompt.variables())
        result = interview_for_polytree(prompt, answers, names)

    prompt.hear("")
    print(to_json(result) if json else result_text(result))
    for path in output:
        save(result, path)
    if any(note.code == UNFINISHED for note in result.notes):
        return Status.UNKNOWN
    return Status.YES if data else Status.of(result.polytree)
