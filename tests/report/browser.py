"""Headless Chromium and Firefox, each through its own remote protocol, with no driver."""

import json
import os
import re
import subprocess

from websockets.sync.client import connect

CHROMIUM_FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--remote-debugging-pipe"),
]
FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,  # it then looks up no update, list or telemetry server
    "network.connectivity-service.enabled": False,
    "network.captive-portal-service.enabled": False,
    "dom.events.testing.asyncClipboard": True,
    "dom.ipc.processPrelaunch.enabled": False,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
    "pdfjs.disabled": True,
}


class Browser:
    """One page. `events` holds all that it has reported since `open`."""

    def __init__(self):
        self._sent, self._envelope, self.events = 0, {}, []

    def call(self, method, **params):
        self._sent += 1
        self._send(json.dumps({"id": self._sent, "method": method, "params": params, **self._envelope}))
        while (answer := json.loads(self._receive())).get("id") != self._sent:
            self.events.append(answer)
        assert "error" not in answer, answer
        return answer["result"]

    def reported(self, *methods):
        return [event["params"] for event in self.events if event.get("method") in methods]

    def wait_for(self, method):
        while not self.reported(method):
            self.events.append(json.loads(self._receive()))

    def open(self, path, width, height=900, fragment=""):
        self._go("about:blank")
        self._resize(width, height)
        self.events.clear()
        self._go(path.as_uri() + fragment)
        self.settle()

    def evaluate(self, expression):
        """Its value, which may be a promise of anything that JSON holds."""
        return json.loads(self._evaluate(f"(async () => JSON.stringify((await ({expression})) ?? null))()"))

    def settle(self):
        """Wait until the page has handled its scroll and resize events."""
        self.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def click(self, selector):
        """With the mouse, so that the page may use the clipboard and start a download."""
        element = f"document.querySelector({json.dumps(selector)})"
        self.evaluate(f"{element}.scrollIntoView({{block: 'center'}})")
        self.settle()
        box = self.evaluate(f"{element}.getClientRects()[0]")
        self.point(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, press=True)
        self.settle()

    def fill(self, selector, words):
        box = f"Object.assign(document.querySelector({json.dumps(selector)}), {{value: {json.dumps(words)}}})"
        self.evaluate(f"{box}.dispatchEvent(new Event('input', {{bubbles: true}}))")


class Chromium(Browser):
    def __init__(self, program, profile, downloads):
        super().__init__()
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        # Chromium reads its commands from descriptor 3 and answers on 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", program, *CHROMIUM_FLAGS]
        self._process = subprocess.Popen(
            [*command, *as_root, f"--user-data-dir={profile}", "about:blank"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._unread = b""
        self.call("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(downloads))
        self.call("Browser.grantPermissions", permissions=["clipboardReadWrite", "clipboardSanitizedWrite"])
        target = self.call("Target.createTarget", url="about:blank")
        self._envelope = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def _send(self, message):
        self._process.stdin.write(message.encode() + b"\0")
        self._process.stdin.flush()

    def _receive(self):
        while b"\0" not in self._unread:
            chunk = self._process.stdout.read1(1 << 20)
            assert chunk, "Chromium has quit"
            self._unread += chunk
        message, _, self._unread = self._unread.partition(b"\0")
        return message

    def _resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)

    def _go(self, url):
        self.events.clear()
        self.call("Page.navigate", url=url)
        self.wait_for("Page.loadEventFired")

    def _evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"]["value"]

    def point(self, x, y, press=False):
        self.call("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)
        for kind in ("mousePressed", "mouseReleased") if press else ():
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def complaints(self):
        return self.reported("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded")

    def requests(self):
        return [event["request"]["url"] for event in self.reported("Network.requestWillBeSent")]

    def close(self):
        self._process.stdin.close()
        self._process.wait(timeout=30)
        self._process.stdout.close()


class Firefox(Browser):
    """By WebDriver BiDi, on a port of the loopback interface that Firefox picks."""

    def __init__(self, program, profile, downloads):
        super().__init__()
        preferences = FIREFOX_PREFERENCES | {"browser.download.dir": str(downloads)}
        lines = (
            f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items()
        )
        (profile / "user.js").write_text("".join(lines))
        self._process = subprocess.Popen(
            [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | {"HOME": str(profile)},
        )
        address = next(found[0] for line in self._process.stderr if (found := re.search(r"ws://\S+", line)))
        self._socket = connect(f"{address}/session", proxy=None, max_size=None, open_timeout=120)
        self.call("session.new", capabilities={})
        self._page = self.call("browsingContext.getTree")["contexts"][0]["context"]
        self.call("session.subscribe", events=["log.entryAdded", "network.beforeRequestSent"])

    def _send(self, message):
        self._socket.send(message)

    def _receive(self):
        return self._socket.recv(timeout=120)

    def _resize(self, width, height):
        self.call(
            "browsingContext.setViewport", context=self._page, viewport={"width": width, "height": height}
        )

    def _go(self, url):
        self.call("browsingContext.navigate", context=self._page, url=url, wait="complete")

    def _evaluate(self, expression):
        answer = self.call(
            "script.evaluate", expression=expression, target={"context": self._page}, awaitPromise=True
        )
        assert answer["type"] == "success", answer
        return answer["result"]["value"]

    def point(self, x, y, press=False):
        steps = [{"type": "pointerMove", "x": round(x), "y": round(y)}]
        steps += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp") if press]
        self.call(
            "input.performActions",
            context=self._page,
            actions=[{"type": "pointer", "id": "mouse", "actions": steps}],
        )

    def complaints(self):
        return self.reported("log.entryAdded")

    def requests(self):
        return [event["request"]["url"] for event in self.reported("network.beforeRequestSent")]

    def close(self):
        self._socket.close()
        self._process.terminate()
        self._process.wait(timeout=30)
        self._process.stderr.close()
