"""Runs private LTTng daemons. A test file gets the fixtures with `pytest_plugins = ["lttng"]`.

LTTNG_HOME keeps a session daemon apart from the user's own. Root's daemon ignores it, so under
root the daemons and the `lttng` command take another user id and keep only root's access to files.

PYTEST_DONT_REWRITE, since a test file imports this one before pytest can.
"""

import contextlib
import itertools
import os
import re
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest
from waiting import wait_until

TIMEOUT = 120
EVENTS = "ouroboros:*"
# The lttng command prefers root's daemon for members of this group, so name one that has none.
NO_GROUP = "--group=babelcall-no-such-group"
NOT_ROOT = (
    ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "--securebits=+no_setuid_fixup"]
    + ["--inh-caps=+dac_override", "--ambient-caps=+dac_override"]
    if os.geteuid() == 0
    else []
)


def free_ports(count):
    with contextlib.ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [each.getsockname()[1] for each in sockets]


@contextlib.contextmanager
def running(command, **options):
    """A process that is stopped, by its id, when the block ends."""
    with subprocess.Popen([str(word) for word in command], **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(TIMEOUT)
            except subprocess.TimeoutExpired:
                process.kill()


@contextlib.contextmanager
def daemon(command, home, is_ready):
    log = home / f"{command[0]}.log"
    env = dict(os.environ, LTTNG_HOME=str(home))
    with (
        log.open("w") as output,
        running([*NOT_ROOT, *command, NO_GROUP], env=env, stdout=output, stderr=output) as process,
    ):
        wait_until(lambda: process.poll() is not None or is_ready(), f"{command[0]} started")
        if process.poll() is not None:
            raise RuntimeError(f"{command[0]} failed: {log.read_text()}")
        yield


class Recording:
    """What LTTng calls a recording session."""

    def __init__(self, owner, name, path):
        self.owner = owner
        self.name = name
        self.path = path

    def start(self):
        self.owner.lttng("start", self.name)

    def stop(self):
        self.owner.lttng("stop", self.name)

    def snapshot(self):
        self.owner.lttng("snapshot", "record", f"--session={self.name}")


class SessionDaemon:
    def __init__(self, home):
        self.home = home
        self.names = (f"calls-{number}" for number in itertools.count(1))

    def environment(self, **extra):
        """A program in this environment registers with this daemon before its main() starts."""
        return (
            dict(os.environ, LTTNG_HOME=str(self.home), LTTNG_UST_REGISTER_TIMEOUT="-1")
            | {"LTTNG_UST_ALLOW_BLOCKING": "1"}
            | extra
        )

    def lttng(self, *args, check=True):
        command = [*NOT_ROOT, "lttng", "--no-sessiond", NO_GROUP, *map(str, args)]
        result = subprocess.run(
            command, env=self.environment(), capture_output=True, text=True, timeout=TIMEOUT
        )
        if check and result.returncode != 0:
            raise RuntimeError(f"lttng {args[0]} failed: {result.stderr}")
        return result

    @contextlib.contextmanager
    def recording(
        self,
        path=None,
        mode=(),
        channel=("--blocking-timeout=inf",),
        events=(EVENTS,),
        start=True,
        name=None,
    ):
        """By default it loses no event. Its trace is complete once the block has ended."""
        name = name or next(self.names)
        self.lttng("create", name, *mode, *([f"--output={path}"] if path else []))
        try:
            where = ["--userspace", f"--session={name}"]
            self.lttng("enable-channel", *where, *channel, "calls")
            self.lttng("enable-event", *where, "--channel=calls", *events)
            recording = Recording(self, name, path)
            if start:
                recording.start()
            yield recording
        finally:
            self.lttng("destroy", name)

    def run(self, *command, env=None, **options):
        """Runs a traced program to its end, and returns its output."""
        return subprocess.run(
            [str(word) for word in command],
            env=self.environment(**(env or {})),
            stdout=subprocess.PIPE,
            text=True,
            check=True,
            timeout=TIMEOUT,
            **options,
        ).stdout

    def start(self, *command, env=None):
        """Runs a traced program for the length of a block, with pipes to and from it."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        return running(command, env=self.environment(**(env or {})), **pipes)


class RelayDaemon:
    def __init__(self, path):
        self.path = path
        self.control_port, self.data_port, self.live_port = free_ports(3)

    def live_mode(self):
        """The `mode` of a recording that streams here."""
        return ["--live=50000", f"--set-url=net://127.0.0.1:{self.control_port}:{self.data_port}"]

    def url(self, recording):
        return f"net://127.0.0.1:{self.live_port}/host/{socket.gethostname()}/{recording.name}"

    def readers(self):
        """How many readers are attached to its recordings."""
        command = ["babeltrace2", "--input-format=lttng-live", f"net://127.0.0.1:{self.live_port}"]
        listing = subprocess.check_output(command, text=True, timeout=TIMEOUT)
        return sum(map(int, re.findall(r"(\d+) client", listing)))

    def is_listening(self):
        return all(map(is_listening, (self.control_port, self.data_port, self.live_port)))


def is_listening(port):
    """Asks the kernel, since a trial connection would count as a client."""
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
    return any(row[1].endswith(f":{port:04X}") and row[3] == "0A" for row in rows)


@contextlib.contextmanager
def private_home():
    # Not under pytest's folder: the path of a Unix socket holds only 107 bytes.
    with tempfile.TemporaryDirectory(prefix="lttng-", dir="/tmp") as folder:
        yield Path(folder)


@contextlib.contextmanager
def session_daemon():
    with private_home() as home:
        owner = SessionDaemon(home)
        (home / "none").mkdir()
        command = ["lttng-sessiond", "--no-kernel", f"--load={home / 'none'}"]
        command.append(f"--agent-tcp-port={free_ports(1)[0]}")
        with daemon(command, home, lambda: owner.lttng("list", check=False).returncode == 0):
            yield owner


@contextlib.contextmanager
def relay_daemon(path):
    relay = RelayDaemon(path)
    command = [
        "lttng-relayd",
        f"--control-port=tcp://127.0.0.1:{relay.control_port}",
        f"--data-port=tcp://127.0.0.1:{relay.data_port}",
        f"--live-port=tcp://127.0.0.1:{relay.live_port}",
        f"--output={path}",
    ]
    with private_home() as home, daemon(command, home, relay.is_listening):
        yield relay


def tell(stepper, command):
    """Has tests/provider/programs/stepper.c obey a command. Returns the id of its process."""
    if command:
        stepper.stdin.write(command + "\n")
        stepper.stdin.flush()
    return int(stepper.stdout.readline())


@pytest.fixture(scope="module")
def sessiond():
    with session_daemon() as owner:
        yield owner


@pytest.fixture
def relayd(tmp_path):
    with relay_daemon(tmp_path / "relayed") as relay:
        yield relay
