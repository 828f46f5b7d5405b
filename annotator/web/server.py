"""Serve the app with waitress."""

import ctypes
import logging
import platform
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from flask import Flask
from waitress.server import create_server

from annotator.actions.transfer.uploads import LARGEST_UPLOAD
from annotator.domain.errors import BadInput

_THREADS = 16
# Each browser keeps several open.
_CONNECTIONS = 900
_M_ARENA_MAX = -8  # from glibc's malloc.h


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=1024
        )
    except OSError as error:
        raise BadInput(
            f"Cannot listen on {host}:{port} ({error.strerror}). Choose another with -p or --host."
        ) from error


class Server:
    def __init__(self, app: Flask, listener: socket.socket) -> None:
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        if platform.libc_ver()[0] == "glibc":
            # Python's threads take turns anyway, and with a heap each they would all keep what they once needed.
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
        self._waitress: Any = create_server(
            app,
            sockets=[listener],
            threads=_THREADS,
            connection_limit=_CONNECTIONS,
            # A body that says that it is larger is not even received.
            max_request_body_size=LARGEST_UPLOAD,
            # What a slow client has not read waits in a temporary file, and holds no thread and no transaction.
            outbuf_high_watermark=2**50,
            asyncore_use_poll=True,
            # proxy.py decides what to believe of them.
            clear_untrusted_proxy_headers=False,
            ident="annotator",
        )
        self._spare = 0
        self._resizing = threading.Lock()
        app.extensions["spare_thread"] = self._spare_thread

    def start(self) -> None:
        threading.Thread(target=self._waitress.run, name="server", daemon=True).start()

    def stop_accepting(self) -> None:
        self._waitress.accepting = False

    @property
    def is_idle(self) -> bool:
        channels = list(self._waitress.active_channels.values())
        return not any(channel.requests or channel.total_outbufs_len for channel in channels)

    @contextmanager
    def _spare_thread(self) -> Iterator[None]:
        self._resize(1)
        try:
            yield
        finally:
            self._resize(-1)

    def _resize(self, change: int) -> None:
        with self._resizing:
            self._spare += change
            self._waitress.task_dispatcher.set_thread_count(_THREADS + self._spare)
