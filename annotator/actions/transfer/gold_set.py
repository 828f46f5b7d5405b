"""A task's gold as rows, with their votes and provenance, and the facts for its datasheet."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from itertools import batched
from typing import Any

from sqlite_utils import Database

from annotator.actions.alignment.report import human_agreement
from annotator.actions.judging.versions import working_recipe
from annotator.actions.project import OpenTask
from annotator.domain.criterion import Criterion
from annotator.domain.gold import Gold, Ruling, is_tied, standing_labels, standing_ruling
from annotator.domain.item import Item, as_text
from annotator.domain.rating import GoldBasis, Label
from annotator.domain.text import timestamp
from annotator.files.writing import Sheet, write_sheet
from annotator.store import exemptions, gold, holdout, items, labels, people, rulings, tasks

_COLUMNS = [
    "item_id",
    "scheme",
    "label",
    "basis",
    "decided_by",
    "adjudicator",
    "votes",
    "n_votes",
    "agreement",
    "picked",
]
_ROWS_AT_ONCE = 500


@dataclass(frozen=True, kw_only=True)
class Choice:
    """Which rows an export has, and what they give away."""

    schemes: Sequence[str] = ()
    basis: GoldBasis | None = None
    min_agreement: float = 0
    min_votes: int = 0
    pseudonymous: bool = False


class GoldSet:
    """Read `lines` to the end before asking for the datasheet."""

    def __init__(self, db: Database, task: OpenTask, choice: Choice) -> None:
        self._db, self._task, self._choice = db, task, choice
        config = task.config
        self._criteria = config.criteria_named(choice.schemes)
        self._names = {each.id: each.pseudonym if choice.pseudonymous else each.name for each in people.all_people(db)}
        types = items.field_types(db, task.id)
        # The fields that nobody is shown may be raters' own columns, under their names.
        names = config.fields if choice.pseudonymous else [name for name in types if name != config.id_field]
        self._has_holdout = bool(holdout.seal_of(db, task.id).share)
        own_columns = [*_COLUMNS, "holdout"] if self._has_holdout else _COLUMNS
        self._fields = beside_own_columns(names, own_columns)
        self._text_fields = {name for name in names if _needs_to_be_text(types.get(name, set()))}
        self.columns = [*own_columns, *self._fields.values()]
        self._hash = hashlib.sha256()
        self._counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)

    def lines(self) -> Iterator[bytes]:
        rows = (row for criterion in self._criteria for row in self._rows(criterion))
        for piece in write_sheet(Sheet(self.columns, rows), "jsonl"):
            self._hash.update(piece)
            yield piece

    def datasheet(self) -> dict[str, Any]:
        config = self._task.config
        schemes = {criterion.name: self._facts(criterion) for criterion in self._criteria}
        return {
            "task": config.title,
            "description": config.description,
            "credit": dict(config.credit),
            "made_at": timestamp(datetime.now(UTC)),
            "sha256": self._hash.hexdigest(),
            "rows": sum(facts["rows"] for facts in schemes.values()),
            "task_items": tasks.item_count(self._db, self._task.id),
            "columns": self.columns,
            "choice": asdict(self._choice),
            "instructions": config.instructions,
            "schemes": schemes,
        }

    def _rows(self, criterion: Criterion) -> Iterator[dict[str, Any]]:
        choice, criterion_id = self._choice, self._task.id_of(criterion)
        found = (
            (item, decided)
            for item, decided in gold.all_gold(self._db, criterion_id, choice.basis)
            if round(decided.agreement, 3) >= choice.min_agreement and decided.votes >= choice.min_votes
        )
        for batch in batched(found, _ROWS_AT_ONCE):
            histories = labels.histories(self._db, [item.id for item, _ in batch])
            ruled = rulings.rulings_of(self._db, [item.id for item, decided in batch if decided.ruled])
            for item, decided in batch:
                standing = standing_labels(histories[item.id][criterion_id], decided.basis).values()
                ruling = standing_ruling(ruled[item.id][criterion_id], decided.basis) if decided.ruled else None
                votes = [vote for vote in standing if vote.label in criterion.labels]
                yield self._row(criterion, item, decided, votes, ruling)

    def _row(
        self, criterion: Criterion, item: Item, decided: Gold, votes: list[Label], ruling: Ruling | None
    ) -> dict[str, Any]:
        is_blind = ruling.is_blind if ruling else all(vote.basis == "blind" for vote in votes)
        # No column of ours is ever null, since Arrow takes each column's type from the first rows.
        row: dict[str, Any] = {
            "item_id": item.key,
            "scheme": criterion.name,
            "label": decided.label,
            "basis": "blind" if is_blind else "assisted",
            "decided_by": _decided_by(decided),
            "adjudicator": self._names[ruling.person_id] if ruling else "",
            "votes": [
                {"annotator": self._names[vote.person_id], "label": vote.label, "basis": vote.basis} for vote in votes
            ],
            "n_votes": decided.votes,
            "agreement": round(decided.agreement, 3),
            "picked": decided.picked,
        }
        if self._has_holdout:
            row["holdout"] = holdout.is_sealed(self._db, item.id)
        for column in ("label", "basis", "decided_by", "picked"):
            self._counts[criterion.name, column][row[column]] += 1
        for vote in row["votes"]:
            self._counts[criterion.name, "raters"][vote["annotator"]] += 1
        for name, column in self._fields.items():
            value = item.fields.get(name)
            row[column] = as_text(value, indent=None) if name in self._text_fields else value
        return row

    def _facts(self, criterion: Criterion) -> dict[str, Any]:
        db, task = self._db, self._task
        by_basis = {basis: gold.gold_counts(db, task.id_of(criterion), basis) for basis in ("blind", "all")}
        basis = self._choice.basis or ("blind" if by_basis["blind"].by_label else "all")
        humans = human_agreement(task, criterion, by_basis[basis])
        by_label = self._counts[criterion.name, "label"]
        return {
            "question": criterion.question,
            "rubric": working_recipe(db, task, criterion).rubric,
            "rows": by_label.total(),
            "items": exemptions.asked_count(db, task.id_of(criterion)),
            "only_for": dict(criterion.only_for),
            "labels": {label: by_label[label] for label in criterion.labels},
            **{
                name: dict(sorted(self._counts[criterion.name, name].items()))
                for name in ("basis", "decided_by", "picked", "raters")
            },
            "ties_left_out": by_basis[basis].by_label[None],
            "alpha": humans.alpha and {**humans.alpha._asdict(), "metric": humans.metric, "basis": basis},
        }


def _decided_by(decided: Gold) -> str:
    if decided.ruled:
        return "adjudication"
    if len(decided.pattern) == 1:
        return "unanimity" if decided.votes > 1 else "one vote"
    return "median" if is_tied(decided.pattern) else "plurality"


def beside_own_columns(names: Sequence[str], own_columns: Sequence[str]) -> dict[str, str]:
    """Each field's column. One that is called `label`, say, must not take the place of the gold label."""
    columns: dict[str, str] = {}
    for name in names:
        column = name
        while column in own_columns or column in columns.values() or (column != name and column in names):
            column = f"field_{column}"
        columns[name] = column
    return columns


def fields_of_row(row: dict[str, Any]) -> dict[str, Any]:
    """A gold row's item, with any field that had to give way under its own name again."""
    return row | {name: row[f"field_{name}"] for name in (*_COLUMNS, "holdout") if f"field_{name}" in row}


def _needs_to_be_text(json_types: set[str]) -> bool:
    """Arrow refuses a column that is text in some rows and a number in others."""
    kinds = {{"real": "integer", "false": "true"}.get(each, each) for each in json_types - {"null"}}
    return len(kinds) != 1 or kinds == {"text"}
