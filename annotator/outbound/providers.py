"""Find the provider that a `provider/model` names, and its address and key."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from annotator.domain.errors import BadInput, WorkFailed, listed, quoted
from annotator.domain.task import ANY_OLLAMA_MODEL, Api, Endpoint
from annotator.domain.version import BASELINE
from annotator.outbound import ollama
from annotator.outbound.provider import Connection, Remote

_TIMEOUT_SECONDS = 120
_OLLAMA_PORT = 11434
# Of an address: a login, and any query but Azure's version.
_SECRET_PARTS = r"(?<=//)[^/]*@|\?(?!api-version=[\w.-]+$).*"


class _Defaults(NamedTuple):
    base_url: str = ""
    url_variable: str = ""
    key_variables: tuple[str, ...] = ()
    is_self_hosted: bool = False
    api: Api = "openai"


_KNOWN = {
    "ollama": _Defaults("http://127.0.0.1:11434", "OLLAMA_HOST", ("OLLAMA_API_KEY",), True, "ollama"),
    "openai": _Defaults("https://api.openai.com/v1", "OPENAI_BASE_URL", ("OPENAI_API_KEY",)),
    "anthropic": _Defaults("https://api.anthropic.com", "ANTHROPIC_BASE_URL", ("ANTHROPIC_API_KEY",), api="anthropic"),
    "gemini": _Defaults(
        "https://generativelanguage.googleapis.com/v1beta/openai", "", ("GEMINI_API_KEY", "GOOGLE_API_KEY")
    ),
    "azure": _Defaults("", "AZURE_OPENAI_ENDPOINT", ("AZURE_OPENAI_API_KEY",)),
    "bedrock": _Defaults("https://bedrock-runtime.{region}.amazonaws.com", "", ("AWS_BEARER_TOKEN_BEDROCK",)),
    "vertex": _Defaults(
        "https://{host}.googleapis.com/v1/projects/{project}/locations/{region}", "", ("VERTEX_ACCESS_TOKEN",)
    ),
    "openrouter": _Defaults("https://openrouter.ai/api/v1", "", ("OPENROUTER_API_KEY",)),
    "vllm": _Defaults("http://localhost:8000/v1", "", ("VLLM_API_KEY",), True),
    "llamacpp": _Defaults("http://127.0.0.1:9931/v1", "", ("LLAMA_API_KEY",), True),
    "lmstudio": _Defaults("http://localhost:1234/v1", "", (), True),
}
_REGION_VARIABLES = {"bedrock": ("AWS_REGION", "AWS_DEFAULT_REGION"), "vertex": ("GOOGLE_CLOUD_LOCATION",)}


def installed_models(endpoints: Mapping[str, Endpoint]) -> list[str]:
    """The models of the user's Ollama. Raises WorkFailed, with the remedy, where there are none."""
    if (connection := find_connection(ANY_OLLAMA_MODEL, endpoints)).remote:
        raise WorkFailed("On a cluster the model must be named, such as ollama/llama3.2.")
    if not (names := ollama.installed_models(connection)):
        raise WorkFailed("Ollama has no model yet. Run `ollama pull llama3.2`.")
    return [f"ollama/{name}" for name in names]


def is_self_hosted(model: str) -> bool:
    """A name alone is the user's own endpoint."""
    # Ollama can also pass calls on to its makers' servers.
    return bool(model and "/" not in model) or (
        _KNOWN.get(model.partition("/")[0], _Defaults()).is_self_hosted and not model.endswith("cloud")
    )


def own_endpoints(endpoints: Mapping[str, Endpoint]) -> list[str]:
    return [name for name, endpoint in endpoints.items() if endpoint.base_url and name not in _KNOWN]


def _parts(model: str, endpoints: Mapping[str, Endpoint]) -> tuple[str, str, Endpoint, _Defaults]:
    name, slash, model_name = model.partition("/")
    endpoint, defaults = endpoints.get(name, Endpoint()), _KNOWN.get(name, _Defaults())
    if not slash and name in own_endpoints(endpoints):
        is_openais = (endpoint.base_url or "").rstrip("/").endswith("/v1")
        model_name, defaults = name, _Defaults(api="openai" if is_openais else "chat")
    elif not slash or not (model_name or name == "ollama"):
        own = f", or one of the config's endpoints: {listed(own_endpoints(endpoints))}" * bool(own_endpoints(endpoints))
        raise BadInput(f"{quoted(model)} is not a model. Write provider/model, such as ollama/llama3.2{own}.")
    return name, model_name, endpoint, defaults


def find_connection(model: str, endpoints: Mapping[str, Endpoint], *, needs_key: bool = True) -> Connection:
    name, model_name, endpoint, defaults = _parts(model, endpoints)
    if scheduler := endpoint.scheduler or _variable("ANNOTATOR_SCHEDULER"):
        return _on_a_cluster(model, endpoint, scheduler)
    return _connection(name, model_name, endpoint, defaults, needs_key=needs_key)


def connection_beside(remote: Remote) -> Connection:
    """On a cluster's worker, whose own environment has the key, and may have the address of the server beside it."""
    name, endpoint = remote.model.partition("/")[0], remote.endpoint
    prefix = re.sub(r"\W", "_", name).upper()
    own_url = _variable(_KNOWN.get(name, _Defaults()).url_variable, f"{prefix}_BASE_URL")
    endpoint = replace(endpoint, base_url=own_url or endpoint.base_url, api_key=_variable(f"{prefix}_API_KEY") or None)
    return _connection(*_parts(remote.model, {name: endpoint}), needs_key=True)


def _on_a_cluster(model: str, endpoint: Endpoint, scheduler: str) -> Connection:
    """Only the workers know the address and the key, so this has what the dispatcher needs and no more."""
    name, _, model_name = model.partition("/")
    shareable = replace(
        endpoint, api_key=None, base_url=endpoint.base_url and re.sub(_SECRET_PARTS, "", endpoint.base_url)
    )
    here = replace(shareable, base_url="http://cluster")
    connection = _connection(name, model_name, here, _KNOWN.get(name, _Defaults()), needs_key=False)
    return replace(connection, url=scheduler, api_key=None, remote=Remote(scheduler, model, shareable))


def _connection(name: str, model_name: str, endpoint: Endpoint, defaults: _Defaults, *, needs_key: bool) -> Connection:
    region = endpoint.region or _variable(*_REGION_VARIABLES.get(name, ())) or ("global" if name == "vertex" else "")
    own_url = endpoint.base_url or _variable(defaults.url_variable)
    base_url = own_url or _default_url(name, defaults, region, endpoint.project or _variable("GOOGLE_CLOUD_PROJECT"))
    is_cloud = endpoint.credentials == "cloud" and name in _REGION_VARIABLES
    api_key = "" if is_cloud else (endpoint.api_key or _variable(*defaults.key_variables)).strip()
    if unset := re.search(r"\$\{(\w+)\}", base_url + (api_key if needs_key else "")):
        raise BadInput(f"The config uses the variable {unset[1]} for {name}, and it is not set. Set it.")
    if not (api_key.isascii() and api_key.isprintable()):
        raise BadInput(f"The API key for {name} holds a character that no key has. Copy it again.")
    if needs_key and not (api_key or is_cloud or own_url or defaults.is_self_hosted):
        other = ", or `credentials: cloud`" if name in _REGION_VARIABLES else ""
        raise BadInput(f"{name} needs a key. Set {defaults.key_variables[0]}, or in the config api_key{other}.")
    api = endpoint.api or ("anthropic" if name in _REGION_VARIABLES and "claude" in model_name else defaults.api)
    return Connection(
        name=name,
        model=f"google/{model_name}" if (name, api) == ("vertex", "openai") and "/" not in model_name else model_name,
        api=api,
        url=_call_url(name, api, _checked_url(name, api, base_url), model_name),
        api_key=api_key or None,
        uses_cloud_credentials=is_cloud,
        region=region,
        timeout=endpoint.timeout or _TIMEOUT_SECONDS,
        concurrency=endpoint.concurrency,
        requests_per_minute=endpoint.requests_per_minute,
        tokens_per_minute=endpoint.tokens_per_minute,
    )


def _variable(*names: str) -> str:
    return next(filter(None, map(os.environ.get, names)), "")


def _default_url(name: str, defaults: _Defaults, region: str, project: str) -> str:
    if name not in _KNOWN:
        raise BadInput(
            f"There is no provider {quoted(name)}. Use {listed(_KNOWN)} or {BASELINE}, or give an "
            f"OpenAI-compatible server's address as providers.{name[:40]}.base_url in the config."
        )
    if not defaults.base_url:
        raise BadInput(f"{name} needs your resource's address. Set {defaults.url_variable}, or base_url in the config.")
    for key, value in (("region", region), ("project", project)):
        if f"{{{key}}}" in defaults.base_url and not re.fullmatch(
            r"[\w.:-]+" if key == "project" else r"[a-z0-9-]+", value
        ):
            raise BadInput(f"{name} needs its {key}. Give it as providers.{name}.{key} in the config.")
    hosts = {"global": "aiplatform", "us": "aiplatform.us.rep", "eu": "aiplatform.eu.rep"}
    return defaults.base_url.format(region=region, project=project, host=hosts.get(region, f"{region}-aiplatform"))


def _checked_url(name: str, api: Api, base_url: str) -> str:
    url = base_url.strip() if api == "chat" else base_url.strip().rstrip("/")
    if api == "ollama" and "://" not in url:
        # OLLAMA_HOST is often a bare host, or a bare port.
        host, _, port = url.rpartition(":") if re.search(r":\d+$", url) else (url, "", str(_OLLAMA_PORT))
        url = f"http://{host or '127.0.0.1'}:{port}"
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        sound = False
    if not sound:
        raise BadInput(f"The base_url of {name} is not an address. Write it like http://localhost:8000/v1.")
    return url


def _call_url(name: str, api: Api, base_url: str, model: str) -> str:
    """A base_url may be given with or without its usual ending."""
    base, mark, query = base_url.partition("?")
    if api == "chat":
        url = base
    elif api == "ollama":
        url = f"{base.removesuffix('/v1')}/api/chat"
    elif name == "vertex":
        ending = f"publishers/anthropic/models/{quote(model, safe='@')}:rawPredict"
        root = base.removesuffix("/endpoints/openapi")
        url = f"{root}/{ending}" if api == "anthropic" else f"{root}/endpoints/openapi/chat/completions"
    elif api == "anthropic":
        root = re.sub("/(openai|anthropic)$", "", base.removesuffix("/v1"))
        url = f"{root}/anthropic/v1/messages" if name == "bedrock" else f"{base.removesuffix('/v1')}/v1/messages"
    else:
        usual = "" if urlsplit(base).path else "/openai/v1" if name in ("azure", "bedrock") else "/v1"
        url = f"{base.removesuffix('/chat/completions')}{usual}/chat/completions"
    return url + mark + query
