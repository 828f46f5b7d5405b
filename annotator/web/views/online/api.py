"""The routes that scripts use to define, trigger and read."""

from typing import Any

from flask import Blueprint, url_for
from flask.typing import ResponseReturnValue

from annotator.actions import notifying
from annotator.actions.online import defining, evals, pruning, reading, triggering
from annotator.actions.online.blindness import note_evaluations_read
from annotator.actions.online.evals import EvalRunRequest
from annotator.actions.online.ingesting import LARGEST_BODY
from annotator.actions.online.overview import EvaluationsView, list_evaluations, overview
from annotator.actions.online.pruning import PruneRequest
from annotator.actions.online.triggering import Backfill, FilterTrial, Trigger
from annotator.domain.online.monitor import Judging, Kind, Monitor, OnlineJudge
from annotator.domain.online.scorecard import Scorecard
from annotator.web.context import long_wait, number_argument, posted, query, signed_in, site, waits
from annotator.web.errors import WORK_FAILED
from annotator.web.guards import open_to, takes_up_to
from annotator.web.openapi import described

blueprint = Blueprint("online_api", __name__, url_prefix="/api")

_MOST_EVENTS = 1_000


@blueprint.get("/scorecards")
@open_to("researcher")
@described("Every scorecard.")
def scorecards() -> ResponseReturnValue:
    return {"scorecards": list(map(_scorecard, defining.all_scorecards(site().project)))}


@blueprint.get("/scorecards/<name>")
@open_to("researcher")
@described("One scorecard.")
def scorecard(name: str) -> ResponseReturnValue:
    return _scorecard(name)


@blueprint.put("/scorecards/<name>")
@described("Add or replace a scorecard.", Scorecard)
def put_scorecard(name: str) -> ResponseReturnValue:
    return _scorecard(defining.save_scorecard(site().project, name, posted(Scorecard, ignoring=("name", "used_by"))))


@blueprint.delete("/scorecards/<name>")
@described("Delete a scorecard that nothing uses.")
def delete_scorecard(name: str) -> ResponseReturnValue:
    defining.delete_scorecard(site().project, name)
    return {"deleted": name}


@blueprint.get("/judges")
@open_to("researcher")
@described("Every online judge.")
def judges() -> ResponseReturnValue:
    project = site().project
    return {"judges": [overview(project, each).document() for each in defining.all_monitors(project, "judge")]}


@blueprint.get("/judges/<name>")
@open_to("researcher")
@described("An online judge, with its scores and their trust.")
def judge(name: str) -> ResponseReturnValue:
    return overview(site().project, _monitor("judge", name)).document()


@blueprint.put("/judges/<name>")
@described("Add or replace an online judge.", OnlineJudge)
def put_judge(name: str) -> ResponseReturnValue:
    project, settings = site().project, posted(OnlineJudge, ignoring=("name", "task", "stats", "trust"))
    return overview(project, defining.save_monitor(project, "judge", name, settings)).document()


@blueprint.delete("/<any(judges, evals):kinds>/<name>")
@described("Delete an online judge or an eval.")
def delete_monitor(kinds: str, name: str) -> ResponseReturnValue:
    defining.delete_monitor(site().project, "judge" if kinds == "judges" else "eval", name)
    return {"deleted": name}


@blueprint.get("/judges/<name>/evaluations")
@open_to("researcher")
@described("A judge's evaluations, 50 at a time.", EvaluationsView)
def evaluations(name: str) -> ResponseReturnValue:
    project, view, monitor = site().project, query(EvaluationsView), _monitor("judge", name)
    found = list_evaluations(project, monitor, view)
    note_evaluations_read(project, signed_in(), monitor, found)
    return {"evaluations": [{"id": each.id, **each.document()} for each in found]}


@blueprint.post("/judges/<name>/evaluations")
@described("Judge a run now.", Trigger, arguments="wait")
def trigger(name: str) -> ResponseReturnValue:
    project, monitor, key, is_waited_for = site().project, _monitor("judge", name), posted(Trigger).run_id, waits()
    run_id = triggering.trigger(project, monitor, key).run_id
    with long_wait():
        evaluation = triggering.outcome(project, monitor, run_id, wait=is_waited_for)
    note_evaluations_read(project, signed_in(), monitor, [evaluation])
    document = {"judge": monitor.name, **evaluation.document()}
    if evaluation.is_pending:
        url = url_for(".run", key=key)
        return document | {"url": url}, 202, {"Location": url}
    return document, WORK_FAILED if evaluation.error else 200


@blueprint.post("/judges/<name>/backfill")
@described("Queue past runs.", Backfill)
def backfill(name: str) -> ResponseReturnValue:
    return {"queued": triggering.backfill(site().project, _monitor("judge", name), posted(Backfill))}, 202


@blueprint.post("/filters/preview")
@described("Try a filter on an agent's latest runs.", FilterTrial)
def try_filter() -> ResponseReturnValue:
    return triggering.try_filter(site().project, posted(FilterTrial))


@blueprint.post("/runs/prune")
@described("Delete old runs.", PruneRequest)
def prune() -> ResponseReturnValue:
    with long_wait():
        return pruning.prune(site().project, posted(PruneRequest))


@blueprint.get("/runs/<path:key>", merge_slashes=False)
@open_to("researcher")
@described("A run, with its evaluations.")
def run(key: str) -> ResponseReturnValue:
    return reading.read_run(site().project, signed_in(), key).document()


@blueprint.get("/evals")
@open_to("researcher")
@described("Every eval.")
def all_evals() -> ResponseReturnValue:
    return {"evals": list(map(_eval, defining.all_monitors(site().project, "eval")))}


@blueprint.put("/evals/<name>")
@described("Add or replace an eval.", Judging)
def put_eval(name: str) -> ResponseReturnValue:
    return _eval(defining.save_monitor(site().project, "eval", name, posted(Judging, ignoring=("name", "runs"))))


@blueprint.post("/evals/<name>/runs")
@takes_up_to(LARGEST_BODY)
@described("Score a set of conversations.", EvalRunRequest, arguments="wait")
def run_eval(name: str) -> ResponseReturnValue:
    project, monitor, asked, is_waited_for = site().project, _monitor("eval", name), posted(EvalRunRequest), waits()
    started = evals.start_run(project, monitor, asked.title, asked.conversations)
    if is_waited_for:
        with long_wait():
            project.wait_until(lambda: evals.is_finished(project, monitor))
    found = evals.results(project, started)
    note_evaluations_read(project, signed_in(), monitor, found.evaluations.values())
    url = url_for(".eval_run", name=monitor.name, number=started.number)
    return found.document() | {"url": url}, 202 if found.pending else 200, {"Location": url}


@blueprint.get("/evals/<name>/runs/<int:number>")
@open_to("researcher")
@described("One run of an eval.")
def eval_run(name: str, number: int) -> ResponseReturnValue:
    project, monitor = site().project, _monitor("eval", name)
    found = evals.results(project, evals.find_eval_run(project, monitor, number))
    note_evaluations_read(project, signed_in(), monitor, found.evaluations.values())
    return found.document()


@blueprint.get("/evals/<name>/compare")
@open_to("researcher")
@described("Compare two runs of an eval.", arguments="old new")
def compare_eval_runs(name: str) -> ResponseReturnValue:
    old, new = (number_argument(side, 0, least=1) for side in ("old", "new"))
    return evals.compare_runs(site().project, _monitor("eval", name), old, new).document()


@blueprint.get("/events")
@open_to("researcher")
@described("Events, newest first.", arguments="limit before")
def events() -> ResponseReturnValue:
    limit = min(number_argument("limit", 100), _MOST_EVENTS)
    found = notifying.latest_events(site().project, signed_in(), limit, number_argument("before", 0))
    return {"events": list(map(vars, found))}


@blueprint.get("/usage")
@open_to("researcher")
@described("The units that runs and evaluations have used.")
def usage() -> ResponseReturnValue:
    return reading.usage_document(site().project)


def _monitor(kind: Kind, name: str) -> Monitor:
    return defining.monitor(site().project, kind, name)


def _scorecard(name: str) -> dict[str, Any]:
    project = site().project
    used_by = [{"kind": each.kind, "name": each.name} for each in defining.users_of(project, name)]
    return {"name": name, **defining.scorecard(project, name).model_dump(exclude_none=True), "used_by": used_by}


def _eval(monitor: Monitor) -> dict[str, Any]:
    known = evals.eval_runs(site().project, monitor)
    listed = [{"run": each.number, "title": each.title, "created_at": each.created_at} for each in known]
    return {"name": monitor.name, **monitor.settings.model_dump(), "runs": listed}
