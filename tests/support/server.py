"""The real server in a process of its own, and clients that use it as a browser or a script would."""

import re
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import requests

ROOT = Path(__file__).parents[2]
PASSWORD = "a long password"


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Client(requests.Session):
    """Takes paths, and keeps the latest CSRF token as a page would."""

    def __init__(self, url):
        super().__init__()
        self.url = url
        self.token = None

    def request(self, method, path, **options):
        response = super().request(method, self.url + path, timeout=120, **options)
        if found := re.search(r'name="csrf-token" content="([^"]+)"', response.text):
            self.token = found[1]
        return response

    def submit(self, path, fields=None, **options):
        if self.token is None:
            self.get("/login")
        return self.post(path, data={"csrf_token": self.token, **(fields or {})}, **options)

    def item(self):
        """The id of the item that /annotate shows, or None at the end."""
        found = re.search(r'data-item="([^"]+)"', self.get("/annotate").text)
        return found and found[1]

    def label(self, label, **more):
        """Answer the item that is shown, move on, and return its id."""
        if key := self.item():
            form = {"answer:quality": label, "move": "unlabelled", **more}
            self.submit(f"/annotate?item={key}", form).raise_for_status()
        return key


class Server:
    def __init__(self, *arguments, key_file):
        self._arguments = list(map(str, arguments))
        self._key_file = key_file
        self.port = 0
        self.start()

    def start(self):
        """A restart keeps the port."""
        self._log = tempfile.NamedTemporaryFile("r", encoding="utf-8")  # noqa: SIM115
        command = [sys.executable, ROOT / "run.py", *self._arguments, "-p", str(self.port)]
        with Path(self._log.name).open("a") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, stdin=subprocess.DEVNULL)
        wait_until(lambda: "Serving" in self.output or self.process.poll() is not None)
        assert self.process.poll() is None, self.output
        self.port = int(re.search(r"Serving .* at http://\S+:(\d+)", self.output)[1])
        self.url = f"http://127.0.0.1:{self.port}"
        assert Client(self.url).get("/healthz").status_code == 200

    def kill(self):
        self.process.kill()
        self.process.wait()

    @property
    def output(self):
        return Path(self._log.name).read_text(encoding="utf-8")

    @property
    def admin_link(self):
        return re.search(r"/join/\S+", self.output)[0]

    def stranger(self):
        return Client(self.url)

    def api(self):
        client = Client(self.url)
        client.headers["X-API-Key"] = self._key_file.read_text().strip()
        return client

    def annotator(self, name="ann1"):
        return self._joined("/register", name)

    def admin(self, name="admin1"):
        return self._joined(self.admin_link, name)

    def _joined(self, path, name):
        client = Client(self.url)
        client.headers["Accept"] = "text/html"
        response = client.submit(path, {"name": name, "password": PASSWORD})
        assert response.status_code == 200, response.text
        return client
