"""The pages of agents' runs."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from annotator.actions.online import ingesting, reading
from annotator.actions.transfer.uploads import LARGEST_UPLOAD
from annotator.domain.online.run import MOST_TRACES
from annotator.domain.text import counted
from annotator.web.context import number_argument, signed_in, site
from annotator.web.guards import open_to, takes_up_to
from annotator.web.uploading import posted_file

blueprint = Blueprint("agent_runs", __name__, url_prefix="/admin")


@blueprint.get("/agent-runs")
@open_to("researcher")
def listed() -> ResponseReturnValue:
    project = site().project
    agents = reading.agents(project)
    agent = request.args.get("agent") or next(iter(agents), "")
    reports = reading.list_runs(project, signed_in(), agent, number_argument("before", 0))
    return render_template("online/runs.html", agents=agents, agent=agent, reports=reports, page_size=reading.PAGE_SIZE)


@blueprint.get("/agent-run")
@open_to("researcher")
def page() -> ResponseReturnValue:
    project = site().project
    report = reading.read_run(project, signed_in(), request.args.get("id", "").strip())
    return render_template(
        "online/run.html",
        report=report,
        changed={each.id for _, each in report.evaluations if reading.has_changed(project, report.stored, each)},
        most_traces=MOST_TRACES,
        earlier=reading.earlier_evaluations(project, report),
    )


@blueprint.post("/agent-runs")
@takes_up_to(LARGEST_UPLOAD)
def upload() -> ResponseReturnValue:
    agent = request.form.get("agent", "").strip() or None
    with posted_file() as file:
        imported = ingesting.import_runs(site().project, file, agent)
    flash(" ".join([f"Read {counted(imported.read, 'run')}; {imported.added:,} new.", *imported.notes]))
    return redirect(url_for(".listed", agent=agent), 303)
