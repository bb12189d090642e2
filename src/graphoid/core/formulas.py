"""The apostrophe that keeps a spreadsheet from running a cell of text."""

import re

FORMULA = re.compile(r"'*[=+\-@\s]")


def guarded(text: str) -> str:
    """The text, after an apostrophe if a spreadsheet would run it."""
    return f"'{text}" if FORMULA.match(text) else text


def unguarded(cell: str) -> str:
    """The text that ``guarded`` was given."""
    return cell.removeprefix("'") if FORMULA.match(cell) else cell
