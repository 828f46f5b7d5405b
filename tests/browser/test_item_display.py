import json

import pytest
from playwright.sync_api import expect

OPENAI = [
    {"role": "user", "content": "Where is my bag?"},
    {
        "role": "assistant",
        "content": None,
        "tool_calls": [{"function": {"name": "find", "arguments": '{"tag": "X1"}'}}],
    },
    {"role": "tool", "name": "find", "content": "In Oslo"},
]
ANTHROPIC = [
    {"role": "user", "content": [{"type": "text", "text": "Where is my bag?"}]},
    {"role": "assistant", "content": [{"type": "tool_use", "name": "find", "input": {"tag": "X1"}}]},
    {"role": "user", "content": [{"type": "tool_result", "content": "In Oslo"}]},
]


@pytest.fixture
def show(task, serve, visit):
    def open_item(**fields):
        task.write_items([{"id": "i1", **fields}])
        task.configure(item_properties={"fields": list(fields)})
        return visit(serve(), "/register", "ann1")

    return open_item


@pytest.mark.parametrize("messages", [OPENAI, json.dumps(ANTHROPIC)], ids=["openai", "anthropic in a cell"])
def test_a_conversation_folds_its_tool_calls(show, messages):
    turns = show(messages=messages).locator(".turn")
    expect(turns.get_by_text("Where is my bag?")).to_be_visible()
    expect(turns.get_by_text("In Oslo")).to_be_hidden()
    turns.get_by_text("Calls find").click()
    expect(turns.get_by_text('"tag": "X1"')).to_be_visible()
    turns.page.keyboard.press(",")
    turns.page.reload()
    expect(turns.get_by_text("In Oslo")).to_be_visible()


def test_markdown_is_set_but_hides_and_runs_nothing(show):
    text = "**Steps**\n\n| a |\n|--:|\n| 1 |\n\n```\nx = 1\n```\n<b>raw</b> [here](javascript:x) ![i](http://example.test/i.png)"
    page = show(answer=text, plain="2*3*4 and __init__")
    expect(page.locator(".markdown :is(strong, td, pre)")).to_have_text(["Steps", "1", "x = 1"])
    expect(page.locator(".markdown")).to_contain_text(text.splitlines()[-1])
    expect(page.locator(".field .text")).to_have_text("2*3*4 and __init__")


def test_two_answers_stand_side_by_side_and_arabic_runs_from_the_right(show):
    page = show(answer_a="مرحبا بالعالم", question="Which?", answer_b="Hello")
    left, right = (each.bounding_box() for each in page.locator(".side-by-side .field").all())
    assert (left["y"] == right["y"], left["x"] < right["x"]) == (True, True)
    expect(page.get_by_text("مرحبا")).to_have_css("direction", "rtl")


def test_instructions_may_be_html_but_not_script(task, show):
    task.configure(
        annotation_instructions='<ul><li onclick="x()">Be <b>fair</b></li></ul><script>x()</script>'
        '<img src="//example.test/a">'
    )
    assert show(text="a").locator(".prose").inner_html().strip() == "<ul><li>Be <b>fair</b></li></ul>"
