"""Export a task's gold, labels, verdicts or items, and freeze gold as a snapshot."""

import json
import re
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from sqlite_utils import Database

from annotator.actions.alignment.history import versions_called
from annotator.actions.project import OpenTask
from annotator.actions.transfer.everything import everything
from annotator.actions.transfer.gold_set import Choice, GoldSet
from annotator.actions.transfer.version_table import version_table
from annotator.domain.errors import BadInput, Conflict, NotFound, listed, quoted
from annotator.domain.task import ROW_NUMBER
from annotator.files.datasheet import write_datasheet
from annotator.files.writing import Sheet, check_format, write_json, write_sheet
from annotator.store import exports, items, snapshots, versions
from annotator.store.snapshots import Snapshot

_GOLD_OPTIONS = {"scheme", "basis", "min_agreement", "min_votes", "pseudonymous"}
_OPTIONS = {
    "gold": {*_GOLD_OPTIONS, "snapshot"},
    "datasheet": {*_GOLD_OPTIONS, "snapshot"},
    "labels": {"scheme", "basis", "pseudonymous"},
    "verdicts": {"scheme", "version"},
    "items": set(),
    "everything": {"scheme"},
    "versions": {"scheme"},
}
_LABEL_COLUMNS = ["item_id", "annotator", "scheme", "label", "basis", "picked", "comment", "created_at"]
_VERDICT_VALUES = ["label", "confidence", "reasoning", "probabilities", "score", "order", "error", "raw"]
_SNAPSHOT_NAME = re.compile(r"\w[\w.-]{0,79}")


class ExportOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    scheme: list[str] = Field(default_factory=list)
    basis: Literal["blind", "all"] | None = None
    min_agreement: Annotated[float, Field(ge=0, le=1)] = 0
    min_votes: Annotated[int, Field(ge=0, le=10**9)] = 0
    pseudonymous: bool = False
    version: str | None = None
    snapshot: str | None = None

    @classmethod
    def read(cls, given: Mapping[str, Any]) -> Self:
        """Empty values are unset. An unknown name is refused, since a misspelt `pseudonymous` would leak names."""
        try:
            return cls.model_validate({name: value for name, value in given.items() if value})
        except ValidationError as error:
            detail = error.errors()[0]
            raise BadInput(
                f"{str(detail['loc'][0])[:100]}: {detail['msg']}. There are: {listed(cls.model_fields)}."
            ) from error


@dataclass
class Download:
    pieces: Iterator[bytes]
    # For gold, once the pieces have all been read: its datasheet, as Markdown.
    datasheet: Callable[[], str] | None = None


def export(task: OpenTask, kind: str, file_format: str, options: ExportOptions | None = None) -> Download:
    """Checks the request at once, and reads the rows as they are asked for."""
    options = options or ExportOptions()
    if kind not in _OPTIONS:
        raise NotFound(f"There is no export {quoted(kind)}. Use one of: {listed(_OPTIONS)}.")
    choice = _choice(task, options, _OPTIONS[kind], kind)
    if kind != "datasheet":
        check_format(file_format)
    elif file_format not in ("md", "json"):
        raise BadInput(f"{quoted(file_format)} is not a format of the datasheet. Use md or json.")
    datasheet: dict[str, Any] = {}

    def start(db: Database) -> Iterator[bytes]:
        if kind not in ("gold", "datasheet"):
            return write_sheet(_sheet(db, task, kind, choice, options.version), file_format)
        columns, lines = _gold(db, task, choice, options.snapshot, datasheet)
        if kind == "datasheet":
            deque(lines, maxlen=0)
            return write_json(datasheet) if file_format == "json" else iter([write_datasheet(datasheet).encode()])
        rows = (json.loads(line) for piece in lines for line in piece.splitlines())
        return lines if file_format == "jsonl" else write_sheet(Sheet(columns, rows), file_format)

    return Download(task.store.stream(start), (lambda: write_datasheet(datasheet)) if kind == "gold" else None)


def freeze(task: OpenTask, name: str, options: ExportOptions) -> Snapshot:
    if not _SNAPSHOT_NAME.fullmatch(name):
        raise BadInput(f"{quoted(name)} cannot name a snapshot. Use up to 80 letters, digits, dots and hyphens.")
    choice = _choice(task, options, _GOLD_OPTIONS, "A snapshot")
    with task.store.read() as db:
        gold_set = GoldSet(db, task, choice)
        snapshots.stage_content(db, gold_set.lines())
        datasheet = {"snapshot": name, **gold_set.datasheet()}
    if not datasheet["rows"]:
        raise BadInput("No gold label passes these filters, so there is nothing to freeze.")
    with task.store.write() as db:
        if name in snapshots.all_snapshots(db, task.id):
            raise Conflict(f"There is a snapshot {name} already, and snapshots never change. Choose another name.")
        snapshots.add_snapshot(db, task.id, name, datasheet)
        return snapshots.all_snapshots(db, task.id)[name]


def all_snapshots(task: OpenTask) -> list[Snapshot]:
    return list(snapshots.all_snapshots(task.store.db, task.id).values())


def snapshot_called(db: Database, task: OpenTask, name: str) -> Snapshot:
    known = snapshots.all_snapshots(db, task.id)
    if name not in known:
        raise NotFound(f"There is no snapshot {quoted(name)}. There are: {listed(known) or 'none yet'}.")
    return known[name]


def _choice(task: OpenTask, options: ExportOptions, allowed: set[str], what: str) -> Choice:
    if options.snapshot and "snapshot" in allowed:
        allowed, what = {"snapshot"}, "A snapshot is exported as it was frozen, and"
    if unusable := sorted(options.model_fields_set - allowed):
        raise BadInput(f"{what} cannot take {listed(unusable)}. Leave it out.")
    return Choice(
        schemes=[task.config.criterion(name).name for name in options.scheme],
        **options.model_dump(include=_GOLD_OPTIONS - {"scheme"}),
    )


def _gold(
    db: Database, task: OpenTask, choice: Choice, snapshot: str | None, datasheet: dict[str, Any]
) -> tuple[list[str], Iterator[bytes]]:
    """The columns, and the rows as JSON Lines. `datasheet` is filled by the time that those end."""
    if snapshot:
        frozen = snapshot_called(db, task, snapshot)
        datasheet |= frozen.datasheet
        return datasheet["columns"], snapshots.content(db, frozen)
    gold_set = GoldSet(db, task, choice)

    def lines() -> Iterator[bytes]:
        yield from gold_set.lines()
        datasheet.update(gold_set.datasheet())

    return gold_set.columns, lines()


def _sheet(db: Database, task: OpenTask, kind: str, choice: Choice, version: str | None) -> Sheet:
    criterion_ids = [task.criterion_ids[name] for name in choice.schemes]
    if kind == "labels":
        only_blind = choice.basis == "blind"
        rows = exports.standing_labels(
            db, task.id, criterion_ids, only_blind=only_blind, pseudonymous=choice.pseudonymous
        )
        return Sheet(_LABEL_COLUMNS, rows)
    if kind == "everything":
        return everything(db, task, choice.schemes)
    if kind == "versions":
        return version_table(db, task, choice.schemes)
    if kind == "verdicts":
        return _verdicts(db, task, criterion_ids or list(task.criterion_ids.values()), version)
    id_field = "item_id" if task.config.id_field == ROW_NUMBER else task.config.id_field
    names = [name for name in items.field_types(db, task.id) if name != id_field]
    return Sheet([id_field, *names], ({**item.fields, id_field: item.key} for item in items.all_items(db, task.id)))


def _verdicts(db: Database, task: OpenTask, criterion_ids: list[int], called: str | None) -> Sheet:
    picked = versions_called(task, called).values() if called else None
    by_id = {
        version.id: version
        for criterion_id in criterion_ids
        for version in versions.versions_of(db, criterion_id)
        if picked is None or version in picked
    }
    rows = (
        {
            "item_id": key,
            "judge": by_id[version_id].recipe.name or by_id[version_id].key,
            "scheme": by_id[version_id].recipe.criterion,
            **{name: getattr(verdict, name) for name in _VERDICT_VALUES},
            "model": by_id[version_id].judge,
            "prompt_version": by_id[version_id].key,
        }
        for key, version_id, verdict in exports.standing_verdicts(db, task.id, by_id)
    )
    return Sheet(["item_id", "judge", "scheme", *_VERDICT_VALUES, "model", "prompt_version"], rows)
