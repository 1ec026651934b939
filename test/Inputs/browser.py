"""Drives headless Chromium through its DevTools protocol, on a pair of pipes."""

import base64
import contextlib
import functools
import http.server
import json
import os
import signal
import subprocess
import tempfile
import threading

TIMEOUT = 300
FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--window-size=720,620",
    # Containers run tests as root, and have neither a GPU nor much shared memory.
    *["--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage"],
    # It may reach only the test's own server.
    *["--disable-background-networking", "--disable-component-update", "--no-proxy-server"],
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class Page:
    def __init__(self, process):
        self.process, self.session, self.count, self.unread = process, {}, 0, b""
        #: The exceptions that the page's scripts have not caught.
        self.errors = []
        target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", flatten=True, **target)
        self.send("Page.enable")
        self.send("Runtime.enable")

    def receive(self):
        while b"\0" not in self.unread:
            data = self.process.stdout.read(1 << 16)
            assert data, ("Chromium has ended", self.errors)
            self.unread += data
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if message.get("method") == "Runtime.exceptionThrown":
            self.errors.append(message["params"])
        return message

    def send(self, method, **params):
        self.count += 1
        request = {"id": self.count, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != self.count:
            pass
        assert "error" not in message, message
        return message["result"]

    def open(self, url):
        self.send("Page.navigate", url=url)
        while self.receive().get("method") != "Page.loadEventFired":
            pass

    def evaluate(self, expression):
        answer = self.send("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def drag(self, element, points):
        """Holds the mouse down along points, which are fractions of the element with that id."""
        box = self.evaluate(
            f"document.getElementById('{element}').getBoundingClientRect().toJSON()"
        )
        moves = [("mouseMoved", point) for point in points[1:]]
        for kind, (x, y) in [("mousePressed", points[0]), *moves, ("mouseReleased", points[-1])]:
            place = {"x": box["x"] + x * box["width"], "y": box["y"] + y * box["height"]}
            self.send("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)

    def take_screenshot(self):
        return base64.b64decode(self.send("Page.captureScreenshot")["data"])


@contextlib.contextmanager
def open_browser():
    """Yields an empty page. A browser that hangs is ended, which fails the test."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        # Chromium reads descriptor 3, and writes descriptor 4.
        script = 'exec chromium "$@" 3<&0 4>&1 </dev/null >&2'
        with subprocess.Popen(
            ["sh", "-c", script, "sh", *FLAGS, f"--user-data-dir={home}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            env=os.environ | {"HOME": home},
            start_new_session=True,
        ) as process:
            end = functools.partial(os.killpg, process.pid, signal.SIGKILL)
            watchdog = threading.Timer(TIMEOUT, end)
            watchdog.start()
            try:
                yield Page(process)
            finally:
                watchdog.cancel()
                end()


@contextlib.contextmanager
def serve(folder):
    """Yields the URL of a folder's files."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
