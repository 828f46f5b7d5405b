"""Every version's figures in one table, for a paper."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlite_utils import Database

from annotator.actions.alignment.findings import read_alt_test
from annotator.actions.alignment.measuring import measure
from annotator.actions.project import OpenTask
from annotator.domain.criterion import Criterion
from annotator.domain.figures import rounded
from annotator.files.writing import Sheet
from annotator.store import comparisons, versions

_COLUMNS = [
    *("scheme", "judge", "prompt_version", "basis", "n", "failed", "agreement_rate"),
    *("statistic", "kappa", "kappa_low", "kappa_high"),
    *("alt_test_epsilon", "alt_test_winning_rate", "alt_test_advantage", "alt_test_passed"),
]


def version_table(db: Database, task: OpenTask, schemes: Sequence[str]) -> Sheet:
    criteria = list(map(task.config.criterion, schemes)) or task.config.criteria
    return Sheet(_COLUMNS, (row for criterion in criteria for row in _rows(db, task, criterion)))


def _rows(db: Database, task: OpenTask, criterion: Criterion) -> Iterator[dict[str, Any]]:
    for version in versions.versions_of(db, task.id_of(criterion)):
        measured = measure(db, task, criterion, version, None)
        agreement, test = measured.agreement, read_alt_test(db, task, measured)
        low, high = agreement.interval or (None, None)
        row: dict[str, Any] = dict.fromkeys(_COLUMNS) | {
            "scheme": criterion.name,
            "judge": version.title or version.judge,
            "prompt_version": version.key,
            "basis": agreement.basis,
            "n": agreement.n,
            "failed": comparisons.verdict_counts(db, version.id).failed,
            "agreement_rate": rounded(agreement.rate),
            "statistic": criterion.kappa_key,
            "kappa": rounded(agreement.lead),
            "kappa_low": rounded(low),
            "kappa_high": rounded(high),
        }
        if not isinstance(test, str):
            row |= {
                "alt_test_epsilon": test.epsilon,
                "alt_test_winning_rate": rounded(test.winning_rate),
                "alt_test_advantage": rounded(test.advantage_probability),
                "alt_test_passed": test.passed,
            }
        yield row
