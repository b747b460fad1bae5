"""Uses the HTML page as its reader would. conftest.py offers its fixtures to every test."""

import pytest
from browser import chromium
from harness import component, run

ROW_HEIGHT = 20
MATCH_COLOR = [0xE0, 0x7B, 0xF0, 0xFF]
CHOSEN_COLOR = [0x0B, 0x57, 0xD0, 0xFF]


class Page:
    """A place in the graph is a row and a fraction of the width."""

    def __init__(self, browser, path):
        self.browser, self.path = browser, path

    def open(self, *inputs, sink="flamegraph", status=0, **values):
        self.path.unlink(missing_ok=True)
        run(*inputs, *component(f"sink.calls.{sink}", path=self.path, **values), status=status)
        self.browser.open(self.path)

    def press(self, *keys):
        for key in keys:
            self.browser.press(key)

    def search(self, text):
        self.read("scroller", "focus()")
        self.press("/", *text)

    def cells(self, selector):
        """The texts of the children of each element that a selector finds."""
        found = f"[...document.querySelectorAll('{selector}')]"
        return self.browser.evaluate(f"{found}.map(e => [...e.children].map(c => c.textContent))")

    def rows(self):
        return self.cells("#rows > *")

    def names(self):
        words = "document.querySelectorAll('#rows .words')"
        return self.browser.evaluate(f"[...{words}].map(e => e.textContent)")

    def entries(self, element):
        """The rows of the list of callers, callees or lines."""
        return self.cells(f"#{element} > .entry:not(h3)")

    def legend(self):
        return self.read("legend", "innerText").split("\n")[1:]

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
        pixel = self.read("graph", f"getContext('2d').getImageData({x}, {y}, 1, 1).data.join()")
        return [int(channel) for channel in pixel.split(",")]

    def is_highlighted(self, row, fraction):
        return self.color(row, fraction) == MATCH_COLOR

    def click(self, element, child=""):
        area = self.read(element, f"{child}getBoundingClientRect().toJSON()")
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
