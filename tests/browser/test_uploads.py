from playwright.sync_api import expect

from tests.support.task_folder import QUALITY, run_cli


def upload(page, file):
    page.get_by_label("File").set_input_files(file)
    page.get_by_role("button", name="Upload").click()


def test_from_an_empty_folder_and_a_spreadsheet_to_a_running_task(task, tmp_path, serve, visit):
    rows = [
        ["Reply", "ann1", "ann2"],
        ["Thank you for writing in", "polite", "Polite"],
        ["Go away, now", "rude", "rude"],
    ]
    (folder := tmp_path / "empty").mkdir()
    server = serve("start", folder)
    page = visit(server, server.admin_link, "admin1")
    upload(page, task.write_workbook("replies.xlsx", Data=rows))
    expect(page.get_by_label("Labels with commas")).to_have_value("polite, rude")
    page.get_by_label("Labels with commas").fill("polite, curt")
    page.get_by_role("button", name="Make the task").click()
    expect(page.get_by_role("alert")).to_contain_text("replies.xlsx, line 3, column 'ann1'")
    page.get_by_label("Labels with commas").fill("polite, curt, rude")
    page.get_by_role("button", name="Make the task").click()
    expect(page.get_by_role("radio")).to_have_count(3)
    server.kill()
    server.start()
    page.get_by_role("link", name="Team").click()
    expect(page.get_by_text("Krippendorff's α 1.00")).to_be_visible()
    assert run_cli("export", "gold", folder).stdout.count("unanimity") == 2


def test_a_task_made_beside_another_leaves_that_ones_routes_as_they_were(task, serve, visit):
    server = serve()
    page = visit(server, server.admin_link, "admin1")
    page.get_by_role("link", name="Tasks").click()
    upload(page, task.write_csv("task.csv", ["id", "text"], [(1, "Something else")]))
    page.get_by_role("button", name="Make the task").click()
    expect(page.locator("#item")).to_contain_text("Something else")
    counts = [server.api().get(f"/admin/api/progress{query}").json()["items"] for query in ("", "?task=task_2")]
    assert (counts, len(task.export("items")), len(task.export("items", "--task", "task_2"))) == ([6, 1], 6, 1)


def test_columns_are_previewed_and_mapped_and_a_lost_label_is_renamed(task, serve, visit):
    task.import_labels({"i2": "bad"}, "ann0")
    task.configure(annotation_schemes=[{**QUALITY, "labels": ["good", "poor"]}])
    server = serve()
    page = visit(server, server.admin_link, "admin1")
    page.get_by_label("Count it as").select_option("poor")
    page.get_by_role("button", name="Rename").click()
    page.get_by_role("link", name="Import").click()
    upload(page, task.write_csv("a.csv", ["Number", "ann1", "<i>final</i>"], [("i1", "good", "poor")]))
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("alert")).to_contain_text("no column 'item_id'")
    page.get_by_label("What Number holds").select_option("item_id")
    page.get_by_label("What <i>final</i> holds").select_option("ignore")
    page.get_by_role("button", name="Import").click()
    expect(page.locator(".notice")).to_contain_text("Read 1 label by ann1; 1 new.")
    assert task.labels() == [("i1", "ann1", "good"), ("i2", "ann0", "poor")]
