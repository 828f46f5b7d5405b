"""Ask a model on an Ollama server."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import httpx
import ollama

from annotator.domain.errors import listed
from annotator.domain.prompt import Prompt
from annotator.outbound.provider import Connection, ProviderError, cut_off

GET_A_MODEL = "Install Ollama from ollama.com, start it with `ollama serve`, and run `ollama pull llama3.2`."
_LISTING_SECONDS = 3
_OPTION_NAMES = {"max_tokens": "num_predict"}


class Ollama:
    concurrency = 4

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._client = self._connect(connection.timeout)

    def complete(self, model: str, prompt: Prompt, parameters: Mapping[str, Any]) -> str:
        body = {
            "model": model,
            "messages": prompt.messages,
            "format": prompt.schema,
            "stream": False,
            "think": parameters.get("think", False),
            "options": {_OPTION_NAMES.get(name, name): parameters[name] for name in parameters.keys() - {"think"}},
            # Otherwise Ollama drops what does not fit, the rubric first, and says nothing.
            "truncate": False,
            "shift": False,
        }
        with self._translated_errors(model):
            reply = self._client._request(ollama.ChatResponse, "POST", "/api/chat", json=body)
        text = reply.message.content or ""
        if reply.done_reason == "length":
            raise cut_off(text)
        return text

    def installed_models(self) -> list[str]:
        with self._translated_errors():
            names = [entry.model or "" for entry in self._connect(_LISTING_SECONDS).list().models]
        return list(dict.fromkeys(name.removesuffix(":latest") for name in names if "embed" not in name))

    def _connect(self, timeout: float) -> ollama.Client:
        key = self._connection.api_key
        return ollama.Client(
            self._connection.base_url,
            timeout=httpx.Timeout(timeout, connect=min(timeout, 5)),
            follow_redirects=False,
            headers={"authorization": f"Bearer {key}"} if key else None,
        )

    @contextmanager
    def _translated_errors(self, model: str | None = None) -> Iterator[None]:
        address = self._connection.address
        try:
            yield
        except (ConnectionError, httpx.ConnectTimeout) as error:
            raise ProviderError(f"Ollama does not answer at {address}. {GET_A_MODEL}", "unreachable") from error
        except httpx.TimeoutException as error:
            raise self._connection.timed_out() from error
        except httpx.TransportError as error:
            raise ProviderError(f"The connection to {address} broke off.", "passing") from error
        except ollama.ResponseError as error:
            raise self._refusal(error, model) from error
        except (ValueError, TypeError) as error:
            raise ProviderError(f"{address} does not answer like Ollama. Check base_url.", "fatal") from error

    def _refusal(self, error: ollama.ResponseError, model: str | None) -> ProviderError:
        detail = str(error.error)
        if error.status_code == 404 and model:
            installed = listed(f"ollama/{name}" for name in self.installed_models())
            others = f", or choose one that is there: {installed}" if installed else ""
            return ProviderError(f"Ollama has no model {model}. Run `ollama pull {model}`{others}.", "fatal")
        if "context" in detail and ("exceed" in detail or "longer" in detail):
            return ProviderError("The item is too long for the model's context. Raise ai_config.num_ctx.", "item")
        return self._connection.refused(error.status_code, detail)
