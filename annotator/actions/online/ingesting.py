"""Take in runs, and offer each to its agent's judges when it is first completed. Nothing here waits for a model."""

import json
import uuid
from collections import defaultdict
from collections.abc import Sequence
from itertools import batched
from typing import Any

from pydantic_core import from_json
from sqlite_utils import Database

from annotator.actions.project import Project
from annotator.actions.transfer.rating_intake import Imported
from annotator.domain.errors import BadInput, Conflict, TooLarge, listed, quoted
from annotator.domain.online.run import COMPLETED, FAILED, AgentRun
from annotator.domain.online.spans import Span, run_of
from annotator.domain.task import DataFile
from annotator.domain.text import storable
from annotator.files.runs import read_runs
from annotator.files.text_file import encoding_note
from annotator.store.database import in_turns
from annotator.store.online import evaluations, monitors, runs, spans

LARGEST_BODY = 10_000_000  # bytes
MOST_RUNS = 10_000
_RUNS_AT_ONCE, _TRACES_AT_ONCE = 1_000, 100
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False)


def ingest(project: Project, body: bytes) -> list[str]:
    """One run or a list, all or nothing. Returns their ids."""
    try:
        given = from_json(body, allow_inf_nan=False)
    except ValueError as error:
        raise BadInput(f"The body is not JSON: {error}.") from error
    batch = given if isinstance(given, list) else [given]
    if len(batch) > MOST_RUNS:
        raise TooLarge(f"Send up to {MOST_RUNS:,} runs at a time.")
    checked = []
    for number, values in enumerate(batch, start=1):
        try:
            if not isinstance(values, dict):
                raise BadInput('A run is a JSON object, such as {"agent": "support"}.')
            checked.append(
                AgentRun.read({name: value for name, value in values.items() if value is not None or name != "status"})
            )
        except BadInput as error:
            raise BadInput(f"Run {number}: {error}" if isinstance(given, list) else str(error)) from error
    with project.store.write() as db:
        keys, _ = take_runs(db, checked)
    project.job_queued.set()
    return keys


def import_runs(project: Project, file: DataFile, agent: str | None) -> Imported:
    """The file is read twice, so that a bad row changes nothing."""
    left_out: set[str] = set()
    owners: dict[str, str] = {}
    read = 0
    for batch in batched(read_runs(file, agent, left_out), _RUNS_AT_ONCE):
        stored = runs.runs_by_key(project.store.db, [run.id for run in batch if run.id])
        owners |= {key: run.agent for key, run in stored.items()}
        for run in batch:
            _check_owner(run, owners.setdefault(run.id or "", run.agent))
            _body(_values(run))
        read += len(batch)
    if not read:
        raise BadInput(f"{file} holds no runs. Add a row for each beneath the header.")
    added = 0
    for batch in in_turns(batched(read_runs(file, agent, set()), _RUNS_AT_ONCE)):
        with project.store.write() as db:
            added += take_runs(db, batch)[1]
    project.job_queued.set()
    notes = [left_out and f"These columns were left out: {listed(map(quoted, sorted(left_out)))}.", encoding_note(file)]
    return Imported(read=read, added=added, notes=[note for note in notes if isinstance(note, str)])


def ingest_spans(project: Project, given: Sequence[Span]) -> None:
    with project.store.write() as db:
        spans.add_spans(db, given)


def close_quiet_traces(project: Project) -> None:
    if spans.has_quiet_traces(project.store.db):
        with project.store.write() as db:
            take_runs(db, list(map(run_of, spans.take_quiet_traces(db, _TRACES_AT_ONCE))), may_change_agent=True)
        project.job_queued.set()


def take_runs(db: Database, given: Sequence[AgentRun], *, may_change_agent: bool = False) -> tuple[list[str], int]:
    """A known id updates the fields that are given. Returns the ids, and how many are new."""
    keys = [run.id or uuid.uuid4().hex for run in given]
    stored = runs.runs_by_key(db, [run.id for run in given if run.id])
    known = {key: run.values for key, run in stored.items()}
    offered = {key for key, run in stored.items() if run.was_offered}
    watching = defaultdict(list)
    for monitor in monitors.all_monitors(db, "judge"):
        if monitor.judge.active and monitor.judge.trigger == "automatic":
            watching[monitor.judge.agent].append(monitor)
    rows, offers = [], []
    for key, run in zip(keys, given, strict=True):
        earlier = known.get(key, {})
        if earlier and not may_change_agent:
            _check_owner(run, earlier["agent"])
        # Feedback on a run that failed does not make it a completed one.
        status = (
            earlier["status"]
            if earlier.get("status") in FAILED and "status" not in run.model_fields_set
            else run.status
        )
        values = known[key] = earlier | _values(run) | {"id": key, "status": status}
        # A late span can name the agent, whose judges have not been offered the run.
        if status == COMPLETED and (key not in offered or earlier["agent"] != run.agent):
            offered.add(key)
            whole = (
                run if values.keys() <= {*run.model_fields_set, "id", "status"} else AgentRun.model_construct(**values)
            )
            offers += [(monitor.id, key, monitor.passes_over(key, whole)) for monitor in watching[run.agent]]
        rows.append((key, run.agent, status, key in offered, _body(values)))
    runs.save_runs(db, rows)
    evaluations.offer(db, offers)
    return keys, len(known) - len(stored)


def _check_owner(run: AgentRun, owner: str) -> None:
    """Two agents that both number their runs from 1 must not overwrite each other's."""
    if owner != run.agent:
        raise Conflict(f"The run {quoted(run.id)} is {quoted(owner)}'s. Give each agent's runs ids of their own.")


def _values(run: AgentRun) -> dict[str, Any]:
    return {name: value for name, value in vars(run).items() if name in run.model_fields_set}


def _body(values: dict[str, Any]) -> str:
    try:
        return storable(_ENCODER.encode(values))
    except (ValueError, TypeError) as error:
        raise BadInput(f"Run {quoted(values.get('id'))} holds a value that JSON cannot: {error}.") from error
