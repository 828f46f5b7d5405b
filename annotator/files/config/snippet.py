"""Write a version or a scorecard as the lines of a config that make it."""

from typing import Any

import yaml

from annotator.domain.errors import BadInput
from annotator.domain.version import Version


class _Dumper(yaml.SafeDumper):
    """Writes text of several lines as a block, as people would."""


_Dumper.add_representer(
    str, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)
)


def to_yaml(values: dict[str, Any]) -> str:
    return yaml.dump(values, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=100)


def version_yaml(version: Version) -> str:
    """Addresses and keys are no part of a version, so none is written."""
    recipe = version.recipe
    if recipe.kind != "model" and not recipe.rubric:
        raise BadInput(f"{version.name} has no rubric or model of its own to copy out.")
    scheme: dict[str, Any] = {"rubric": recipe.rubric}
    if recipe.examples:
        scheme["examples"] = [example.item_key for example in recipe.examples]
    alignment: dict[str, Any] = {"schemas": {recipe.criterion: scheme}}
    config: dict[str, Any] = {}
    if recipe.kind == "model":
        provider, _, model = recipe.model.partition("/")
        config["ai_support"] = {"endpoint_type": provider, "ai_config": {"model": model, **recipe.parameters}}
        alignment = {"mode": recipe.mode, "samples": recipe.calls_a_verdict, **alignment}
    config["judge_alignment"] = alignment
    return f"# {version.key}\n" + to_yaml(config)
