"""Reading Stata and SPSS files, with their value labels and their codes for missing."""

from dataclasses import replace

from graphoid.core.errors import InputError
from graphoid.tables.batches import Declared, Source
from graphoid.tables.io.frames import gather
from graphoid.tables.io.streams import File
from graphoid.tables.request import Request, Select
from graphoid.tables.spelling import NUMBER_MARKERS


def open_labelled(file: File, form: str, request: Request, select: Select) -> Source:
    """Open a file whole. What it declares as missing is blank."""
    try:
        import pyreadstat
    except ImportError:
        raise InputError(
            f"{file.label} is a {form} file, which needs pyreadstat. Install the extra with "
            "pip install 'graphoid[files]', or save the table as CSV, Parquet or Excel."
        ) from None
    read = pyreadstat.read_dta if form == "Stata" else pyreadstat.read_sav
    encoding = None if request.encoding == "utf-8" else request.encoding
    try:
        with file.open() as stream:
            data, about = read(stream, encoding=encoding, output_format="dict")
    except (
        pyreadstat.ReadstatError,
        pyreadstat.PyreadstatError,
        ValueError,
        OverflowError,
    ) as error:
        raise InputError(f"{file.label} cannot be read as a {form} file: {error}.") from None
    every = list(data)
    if None in every:
        raise InputError(f"{file.label} is damaged: a column has no name.")
    names = [every[at] for at in select(every)]
    columns, orders, categories = [], {}, dict[int, Declared]()
    for at, name in enumerate(names):
        cells, labels = data[name], about.variable_value_labels.get(name, {})
        used = {cell for cell in cells if cell == cell} - {None, ""} if labels else set()
        if labels and used <= labels.keys():
            categories[at] = "category"
            if about.variable_measure.get(name) != "nominal":
                orders[name] = [labels[code] for code in sorted(used)]
        else:  # the labels of an amount or of a scale's ends say only which numbers are no answer
            labels = {code: text for code, text in labels.items() if _is_no_answer(text)}
        columns.append([labels.get(cell, cell) for cell in cells] if labels else cells)
    source = gather(names, columns, request)
    return replace(source, declared={**source.declared, **categories}, orders=orders)


def _is_no_answer(label: str) -> bool:
    return label.strip().lower() in NUMBER_MARKERS - {"none"}
