"""Read the config's scorecards, online judges, schedules, webhooks and mail server."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from annotator.domain.errors import BadInput, listed
from annotator.domain.online.definition import Definition, checked_name
from annotator.domain.online.monitor import OnlineJudge
from annotator.domain.online.scorecard import Scorecard
from annotator.domain.online.settings import OnlineSettings, Smtp
from annotator.domain.schedule import Schedule
from annotator.domain.webhook import Webhook
from annotator.files.config.document import Document, KeyPath
from annotator.files.config.shape import SmtpSection, TaskFile

_PORTS = {"starttls": 587, "tls": 465, "none": 25}


def read_online(document: Document, config: TaskFile) -> OnlineSettings:
    url = config.public_url or config.server.public_url
    if url and not url.startswith(("http://", "https://")):
        raise document.error(("public_url",), "give an address that starts with https://.")
    if config.smtp and "@" not in config.smtp.sender:
        raise document.error(("smtp", "sender"), "give an email address.")
    online = OnlineSettings(
        scorecards=definitions(document, ("scorecards",), config.scorecards, Scorecard),
        judges=definitions(document, ("online_judges",), config.online_judges, OnlineJudge),
        schedules={
            # In a folder of tasks, a calibration is of the one in whose file it stands.
            name: each if each.run == "sweep" else each.model_copy(update={"task": each.task or document.path.stem})
            for name, each in definitions(document, ("schedules",), config.schedules, Schedule).items()
        },
        webhooks=_webhooks(document, config.webhooks),
        keep_runs_days=config.keep_runs_days,
        smtp=_smtp(config.smtp) if config.smtp else None,
        public_url=url and url.rstrip("/"),
    )
    for name, judge in online.judges.items():
        if judge.scorecard not in online.scorecards:
            known = listed(online.scorecards) or "none"
            raise document.error(("online_judges", name, "scorecard"), f"name one of this file's scorecards: {known}.")
    return online


def read_scorecard_yaml(text: str) -> Scorecard:
    return Scorecard.read(without_empty(Document(Path("The YAML"), text).values))


def without_empty(value: Any) -> Any:
    """In YAML a key with no value is unset."""
    if isinstance(value, dict):
        return {key: without_empty(child) for key, child in value.items() if child is not None}
    return list(map(without_empty, value)) if isinstance(value, list) else value


def definitions[Kind: Definition](
    document: Document, key: KeyPath, given: Mapping[str, Any], kind: type[Kind]
) -> dict[str, Kind]:
    found = {}
    for name, values in given.items():
        with _at(document, (*key, name)):
            if not isinstance(values, dict):
                raise BadInput("it should be lines of `key: value`, indented beneath it.")
            found[checked_name(name)] = kind.read(without_empty(values), as_text=True)
    return found


@contextmanager
def _at(document: Document, key: KeyPath) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        raise document.error(key, str(error)) from error


def _webhooks(document: Document, given: Sequence[Mapping[str, Any]]) -> tuple[Webhook, ...]:
    found: dict[str, Webhook] = {}
    for index, values in enumerate(given):
        with _at(document, ("webhooks", index)):
            webhook = Webhook.read(without_empty(values))
            if found.setdefault(webhook.url, webhook) is not webhook:
                raise BadInput("this address is listed twice. List it once, with all its events.")
    return tuple(found.values())


def _smtp(given: SmtpSection) -> Smtp:
    # Mail goes unencrypted only within this machine, unless the config says so.
    is_local = given.host in ("localhost", "127.0.0.1", "::1")
    security = given.security or ("tls" if given.port == _PORTS["tls"] else "none" if is_local else "starttls")
    return Smtp(
        host=given.host,
        port=given.port or _PORTS[security],
        sender=given.sender,
        security=security,
        username=given.username,
        password=given.password,
    )
