"""Delete old runs. Those that people have opened or labelled stay, as do averages and usage."""

from datetime import UTC, datetime, timedelta
from itertools import count
from typing import Annotated

from pydantic import Field

from annotator.actions.project import Project
from annotator.domain.request import Request
from annotator.domain.text import timestamp
from annotator.store.database import in_turns
from annotator.store.online import pruning

_RUNS_AT_ONCE = 500


class PruneRequest(Request):
    older_than_days: Annotated[float, Field(ge=0, le=36_500)]
    dry_run: bool = False


def prune(project: Project, request: PruneRequest) -> dict[str, int]:
    before = timestamp(datetime.now(UTC) - timedelta(request.older_than_days))
    store, outcome, after_id = project.store, {"deleted": 0, "kept": 0}, 0
    for _ in in_turns(count()):
        with store.read() if request.dry_run else store.erase() as db:
            found = pruning.old_runs(db, before, after_id, _RUNS_AT_ONCE)
            going = [run_id for run_id, is_needed in found if not is_needed]
            if going and not request.dry_run:
                pruning.delete_runs(db, going)
        outcome = {"deleted": outcome["deleted"] + len(going), "kept": outcome["kept"] + len(found) - len(going)}
        if not found or project.stopping.is_set():
            break
        after_id = found[-1][0]
    return outcome
