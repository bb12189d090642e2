"""An interview at the keyboard, for the command line and for Python."""

import os
from dataclasses import replace
from typing import Any

from graphoid.analysis.answers import Answers
from graphoid.analysis.result import Result
from graphoid.analysis.table_interview import interview_about_table
from graphoid.cli.prompt import Prompt
from graphoid.core.errors import InputError
from graphoid.core.files import PathLike, check_output
from graphoid.core.knowledge import Knowledge
from graphoid.formats.knowledge_files import read_knowledge


def interview(
    data: Any, answers: PathLike, knowledge: Knowledge | PathLike | None = None, **options: Any
) -> Result:
    """Learn from a table, and ask at the keyboard about the directions that it cannot settle.

    Parameters
    ----------
    data
        Anything that ``learn`` takes, but for standard input, which carries the answers.
    answers
        The knowledge file that keeps each answer at once. The same call resumes from it.
    knowledge
        More to obey. A file is only read. A ``Knowledge`` is copied to the answers.
    options
        Any other options of ``learn``.
    """
    from graphoid.analysis.learning import learn
    from graphoid.report.progress import showing_progress

    files = [os.fspath(each) for each in (data, knowledge) if isinstance(each, str | os.PathLike)]
    if "-" in files:
        raise InputError("The answers come from standard input. Save the table in a file first.")
    check_output(answers, files)
    background = None if isinstance(knowledge, Knowledge) else knowledge
    saved, prompt = sitting(answers, background)

    def learned(known: Knowledge) -> Result:
        with showing_progress():
            return learn(data, knowledge=known, **options)

    if isinstance(knowledge, Knowledge):
        said = {line.content for line in saved.said}
        for line in knowledge.lines:
            if line.content not in said:
                saved.declare(line.content)
    result = interview_about_table(prompt, saved, learned)
    paths = {"knowledge": background, "answers": answers if saved.path.exists() else None}
    settings = {name: os.fspath(path) for name, path in paths.items() if path}
    return replace(result, settings={**result.settings, **settings})


def sitting(file: PathLike, background: PathLike | None) -> tuple[Answers, Prompt]:
    """Open the answers, and tell the person where they are kept."""
    answers, prompt = Answers(file, read_knowledge(background) if background else None), Prompt()
    prompt.hear(f"Each answer is saved in {file}, so you can stop at any time and resume later.")
    return answers, prompt
