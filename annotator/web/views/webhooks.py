"""Webhooks and the log of deliveries, on their page and by the API."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from annotator.actions import outbox
from annotator.domain.errors import AnnotatorError
from annotator.domain.event import TITLES
from annotator.domain.webhook import Receiver
from annotator.web.context import number_argument, posted, site
from annotator.web.openapi import described

blueprint = Blueprint("webhooks", __name__)


@blueprint.route("/admin/webhooks", methods=["GET", "POST"])
def page() -> ResponseReturnValue:
    project, form, added, problem = site().project, request.form, None, None
    try:
        if "url" in form:
            added = outbox.add_webhook(project, Receiver.read({"url": form["url"], "events": form.getlist("events")}))
        elif "delete" in form:
            outbox.delete_webhook(project, form["delete"])
        elif "test" in form:
            outbox.send_test(project, form["test"])
            flash("A test event is on its way.")
        elif "resend" in form:
            outbox.resend(project, number_argument("resend", 0))
            flash("It is being sent again.")
        if request.method == "POST" and not added:
            return redirect(url_for(".page"), 303)
    except AnnotatorError as error:
        problem = str(error)
    return render_template(
        "settings/webhooks.html",
        webhooks=outbox.webhook_documents(project),
        deliveries=outbox.log(project, number_argument("before", 0)),
        page_size=outbox.PAGE_SIZE,
        titles=TITLES,
        added=added,
        problem=problem,
    ), 400 if problem else 200


@blueprint.get("/api/webhooks")
@described("Every webhook, without its path or secret.")
def listed() -> ResponseReturnValue:
    return {"webhooks": outbox.webhook_documents(site().project)}


@blueprint.post("/api/webhooks")
@described("Add a webhook. Only this answer has its secret.", Receiver)
def add() -> ResponseReturnValue:
    added = outbox.add_webhook(site().project, posted(Receiver))
    return {"id": added.id, "address": added.address, "events": added.events, "secret": added.secret}, 201


@blueprint.delete("/api/webhooks/<webhook_id>")
@described("Delete a webhook, and give up what it was still to be sent.")
def delete(webhook_id: str) -> ResponseReturnValue:
    outbox.delete_webhook(site().project, webhook_id)
    return {"deleted": webhook_id}


@blueprint.post("/api/webhooks/<webhook_id>/test")
@described("Send a webhook the event webhook.test.")
def test(webhook_id: str) -> ResponseReturnValue:
    outbox.send_test(site().project, webhook_id)
    return {"queued": 1}, 202


@blueprint.get("/api/deliveries")
@described("The log of webhooks and emails, newest first, 50 at a time.", arguments="before")
def deliveries() -> ResponseReturnValue:
    return {"deliveries": list(map(outbox.delivery_document, outbox.log(site().project, number_argument("before", 0))))}


@blueprint.post("/api/deliveries/<int:delivery_id>/resend")
@described("Send a delivery again, under the same id.")
def resend(delivery_id: int) -> ResponseReturnValue:
    outbox.resend(site().project, delivery_id)
    return {"queued": 1}, 202
