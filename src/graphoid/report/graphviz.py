"""Calling Graphviz, which is loaded only when something is drawn."""

import ctypes
import html
import os
import textwrap
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

from graphoid.core.errors import GraphoidError
from graphoid.report import styles
from graphoid.report.sentences import printable

Canvas: TypeAlias = Any  # a pygraphviz.AGraph, which has no type hints

_lock = threading.Lock()


class NoGraphviz(GraphoidError):
    """Graphviz cannot be loaded, so nothing can be drawn."""


def new_canvas(**attributes: object) -> Canvas:
    """An empty graph with our default look."""
    try:
        import pygraphviz
    except (ImportError, OSError) as error:
        raise NoGraphviz(
            f"Pictures need pygraphviz, which did not load ({error}). It uses the system's glib, "
            "X11 and a font. On Debian or Ubuntu, run: apt install libglib2.0-0 libx11-6 "
            "libxext6 libxrender1 libexpat1 fonts-liberation. On Fedora, run: dnf install glib2 "
            "libX11 libXext libXrender expat liberation-sans-fonts."
        ) from None
    canvas = pygraphviz.AGraph(strict=False, directed=True, **attributes)
    canvas.node_attr.update(styles.NODE)
    canvas.edge_attr.update(styles.EDGE)
    return canvas


def label(text: str, width: int, lines: int, end: str = r"\n") -> str:
    """Wrap a user's text, and escape what Graphviz would read as markup or as an escape."""
    text = printable(text)
    parts = textwrap.wrap(text, width) if len(text) > width else [text]
    if len(parts) > lines:
        parts[lines - 1 :] = [parts[lines - 1] + "…"]
    return "".join(html.escape(part).replace("\\", "\\\\") + end for part in parts) or " "


@contextmanager
def _exclusive() -> Iterator[None]:
    """Run Graphviz on one thread at a time, and drop the chatter of its C libraries.

    They warn about the system's font settings and their own build options, which no user can
    act on. Real failures arrive as exceptions.
    """
    with _lock, open(os.devnull, "wb") as sink:
        saved = os.dup(2)
        try:
            os.dup2(sink.fileno(), 2)
            yield
        finally:
            os.dup2(saved, 2)
            os.close(saved)


def lay_out(canvas: Canvas, program: str) -> None:
    """Give every node and edge a position."""
    with _exclusive():
        ctypes.CDLL(None).srand(1)  # sfdp draws random numbers before it sets its own seed
        canvas.layout(program)


def render(canvas: Canvas, form: str) -> bytes:
    """Draw nodes where they stand. Edges that have no route go straight."""
    canvas.graph_attr.update(bb="", splines="false", overlap="true")
    canvas.has_layout = True
    with _exclusive():
        return bytes(canvas.draw(format=form))
