"""Turn a config's `ai_support`, `providers` and `judge_alignment` into the judge's settings."""

from collections.abc import Collection, Iterable

from annotator.domain.criterion import Criterion
from annotator.domain.errors import did_you_mean, listed, quoted
from annotator.domain.task import Endpoint, Inline, JudgeSettings
from annotator.domain.version import BASELINE
from annotator.files.config.checking import checked, expand_variables
from annotator.files.config.document import Document, KeyPath
from annotator.files.config.shape import AiConfig, AiSupport, TaskFile

_PARAMETERS = {"temperature", "max_tokens", "top_p", "seed", "num_ctx", "think"}
_SECTION = "judge_alignment"


def read_judge(
    document: Document, config: TaskFile, criteria: Iterable[Criterion], warnings: list[str]
) -> JudgeSettings:
    alignment = config.judge_alignment
    questions = {criterion.name: criterion.question for criterion in criteria}
    _check_names(document, (_SECTION, "schemas"), alignment.schemas, questions)
    rubrics = {name: entry.rubric.strip() or questions[name] for name, entry in alignment.schemas.items()}

    support = alignment.ai_support or config.ai_support or AiSupport()
    ai = _ai_config(document, support, warnings)
    model = _model(support, ai)
    if model and "/" not in model:
        key = (_SECTION, "ai_support") if alignment.ai_support else ("ai_support",)
        raise document.error(key, "add endpoint_type, such as ollama, or write the model as provider/model.")
    endpoints = {
        name: Endpoint(base_url=entry.base_url, api_key=entry.api_key, timeout=entry.timeout)
        for name, entry in config.providers.items()
    }
    if provider := model.partition("/")[0]:
        shared = endpoints.get(provider, Endpoint())
        endpoints[provider] = Endpoint(
            base_url=ai.base_url or ai.api_base or shared.base_url,
            api_key=ai.api_key or shared.api_key,
            timeout=ai.timeout or shared.timeout,
        )
    return JudgeSettings(
        enabled=alignment.enabled,
        model=model if support.enabled else "",
        parameters=ai.model_dump(include=_PARAMETERS, exclude_none=True),
        rubrics=rubrics or questions,
        most_examples=alignment.few_shot.max_examples if alignment.few_shot.enabled else 0,
        example_agreement=alignment.few_shot.min_agreement,
        endpoints=endpoints,
    )


def read_inline(document: Document, config: TaskFile, judge: JudgeSettings) -> Inline:
    inline = config.judge_alignment.inline
    names = [scheme.name for scheme in config.annotation_schemes if scheme]
    _check_names(document, (_SECTION, "inline", "schemas"), inline.schemas, names)
    shown = inline.schemas or judge.rubrics
    return Inline(
        criteria=tuple(name for name in names if name in shown) if inline.enabled and judge.enabled else (),
        reveal=inline.reveal,
        blind_share=inline.blind_share,
        on_demand=inline.compute_on_demand,
    )


def _ai_config(document: Document, support: AiSupport, warnings: list[str]) -> AiConfig:
    if not support.ai_config_file:
        return support.ai_config
    extra = Document(document.path.parent / support.ai_config_file)
    extra.values = expand_variables(extra.values)
    overrides = checked(extra, AiConfig, warnings)
    return support.ai_config.model_copy(update=overrides.model_dump(exclude_unset=True))


def _model(support: AiSupport, ai: AiConfig) -> str:
    model = ai.model.strip()
    if not support.endpoint_type or model == BASELINE:
        return model
    provider = support.endpoint_type.lower().removesuffix("_vision").replace("open_router", "openrouter")
    return f"{provider}/{model}"


def _check_names(document: Document, key: KeyPath, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise document.error(
                (*key, name),
                f"there is no scheme {quoted(name)}.{did_you_mean(name, known)} Use one of: {listed(known)}.",
            )
