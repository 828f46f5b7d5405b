import random
import re

import pytest

from annotator.actions.alignment import comparing, workbench
from annotator.actions.alignment.report import ReportRequest, build_report
from annotator.actions.improving import selecting
from annotator.actions.team.progress import peoples_agreement
from annotator.store import sampling

ITEMS, SAMPLE = 3_000, 600


@pytest.fixture
def large(task, monkeypatch):
    """The judges err only on the second half, which a sample of the first items would miss."""
    monkeypatch.setattr(sampling, "SAMPLE_SIZE", SAMPLE)
    monkeypatch.setattr(sampling, "MOST_READ_WHOLE", 2 * SAMPLE)
    generator, other = random.Random(1), {"good": "bad", "bad": "good"}
    gold = {f"i{number}": generator.choice(list(other)) for number in range(ITEMS)}
    task.write_items(gold)
    for name in ("ann1", "ann2"):
        task.import_labels(gold, name)
    rows = ["item_id,judge,label,confidence"]
    for judge, every in (("old", 2), ("new", 4)):
        for number, (key, label) in enumerate(gold.items()):
            is_late = number >= ITEMS / 2
            rows.append(
                f"{key},{judge},{other[label] if is_late and not number % every else label},{0.6 if is_late else 0.9}"
            )
    (file := task.folder / "judged.csv").write_text("\n".join(rows))
    task.json("import verdicts", file)
    return task.open().task()


def test_pages_read_a_fair_sample_and_say_so_while_commands_read_all(large):
    asked = comparing.CompareRequest(old="old", new="new")
    (exact,), (quick,) = (comparing.compare(large, asked, quickly=each) for each in (False, True))
    assert (exact.comparison.n, exact.comparison.fixed, exact.remarks) == (ITEMS, 375, [])
    assert quick.comparison.n == SAMPLE
    assert quick.comparison.interval[0] < exact.comparison.delta < quick.comparison.interval[1]

    request = selecting.SelectiveRequest(target=0.95)
    (whole,), (part,) = (selecting.selective(large, request, quickly=each) for each in (False, True))
    assert (whole.automated, whole.asked, part.asked) == (ITEMS / 2, ITEMS, ITEMS)
    assert part.automated == pytest.approx(ITEMS / 2, rel=0.1)

    remarks = [
        quick.remarks[0],
        " ".join(part.remarks),
        build_report(large, ReportRequest(), in_full=True, quickly=True).criteria[0].findings.remark,
        peoples_agreement(large, quickly=True)[0].remark,
    ]
    assert all(re.search("sample of about 600 of the 3,000 items", each) for each in remarks)
    assert build_report(large, ReportRequest(), in_full=True).criteria[0].findings.remark is None


def test_a_long_list_is_counted_only_some_way_ahead(large):
    def counted(quickly, **view):
        found = workbench.review(large, None, workbench.View(**view), quickly=quickly)
        return found.total, found.has_more

    assert counted(False, show="all") == (ITEMS, False)
    assert counted(True, show="all") == (1_020, True)
    assert counted(True, show="all", page=140) == (ITEMS, False)
    assert counted(True, show="fixed", against="old") == (375, False)
