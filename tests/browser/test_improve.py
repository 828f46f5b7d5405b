import json

from playwright.sync_api import expect

from tests.support.extras import needs_gepa
from tests.support.scripted_model import follow_the_item, verdict


@needs_gepa
def test_improve_accept_the_rewrite_and_send_the_rest_to_people(task, model, serve, visit):
    def script(call):
        if "You improve the rubric" in call.system:
            return json.dumps({"rubric": "Be <b>strict</b>."})
        return follow_the_item(call) if "strict" in call.system else verdict("good")

    gold = {f"i{number}": ["bad", "good"][number % 2] for number in range(90)}
    task.write_items({key: f"{key} say:{label}" for key, label in gold.items()})
    task.import_labels(gold)
    model.script = script
    task.json("judge")
    server = serve()
    page = visit(server, server.admin_link, "admin1")
    page.get_by_role("link", name="Improve").click()
    expect(page.locator("#selective")).to_contain_text("No safe threshold")
    page.get_by_role("button", name="Improve").click()
    expect(page.locator("#outcome")).to_contain_text("Rescale")
    expect(page.locator("main")).not_to_contain_text("alibrat")
    expect(page.locator("#outcome")).to_contain_text("A proven gain: κ goes from 0.00 to 1.00")
    expect(page.locator("ins")).to_have_text("Be <b>strict</b>.")
    assert task.report()["kappa"] == 0
    page.get_by_role("button", name="Accept it").click()
    page.get_by_role("link", name="Improve").click()
    expect(page.locator("#selective")).to_contain_text("need no review")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#selective")).to_contain_text("The rest go to the annotators")
    assert task.report()["kappa"] == 1
