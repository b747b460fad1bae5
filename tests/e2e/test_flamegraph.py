import pytest
from browser import chromium
from harness import component, expected, params, run
from views import (
    CONTROLS,
    HOSTILE,
    NATIVE,
    hostile_calls,
    hostile_profile,
    profile,
    recursion,
    shop_calls,
    through_ctf,
    view,
)

ROW_HEIGHT = 20
MATCH_COLOR = [0xE0, 0x7B, 0xF0, 0xFF]
ARROW_DOWN = 40


class Page:
    """A place in the graph is a row and a fraction of the width."""

    def __init__(self, browser, path):
        self.browser, self.path = browser, path

    def open(self, *inputs, **values):
        run(*inputs, *component("sink.calls.flamegraph", path=self.path, overwrite=True, **values))
        self.browser.open(self.path)

    def read(self, element, member="textContent"):
        return self.browser.evaluate(f"document.getElementById('{element}').{member}")

    def point(self, row, fraction):
        area = self.read("graph", "getBoundingClientRect().toJSON()")
        return area["x"] + fraction * area["width"], area["y"] + (row + 0.5) * ROW_HEIGHT

    def tooltip(self, row, fraction):
        self.browser.move(*self.point(row, fraction))
        return None if self.read("tooltip", "hidden") else self.read("tooltip").split("\n")

    def color(self, row, fraction):
        x, y = fraction * self.read("graph", "width"), row * ROW_HEIGHT + 1
        return self.read("graph", f"getContext('2d').getImageData({x}, {y}, 1, 1).data.join()")

    def is_highlighted(self, row, fraction):
        return self.color(row, fraction) == ",".join(map(str, MATCH_COLOR))

    def click(self, element):
        area = self.read(element, "getBoundingClientRect().toJSON()")
        self.browser.click(area["x"] + area["width"] / 2, area["y"] + area["height"] / 2)

    def threads(self):
        return self.read("threads", "innerText").split("\n")


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("chromium")) as started:
        yield started


@pytest.fixture
def page(browser, tmp_path):
    path = tmp_path / "graph.html"
    yield Page(browser, path)
    (tmp_path / "screenshot.png").write_bytes(browser.screenshot())
    assert browser.happened("Runtime.exceptionThrown") == []
    assert [
        log for log in browser.happened("Log.entryAdded") if log["entry"]["level"] == "error"
    ] == []
    requests = browser.happened("Network.requestWillBeSent")
    assert [sent["request"]["url"] for sent in requests] == [path.as_uri()]


def test_widths_and_tooltips_follow_the_time(page, tmp_path):
    page.open(shop_calls(tmp_path))
    assert page.browser.evaluate("document.title") == "debug.info"
    assert page.tooltip(0, 0.5) == ["all", "Total: 200 ms (100.0%)", "Self: 0 ns (0.0%)"]
    assert page.tooltip(1, 0.49) == ["main", "Total: 100 ms (50.0%)", "Self: 20.0 ms (10.0%)"]
    assert page.tooltip(1, 0.51)[0] == "parse"
    assert [page.tooltip(2, x)[0] for x in [0.01, 0.29, 0.31, 0.39]] == ["load"] * 2 + ["parse"] * 2
    assert page.tooltip(2, 0.41) is None and page.color(2, 0.41) == "0,0,0,0"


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
        page.browser.press("ArrowDown", ARROW_DOWN)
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
    assert page.tooltip(1, 0.01)[:2] == ["<module>", "/srv/app/hoard.py"]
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
    assert page.tooltip(0, 0.001) == ["f", "Total: 101 µs (0.2%)", "Self: 1.00 µs (0.0%)"]
    page.browser.click(*page.point(0, 0.001))
    page.read("scroller", "scrollTo(0, 1e7)")
    last_row = page.read("graph", "height") / ROW_HEIGHT - 1
    assert page.tooltip(last_row, 0.005)[1] == "Total: 1.00 µs (0.0%)"
    page.click("bottom-up")
    assert page.tooltip(1, 0.5) == ["f", "Self: 50.0 ms (100.0%)"]


def test_hostile_text_stays_text(page, tmp_path):
    title = "</title></h1><script>window.hacked=1</script>&amp;{{data}}"
    page.open(hostile_calls(tmp_path), hostile_profile(tmp_path), title=title)
    count = 2 * len(HOSTILE)
    names = {page.tooltip(1, (i + 0.5) / count)[0] for i in range(count)}
    assert len(names) == len(HOSTILE) and set(HOSTILE[:5]) <= names
    assert not set(page.path.read_text()) & set(CONTROLS)
    assert f"{HOSTILE[2]}: 1.00 ms" in page.threads()
    assert page.browser.evaluate(
        "[document.title, document.querySelector('h1').textContent, 'hacked' in window,"
        " document.scripts.length, document.images.length]"
    ) == [title, title, False, 2, 0]


def test_an_empty_profile_says_so(page):
    page.open(profile("v3_header_only"))
    assert page.read("focus") == "There is nothing to show."


def test_the_page_is_the_same_from_frame_ids_and_from_ctf(tmp_path):
    inputs = [profile("v4_synth_tasks"), shop_calls(tmp_path), NATIVE]
    html = view("flamegraph", *inputs)
    assert "shop::order" in html and "log_loop" in html
    assert view("flamegraph", inputs[0], *params(frames="ids"), *inputs[1:]) == html
    assert view("flamegraph", through_ctf(tmp_path, *inputs)) == html
