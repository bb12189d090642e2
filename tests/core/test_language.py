import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphoid import InputError, Knowledge, Statement
from graphoid.core.language import parse_lines, parse_statement
from graphoid.core.lines import Links, Listing, Tiers

AWKWARD = [
    "not",
    "I",
    "o",
    "given",
    "complete",
    "tier",
    "_",
    "a_",
    "(0, 5]",
    'a"b',
    "<b>",
    "#",
    "*",
]
NAMES = st.lists(
    st.text(min_size=1) | st.sampled_from(AWKWARD), min_size=3, max_size=3, unique=True
)


def read(text):
    return [line.content for line in parse_lines(text)]


@pytest.mark.parametrize(
    "text",
    [
        "a _||_ b, c | d",
        "c,b_||_a|d  # a comment",
        "a ⊥ {b, c} | {d}",
        "a ⫫ “b”, 'c' GIVEN d",
        "I(a, d, {b, c})",
        ' "a" _||_ b, c, b | d, {}\n',
    ],
)
def test_spellings_of_one_statement(text):
    assert parse_statement(text) == Statement("a", ["b", "c"], "d")
    assert parse_statement(f"NOT {text}") == Statement("a", ["b", "c"], "d", holds=False)


@given(NAMES, st.booleans(), st.sampled_from(["->", "--", "<->", "o->", "o-o", "--o"]))
def test_any_name_survives_writing_and_reading(names, holds, symbol):
    a, b, c = names
    contents = [
        Statement(a, b, c, holds),
        Links((a,), symbol, (b, c), holds),
        Tiers(((a,), (b, c))),
        Listing("nodes", (a, b, c)),
    ]
    assert read("\n".join(map(str, contents))) == contents


def test_chains_and_mirrored_signs():
    lines = list(parse_lines("\ufeff# start\r\n\r\no->b <- c <-o d --- e --other; x → y"))
    assert [str(line.content) for line in lines] == [
        *["o -> b", "c -> b", "d o-> c", "d -- e", "e -- other", "x -> y"]
    ]
    assert {line.number for line in lines} == {3}


def test_keywords_in_any_case_and_as_names():
    text = "Kind: DAG\nHIDDEN: h\nComplete\ncomplete -> notes\nnot -> kind"
    written = ["kind: dag", "hidden: h", "complete", '"complete" -> notes', '"not" -> "kind"']
    assert list(map(str, read(text))) == written


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("blood pressure -> a", "double quotes"),
        ("a -> mg/dl", "double quotes"),
        ("a _||_ b |", "Expected a name"),
        ("a _||_ a", "must not overlap"),
        ('"a -> b', "closing quote"),
        ('"" -> b', "cannot be empty"),
        (r'"a\q" -> b', "backslash"),
        ("tiers: a, b", "all the tiers on one line"),
        ("not a -> b -> c", "own line"),
        ("I(a, b)", "three parts"),
        ("a _||_ {b c}", "a comma or"),
        ("a \x1b[2J", r"\\x1b"),
    ],
)
def test_errors_give_the_line_and_the_fix(text, fix):
    with pytest.raises(InputError, match=f"^k.txt, line 2: .*{fix}"):
        list(parse_lines(f"a -> b\n{text}", "k.txt"))


@pytest.mark.parametrize("text", ["", "a -> b", "a _||_ b; c _||_ d", "a _||_ b #\nc _||_ d"])
def test_a_statement_must_stand_alone(text):
    with pytest.raises(InputError, match="Expected one statement"):
        parse_statement(text)


@pytest.mark.parametrize(
    "text", ["ba\u0308r \u2013> b", "b <\u2014 ba\u0308r", "\n\ufeffbär\u200b -> b"]
)
def test_what_editors_do_to_a_line_changes_nothing(text):
    assert Knowledge.parse(text).matched(["bär", "b"]).required == (("bär", "b"),)


@pytest.mark.parametrize("form", ["{} -> b", '"{}" -> b'])
def test_a_long_word_takes_little_memory(form):
    text = form.format("a." * 100_000 + "a")
    tracemalloc.start()
    lines = list(parse_lines(text))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(lines), peak < 10 * len(text)) == (1, True)
