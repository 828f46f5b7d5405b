"""An address that is told of events."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, StringConstraints

from annotator.domain.event import EventType
from annotator.domain.online.definition import Definition
from annotator.domain.request import ONE_OR_LIST
from annotator.domain.text import digest

_UNSET_VARIABLE = re.compile(r"\$\{(\w+)\}")


def _checked_url(url: str) -> str:
    parts = urlsplit(url)
    is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not re.search(r"\s", url)
    if not (is_sound or _UNSET_VARIABLE.match(url)):
        raise ValueError("give an address that starts with https://")
    return url


def _checked_secret(secret: str) -> str:
    encoded = secret.removeprefix("whsec_").rstrip("=")
    if not ((re.fullmatch(r"[A-Za-z0-9+/]+", encoded) and len(encoded) % 4 != 1) or _UNSET_VARIABLE.search(secret)):
        raise ValueError("it is whsec_ and then base64. Make one with `echo whsec_$(openssl rand -base64 32)`")
    return secret


_Stripped = StringConstraints(strip_whitespace=True, max_length=2_000)


class Receiver(Definition):
    url: Annotated[str, _Stripped, AfterValidator(_checked_url)]
    # None, or none listed: every event.
    events: Annotated[list[EventType] | None, ONE_OR_LIST] = None

    @property
    def id(self) -> str:
        return digest(self.url)[:10]

    @property
    def address(self) -> str:
        """For pages and the database. A path or a query is often a secret."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}/…{self.id}"

    def wants(self, kind: EventType) -> bool:
        return not self.events or kind in self.events


class Webhook(Receiver):
    secret: Annotated[str, _Stripped, AfterValidator(_checked_secret), Field(repr=False)]

    @property
    def problem(self) -> str | None:
        unset = _UNSET_VARIABLE.search(self.url + self.secret)
        return f"The config uses the variable {unset[1]} for a webhook, and it is not set. Set it." if unset else None
