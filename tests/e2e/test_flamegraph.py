import colorsys
import re
from collections import Counter
from itertools import pairwise

import profiles
import pytest
import traces
from harness import expected, params
from html_page import CHOSEN_COLOR, ROW_HEIGHT
from views import (
    CONTROLS,
    HOSTILE,
    NATIVE,
    hostile_calls,
    hostile_profile,
    mojo2austin_samples,
    profile,
    recursion,
    shop_calls,
    through_ctf,
    view,
)
from waiting import wait_until


def test_widths_and_tooltips_follow_the_time(page, tmp_path):
    page.open(shop_calls(tmp_path))
    assert page.browser.evaluate("document.title") == "debug.info"
    assert page.tooltip(0, 0.5) == ["all", "Total: 200 ms (100.0%)", "Self: 0 ns (0.0%)"]
    assert page.tooltip(1, 0.49) == [
        "main",
        "Total: 100 ms (50.0%)",
        "Self: 20.0 ms (10.0%)",
        "1 call",
    ]
    assert page.tooltip(1, 0.51)[0] == "parse"
    assert [page.tooltip(2, x)[0] for x in [0.01, 0.29, 0.31, 0.39]] == ["load"] * 2 + ["parse"] * 2
    assert page.tooltip(2, 0.41) is None and page.color(2, 0.41) == [0, 0, 0, 0]


def test_a_click_zooms_and_three_things_undo_it(page, tmp_path):
    page.open(shop_calls(tmp_path))
    for undo in [
        lambda: page.click("reset"),
        lambda: page.browser.press("Escape"),
        lambda: page.browser.click(*page.point(0, 0.5)),
    ]:
        page.browser.click(*page.point(2, 0.1))
        assert page.read("focus") == "Time in load: 60.0 ms (30.0%)"
        assert page.tooltip(3, 0.65)[0] == "parse" and page.tooltip(3, 0.68) is None
        undo()
        assert page.read("focus") == "Time in all: 200 ms (100.0%)"
        assert page.tooltip(3, 0.65) is None


def test_search_highlights_and_counts_each_stack_once(page, tmp_path):
    page.open(shop_calls(tmp_path))
    for key in "/A":
        page.browser.press(key)
    assert page.read("matches") == "Matched: 200 ms (100.0%)"
    page.browser.press("r")
    assert page.read("matches") == "Matched: 160 ms (80.0%)"
    assert page.is_highlighted(1, 0.9) and page.is_highlighted(3, 0.1)
    assert not page.is_highlighted(1, 0.4)


def test_the_picker_shows_one_thread(page, tmp_path):
    page.open(shop_calls(tmp_path))
    assert page.threads() == ["All threads: 200 ms", "1.1: 100 ms", "1.2: 100 ms"]
    page.read("threads", "focus()")
    for function in ["main", "parse"]:
        page.browser.press("ArrowDown")
        assert page.tooltip(1, 0.99)[:2] == [function, "Total: 100 ms (100.0%)"]


def test_bottom_up_starts_from_own_time(page, tmp_path):
    page.open(shop_calls(tmp_path))
    page.click("bottom-up")
    assert page.tooltip(1, 0.79) == ["parse", "Self: 160 ms (80.0%)"]
    assert page.tooltip(2, 0.19) == ["load", "Through this caller: 40.0 ms (20.0%)"]
    assert page.tooltip(3, 0.19)[0] == page.tooltip(2, 0.29)[0] == "main"
    assert page.tooltip(2, 0.31) is None


def test_a_profile_shows_files_and_each_metric(page):
    path = profile("v3_full")
    seconds = sum(thread["time"] for thread in expected(path)["threads"]) / 1e6
    page.open(path)
    assert page.read("focus") == f"Time in all: {seconds:.2f} s (100.0%)"
    assert page.tooltip(1, 0.01)[:2] == ["<module> (hoard.py)", "/srv/app/hoard.py"]
    page.open(path, metric="cpu")
    assert page.read("focus").startswith("CPU time in all: ")
    page.open(profile("v3_memory"))
    assert page.read("focus").startswith("Memory allocated in all: ")
    assert "MiB" in page.tooltip(1, 0.01)[2]


def test_mixed_inputs_are_grouped_by_process(page, tmp_path):
    page.open(profile("v4_synth_tasks"), shop_calls(tmp_path), NATIVE, "--begin=0.1")
    groups = page.browser.evaluate("[...document.querySelectorAll('optgroup')].map(g => g.label)")
    assert groups[:2] == ["process 4007 (v4_synth_tasks.mojo)", "process 1 (debug.info)"]
    assert len(groups) == 4 and "Whole process: 200 ms" in page.threads()


def test_the_deepest_frame_of_a_recursion_can_be_reached(page, tmp_path):
    page.open(recursion(tmp_path, 50_000))
    page.read("scroller", f"scrollTo(0, {49_900 * ROW_HEIGHT})")
    assert page.tooltip(0, 0.001)[:3] == ["f", "Total: 101 µs (0.2%)", "Self: 1.00 µs (0.0%)"]
    page.browser.click(*page.point(0, 0.001))
    page.read("scroller", "scrollTo(0, 1e7)")
    last_row = page.read("graph", "height") / ROW_HEIGHT - 1
    assert page.tooltip(last_row, 0.005)[1] == "Total: 1.00 µs (0.0%)"
    page.click("bottom-up")
    assert page.tooltip(1, 0.5) == ["f", "Self: 50.0 ms (100.0%)"]


def test_hostile_text_stays_text(page, tmp_path):
    title = "</title></h1><script>window.hacked=1</script>&amp;{{data}}"
    page.open(hostile_calls(tmp_path), hostile_profile(tmp_path), title=title)
    count, names = len(HOSTILE), set()
    for kind in ["", "1"]:
        page.browser.evaluate(f"navigate({{thread: '{kind}'}})")
        names |= {page.tooltip(1, (i + 0.5) / count)[0] for i in range(count)}
    assert len(names) == 2 * count and set(HOSTILE[:5]) <= names
    assert not set(page.path.read_text()) & set(CONTROLS)
    assert f"{HOSTILE[2]}: 1.00 ms" in page.threads()
    page.search("img src")
    page.press("Enter", "ArrowDown")
    assert page.names()[0].startswith(HOSTILE[2]) and page.read("chosen").startswith(HOSTILE[2])
    assert page.browser.evaluate(
        "[document.title, document.querySelector('h1').textContent, 'hacked' in window,"
        " document.scripts.length, document.images.length]"
    ) == [title, title, False, 2, 0]


def test_an_empty_profile_says_so(page):
    page.open(profile("v3_header_only"))
    assert page.read("focus") == "There is nothing to show."


def test_search_takes_a_regular_expression_or_plain_text(page, tmp_path):
    names = ["load", "reload", "save", "operator[]", "c++"]
    calls = (r for i, name in enumerate(names) for r in traces.call(i, 2 * i, 0.001, name))
    page.open(traces.write(tmp_path, calls))
    for text, found in [("^LOAD|ve$", ["load", "save"]), ("r[]", ["operator[]"]), ("c++", ["c++"])]:
        page.search(text)
        assert page.names() == found
    assert page.read("matches").endswith("as plain text: it is not a regular expression")


def test_the_table_sorts_by_each_column_both_ways(page, tmp_path):
    page.open(shop_calls(tmp_path))
    assert page.rows() == [
        ["160 ms (80.0%)", "160 ms (80.0%)", "3", "parse 1 raised"],
        ["20.0 ms (10.0%)", "60.0 ms (30.0%)", "1", "load"],
        ["20.0 ms (10.0%)", "100 ms (50.0%)", "1", "main"],
    ]
    for column, order in [("total", "parse main load"), ("name", "load main parse")]:
        page.click(f"sort-{column}")
        assert page.names() == order.split()
        page.click(f"sort-{column}")
        assert page.names() == order.split()[::-1]


def test_the_table_the_graph_and_the_details_follow_each_other(page, tmp_path):
    page.open(shop_calls(tmp_path))
    page.click("rows", "firstChild.")
    assert page.color(1, 0.9) == page.color(3, 0.1) == CHOSEN_COLOR != page.color(1, 0.4)
    assert page.entries("callers") == [
        ["40.0 ms (20.0%)", "load"],
        ["20.0 ms (10.0%)", "main 1 raised"],
    ]
    page.click("callers", "children[1].")
    assert page.entries("callees") == [["40.0 ms (20.0%)", "parse"]]
    page.click("find")
    assert page.read("focus") == "Time in load: 60.0 ms (30.0%)"
    page.browser.click(*page.point(1, 0.5))
    assert page.read("chosen") == page.cells("[aria-selected=true]")[0][-1] == "main"


def milliseconds(cell):
    number, unit = cell.split()[:2]
    return float(number) * {"ns": 1e-6, "µs": 1e-3, "ms": 1, "s": 1e3}[unit]


@pytest.mark.parametrize("name", ["v3_timeline_wall", "v2_recursion"])
def test_callers_callees_and_lines_equal_sums_of_mojo2austin(page, name):
    """Each stack counts once, however often recursion repeats a call or a line in it."""
    page.open(profile(name))
    stacks = Counter()
    for stack, time_us in mojo2austin_samples(profile(name)):
        stacks[tuple(re.findall(r";([^;]*:[^;:]+):(\d+)(?=;|$)", stack))] += time_us / 1000
    page.read("rows-scroller", "focus()")
    for _ in range(3):
        page.press("ArrowDown")
        file = page.read("details", "children[2].textContent")
        chosen = f"{file}:{page.read('chosen').split(' (')[0]}"
        sums = {"callers": Counter(), "callees": Counter(), "lines": Counter()}
        for frames, time_ms in stacks.items():
            calls = set(pairwise(function for function, _ in frames))
            sums["callers"].update({outer: time_ms for outer, inner in calls if inner == chosen})
            sums["callees"].update({inner: time_ms for outer, inner in calls if outer == chosen})
            sums["lines"].update({n: time_ms for f, n in frames if f == chosen and n != "0"})
        assert sums["lines"]
        for kind, wanted in sums.items():
            shown = {row[-1].split(" (")[0]: milliseconds(row[0]) for row in page.entries(kind)}
            assert shown == pytest.approx(
                {key.split(":")[-1]: ms for key, ms in wanted.items()}, rel=0.006
            )


def test_everything_can_be_done_from_the_keyboard(page, tmp_path):
    page.open(shop_calls(tmp_path))
    page.press("/", "Tab", "ArrowDown", "ArrowDown", "ArrowRight")
    assert page.read("tooltip").startswith("parse\nTotal: 20.0 ms")
    page.press("ArrowLeft", "Enter")
    assert page.read("focus") == "Time in load: 60.0 ms (30.0%)"
    page.press("ArrowUp")
    assert page.read("focus") == "Time in main: 100 ms (50.0%)"
    page.press("Escape", "Tab", "Tab", "Enter", "Tab", "Tab", "Tab", "End")
    assert page.names() == ["parse", "main", "load"] and page.read("chosen") == "load"
    page.press("Tab", "Tab", "Enter")
    assert page.read("chosen") == "main"
    page.press("Enter")
    assert page.read("focus") == "Time in main: 100 ms (50.0%)"


def test_the_url_holds_the_view_and_back_undoes_a_zoom(page, tmp_path):
    def shown():
        return [page.read("focus"), page.read("matches"), page.rows(), page.read("details")]

    page.open(shop_calls(tmp_path))
    page.read("threads", "focus()")
    page.press("ArrowDown")
    page.click("bottom-up")
    page.click("sort-name")
    page.browser.click(*page.point(2, 0.1))
    page.browser.evaluate("history.back()")
    wait_until(lambda: page.read("focus") == "Time in all: 100 ms (100.0%)")
    page.browser.click(*page.point(2, 0.1))
    page.search("a[di]")
    wait_until(lambda: "%5D" in page.browser.evaluate("location.hash"))
    before = shown()
    assert before[0] == "Time in load: 40.0 ms (40.0%)" and len(before[2]) == 2
    page.browser.open(page.path, fragment=page.browser.evaluate("location.hash"))
    assert shown() == before


def test_a_url_of_another_page_shows_the_whole(page, tmp_path):
    page.open(shop_calls(tmp_path))
    fragment = "#thread=9&zoom=999.x&function=absent&sort=-&colors=change&widths=base&view=%"
    page.browser.open(page.path, fragment=fragment)
    assert page.read("focus") == "Time in all: 200 ms (100.0%)" and len(page.rows()) == 3


def flat_profile(directory, functions):
    """A sample for each name and file, all as long, and so drawn in the order of their names."""
    samples = (
        profiles.sample(key, definitions=profiles.frame(key, *function))
        for key, function in enumerate(functions, 1)
    )
    (directory / "flat.mojo").write_bytes(profiles.header() + b"".join(samples))
    return directory / "flat.mojo"


def test_colours_tell_packages_apart_and_own_code_stands_out(page, tmp_path):
    files = [
        "/srv/app/orders.py",
        "/srv/app/.venv/lib/python3.11/site-packages/flask/app.py",
        "C:\\Python312\\Lib\\site-packages\\flask\\ctx.py",
        "/usr/lib/python3/dist-packages/six.py",
        "/usr/lib/python3.11/json/decoder.py",
        "C:\\Python312\\Lib\\os.py",
        "<frozen importlib._bootstrap>",
        "<string>",
    ]
    page.open(flat_profile(tmp_path, zip("abcdefgh", files, strict=True)))
    assert page.legend() == [
        "Your code 12.5%",
        "flask 25.0%",
        "six 12.5%",
        "Standard library 37.5%",
        "Other 12.5%",
    ]
    hues, _, saturations = zip(
        *(
            colorsys.rgb_to_hls(*(c / 255 for c in page.color(1, i / 8 + 0.1)[:3]))
            for i in range(8)
        ),
        strict=True,
    )
    assert saturations[0] > 1.4 * max(saturations[1:])
    assert abs(hues[1] - hues[2]) < 0.05 < abs(hues[1] - hues[3])
    page.read("colors", "focus()")
    page.press("ArrowDown")
    assert page.legend() == ["Python 100.0%"]


def test_namesakes_never_share_a_label(page, tmp_path):
    page.open(
        flat_profile(tmp_path, [("save", f"/a/{app}/models.py") for app in ["orders", "users"]])
    )
    labels = ["save (orders/models.py)", "save (users/models.py)"]
    assert [page.tooltip(1, x)[0] for x in [0.2, 0.7]] == page.names() == labels


def test_a_narrow_box_keeps_the_telling_part_of_a_name(page, tmp_path):
    names = [("f.<locals>.<lambda>", "t.py"), ("<module>", "a.py")]
    page.open(flat_profile(tmp_path, [*names, ("<module>", "b.py")]))
    assert page.browser.evaluate("[0, 1].map(shortLabelOf)") == [
        "f.<locals>.<lambda>",
        "a.py",
    ]


def test_an_input_that_stopped_early_is_said_to(page, tmp_path):
    page.open(shop_calls(tmp_path))
    assert page.read("notices") == ""
    with open(shop_calls(tmp_path), "a") as file:
        file.write("broken\n")
    page.open(tmp_path / "debug.info", *params(strict=True), status=1)
    assert page.read("notices").startswith("Incomplete: ")


def test_callers_are_said_to_be_inferred_only_where_calls_cross(page, tmp_path):
    entry, leave = traces.entry, traces.leave
    crossing = [entry(1, 0, "a"), entry(2, 10, "b"), leave(1, 0.02, "a"), leave(2, 0.03, "b")]
    page.open(traces.write(tmp_path, crossing + traces.call(3, 50, 1, "plain", th="1.2")))
    assert page.read("notices").startswith("Calls cross on thread 1.1, as in async code. Their")
    page.read("threads", "focus()")
    page.press("ArrowDown")
    assert page.names() == ["plain"] and page.read("notices") == ""


def test_the_last_of_many_functions_can_be_reached_with_few_rows_built(page, tmp_path):
    page.open(flat_profile(tmp_path, ((f"f{number:05}", "a.py") for number in range(5000))))
    page.read("rows-scroller", "focus()")
    page.press("End", "Enter")
    assert page.names()[-1] == "f04999 (a.py)" and len(page.rows()) < 20
    assert page.read("focus") == "Time in f04999: 1.00 ms (0.0%)"


def test_the_page_is_the_same_from_frame_ids_and_from_ctf(tmp_path):
    inputs = [profile("v4_synth_tasks"), shop_calls(tmp_path), NATIVE]
    html = view("flamegraph", *inputs)
    assert "shop::order" in html and "log_loop" in html
    assert view("flamegraph", inputs[0], *params(frames="inline"), *inputs[1:]) == html
    assert view("flamegraph", through_ctf(tmp_path, *inputs)) == html
