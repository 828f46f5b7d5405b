"""Write a commented config for a new task."""

import os
from pathlib import Path

import yaml

from annotator.domain.task import ROW_NUMBER, DataFile
from annotator.files.config.draft import Draft, DraftScheme

_TEMPLATE = """\
annotation_task_name: {title}
task_dir: .
output_annotation_dir: annotation_output   # labels and verdicts are kept here

data_files:
  - {file}
item_properties:
  id_key: {id_field}{id_comment}{repeats}
  fields: {fields}   # what people and the judge see
  # Kept for exports, but not shown: {hidden}

# credit: {{source: ..., license: ..., citation: ...}}   # for the datasheet of a gold set
# annotation_instructions: |
#   Markdown, shown above every item.

annotation_schemes:
{schemes}

assignment_strategy: random   # so that the first labels are a fair sample; or fixed_order, least_annotated, triage
# num_annotators_per_item: 2    # unset: everyone labels every item
# max_annotations_per_user: 200
require_password: {passwords}
# gold: {{holdout: 0.2}}   # set before the first run: keeps a share unseen, to confirm a tuned rubric on

ai_support:
  enabled: true
  endpoint_type: ollama
  ai_config:
    # model: llama3.2   # unset: the first model that your Ollama has
    temperature: 0

# ai_budget: {{cap_usd: 10}}   # for a paid model: the most that this task may spend

judge_alignment:
  enabled: true
  mode: reasoned   # or fast: one token, with probabilities
  schemas:
{rubrics}
  inline:
    enabled: true
    reveal: after   # people see the verdict only once they have chosen, so that their labels are their own
"""


def config_text(draft: Draft, file: DataFile, folder: Path, *, passwords: bool) -> str:
    path = Path(os.path.relpath(file.path.resolve(), folder.resolve())).as_posix()
    details = {name: value for name, value in (("encoding", file.encoding), ("sheet", file.sheet)) if value}
    numbered = "   # items are known by their rows' numbers, so add new ones only at the end"
    return _TEMPLATE.format(
        title=_flow(draft.title),
        file=_flow({"path": path, **details} if details else path),
        id_field=_flow(draft.id_field),
        id_comment=numbered if draft.id_field == ROW_NUMBER else "",
        repeats="\n  repeated_ids: merge   # the file has a row for each label" if draft.annotator else "",
        fields=_flow(list(draft.fields)),
        hidden=_flow(list(draft.hidden)),
        schemes="\n".join(map(_scheme, draft.schemes)),
        rubrics="\n".join(
            f"    {_flow(each.name)}:\n      # rubric: Say here what decides the label. Unset, it is the description."
            for each in draft.schemes
        ),
        passwords=_flow(passwords),
    )


def _scheme(scheme: DraftScheme) -> str:
    has_size = scheme.is_scale and scheme.labels[0] == "1"
    keys = {
        "annotation_type": "likert" if scheme.is_scale else "radio",
        "name": scheme.name,
        "description": scheme.question,
        **({"size": len(scheme.labels)} if has_size else {"labels": list(scheme.labels)}),
        "pair": scheme.pair,
        "only_for": scheme.only_for,
    }
    return "  - " + "\n    ".join(f"{key}: {_flow(value)}" for key, value in keys.items() if value)


def _flow(value: object) -> str:
    """The value as YAML on one line."""
    for style in (None, '"'):
        text = yaml.safe_dump(
            [value], default_flow_style=True, default_style=style, allow_unicode=True, width=2**30, sort_keys=False
        )
        if len(text.splitlines()) == 1:
            break
    return text.strip()[1:-1]
