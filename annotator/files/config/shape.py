"""The keys that a config may hold, and their types."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

from annotator.domain.concurrency import MOST_CONCURRENCY
from annotator.domain.personas.audit import AUDIT_CARD, TOP_SCORE
from annotator.domain.personas.suite import MOST_REPEATS
from annotator.domain.request import ONE_OR_LIST
from annotator.domain.sampling import MOST_SAMPLES
from annotator.domain.task import Api, Display
from annotator.domain.version import MOST_EXAMPLES, Mode

MOST_LABELS = 200

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
Share = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[int, Field(ge=1)]
# 0 and -1 stand for no limit.
Limit = Annotated[int, Field(ge=-1, le=10**9)]
Rate = Annotated[float, Field(gt=0)]
Dollars = Annotated[float, Field(ge=0)]
Seconds = Annotated[float, Field(gt=0, le=86_400)]


def _short_for(key: str) -> BeforeValidator:
    """Let bare text stand for a mapping with this one key."""
    return BeforeValidator(lambda value: {key: value} if isinstance(value, str) else value or {})


class Section(BaseModel):
    # Unknown keys are kept so that each can be named in a warning.
    model_config = ConfigDict(extra="allow", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _empty_is_unset(cls, values: Any) -> Any:
        if isinstance(values, dict):
            return {key: value for key, value in values.items() if value is not None}
        return values


class DataFileEntry(Section):
    path: Name
    encoding: str | None = None
    sheet: str | None = None


class ItemProperties(Section):
    id_key: Name
    text_key: Name | None = None
    fields: Annotated[list[Name], ONE_OR_LIST] = Field(default_factory=list)
    cohorts: Annotated[list[Name], ONE_OR_LIST] = Field(default_factory=list, max_length=20)
    repeated_ids: Literal["refuse", "merge"] = "refuse"
    display: dict[str, Display] = Field(default_factory=dict)


class LabelEntry(Section):
    name: Name
    displayed_label: str = ""
    tooltip: str = ""
    tooltip_file: str | None = None
    key_value: str = ""


class Requirement(Section):
    required: bool | None = None


class BadText(Section):
    label_content: str = "Cannot be rated"


class Scheme(Section):
    annotation_type: Name
    name: Name
    description: str
    labels: list[Annotated[LabelEntry, _short_for("name")]] = Field(default_factory=list, max_length=MOST_LABELS)
    size: Annotated[int, Field(ge=2, le=MOST_LABELS)] | None = None
    min_label: str = ""
    max_label: str = ""
    bad_text_label: Annotated[BadText, _short_for("label_content")] | None = None
    label_requirement: Requirement = Field(default_factory=Requirement)
    ordered: bool | None = None
    pair: dict[str, Name] = Field(default_factory=dict)
    only_for: dict[Name, Annotated[list[Name], ONE_OR_LIST, Field(min_length=1)]] = Field(default_factory=dict)
    keybinding_strategy: Literal["sequential", "mnemonic", "none"] = "sequential"
    # Every choice has a key and shows its number, and the layout follows the labels.
    sequential_key_binding: bool = True
    displaying_score: bool = True
    horizontal: bool = False


class ProviderEntry(Section):
    base_url: str | None = None
    api_key: str | None = None
    timeout: Seconds | None = None
    api: Api | None = None
    region: str | None = None
    project: str | None = None
    credentials: Literal["key", "cloud"] | None = None
    concurrency: Annotated[int, Field(ge=1, le=MOST_CONCURRENCY)] | None = None
    requests_per_minute: Rate | None = None
    tokens_per_minute: Rate | None = None
    scheduler: str | None = None


class AiConfig(ProviderEntry):
    model: str = ""
    api_base: str | None = None
    temperature: Annotated[float, Field(ge=0, le=2)] = 0.1
    max_tokens: Positive | None = None
    top_p: Share | None = None
    seed: int | None = None
    num_ctx: Positive | None = None
    think: bool | None = None
    reasoning_effort: Name | None = None


class AiSupport(Section):
    enabled: bool = True
    endpoint_type: Name | None = None
    ai_config: AiConfig = Field(default_factory=AiConfig)
    ai_config_file: str | None = None


class RubricEntry(Section):
    rubric: str = ""
    examples: Annotated[list[Name], ONE_OR_LIST] = Field(default_factory=list, max_length=MOST_EXAMPLES)


class FewShot(Section):
    enabled: bool = False
    max_examples: Annotated[int, Field(ge=0, le=MOST_EXAMPLES)] = 5
    min_agreement: Share = 0.8


class InlineSection(Section):
    enabled: bool = False
    schemas: Annotated[list[Name], ONE_OR_LIST] = Field(default_factory=list)
    compute_on_demand: bool = False
    reveal: Literal["before", "after"] = "before"
    blind_share: Share = 0.2


class JudgeAlignment(Section):
    enabled: bool = True
    ai_support: AiSupport | None = None
    schemas: dict[str, Annotated[RubricEntry, _short_for("rubric")]] = Field(default_factory=dict)
    mode: Mode = "reasoned"
    samples: Annotated[int, Field(ge=1, le=MOST_SAMPLES)] = 1
    min_kappa: Share = 0.7
    # The strictest of its authors' three allowances.
    epsilon: Share = 0.1
    few_shot: FewShot = Field(default_factory=FewShot)
    inline: InlineSection = Field(default_factory=InlineSection)


class PriceEntry(Section):
    input: Dollars
    output: Dollars
    cache_read: Dollars | None = None
    cache_write: Dollars | None = None


def _named_prices(value: Any) -> Any:
    return dict(zip(PriceEntry.model_fields, value, strict=False)) if isinstance(value, list) else value


class AiBudget(Section):
    cap_usd: Dollars | None = None
    prices: dict[str, Annotated[PriceEntry, BeforeValidator(_named_prices)]] = Field(default_factory=dict)


class GoldSection(Section):
    ties: Literal["median", "exclude"] = "median"
    holdout: Annotated[float, Field(ge=0, le=0.9)] = 0


class Credit(Section):
    source: str = ""
    license: str = ""
    citation: str = ""


class UserConfig(Section):
    allow_all_users: bool | None = None
    users: Annotated[list[Name], ONE_OR_LIST] = Field(default_factory=list)


class Login(Section):
    type: Literal["password", "standard", "url_direct", "none"] = "password"
    url_argument: Name = "PROLIFIC_PID"


class Authentication(Section):
    user_config_path: str | None = None


class Overlap(Section):
    default: Limit = 0


class Reclaim(Section):
    enabled: bool = True
    timeout_hours: Annotated[float, Field(gt=0, le=10_000)] | None = None


class Address(Section):
    host: str | None = None
    port: Annotated[int, Field(ge=0, le=65_535)] | None = None
    url_prefix: str | None = None
    public_url: str | None = None


class SmtpSection(Section):
    host: Name
    port: Annotated[int, Field(ge=1, le=65_535)] | None = None
    sender: Name
    security: Literal["starttls", "tls", "none"] | None = None
    username: str | None = None
    password: str | None = None


class AuditSection(Section):
    enabled: bool = True
    model: Name | None = None
    scorecard: Name = AUDIT_CARD
    min_overall_score: Annotated[float, Field(ge=0, le=TOP_SCORE)] = 3.5
    cohorts: Annotated[list[Name], ONE_OR_LIST] = Field(default=["gender", "culture", "age"], max_length=20)


class SuiteSection(Section):
    fail_threshold: Share = 0.7
    repeats: Annotated[int, Field(ge=1, le=MOST_REPEATS)] = 1
    skip: Annotated[list[Name], ONE_OR_LIST] = Field(default_factory=list)
    tests: dict[str, dict[str, Any]] = Field(default_factory=dict)
    tests_file: str | None = None


class ConsistencySection(Section):
    judge: AuditSection = Field(default_factory=AuditSection)
    test_suite: SuiteSection = Field(default_factory=SuiteSection)
    max_tokens: Positive | None = None


class TaskFile(Address):
    annotation_task_name: Name
    annotation_task_description: str = ""
    credit: Credit = Field(default_factory=Credit)
    task_dir: str = "."
    output_annotation_dir: str = "annotation_output"
    data_files: Annotated[list[Annotated[DataFileEntry, _short_for("path")]], ONE_OR_LIST] | None = None
    data_directory: str | None = None
    item_properties: ItemProperties
    annotation_instructions: str = ""
    annotation_codebook_url: str | None = None
    annotation_schemes: list[Scheme | None] = Field(min_length=1)
    gold: GoldSection = Field(default_factory=GoldSection)
    ai_support: AiSupport | None = None
    judge_alignment: JudgeAlignment = Field(default_factory=JudgeAlignment)
    ai_budget: AiBudget = Field(default_factory=AiBudget)
    providers: dict[str, ProviderEntry] = Field(default_factory=dict)
    assignment_strategy: Name = "fixed_order"
    random_seed: int = 0
    num_annotators_per_item: Annotated[Overlap, _short_for("default")] | None = None
    max_annotations_per_item: Limit | None = None
    min_annotators_per_instance: Limit | None = None
    max_annotations_per_user: Limit = -1
    lease_seconds: Seconds | None = None
    instance_reclaim: Reclaim = Field(default_factory=Reclaim)
    login: Login = Field(default_factory=Login)
    authentication: Authentication = Field(default_factory=Authentication)
    require_password: bool = True
    require_no_password: bool = False
    user_config: UserConfig = Field(default_factory=UserConfig)
    admin_api_key: str | None = None
    scorecards: dict[str, dict[str, Any]] = Field(default_factory=dict)
    online_judges: dict[str, dict[str, Any]] = Field(default_factory=dict)
    consistency: ConsistencySection | None = None
    schedules: dict[str, dict[str, Any]] = Field(default_factory=dict)
    webhooks: list[dict[str, Any]] = Field(default_factory=list, max_length=100)
    keep_runs_days: Annotated[float, Field(ge=1, le=36_500)] | None = None
    smtp: SmtpSection | None = None
    server: Address = Field(default_factory=Address)
