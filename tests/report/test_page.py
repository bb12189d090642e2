"""The report, as its readers use it."""

import csv
import json
import re
import shlex
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import made_results as made
from graphoid import (
    Dag,
    Fit,
    Knowledge,
    Note,
    Result,
    Statement,
    UndirectedGraph,
    read_graph,
    read_knowledge,
    read_result,
)
from graphoid.report.page import report_html
from graphoid.report.sentences import printable
from graphoid.results.evidence import Evidence

FORMAT_1 = sorted((Path(__file__).parent / "format_1").glob("*.json"))

# The point on the screen halfway along an edge of the picture.
MIDDLE = """line => {
    const point = line.getPointAtLength(line.getTotalLength() / 2);
    const { x, y } = new DOMPoint(point.x, point.y).matrixTransform(line.getScreenCTM());
    return [x, y];
}"""


def click_edge(page, index):
    page.mouse.click(*page.locator(f"#e{index} > path.hit").evaluate(MIDDLE))


def view_box(page):
    return [float(n) for n in page.get_attribute("#canvas > svg", "viewBox").split()]


def find(page, name):
    page.fill("#search", name)
    page.press("#search", "Enter")


def focused(page):
    """The text of the element that has the focus, which must show that it does."""
    element = page.locator(":focus")
    assert element.evaluate("each => getComputedStyle(each).outlineStyle") == "solid"
    return " ".join(element.inner_text().split()) or element.get_attribute("id")


def groups(page):
    """The panel's lists, by their headings."""
    return dict(
        page.locator("#panel h4").evaluate_all(
            """all => all.map(title => [title.textContent,
            [...title.nextSibling.querySelectorAll("span:first-child")].map(s => s.textContent)])"""
        )
    )


def downloaded(page, button, folder):
    with page.expect_download() as download:
        page.click(f"button:has-text('{button}')")
    path = folder / download.value.suggested_filename
    download.value.save_as(path)
    return path


def number(page, **times):
    for name, time in times.items():
        page.locator("#order-list").get_by_label(name, exact=True).fill(str(time))


def test_the_sections_come_in_order_and_each_link_shows_its_evidence(show):
    result = made.garden()
    page = show(result)
    assert page.locator("h1, h2").all_inner_texts() == [
        *("6 links; the table settles the direction of 3.", "The graph", "Violations"),
        *("Next steps", "Put the variables in time order", "Columns", "Notes", "Settings"),
    ]
    commands = page.locator("#next code").all_inner_texts()
    assert commands == [step.command for step in result.next_steps]
    assert page.inner_text("body").count("probabilities assume that the model is right") == 1
    for i, evidence in enumerate(result.evidence):
        click_edge(page, i)
        assert {*page.locator("#panel h3 button").all_inner_texts()} == {evidence.a, evidence.b}
        assert f"{evidence.strength:.2f}" in page.inner_text("#panel dl")
        assert ("cause" in page.inner_text("#panel")) == evidence.firm
        for kind in "shares", "probabilities":
            names = f"to {evidence.b}", f"to {evidence.a}", "undetermined", "absent"
            shown = page.locator(f".{kind} :is(span, b)").all_inner_texts()
            expected = zip(names, (f"{share:.0%}" for share in evidence.shares), strict=True)
            assert dict(zip(shown[::2], shown[1::2], strict=True)) == dict(expected)
        cells = page.locator(".plot .cell title").all_text_contents()
        assert sum(int(cell.split()[1]) for cell in cells) == result.rows
        unneeded = (evidence.a, evidence.b) in result.fit.unneeded
        assert page.locator("#panel .warning").count() == unneeded


def test_a_variable_has_its_causes_effects_and_other_links_apart(show):
    page = show(made.garden())
    find(page, "wet")
    assert groups(page) == {"Causes": ["rain", "pipe"], "Direction not settled": ["slip"]}
    find(page, "pipe")
    assert groups(page) == {"Effects": ["wet"], "Faint links": ["season"], "Violations": ["rain"]}


def test_leanings_and_faint_links_are_drawn_on_request(show):
    # The node at which each hollow head stands.
    heads = """() => [...document.querySelectorAll("#canvas .edge > path")].flatMap(line =>
        [["start", 0], ["end", line.getTotalLength()]].flatMap(([end, length]) => {
            if (line.getAttribute(`marker-${end}`) !== "url(#head)") return [];
            const { x, y } = line.getPointAtLength(length);
            return [...document.querySelectorAll("#canvas .node")].filter(node => {
                const box = node.getBBox();
                return Math.abs(x - box.x - box.width / 2) < box.width / 2 + 4
                    && Math.abs(y - box.y - box.height / 2) < box.height / 2 + 4;
            }).map(node => node.querySelector("title").textContent);
        })).sort()"""
    page = show(made.garden())
    assert (page.evaluate(heads), page.locator("#canvas .faint").count()) == ([], 0)
    page.check("#show-leanings")
    page.check("#show-faint")
    assert (page.evaluate(heads), page.locator("#canvas .faint").count()) == (["slip"] * 2, 1)
    assert "leaning, not firm" in page.inner_text(".legend")
    page.uncheck("#show-leanings")
    assert page.evaluate(heads) == []
    assert show(made.pag(), leanings=True).evaluate(heads) == ["b", "b", "c", "c"]


def test_violations_are_marked_in_the_picture_and_linked_to_it(show):
    page = show(made.garden())
    page.mouse.click(*page.locator("#canvas .violation .hit").evaluate(MIDDLE))
    assert groups(page) == {"Related": ["injury", "shoes"], "Held fixed": ["slip"]}
    page.press("#violations a:has-text('along a curve')", "Enter")
    assert page.locator("#canvas .violation.chosen title").text_content().startswith("pipe is")
    assert set(page.locator("#canvas .node.lit text").all_text_contents()) == {"pipe", "rain"}
    assert 0 <= page.locator("#canvas").bounding_box()["y"] < 200
    page.keyboard.press("Escape")
    assert focused(page) == "pipe is related to rain along a curve."


def test_each_column_has_one_account_that_agrees_with_the_notes(show):
    result = made.garden()
    notes = (
        Note("missing", "Cells are missing in rain.", ("rain",)),
        Note("wild-cells", "In rain and wet, 9 cells were treated as missing.", ("rain", "wet")),
        Note("copy", "lonely is a copy of pipe.", ("pipe", "lonely")),
    )
    columns = tuple(replace(c, missing=4 * (c.name == "rain")) for c in result.columns)
    page = show(replace(result, notes=result.notes + notes, columns=columns))
    rows = (row.split("\t") for row in page.locator("#columns tbody tr").all_inner_texts())
    accounts = {name: (missing, done.strip()) for name, _, missing, done, _ in rows}
    assert accounts["rain"] == ("4", "every observed cell used; outliers also treated as missing")
    assert accounts["wet"] == ("0", "outliers also treated as missing")
    assert accounts["pipe"] == ("0", "see note 4")
    assert accounts["slip"] == ("0", "used as it is")
    assert accounts["lonely"][1].startswith("left out: a copy")
    assert accounts["id"] == ("", "left out: constant")
    page.click("#columns tr:has-text('wet') a")
    assert page.inner_text(":target") == notes[1].text


def test_the_plot_of_skewed_columns_gives_their_true_averages(show):
    logs = np.random.default_rng(3).multivariate_normal([0, 0], [[2, 1.6], [1.6, 3]], 5000)
    result = replace(made.of_graph(Dag([("x", "y")])), sample=np.exp(logs))
    page = show(result)
    click_edge(page, 0)
    shown = [float(t.split()[1]) for t in page.locator(".average title").all_text_contents()]
    x, y = result.sample.T
    width = json.loads(page.text_content("#data"))["nodes"][0]["axis"]["scale"][1]
    bins = np.minimum(x // width, len(shown) - 1)
    assert shown == pytest.approx([y[bins == i].mean() for i in range(len(shown))], abs=0.06)
    assert "beyond the axis" in page.inner_text("#panel")


def test_the_picture_the_table_and_the_graph_can_be_downloaded(show, tmp_path):
    result = made.garden()
    page = show(result)
    find(page, "injury")
    drawn = ElementTree.parse(downloaded(page, "graph.svg", tmp_path))
    words = {text.text for text in drawn.iterfind(".//{*}text")}
    assert {*result.graph.nodes, "direct cause", "The data contradict this graph."} <= words
    assert downloaded(page, "graph.png", tmp_path).read_bytes().startswith(b"\x89PNG")
    with downloaded(page, "links.csv", tmp_path).open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [float(row["strength"]) for row in rows] == [e.strength for e in result.evidence]
    assert {(r["a"], r["b"]) for r in rows if r["firm"] == "true"} == set(result.firm.directed)
    for name in "graph.txt", "graph.dot", "graph.dagitty":
        assert read_graph(downloaded(page, name, tmp_path)) == result.graph
    lines = (tmp_path / "graph.txt").read_text(encoding="utf-8").splitlines()
    marked = [line.partition("#")[0].strip() for line in lines if "unsure" in line and "->" in line]
    assert marked == ["shoes -> slip", "wet -> slip"]


def test_print_keeps_the_evidence(show):
    page = show(made.garden())
    table = page.locator("[aria-label=Links]")
    assert not table.is_visible()
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert table.is_visible()
    assert "-0.12\tp = 0.002\tshoes -> slip\tforward 30%" in table.inner_text()
    assert page.locator("#plates .plot:visible").count() == 6


def test_an_order_in_time_becomes_a_knowledge_file(show, tmp_path):
    settings = {"data": "garden.csv", "knowledge": "k.txt", "knowledge lines": ["rain -> wet"]}
    page = show(replace(made.garden(), settings=settings))
    assert page.is_disabled("#order-save")
    number(page, season=0, pipe=2, wet=2, slip=10, injury=1)
    status = page.inner_text("#order-status")
    assert "directs 2 of the 3 links" in status
    assert "against slip → injury." in status
    number(page, injury=11)
    assert read_knowledge(downloaded(page, "order.txt", tmp_path)) == Knowledge.parse(
        "rain -> wet; not * -> season; tiers: pipe, wet < slip < injury"
    )
    command = shlex.split(page.locator("#order code").last.inner_text())
    assert command == ["graphoid", "learn", "garden.csv", "--knowledge", "order.txt"]


def test_awkward_names_survive_the_downloads(show, tmp_path):
    page = show(made.awkward())
    for time, field in enumerate(page.locator("#order-list input").all(), 1):
        field.fill(str(time))
    known = read_knowledge(downloaded(page, "order.txt", tmp_path))
    assert known.variables == tuple(sorted(made.AWKWARD))
    assert "'=1+1" in downloaded(page, "links.csv", tmp_path).read_text(encoding="utf-8")


def test_a_plot_puts_each_count_at_its_levels(show):
    result = made.garden()
    page = show(result)
    click_edge(page, 3)
    shoes, slip = result.sample[:, 5], result.sample[:, 6]
    shown = page.locator(".plot text").all_text_contents()
    expected = [f"{np.mean(slip[shoes == x] == y):.0%}" for x in (0, 1) for y in (0, 1)]
    assert shown == [*expected, "flat", "rubber", "no", "yes", "shoes", "slip"]


def test_the_mouse_pans_and_zooms(show):
    page = show(made.garden())
    home = view_box(page)
    x, y = page.locator("#e0 > path.hit").evaluate(MIDDLE)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 80, y, steps=3)
    page.mouse.up()
    assert view_box(page)[0] < home[0]
    assert page.inner_text("#panel h3") == "6 links"  # a drag is not a click
    wheel = {"deltaY": -300, "clientX": x + 80, "clientY": y, "ctrlKey": True}
    page.dispatch_event("#canvas", "wheel", wheel)
    assert view_box(page)[2] < home[2]
    assert page.locator("#e0 > path.hit").evaluate(MIDDLE) == pytest.approx([x + 80, y], abs=2)
    page.click("#zoom-fit")
    assert view_box(page) == home


def test_a_wheel_or_a_finger_scrolls_past_the_picture(show):
    page = show(made.garden())
    page.click("#zoom-in")
    frame, zoomed = page.locator("#canvas").bounding_box(), view_box(page)
    buttons = page.locator(".zoom").bounding_box()
    assert buttons["y"] + buttons["height"] <= frame["y"]
    x, y = frame["x"] + 200, frame["y"] + 400
    page.mouse.move(x, y)
    page.mouse.wheel(0, 100)
    page.wait_for_function("scrollY == 100")
    touch = page.context.new_cdp_session(page)

    def swipe(*fingers):
        for step in range(6):
            points = [
                {"x": x + step * right, "y": y - 100 + step * down} for right, down in fingers
            ]
            points = [at | {"x": at["x"] + 80 * i} for i, at in enumerate(points)]
            kind = "touchMove" if step else "touchStart"
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    swipe((-10, 0), (10, 0))
    pinched = view_box(page)
    assert pinched[2] < zoomed[2]
    swipe((0, -25))
    page.wait_for_function("scrollY > 150")
    assert view_box(page) == pinched


def test_the_keyboards_focus_shows_follows_the_choice_and_returns(show):
    page = show(made.garden())
    home = view_box(page)
    page.focus("#canvas")
    for key in "+", "ArrowRight":
        page.keyboard.press(key)
    assert view_box(page)[0] > home[0]
    page.keyboard.press("Tab")
    page.keyboard.type("INJ")
    trail = []
    for key in "Enter", "Tab", "Enter", "Escape", "Escape", "Escape", "Tab", "Tab", "Enter":
        page.keyboard.press(key)
        trail.append(focused(page))
    assert trail == [
        *("injury", "slip +0.70", "slip → injury", "slip +0.70", "search", "search"),
        *("rain → wet +0.83", "pipe → wet +0.71", "pipe → wet"),
    ]
    for key in "Shift+Tab", "Enter":
        page.keyboard.press(key)
    assert focused(page) == "pipe → wet +0.71"


def test_awkward_names_stay_text_on_a_narrow_screen(show):
    page = show(made.awkward())
    page.set_viewport_size({"width": 360, "height": 700})
    names = {printable(name) for name in made.AWKWARD}
    assert set(page.locator("#canvas .node text").all_text_contents()) == names
    assert set(page.locator("#columns td:first-child").all_text_contents()) == names
    for name in sorted(names):
        find(page, name)
        assert page.text_content("#panel h3") == name
        page.locator("#panel .row").first.dispatch_event("click")
        assert name in page.locator(".plot .name").all_text_contents()
    assert (page.locator("script").count(), page.locator("b").count()) == (2, 0)
    assert page.title().startswith("<title><script>.csv")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_each_structure_is_explained(show):
    page = show(made.pag().graph)
    assert page.inner_text("h1") == "A graph of 5 links, as it was written."
    click_edge(page, 1)
    assert "Neither of b and c causes the other" in page.inner_text("#panel")
    page = show(made.pag())
    assert "cause (perhaps indirect)" in page.inner_text(".legend")
    click_edge(page, 1)
    assert "b ↔ c, not firm" in page.inner_text("#panel")
    page = show(made.latent_tree())
    click_edge(page, 0)
    assert "A hidden variable has no values" in page.inner_text("#panel")
    assert page.locator("#order").count() == 0
    page = show(made.of_graph(UndirectedGraph([("a", "b")]), "markov"))
    find(page, "a")
    assert groups(page) == {"Direct dependence": ["b"]}
    assert page.locator("#order, #show-leanings").count() == 0


def test_results_without_rows_or_links(show):
    graph, evidence = Dag([("a", "b")], "c"), (Evidence("a", "b", required=True, firm=True),)
    page = show(Result(graph, "dag", Fit(), evidence=evidence, questions=(Statement("a", "c"),)))
    assert page.inner_text("h1") == "1 link; the statements settle its direction."
    click_edge(page, 0)
    assert "no plot" in page.inner_text("#panel")
    assert page.locator("h2").all_inner_texts() == ["The graph", "Open questions"]
    assert show(made.of_graph(Dag(nodes=["a", "b"]))).inner_text("h1") == "No links were found."
    assert show(Dag()).inner_text("#panel h3") == "0 links"


@pytest.mark.parametrize("path", FORMAT_1, ids=lambda path: path.stem)
def test_a_result_in_format_1_opens(show, path):
    result = read_result(path)
    page = show(result)
    assert page.locator("#panel .row").count() == len(result.graph.edges)
    page.locator("#panel .row").first.click()
    assert "no plot" in page.inner_text("#panel") or result.graph.hidden
    assert "cause" not in page.inner_text(".explorer")


def test_a_neighbourhood_limits_only_the_picture(show):
    page = show(made.garden(), around="pipe")
    assert page.locator("#canvas .node").count() == 2
    find(page, "injury")
    page.locator("#panel .row").first.click()
    assert page.locator(".plot").count() == 1


def test_the_evidence_is_there_without_graphviz(show, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    page = show(made.garden())
    assert "apt install" in page.inner_text("figure")
    page.locator("#panel .row").first.click()
    assert page.locator(".plot").count() == 1


@pytest.mark.slow
def test_a_variable_is_found_among_a_thousand(show):
    result = made.large(1000)
    page = show(result)
    page.locator("text=Show more").first.click()
    assert page.locator("#panel ul").first.locator("li").count() == 201
    find(page, "X50")
    lit = page.locator("#canvas .node.lit text")
    assert set(lit.all_text_contents()) == {"X50", *result.graph.adjacent("X50")}
    frame = page.locator("#canvas").bounding_box()
    for label in lit.all():
        box = label.bounding_box()
        assert box["height"] > 10
        assert frame["x"] < box["x"] < frame["x"] + frame["width"]
        assert frame["y"] < box["y"] < frame["y"] + frame["height"]


@pytest.mark.slow
def test_three_hundred_variables_are_put_in_order_on_a_phone(show, tmp_path):
    page = show(made.large(300))
    page.set_viewport_size({"width": 360, "height": 700})
    page.fill("#order-all", "2")
    page.fill("#order-filter", "x29")
    page.fill("#order-all", "1")
    known = read_knowledge(downloaded(page, "order.txt", tmp_path))
    assert sum(known.forbids("X0", name) for name in known.variables) == 11
    assert len(known.variables) == 300
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize("folder", ["/home/someone/private/", "C:\\Users\\someone\\private\\"])
def test_the_page_names_files_without_their_folders(folder):
    settings = {"data": f"{folder}garden.xlsx", "knowledge": f"{folder}known.txt"}
    note = Note("sheet", f"The sheet One of {settings['data']} was read.")
    page = report_html(replace(made.garden(), settings=settings, notes=(note,)))
    assert "someone" not in page
    assert "The sheet One of garden.xlsx was read." in page
    assert "--data garden.xlsx --knowledge known.txt" in page


def test_no_row_goes_into_the_page():
    result = made.garden()
    shuffled = np.random.default_rng(0).permutation(result.sample)
    shuffled[:, 0] += 1e-7  # too little to change any bin
    assert report_html(replace(result, sample=shuffled)) == report_html(result)


def test_the_page_points_nowhere_else():
    addresses = set(re.findall(r"https?://[^\"\s]+", report_html(made.garden())))
    assert addresses == {"http://www.w3.org/2000/svg"}  # a namespace, which is never fetched


@pytest.mark.slow
def test_the_command_line_writes_a_report_of_a_real_table(cli, public_data, tmp_path):
    table = public_data / "tables" / "college-plans.discrete.txt"
    ran = cli("learn", table, "-o", tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert f"<h1>{ran.out.splitlines()[0]}</h1>" in page
    data = json.loads(re.search(r'application/json">(.*?)</script>', page)[1])
    rows = len(table.read_text().strip().splitlines()) - 1
    assert {sum(link["counts"]) for link in data["links"]} == {rows}
