"""Send requests to one URL over kept connections.

requests works out the proxy, the certificates and any password in the URL, once. The calls then go straight to its
urllib3 pool, which takes less than half the time.
"""

import threading
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import requests
from requests.adapters import HTTPAdapter
from urllib3 import HTTPConnectionPool, Timeout, exceptions
from urllib3.util import wait_for_read

from annotator.domain.concurrency import MOST_CONCURRENCY
from annotator.outbound.provider import ProviderError

LARGEST_ANSWER = 10_000_000  # bytes
_CONNECT_SECONDS = 5
_PIECE_BYTES = 65_536
_waiting = threading.local()


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


class _Patient:
    """Waits for an answer for as long as the caller keeps saying, which a socket's timeout cannot."""

    sock: Any

    def getresponse(self) -> Any:
        while not wait_for_read(self.sock, max(_waiting.seconds_left(), 0)):
            if _waiting.seconds_left() <= 0:
                raise TimeoutError
        return super().getresponse()  # type: ignore[misc]


class Transport:
    def __init__(self, url: str, address: str, timeout: float) -> None:
        """`address` stands for the URL in messages."""
        self._address, self._timeout = address, timeout
        self._timeouts = Timeout(connect=_CONNECT_SECONDS, read=timeout)
        try:
            request = requests.Request("POST", url).prepare()
            settings: Any = requests.Session().merge_environment_settings(url, {}, None, None, None)
            adapter: Any = HTTPAdapter(pool_maxsize=MOST_CONCURRENCY)
            pool: Any = adapter.get_connection_with_tls_context(request, settings["verify"], settings["proxies"])
            adapter.cert_verify(pool, url, settings["verify"], None)
        except (OSError, ValueError) as error:
            raise ProviderError(
                f"{address} cannot be called. Check it, and any proxy or CA variables.", "fatal"
            ) from error
        pool.ConnectionCls = type("PatientConnection", (_Patient, pool.ConnectionCls), {})
        self._pool: HTTPConnectionPool = pool
        self._target = adapter.request_url(request, settings["proxies"])
        self._headers = {"Content-Type": "application/json", "User-Agent": "annotator"}
        if password := request.headers.get("Authorization"):
            self._headers["Authorization"] = str(password)

    def send(self, body: bytes | None, headers: Mapping[str, str], seconds_left: Callable[[], float]) -> Response:
        """Posts the body, or without one gets the URL. Redirects are not followed: they would carry the key away."""
        _waiting.seconds_left = seconds_left
        try:
            answer = self._pool.urlopen(
                "POST" if body else "GET",
                self._target,
                body,
                {**self._headers, **headers},
                retries=False,
                redirect=False,
                assert_same_host=False,
                timeout=self._timeouts,
                preload_content=False,
            )
            content = bytearray()
            while len(content) <= LARGEST_ANSWER and (piece := answer.read1(_PIECE_BYTES)):
                content += piece
                # A server can keep a connection alive with spaces for ever.
                if not answer.closed and seconds_left() <= 0:
                    answer.close()
                    raise exceptions.ReadTimeoutError(self._pool, self._target, "too slow")
        except exceptions.HTTPError as error:
            raise self._fault(error) from error
        if len(content) > LARGEST_ANSWER:
            answer.close()
            raise ProviderError(f"{self._address} sent more than {LARGEST_ANSWER // 10**6} MB.", "rejected")
        return Response(answer.status, answer.headers, bytes(content))

    def _fault(self, error: exceptions.HTTPError) -> ProviderError:
        address = self._address
        if isinstance(error, exceptions.ReadTimeoutError):
            return ProviderError(
                f"{address} gave no answer in {self._timeout:g} seconds. Raise ai_config.timeout.",
                "passing",
                is_timeout=True,
            )
        if isinstance(error, exceptions.SSLError):
            remedy = "Check http or https in base_url, or name your own authority in REQUESTS_CA_BUNDLE."
            return ProviderError(f"There is no secure connection to {address} ({error}). {remedy}", "unreachable")
        if isinstance(error, exceptions.ConnectTimeoutError | exceptions.ProxyError):
            return ProviderError(
                f"Nothing answers at {address}. Start the server, or correct its base_url.", "unreachable"
            )
        return ProviderError(f"The connection to {address} broke off.", "passing")
