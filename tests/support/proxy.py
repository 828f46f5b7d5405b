"""A reverse proxy on loopback that serves one server under a path prefix, and nothing else."""

import http.client
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PREFIX = "/tools/review"


class Proxy(ThreadingHTTPServer):
    def __init__(self, port, *, strips, headers):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.target, self.strips, self.added = port, strips, headers
        self.strays = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        proxy = self.server
        if not self.path.startswith(PREFIX + "/"):
            proxy.strays.append(self.path)
            return self.send_error(404)
        connection = http.client.HTTPConnection("127.0.0.1", proxy.target)
        headers = {name: value for name, value in self.headers.items() if name != "Host"} | proxy.added
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        connection.request(self.command, self.path.removeprefix(PREFIX if proxy.strips else ""), body, headers)
        answer = connection.getresponse()
        self.send_response_only(answer.status)
        for name, value in answer.getheaders():
            if name != "Transfer-Encoding":
                self.send_header(name, value)
        self.end_headers()
        return self.wfile.write(answer.read())

    do_POST = do_GET

    def log_message(self, *_):
        pass
