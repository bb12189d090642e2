import os
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from graphoid.cli.app import run

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--update-docs",
        action="store_true",
        help="rewrite the outdated console output in the manual, and redraw its pictures",
    )


@pytest.fixture(scope="session")
def public_data():
    """The folder of public tables, graphs and networks, which is not part of the project."""
    folder = os.environ.get("GRAPHOID_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set GRAPHOID_DATA to the folder of public data")
    return Path(folder)


@pytest.fixture
def cli(capsys):
    """Run the command line in this process, and return its status, output and errors."""

    def call(*arguments):
        status = run([str(argument) for argument in arguments])
        captured = capsys.readouterr()
        return SimpleNamespace(status=status, out=captured.out, err=captured.err)

    return call
