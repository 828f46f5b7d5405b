"""A task: its items' source, what is asked of them, and who and what rates them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from annotator.domain.assignment import Assignment
from annotator.domain.cost import Budget
from annotator.domain.criterion import Criterion
from annotator.domain.errors import BadInput, NotFound, listed, quoted
from annotator.domain.gold import GoldRule
from annotator.domain.online.monitor import Monitor
from annotator.domain.online.settings import OnlineSettings
from annotator.domain.person import Joined
from annotator.domain.personas.settings import Consistency
from annotator.domain.text import folded, stable_share
from annotator.domain.version import BASELINE, Mode

ANY_OLLAMA_MODEL = "ollama/"
UNNAMED_MODELS = ("", ANY_OLLAMA_MODEL)
# The id_key of items that have no ids of their own.
ROW_NUMBER = "#row"

Api = Literal["ollama", "openai", "anthropic", "chat"]
Display = Literal["text", "markdown", "code", "chat"]
_PROVIDER_NAMES = {"open_router": "openrouter", "azure_openai": "azure", "vertex_ai": "vertex", "google": "gemini"}


def provider_name(text: str) -> str:
    """Other tools' spellings too."""
    name = text.strip().lower().removesuffix("_vision")
    return _PROVIDER_NAMES.get(name, name)


def model_name(text: str) -> str:
    provider, slash, model = text.partition("/")
    return f"{provider_name(provider)}/{model}" if slash else text


@dataclass(frozen=True, kw_only=True)
class DataFile:
    path: Path
    encoding: str | None = None
    sheet: str | None = None
    shown_as: str | None = None  # an upload's own name

    def __str__(self) -> str:
        return self.shown_as or str(self.path)

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError) as error:
            raise BadInput(f"{quoted(self.encoding)} is not an encoding. Try utf-8 or cp1252.") from error


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    """Where a provider is. What is unset comes from the environment or the provider's defaults."""

    base_url: str | None = None
    api_key: str | None = field(default=None, repr=False)
    timeout: float | None = None
    api: Api | None = None
    region: str | None = None
    project: str | None = None
    credentials: Literal["key", "cloud"] | None = None
    concurrency: int | None = None
    requests_per_minute: float | None = None
    tokens_per_minute: float | None = None
    scheduler: str | None = None  # of a Dask cluster, whose workers make the calls


@dataclass(frozen=True, kw_only=True)
class JudgeSettings:
    enabled: bool
    model: str  # provider/model, ANY_OLLAMA_MODEL, or "" for none
    parameters: Mapping[str, Any]
    rubrics: Mapping[str, str]  # of the criteria that are judged
    mode: Mode
    samples: int
    budget: Budget
    examples: Mapping[str, tuple[str, ...]]  # by criterion, the ids of the items that the config names
    most_examples: int
    example_agreement: float
    endpoints: Mapping[str, Endpoint]
    min_kappa: float
    epsilon: float  # the judge's allowance in the alternative annotator test

    @property
    def asks_a_model(self) -> bool:
        return self.model not in ("", BASELINE)


@dataclass(frozen=True, kw_only=True)
class Inline:
    criteria: tuple[str, ...]  # those whose verdicts annotators see
    reveal: Literal["before", "after"]
    blind_share: float
    on_demand: bool

    def asks_blind(self, item_key: str) -> bool:
        """Drawn by item and not by person, so that a blind item's gold has every vote."""
        return self.reveal == "after" or stable_share("blind", item_key) < self.blind_share


@dataclass(frozen=True, kw_only=True)
class Hosting:
    """What a server takes from its first task."""

    host: str = "127.0.0.1"
    port: int = 8000
    url_prefix: str = ""
    admin_api_key: str | None = field(default=None, repr=False)


@dataclass(frozen=True, kw_only=True)
class Access:
    require_password: bool
    allow_all_users: bool | None  # None: only on the server's own machine
    users: tuple[str, ...]
    name_argument: str | None  # the query parameter that signs a person in, as crowd platforms send it
    accounts_file: Path  # Potato's

    def admits(self, name: str, joined: Joined | None) -> bool:
        if self.allow_all_users or folded(name) in map(folded, self.users):
            return True
        if self.allow_all_users is None:
            return joined in ("invited", "local")
        return joined == "invited" and not self.users


@dataclass(frozen=True, kw_only=True)
class Task:
    name: str
    path: Path  # of its config
    title: str
    description: str
    credit: Mapping[str, str]  # the data's source, license and citation
    instructions: str
    codebook_url: str | None
    folder: Path
    output_folder: Path
    data_files: tuple[DataFile, ...]
    id_field: str
    merges_repeats: bool  # rows with one id and one text are one item
    fields: tuple[str, ...]  # what people and judges see
    cohorts: tuple[str, ...]  # the fields whose values are compared for bias
    displays: Mapping[str, Display]  # of the fields whose look the config sets
    criteria: tuple[Criterion, ...]
    assignment: Assignment
    ties: Literal["median", "exclude"]
    holdout: float  # the share of the items that is sealed
    judge: JudgeSettings
    inline: Inline
    access: Access
    hosting: Hosting
    online: OnlineSettings
    consistency: Consistency
    monitor: Monitor | None = None  # of a task that holds runs, conversations or personas

    def criterion(self, name: str) -> Criterion:
        for criterion in self.criteria:
            if criterion.name == name:
                return criterion
        known = listed(criterion.name for criterion in self.criteria)
        raise NotFound(f"There is no scheme {quoted(name)}. Use one of: {known}.")

    def criteria_named(self, names: Collection[str]) -> list[Criterion]:
        """In the config's order. With no name, all."""
        named = [self.criterion(name) for name in names]
        return [criterion for criterion in self.criteria if not named or criterion in named]

    def gold_rule(self, criterion: Criterion) -> GoldRule:
        return GoldRule(
            labels=criterion.labels,
            answers=criterion.answers,
            median_breaks_ties=criterion.ordered and self.ties == "median",
            required=criterion.required,
            only_for=criterion.only_for,
        )
