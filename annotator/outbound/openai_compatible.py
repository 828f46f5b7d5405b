"""Ask a model on any server that speaks OpenAI's chat completions."""

import threading
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

import requests

from annotator.domain.prompt import Prompt
from annotator.outbound.provider import Connection, ProviderError, cut_off

_PARAMETERS = ("temperature", "top_p", "seed", "max_tokens")


class OpenAICompatible:
    concurrency = 8

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._thread = threading.local()

    def complete(self, model: str, prompt: Prompt, parameters: Mapping[str, Any]) -> str:
        body = {name: parameters[name] for name in _PARAMETERS if name in parameters}
        if "max_tokens" in body and urlsplit(self._connection.base_url).hostname == "api.openai.com":
            body["max_completion_tokens"] = body.pop("max_tokens")
        answer_format = {"name": "verdict", "strict": True, "schema": prompt.schema}
        body |= {
            "model": model,
            "messages": prompt.messages,
            "response_format": {"type": "json_schema", "json_schema": answer_format},
        }
        return self._answer(self._post(body))

    def _post(self, body: dict[str, Any]) -> requests.Response:
        connection = self._connection
        if not hasattr(self._thread, "session"):
            self._thread.session = requests.Session()
        session: requests.Session = self._thread.session
        try:
            return session.post(
                f"{connection.base_url}/chat/completions",
                json=body,
                headers={"Authorization": f"Bearer {connection.api_key}"} if connection.api_key else None,
                timeout=(min(connection.timeout, 5), connection.timeout),
                allow_redirects=False,
            )
        except requests.ReadTimeout as error:
            raise connection.timed_out() from error
        except requests.RequestException as error:
            # urllib3 gives a `reason` only where no connection was made.
            if error.args and not hasattr(error.args[0], "reason"):
                raise ProviderError(f"The connection to {connection.address} broke off.", "passing") from error
            raise ProviderError(
                f"Nothing answers at {connection.address}. Start the server, or correct its base_url.",
                "unreachable",
            ) from error

    def _answer(self, response: requests.Response) -> str:
        if response.status_code != 200:
            wait = response.headers.get("Retry-After", "")
            raise self._connection.refused(response.status_code, response.text, int(wait) if wait.isdecimal() else 0)
        try:
            reply = response.json()
            if error := reply.get("error"):
                code = error.get("code") if isinstance(error, dict) else None
                raise self._connection.refused(code if isinstance(code, int) else 400, response.text)
            choice = reply["choices"][0]
            text, refusal = str(choice["message"].get("content") or ""), choice["message"].get("refusal")
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise ProviderError(
                f"{self._connection.address} did not answer with a chat completion. Check base_url.", "item"
            ) from error
        if refusal or choice.get("finish_reason") == "content_filter":
            raise ProviderError("The model refused to rate this item.", "item", raw=str(refusal or text))
        if choice.get("finish_reason") == "length":
            raise cut_off(text)
        return text
