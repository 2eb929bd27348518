"""Headless Chromium, driven through chromedriver on the loopback interface."""

import json
import os
import re
import shutil
import subprocess
from base64 import b64decode
from contextlib import contextmanager
from http.client import HTTPConnection

FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--window-size=1400,1100"),
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]
TAB, ENTER, RIGHT, DOWN = "\ue004", "\ue007", "\ue014", "\ue015"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
DRIVER = shutil.which("chromedriver")


class Browser:
    def __init__(self, port):
        self.port, self.session = port, "/session"
        options = {"goog:chromeOptions": {"binary": CHROMIUM, "args": FLAGS}}
        self.session += "/" + self.call("", capabilities={"alwaysMatch": options})["sessionId"]

    def call(self, path, method="POST", **body):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request(method, self.session + path, json.dumps(body) if method == "POST" else None)
            response = connection.getresponse()
            value = json.load(response)["value"]
        finally:
            connection.close()
        assert response.status == 200, value
        return value

    def open(self, path):
        self.call("/url", url=path.as_uri())

    def run(self, script, *arguments):
        return self.call("/execute/sync", script=script, args=arguments)

    def texts(self, selector):
        return self.run(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector
        )

    def click(self, selector):
        (found,) = self.call("/element", using="css selector", value=selector).values()
        self.call(f"/element/{found}/click")

    def press(self, *keys):
        actions = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.call("/actions", actions=[{"type": "key", "id": "keys", "actions": actions}])

    def errors(self):
        return [
            entry["message"] for entry in self.call("/se/log", type="browser") if entry["level"] == "SEVERE"
        ]

    def screenshot(self, path):
        path.write_bytes(b64decode(self.call("/screenshot", "GET")))


@contextmanager
def chromium():
    with subprocess.Popen([DRIVER, "--port=0"], stdout=subprocess.PIPE, text=True) as driver:
        try:
            started = (re.search(r"successfully on port (\d+)", line) for line in driver.stdout)
            browser = Browser(int(next(filter(None, started))[1]))
            try:
                yield browser
            finally:
                browser.call("", "DELETE")
        finally:
            driver.terminate()
