"""Serve the app with waitress."""

import ctypes
import logging
import platform
import socket

from flask import Flask
from waitress.server import BaseWSGIServer, MultiSocketServer, create_server

from annotator.actions.transfer.uploads import LARGEST_UPLOAD
from annotator.domain.errors import BadInput

# A request that waits for a run holds a thread, and each browser keeps connections open.
_THREADS = 16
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


def make_server(app: Flask, listener: socket.socket) -> BaseWSGIServer | MultiSocketServer:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    if platform.libc_ver()[0] == "glibc":
        # Python's threads take turns anyway, and with a heap each they would all keep what they once needed.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    return create_server(
        app,
        sockets=[listener],
        threads=_THREADS,
        connection_limit=_CONNECTIONS,
        # A body that says that it is larger is not even received.
        max_request_body_size=LARGEST_UPLOAD,
        asyncore_use_poll=True,
        # proxy.py decides what to believe of them.
        clear_untrusted_proxy_headers=False,
        ident="annotator",
    )
