"""The pages of evals."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from annotator.actions.online import defining, evals, reading
from annotator.actions.online.blindness import note_evaluations_read
from annotator.actions.online.overview import overview
from annotator.actions.transfer.uploads import LARGEST_UPLOAD
from annotator.domain.online.monitor import Judging
from annotator.web.context import number_argument, signed_in, site
from annotator.web.guards import open_to, takes_up_to
from annotator.web.uploading import posted_file

blueprint = Blueprint("evals", __name__, url_prefix="/admin")


@blueprint.get("/evals")
@open_to("researcher")
def listed() -> ResponseReturnValue:
    project = site().project
    found = [(each, evals.eval_runs(project, each)) for each in defining.all_monitors(project, "eval")]
    return render_template(
        "online/evals.html",
        evals=found,
        scorecards=defining.scorecards_for(project, "eval"),
        defaults=Judging(),
        default_model=project.host.judge.model,
    )


@blueprint.post("/evals")
def save() -> ResponseReturnValue:
    name, form = request.args.get("name"), request.form
    settings = Judging.read({field: form.get(field, "") for field in Judging.model_fields}, as_text=True)
    saved = defining.save_monitor(site().project, "eval", name or form.get("name", ""), settings, must_be_new=not name)
    return redirect(url_for(".page", name=saved.name), 303)


@blueprint.get("/evals/<name>")
@open_to("researcher")
def page(name: str) -> ResponseReturnValue:
    project = site().project
    monitor = defining.monitor(project, "eval", name)
    known, against, number = (
        evals.eval_runs(project, monitor),
        number_argument("against", 0),
        number_argument("page", 1, least=1),
    )
    results = (
        evals.results(project, evals.find_eval_run(project, monitor, number_argument("run", 0))) if known else None
    )
    comparison = evals.compare_runs(project, monitor, against, results.run.number) if results and against else None
    moves = comparison.moves() if comparison else {}
    keys = sorted(results.checks if results else (), key=lambda key: moves.get(key, 0))
    shown = keys[(number - 1) * reading.PAGE_SIZE : number * reading.PAGE_SIZE]
    if results:
        note_evaluations_read(
            project, signed_in(), monitor, [results.evaluations[key] for key in shown if key in results.evaluations]
        )
    return render_template(
        "online/eval.html",
        monitor=monitor,
        runs=known,
        results=results,
        comparison=comparison,
        moves=moves,
        shown=shown,
        page=number,
        default_model=project.host.judge.model,
        has_more=len(keys) > number * reading.PAGE_SIZE,
        checks=overview(project, monitor).checks if monitor.card else {},
        scorecards=defining.scorecards_for(project, "eval"),
    )


@blueprint.get("/evals/<name>/conversation")
@open_to("researcher")
def conversation(name: str) -> ResponseReturnValue:
    project = site().project
    monitor = defining.monitor(project, "eval", name)
    run = evals.find_eval_run(project, monitor, number_argument("run", 0))
    stored, evaluation = evals.conversation(project, run, request.args.get("id", ""))
    note_evaluations_read(project, signed_in(), monitor, [evaluation] if evaluation else [])
    return render_template(
        "online/conversation.html", monitor=monitor, run=run, conversation=stored.values, evaluation=evaluation
    )


@blueprint.post("/evals/<name>/<any(run, again, delete):action>")
@takes_up_to(LARGEST_UPLOAD)
def act(name: str, action: str) -> ResponseReturnValue:
    project, title = site().project, request.form.get("title", "")
    monitor = defining.monitor(project, "eval", name)
    if action == "delete":
        defining.delete_monitor(project, "eval", name)
        return redirect(url_for(".listed"), 303)
    if action == "again":
        started = evals.start_run(project, monitor, title, None)
    else:
        with posted_file() as file:
            started = evals.start_run_from(project, monitor, title, file)
    return redirect(url_for(".page", name=name, run=started.number, against=started.number - 1 or None), 303)
