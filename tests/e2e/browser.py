"""Drives headless Chromium through its DevTools pipe, with real mouse and key events."""

import base64
import json
import os
import select
import shutil
import signal
import subprocess
from contextlib import contextmanager

import pytest
from harness import TIMEOUT

# Chromium reads commands on descriptor 3 and answers on 4.
LAUNCHER = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh"]
OPTIONS = [
    "--headless",
    "--remote-debugging-pipe",
    # The sandbox needs privileges that containers and root lack.
    "--no-sandbox",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]

# The browser's own controls go by these, and not by a key's name.
KEY_CODES = {"Tab": 9, "Enter": 13, " ": 32, "ArrowUp": 38, "ArrowDown": 40}


class Browser:
    def __init__(self, process):
        self.process, self.pending, self.count, self.events = process, b"", 0, []
        self.session = {}
        target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", flatten=True, **target)
        for domain in ["Page", "Runtime", "Log", "Network"]:
            self.send(f"{domain}.enable")

    def receive(self):
        while b"\0" not in self.pending:
            assert select.select([self.process.stdout], [], [], TIMEOUT)[0], "Chromium is silent"
            chunk = os.read(self.process.stdout.fileno(), 1 << 20)
            assert chunk, "Chromium ended"
            self.pending += chunk
        text, self.pending = self.pending.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def send(self, method, **params):
        self.count += 1
        message = {"id": self.count, "method": method, "params": params} | self.session
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        while (answer := self.receive()).get("id") != self.count:
            pass
        assert "error" not in answer, answer
        return answer["result"]

    def happened(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, path, width=1000, height=600, fragment=""):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.send("Emulation.setDeviceMetricsOverride", **size)
        # A change of the fragment alone would load nothing.
        for url in ["about:blank", path.as_uri() + fragment] if fragment else [path.as_uri()]:
            self.events.clear()
            self.send("Page.navigate", url=url)
            while not self.happened("Page.loadEventFired"):
                self.receive()

    def evaluate(self, expression):
        """The value of an expression, once the page has been drawn."""
        script = f"new Promise(requestAnimationFrame).then(() => {expression})"
        answer = self.send(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def move(self, x, y):
        self.send("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)

    def click(self, x, y):
        for kind in ["mousePressed", "mouseReleased"]:
            self.send("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def press(self, key):
        code = KEY_CODES.get(key, 0)
        text = {"text": key} if len(key) == 1 else {"text": "\r"} if key == "Enter" else {}
        for kind in ["keyDown", "keyUp"]:
            self.send(
                "Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=code, **text
            )

    def screenshot(self):
        return base64.b64decode(self.send("Page.captureScreenshot")["data"])


@contextmanager
def chromium(directory):
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        pytest.skip("chromium is not installed")
    process = subprocess.Popen(
        [*LAUNCHER, program, *OPTIONS, f"--user-data-dir={directory}"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"HOME": str(directory)},
        start_new_session=True,
    )
    try:
        yield Browser(process)
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
