"""A model server on loopback that answers from a script. It proves plumbing, never quality."""

import json
import math
import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Call:
    path: str
    headers: dict
    body: dict

    @property
    def system(self):
        system = self.body.get("system") or self.body["messages"][0]["content"]
        return system if isinstance(system, str) else system[0]["text"]

    @property
    def item(self):
        return self.body["messages"][-1]["content"]

    @property
    def keys(self):
        """In fast mode, what to answer for each label."""
        listed = re.findall(r"^(?:(\w)\)|-) ([^:\n]+)", self.system, re.MULTILINE)
        return {label: key or label for key, label in listed} if "and nothing else" in self.system else {}

    @property
    def labels(self):
        schema = (
            self.body.get("format")
            or self.body.get("response_format", {}).get("json_schema", {}).get("schema")
            or self.body.get("output_config", {}).get("format", {}).get("schema")
        )
        if schema and "label" in schema["properties"]:
            return schema["properties"]["label"]["enum"]
        return list(self.keys) or re.findall(r"^- ([^:\n]+)", self.system, re.MULTILINE)


@dataclass
class Reply:
    """A whole HTTP answer, where a script needs more than the model's text."""

    status: int
    body: object
    headers: dict = field(default_factory=dict)


def verdict(label, confidence=0.9, reasoning="The script says so."):
    return json.dumps({"reasoning": reasoning, "label": label, "confidence": confidence})


def follow_the_item(call):
    """Give the first label that the item names as `say:LABEL`, else the scheme's first."""
    wanted = re.findall(r"say:([^\s<]+)", call.item)
    label = next((label for label in wanted if label in call.labels), call.labels[0])
    return call.keys[label] if call.keys else verdict(label)


class ScriptedModel:
    """Speaks Ollama, OpenAI and Anthropic. `script` takes a Call, and returns the model's text or a Reply."""

    def __init__(self):
        self.script = follow_the_item
        self.installed = ["scripted", "other"]
        self.digest = "0a"
        self.calls = []
        self.peak = 0
        self._in_flight = 0
        self._lock = threading.Lock()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, call):
        if call.path == "/api/chat" and call.body["model"] not in self.installed:
            return Reply(404, {"error": f"model '{call.body['model']}' not found"})
        with self._lock:
            self.calls.append(call)
            self._in_flight += 1
            self.peak = max(self.peak, self._in_flight)
        try:
            text = self.script(call)
        finally:
            with self._lock:
                self._in_flight -= 1
        return text if isinstance(text, Reply) else Reply(200, envelope(call, text))


def envelope(call, text):
    """A whole answer of 100 tokens in and 20 out. One token is given 0.8, and the other keys share the rest."""
    others = [key for key in call.keys.values() if key != text]
    shares = {text: 0.8} | {key: 0.2 / len(others) for key in others}
    listed = [{"token": token, "logprob": math.log(share)} for token, share in shares.items()]
    logprobs = [{**listed[0], "top_logprobs": listed}] if call.body.get("logprobs") else None
    message = {"role": "assistant", "content": text}
    if call.path == "/api/chat":
        return {
            "message": message,
            "done_reason": "stop",
            "logprobs": logprobs,
            "prompt_eval_count": 100,
            "eval_count": 20,
        }
    if "system" in call.body:
        usage = {"input_tokens": 100, "output_tokens": 20}
        return {"content": [{"type": "text", "text": text}], "stop_reason": "end_turn", "usage": usage}
    choice = {"message": message, "finish_reason": "stop", "logprobs": logprobs and {"content": logprobs}}
    return {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 20}}


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        """Clients that time out or are killed hang up, as the tests mean them to."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        model = self.server.model
        self._send(
            Reply(200, {"models": [{"model": f"{name}:latest", "digest": model.digest} for name in model.installed]})
        )

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        self._send(self.server.model.answer(Call(self.path, headers, body)))

    def _send(self, reply):
        if isinstance(reply.body, Iterator):
            self.send_response(reply.status)
            self.end_headers()
            self.close_connection = True
            self.wfile.writelines(reply.body)
            return
        payload = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(payload),
            **reply.headers,
        }.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *_):
        pass
