"""The options of every command that reads a table."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias, cast

from cyclopts import Parameter

from graphoid.cli.arguments import split_names
from graphoid.core.errors import InputError
from graphoid.core.names import listed
from graphoid.tables.request import ROW_OPTIONS, ReadOptions

if TYPE_CHECKING:
    from graphoid.tables.table import Covariance, Table

# The type of a command's DATA argument, which may be "-" for standard input.
DataPath: TypeAlias = Annotated[Path, Parameter(allow_leading_hyphen=True)]


@Parameter(name="*", group="Table")
@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """How to read the table.

    Parameters
    ----------
    columns
        Use only these columns. Separate names by commas, or repeat the option.
    drop
        Leave these columns out.
    keep
        Use these columns as they are, even if they look like row IDs, dates or free text, or have
        cells that look like errors.
    categorical
        Read these columns as categories.
    continuous
        Read these columns as amounts.
    missing
        The texts or numbers that mean "missing", in place of NA, ?, * and the like.
    counts
        The column that says how many times each row occurs.
    regime
        The column that says which experiment, site or batch a row is from.
    time
        The column of numbers or dates that orders the rows.
    group
        The column that names the patient, school or firm that several rows share.
    weights
        The column of sampling weights.
    rows
        The file is a correlation or covariance matrix, computed from this many rows.
    separator
        The character between cells, or tab or space. Found from the file by default.
    decimal
        The decimal mark, a point or a comma. Found from the file by default.
    header
        Whether the first row names the columns. Found from the file by default.
    sheet
        The name of a workbook's sheet, or its number from 1.
    encoding
        The encoding of a text file that is not UTF-8.
    """

    columns: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    continuous: tuple[str, ...] = ()
    missing: Annotated[tuple[str, ...] | None, Parameter(allow_leading_hyphen=True)] = None
    counts: str | None = None
    regime: str | None = None
    time: str | None = None
    group: str | None = None
    weights: str | None = None
    rows: int | None = None
    separator: str | None = None
    decimal: str | None = None
    header: Annotated[bool | None, Parameter(negative="--no-header")] = None
    sheet: str | None = None
    encoding: str = "utf-8"

    def read(self, data: Path | str) -> "Table | Covariance":
        """Read the table at ``data`` as the options say."""
        from graphoid.tables.reading import read_table

        return read_table(data, **self.arguments())

    def arguments(self) -> ReadOptions:
        """The options that were given, as ``read_table`` takes them."""
        categorical, continuous = split_names(*self.categorical), split_names(*self.continuous)
        if both := sorted(set(categorical) & set(continuous)):
            raise InputError(f"Both --categorical and --continuous name {listed(both)}.")
        kinds: dict[str, Any] = dict.fromkeys(categorical, "categorical")
        given = {
            "kinds": kinds | dict.fromkeys(continuous, "continuous") or None,
            "columns": split_names(*self.columns) or None,
            "drop": split_names(*self.drop) or None,
            "keep": split_names(*self.keep) or None,
            "missing": None if self.missing is None else split_names(*self.missing),
            "encoding": None if self.encoding == "utf-8" else self.encoding,
        }
        for name in (*ROW_OPTIONS, "rows", "separator", "decimal", "header", "sheet"):
            given[name] = getattr(self, name)
        return cast(ReadOptions, {name: said for name, said in given.items() if said is not None})


PLAIN_TABLE = TableOptions()
