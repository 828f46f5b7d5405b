import pytest


@pytest.fixture(autouse=True)
def voted(task):
    for name, letters in {"ann1": "ggbb", "ann2": "ggbb", "ann3": "gbbb"}.items():
        task.import_labels({f"i{n + 1}": {"g": "good", "b": "bad"}[letter] for n, letter in enumerate(letters)}, name)


def test_pairs_and_each_against_the_rest(task):
    part = task.json("agreement")["per_schema"]["quality"]
    assert [(*pair["annotators"], pair["kappa"]) for pair in part["pairs"]] == [
        ("ann1", "ann2", 1),
        ("ann1", "ann3", 0.5),
        ("ann2", "ann3", 0.5),
    ]
    assert [(each["kappa"], each["n"]) for each in part["against_rest"]] == [(0.75, 4), (0.75, 4), (0.5, 4)]
    assert "ann3 against the rest: κ 0.50" in task.run("agreement").stdout


def test_the_report_has_the_human_figures_with_n_and_interval(task):
    report = task.report()
    assert (report["human_alpha"], report["human_alpha_n"]) == (round(1 - 11 * 2 / (2 * 5 * 7), 3), 4)
    assert report["human_alpha_interval"][0] < report["human_alpha"] < report["human_alpha_interval"][1]
    assert (report["human_ceiling"], report["human_ceiling_n"]) == (0.657, 4)
