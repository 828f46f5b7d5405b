"""Find the provider that a `provider/model` names, and its address and key."""

import os
import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import urlsplit

from annotator.domain.errors import BadInput, WorkFailed, listed, quoted
from annotator.domain.task import Endpoint
from annotator.domain.version import BASELINE
from annotator.outbound.provider import Connection, Provider, ProviderError

_TIMEOUT_SECONDS = 120


class _Defaults(NamedTuple):
    base_url: str = ""
    url_variable: str = ""
    key_variable: str = ""
    needs_key: bool = False


_KNOWN = {
    "ollama": _Defaults("http://127.0.0.1:11434", "OLLAMA_HOST", "OLLAMA_API_KEY"),
    "openai": _Defaults("https://api.openai.com/v1", "OPENAI_BASE_URL", "OPENAI_API_KEY", needs_key=True),
    "openrouter": _Defaults("https://openrouter.ai/api/v1", "", "OPENROUTER_API_KEY", needs_key=True),
    "vllm": _Defaults("http://localhost:8000/v1", "", "VLLM_API_KEY"),
}


def connect(model: str, endpoints: Mapping[str, Endpoint]) -> Provider:
    connection = find_connection(model, endpoints)
    # Each client library is loaded only by those who use it.
    if connection.name == "ollama":
        from annotator.outbound.ollama import Ollama

        return Ollama(connection)
    from annotator.outbound.openai_compatible import OpenAICompatible

    return OpenAICompatible(connection)


def installed_models(endpoints: Mapping[str, Endpoint]) -> list[str]:
    """The models of the user's Ollama. Raises WorkFailed, with the remedy, where there are none."""
    from annotator.outbound.ollama import Ollama

    try:
        names = Ollama(find_connection("ollama/", endpoints)).installed_models()
    except ProviderError as error:
        raise WorkFailed(str(error)) from error
    if not names:
        raise WorkFailed("Ollama has no model yet. Run `ollama pull llama3.2`.")
    return [f"ollama/{name}" for name in names]


def find_connection(model: str, endpoints: Mapping[str, Endpoint]) -> Connection:
    name, slash, model_name = model.partition("/")
    if not slash or not (model_name or name == "ollama"):
        raise BadInput(f"{quoted(model)} is not a model. Write provider/model, such as ollama/llama3.2.")
    endpoint, defaults = endpoints.get(name, Endpoint()), _KNOWN.get(name, _Defaults())
    base_url = endpoint.base_url or os.environ.get(defaults.url_variable) or defaults.base_url
    if not base_url:
        raise BadInput(
            f"There is no provider {quoted(name)}. Use {listed(_KNOWN)} or {BASELINE}, or give an "
            f"OpenAI-compatible server's address as providers.{name[:40]}.base_url in the config."
        )
    api_key = (endpoint.api_key or os.environ.get(defaults.key_variable, "")).strip()
    if unset := re.search(r"\$\{(\w+)\}", base_url + api_key):
        raise BadInput(f"The config uses the variable {unset[1]} for {name}, and it is not set. Set it.")
    if not (api_key.isascii() and api_key.isprintable()):
        raise BadInput(f"The API key for {name} holds a character that no key has. Copy it again.")
    if defaults.needs_key and base_url == defaults.base_url and not api_key:
        raise BadInput(f"{name} needs an API key. Set {defaults.key_variable}, or api_key in the config.")
    return Connection(
        name=name,
        base_url=_api_root(name, base_url),
        api_key=api_key or None,
        timeout=endpoint.timeout or _TIMEOUT_SECONDS,
    )


def _api_root(name: str, base_url: str) -> str:
    base_url = base_url.strip().rstrip("/")
    # OLLAMA_HOST is often a bare host, which its client understands.
    url = f"http://{base_url}" if name == "ollama" and "://" not in base_url else base_url
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        sound = False
    if not sound:
        raise BadInput(f"The base_url of {name} is not an address. Write it like http://localhost:8000/v1.")
    if name == "ollama":
        return base_url.removesuffix("/v1")
    return base_url if parts.path else f"{base_url}/v1"
