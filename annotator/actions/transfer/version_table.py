"""Every version's figures in one table, for a paper."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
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
        values = [
            *(criterion.name, version.title or version.judge, version.key, agreement.basis, agreement.n),
            *(comparisons.verdict_counts(db, version.id).failed, rounded(agreement.rate), criterion.kappa_key),
            *map(rounded, (agreement.lead, *(agreement.interval or (None, None)))),
        ]
        if not isinstance(test, str):
            values += [test.epsilon, rounded(test.winning_rate), rounded(test.advantage_probability), test.passed]
        yield dict(zip_longest(_COLUMNS, values))
