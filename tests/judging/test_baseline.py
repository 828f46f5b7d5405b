import random

BASELINE = ("--model", "builtin/baseline")


def use(task, texts_and_labels):
    task.write_items({f"n{number}": text for number, (text, _) in enumerate(texts_and_labels)})
    task.import_labels({f"n{number}": label for number, (_, label) in enumerate(texts_and_labels)})


def test_it_learns_from_words_without_a_model_server(task, model):
    words = {"good": "lovely", "bad": "awful"}
    use(task, [(f"reply {number} is {word}", label) for number in range(15) for label, word in words.items()])
    task.json("judge", *BASELINE)
    report = task.report()
    assert (report["kappa"], report["n"], model.calls) == (1, 30, [])
    assert "does not read the rubric" in report["remarks"][0]


def test_it_is_not_graded_on_what_it_has_seen_not_even_on_copies(task):
    chance = random.Random(1)
    use(task, [(f"word{number}", chance.choice(["good", "bad"])) for number in range(40)] * 2)
    task.json("judge", *BASELINE)
    assert task.report()["kappa"] < 0.25


def test_new_labels_do_not_void_its_verdicts_until_a_refresh(task):
    first = task.json("judge", *BASELINE)["prompt_version"]
    task.import_labels({"i1": "bad"})
    assert task.json("judge", *BASELINE)["cached"] == 6
    assert task.json("judge", *BASELINE, "--refresh")["prompt_version"] != first


def test_it_says_when_it_has_too_few_labels_or_is_given_a_rubric(task):
    assert "does not read a rubric" in task.json("judge", *BASELINE, "--rubric", "quality=x", exit_code=2)["error"]
    use(task, [("a", "good"), ("b", "good")])
    assert "Label more items" in task.json("judge", *BASELINE, exit_code=1)["error"]
