import pytest

from annotator.actions.judging import dispatch


@pytest.fixture(autouse=True)
def labelled(task, monkeypatch):
    """Every item has the label that the scripted model gives it."""
    monkeypatch.setattr(dispatch, "FIRST_WAIT_SECONDS", 0.001)
    task.import_labels({f"i{number}": "good" if number % 2 else "bad" for number in range(1, 7)})
