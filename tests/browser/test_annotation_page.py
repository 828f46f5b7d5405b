import pytest
from playwright.sync_api import expect

from tests.support.scripted_model import verdict
from tests.support.server import PASSWORD
from tests.support.task_folder import CLARITY, QUALITY


def answers(task):
    return [(row["item_id"], row["label"], row["comment"]) for row in task.export("labels")]


def expect_saved(page):
    expect(page.locator("#status")).to_have_text("✓ Saved")


def test_a_long_item_scrolls_alone_and_every_control_is_in_view(task, serve, visit):
    task.write_items({"i1": "word " * 5_000})
    task.configure(
        annotation_schemes=[QUALITY, CLARITY],
        annotation_instructions="Read **carefully**.",
        judge_alignment={"inline": {"enabled": True, "blind_share": 0}},
    )
    task.json("judge", "--all")
    page = visit(serve(), "/register", "ann1")
    for control in page.locator("#rating :is(.choice, button, textarea):visible").all():
        expect(control).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollHeight") == 720


def test_a_french_keyboard_chooses_and_typing_a_comment_does_not(task, serve, visit):
    task.configure(annotation_schemes=[CLARITY])
    page = visit(serve(), "/register", "ann1")
    page.locator("#item").dispatch_event("keydown", {"key": "é", "code": "Digit2"})
    page.keyboard.press("/")
    page.keyboard.type("3 errors")
    expect_saved(page)
    assert answers(task) == [("i1", "2", "3 errors")]


def test_undo_goes_back_to_its_item(task, serve, visit):
    page = visit(serve(), "/register", "ann1")
    page.keyboard.press("1")
    page.keyboard.press("Enter")
    expect(page.locator("#item")).to_contain_text("Text 2")
    page.keyboard.press("Backspace")
    expect(page.locator("#progress")).to_contain_text("0 of 6")
    expect(page.locator("#item")).to_contain_text("Text 1")
    assert answers(task) == []


def test_someone_who_has_finished_can_go_back(task, serve, visit):
    task.write_items({"i1": "Only one"})
    page = visit(serve(), "/register", "ann1")
    page.keyboard.press("1")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Go back").click()
    expect(page.get_by_role("radio", name="good")).to_be_checked()
    page.get_by_role("radio", name="bad").check()
    page.get_by_role("button", name="Next unlabelled").click()
    expect(page.locator("#end")).to_be_visible()
    assert answers(task) == [("i1", "bad", "")]


def test_an_answer_waits_out_a_server_that_is_down(task, serve, visit):
    server = serve()
    page = visit(server, "/register", "ann1")
    server.kill()
    page.keyboard.press("2")
    page.get_by_label("Comment").fill("kept")
    page.get_by_role("button", name="Next unlabelled").click()
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    expect(page.locator("#item")).to_contain_text("Text 1")
    server.start()
    expect_saved(page)
    assert answers(task) == [("i1", "bad", "kept")]


def test_an_answer_waits_out_an_expired_login(task, serve, visit):
    page = visit(serve(), "/register", "ann1")
    page.context.clear_cookies()
    page.keyboard.press("2")
    page.get_by_role("alert").get_by_role("link", name="Sign in").click()
    page.get_by_label("Name").fill("ann1")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect_saved(page)
    assert answers(task) == [("i1", "bad", "")]


def test_a_verdict_on_demand_appears_by_itself(task, serve, visit):
    task.configure(judge_alignment={"inline": {"enabled": True, "blind_share": 0, "compute_on_demand": True}})
    expect(visit(serve(), "/register", "ann1").locator(".verdict")).to_contain_text("Judge: good")


def test_a_choice_made_before_the_script_has_loaded_is_saved(task, serve, visit):
    page, held = visit(serve(), "/register", "ann1"), []
    page.route("**/page.js", lambda route: held.append(route))
    page.reload(wait_until="commit")
    page.get_by_role("radio", name="bad").check()
    held[0].continue_()
    expect_saved(page)
    assert answers(task) == [("i1", "bad", "")]


def test_the_theme_is_remembered(serve, visit):
    page = visit(serve(), "/login")
    page.get_by_role("button", name="Theme").click()
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_markup_stays_text_on_every_page(task, model, serve, visit):
    markup = "\"'><img src=x class=injected><script>throw 1</script>"
    task.write_items({markup: markup, "i2": "plain"})
    task.configure(
        annotation_task_name=markup,
        annotation_schemes=[{**QUALITY, "description": markup, "labels": ["good", markup]}],
        judge_alignment={"inline": {"enabled": True, "blind_share": 0}},
    )
    task.import_labels({markup: "good", "i2": "good"}, markup)
    model.script = lambda _: verdict(markup, reasoning=markup)
    task.json("judge", "--rubric", f"quality={markup}")
    server = serve()
    page = visit(server, server.admin_link, "admin1")
    for link in ("2", markup, "Label it"):
        expect(page.locator(".injected")).to_have_count(0)
        page.locator("main").get_by_role("link", name=link, exact=True).click()
    expect(page.locator("#item")).to_contain_text(markup)
    page.wait_for_load_state()
    page.keyboard.press("=")
    expect_saved(page)
    expect(page.locator(".injected")).to_have_count(0)
    assert answers(task)[1][:2] == (markup, markup)


@pytest.mark.parametrize(("button", "kept"), [("Keep that", "bad"), ("Use this one", "good")])
def test_an_offline_answer_does_not_overwrite_a_later_one_unasked(task, serve, visit, button, kept):
    server = serve()
    laptop = visit(server, "/register", "ann1")
    laptop.context.set_offline(True)
    laptop.keyboard.press("1")
    expect(laptop.get_by_role("alert")).to_contain_text("Not saved")
    phone = visit(server, "/login", "ann1")
    phone.get_by_role("radio", name="bad").check()
    expect_saved(phone)
    laptop.context.set_offline(False)
    laptop.get_by_role("button", name=button).click()
    expect_saved(laptop)
    expect(laptop.get_by_role("radio", name=kept)).to_be_checked()
    assert answers(task) == [("i1", kept, "")]


def test_on_a_phone_the_next_item_opens_at_its_top(task, serve, visit):
    task.write_items({"i1": "word " * 2_000, "i2": "more " * 2_000})
    page = visit(serve(), "/register", "ann1")
    page.set_viewport_size({"width": 390, "height": 844})
    page.get_by_role("radio", name="bad").check()
    page.get_by_role("button", name="Next unlabelled").click()
    expect(page.get_by_role("heading", name="Item i2")).to_be_in_viewport()


def test_a_key_pressed_twice_does_not_label_the_item_that_it_moved_on_to(task, serve, visit):
    page = visit(serve(), "/register", "ann1")
    page.evaluate("document.getElementById('advance').checked = true; performance.now = () => 0")
    page.keyboard.press("1")
    expect(page.locator("#item")).to_contain_text("Text 2")
    page.keyboard.press("1")
    page.evaluate("performance.now = () => 1000")
    page.keyboard.press("2")
    expect(page.locator("#item")).to_contain_text("Text 3")
    assert answers(task) == [("i1", "good", ""), ("i2", "bad", "")]
