import json
import re

from annotator.store.sampling import drawn_ids


def test_a_page_reads_a_fair_sample_of_very_many_items_and_says_so(task, serve):
    keys = [f"i{number}" for number in range(24_000)]
    task.write_items(dict.fromkeys(keys, "Text"))
    task.import_labels({key: "good" if number % 2 else "bad" for number, key in enumerate(keys)})
    # The two agree on the first half of the file alone.
    task.import_labels(
        {key: "good" if (number + (number >= 12_000)) % 2 else "bad" for number, key in enumerate(keys)}, "ann2"
    )
    api = serve().api()
    page = api.get("/admin/progress/agreement").text
    assert "random sample of about 10,000 of the 24,000" in page
    assert set(re.findall(r">(\d+)%<", page)) in ({"49"}, {"50"}, {"51"})
    assert api.get("/admin/api/agreement").json()["per_schema"]["quality"]["pairs"][0]["n"] == 24_000
    task.import_verdicts(dict.fromkeys(keys, "good"))
    assert "random sample" not in api.get("/admin/judge-alignment/findings?scheme=quality").text
    task.import_labels(dict.fromkeys(keys, "good"), "ann3")
    assert "random sample" in api.get("/admin/judge-alignment/findings?scheme=quality").text
    assert len(set(json.loads(drawn_ids(5, 1_004, 0.25)))) == 250
