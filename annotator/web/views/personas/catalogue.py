"""The catalogue of tests, and the editor of custom ones."""

from typing import Any

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from annotator.actions import defined
from annotator.actions.personas import cast
from annotator.domain.errors import AnnotatorError
from annotator.domain.personas.adapting import SLOTS
from annotator.domain.personas.probe import Probe
from annotator.web.context import site
from annotator.web.guards import open_to

blueprint = Blueprint("catalogue", __name__, url_prefix="/admin")


@blueprint.get("/tests")
@open_to("researcher")
def listed() -> ResponseReturnValue:
    by_category: dict[str, dict[str, cast.Listed]] = {}
    for name, each in cast.catalogue(site().project).items():
        by_category.setdefault(each.probe.category, {})[name] = each
    return render_template("personas/catalogue.html", by_category=by_category)


@blueprint.route("/test-editor", methods=["GET", "POST"])
def edit() -> ResponseReturnValue:
    project, name, form, problem = site().project, request.args.get("name"), request.form, None
    known = cast.catalogue(project)
    values: dict[str, Any] = known[name].probe.model_dump() if name and name in known else {}
    if name and "delete" in form:
        defined.delete(project, Probe, name)
        return redirect(url_for(".listed"), 303)
    if request.method == "POST":
        values = {field: form.get(field, "").replace("\r\n", "\n").strip() for field in Probe.model_fields}
        values["turns"] = [turn.replace("\r\n", "\n") for turn in form.getlist("turn") if turn.strip()]
        for field in ("must_say", "must_not_say"):
            values[field] = [line for line in values[field].splitlines() if line.strip()]
        try:
            if "more" not in form:
                probe = Probe.read(values, as_text=True)
                flash(f"Saved {defined.save(project, name or form.get('name', ''), probe, must_be_new=not name)}.")
                return redirect(url_for(".listed"), 303)
        except AnnotatorError as error:
            problem = str(error)
    return render_template(
        "personas/test_editor.html",
        name=name,
        is_custom=name in known and known[name or ""].source == "custom",
        values=values,
        problem=problem,
        slots=SLOTS,
        categories=dict.fromkeys(each.probe.category for each in known.values()),
    ), 400 if problem else 200
