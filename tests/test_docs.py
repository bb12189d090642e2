"""Run the examples in the README and the manual.

In a page, a fenced block with title="NAME" is saved as that file, `pycon` blocks run as doctests
in one namespace, and `console` blocks run `$ graphoid ...` and `$ echo TEXT > FILE` lines. `...`
matches any output. A picture that an example draws must agree with its namesake in docs/images.
With --update-docs, outdated console output and pictures are rewritten instead.
"""

import doctest
import re
import shlex
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

import graphoid

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def printed(command, cli):
    match shlex.split(command):
        case ["echo", text, ">", name]:
            Path(name).write_text(f"{text}\n", encoding="utf-8")
            return ""
        case ["graphoid", *arguments]:
            ran = cli(*arguments)
            return ran.err if ran.status == 2 else ran.out
    pytest.fail(f"cannot run {command}")


def content(picture):
    """A picture's names, edges and figures. Their places depend on the fonts at hand."""
    return sorted(" ".join(ElementTree.parse(picture).getroot().itertext()).split())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, cli, tmp_path, monkeypatch, pytestconfig):
    monkeypatch.chdir(tmp_path)
    update, namespace = pytestconfig.getoption("--update-docs"), {}
    source = page.read_text(encoding="utf-8")
    for language, title, text in BLOCK.findall(source):
        if title:
            Path(title).write_text(text, encoding="utf-8")
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(text, namespace, page.name, None, 0)
            report = []
            runner = doctest.DocTestRunner(optionflags=FLAGS)
            assert not runner.run(test, out=report.append, clear_globs=False).failed, report[0]
            namespace = test.globs
        elif language == "console":
            for example in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                command, _, expected = example.partition("\n")
                shown = printed(command, cli)
                if not doctest.OutputChecker().check_output(expected, shown, FLAGS):
                    assert update, f"$ {command}\n{shown}\nIf that is right, use --update-docs."
                    source = source.replace(f"$ {example}", f"$ {command}\n{shown}", 1)
                    page.write_text(source, encoding="utf-8")

    for name in re.findall(r"images/([\w-]+\.svg)", source):
        if update:
            shutil.copy(name, DOCS / "images")
        assert content(name) == content(DOCS / "images" / name), "Redraw it with --update-docs."


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    targets = re.findall(r'(?:\]\(|src=")(?!https?:|#)([^)#\s"]+)', prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("contents", [ROOT / "README.md", DOCS / "index.md"], ids=lambda p: p.name)
def test_every_page_can_be_found(contents):
    linked = re.findall(r"([\w-]+\.md)[)#]", contents.read_text(encoding="utf-8"))
    assert {page.name for page in DOCS.glob("*.md")} - {*linked, contents.name} == set()


def test_the_reference_has_every_public_name():
    reference = (DOCS / "reference.md").read_text(encoding="utf-8")
    assert sorted(re.findall(r"^::: graphoid\.(\w+)$", reference, re.MULTILINE)) == graphoid.__all__
