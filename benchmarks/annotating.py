"""Label items over HTTP with the requests that the page sends."""

import html
import re
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from statistics import median, quantiles
from typing import Any
from urllib.parse import urljoin

import requests

from benchmarks.workload import LABELS


class Annotator:
    def __init__(self, url: str, name: str) -> None:
        self._url = url
        self._session = requests.Session()
        self._session.trust_env = False
        token = _token(self._session.get(f"{url}/register").text)
        started = time.perf_counter()
        form = {"name": name, "password": "a long password", "csrf_token": token}
        self._page = self._desk = self._session.post(f"{url}/register", data=form).text
        self.seconds_to_first_item = time.perf_counter() - started
        self._session.headers.update({"HX-Request": "true", "X-CSRFToken": _token(self._page)})

    def save(self, number: int, move: str) -> float:
        """Seconds until the answer is stored and the running κ, or the next item, is back."""
        action = html.unescape(re.findall(r'action="(/annotate[^"]+)"', self._desk)[0])
        started = time.perf_counter()
        response = self._session.post(self._url + action, data={"answer:quality": LABELS[number % 2], "move": move})
        seconds = time.perf_counter() - started
        response.raise_for_status()
        assert "κ" in response.text
        if move != "stay":
            self._desk = response.text
        return seconds

    def first_page(self) -> tuple[int, int]:
        return page_weight(self._session, self._url, self._page)


def page_weight(session: requests.Session, url: str, page: str) -> tuple[int, int]:
    """Bytes and requests for the page and what it loads from its own server, with nothing cached or compressed."""
    waiting = [urljoin(url, path) for path in re.findall(r'(?:src|href)="(/static/[^"]+)"', page)]
    sizes = {}
    while waiting:
        address = waiting.pop()
        response = session.get(address)
        sizes[address] = len(response.content)
        imports = (urljoin(address, path) for path in re.findall(r'(?:from|import) "(\.[^"]+)"', response.text))
        waiting += [each for each in imports if each not in sizes]
    return len(page.encode()) + sum(sizes.values()), 1 + len(sizes)


def crowd(annotators: Sequence[Any], seconds: float) -> tuple[float, float]:
    """Everyone saves and moves on without a pause. Returns the saves a second, and the 95th percentile's seconds."""
    started = time.perf_counter()

    def work(annotator: Any) -> list[float]:
        taken = []
        while time.perf_counter() < started + seconds:
            taken.append(annotator.save(len(taken), "unlabelled"))
        return taken

    with ThreadPoolExecutor(len(annotators)) as pool:
        taken = [each for some in pool.map(work, annotators) for each in some]
    return len(taken) / (time.perf_counter() - started), quantiles(taken, n=20)[-1]


def spread(seconds: list[float]) -> str:
    return f"{median(seconds) * 1000:.1f} ms (p95 {quantiles(seconds, n=20)[-1] * 1000:.1f})"


def _token(page: str) -> str:
    return re.findall(r'name="csrf-token" content="([^"]+)"', page)[0]
