"""Make the pages, which are written in GitHub's Markdown, look the same in MkDocs."""

import re

_ROW = re.compile(r"^\|.*$", re.MULTILINE)
_CODE = re.compile(r"`[^`]+`")


def on_page_markdown(markdown: str, **_: object) -> str:
    r"""In a table's code GitHub needs ``\|`` for a bar, and MkDocs would print the backslash."""

    def unescaped(row: re.Match[str]) -> str:
        return _CODE.sub(lambda code: code[0].replace(r"\|", "|"), row[0])

    return _ROW.sub(unescaped, markdown)
