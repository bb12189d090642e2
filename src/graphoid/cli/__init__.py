"""The command line: arguments in, one library call, output out."""

from graphoid.cli.process import main

__all__ = ["main"]
