"""Which existing files a graph, a network, a result or a picture may replace.

The product cannot know every way by which a table reached it: a frame, a pipe or a saved result
does not say which file it came from. So what the file holds decides.
"""

import gzip
import os
import re
import zlib
from collections.abc import Iterable
from pathlib import Path

from graphoid.core.errors import InputError
from graphoid.core.files import PathLike, check_output

_HEAD_BYTES = 1 << 16  # more than the comments that open any graph file
_TABLE_EXTENSIONS = (".csv", ".tsv", ".tab")

# Parquet, Arrow, new and old workbooks, gzip, SPSS, and new and old Stata.
_PACKED_TABLE = re.compile(
    rb"PAR1|ARROW1|PK\x03\x04|\xd0\xcf\x11\xe0|\x1f\x8b|\$FL[23]|<stata_dta>|[f-s][\x01\x02]\x01"
)
# A list of rows, an object of columns, or an object on each line.
_JSON_TABLE = re.compile(
    rb'\s*(\[\s*[\[{]|\{\s*"(?!(nodes|edges)")[^"]*"\s*:\s*[\[{]|\{.*\}\s*[\r\n]\{)'
)
_EDGE_LIST = re.compile(
    rb'"?from"?[,\t]"?to"?([,\t]"?type"?([,\t]"?unsure"?)?)?[ \t]*$'  # and no column of data
)
_OUTPUT = re.compile(
    rb"""
    \x89PNG | %PDF | <[?!] | <(svg|html|graphml)\b | \{\s*("|$)
    | (strict\s+)?((di)?graph|p?dag|[mp]ag|network)\b[^,;\t]*\{ | graph\s*\[
    | Graph\ Nodes: | (\[[^][]+\])+\s*$
    | (kind|nodes?|hidden)\s*: | ("[^"]*"|[^,;\t"])+?\s[<o]?-[->o]?\s | [^,;\t]+?->
    """,
    re.VERBOSE,
)


def check_replaceable(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse what ``check_output`` refuses, and a file that may hold a table."""
    check_output(path := os.path.expanduser(path), inputs)
    if os.path.isfile(path) and _may_hold_table(Path(os.path.realpath(path))):
        raise InputError(
            f"Writing {path} would destroy what it holds now, which is a table or something else "
            "that is not a graph. Choose another name, or delete that file first."
        )


def _may_hold_table(path: Path) -> bool:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            head = file.read(_HEAD_BYTES).removeprefix(b"\xef\xbb\xbf")
    except (OSError, EOFError, zlib.error):
        return True
    if _PACKED_TABLE.match(head) or _JSON_TABLE.match(head):
        return True
    lines = [line.strip() for line in head.splitlines() if line.strip()]
    if len(lines) < 2 and len(head) < _HEAD_BYTES // 2:  # a table has a header and a row
        return False
    first = next((line for line in lines if not line.startswith((b"#", b"//"))), b"")
    if _EDGE_LIST.match(first):
        return not _only_edges(lines[1:-1] or lines[1:])  # the last line may be cut short
    return path.name.lower().removesuffix(".gz").endswith(_TABLE_EXTENSIONS) or not _OUTPUT.match(
        first
    )


def _only_edges(rows: list[bytes]) -> bool:
    """A graph lists each edge once, but a table of journeys or calls repeats its rows."""
    return len(set(rows)) == len(rows)
