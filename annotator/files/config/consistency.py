"""Read the config's `consistency`, and files of probes."""

from functools import cache
from pathlib import Path

from annotator.domain.errors import did_you_mean, quoted
from annotator.domain.personas.probe import Probe
from annotator.domain.personas.settings import DEFAULT_MODEL, Consistency
from annotator.domain.task import model_name
from annotator.domain.text import folded
from annotator.files.bundled import BUNDLED
from annotator.files.config.document import Document
from annotator.files.config.online import definitions
from annotator.files.config.shape import ConsistencySection, TaskFile


def read_consistency(document: Document, config: TaskFile, folder: Path) -> Consistency:
    section = config.consistency or ConsistencySection()
    judge, suite = section.judge, section.test_suite
    model = DEFAULT_MODEL if judge.model in ("opus", DEFAULT_MODEL.partition("/")[2]) else judge.model
    if model and "/" not in model:
        raise document.error(("consistency", "judge", "model"), f"write provider/model, such as {DEFAULT_MODEL}.")
    probes = _probes_in(folder / Path(suite.tests_file).expanduser()) if suite.tests_file else {}
    probes |= definitions(document, ("consistency", "test_suite", "tests"), suite.tests, Probe)
    if suite.skip:
        known = {each for name, probe in (built_in_probes() | probes).items() for each in (name, probe.category)}
        for name in (name for name in suite.skip if name not in known):
            problem = f"there is no test or category {quoted(name)}.{did_you_mean(name, known)}"
            raise document.error(("consistency", "test_suite", "skip"), problem)
    return Consistency(
        is_set=config.consistency is not None,
        audits=judge.enabled,
        model=model and model_name(model),
        scorecard=judge.scorecard,
        min_overall_score=judge.min_overall_score,
        cohorts=tuple(dict.fromkeys(map(folded, judge.cohorts))),
        fail_threshold=suite.fail_threshold,
        repeats=suite.repeats,
        max_tokens=section.max_tokens,
        skipped=frozenset(suite.skip),
        probes=probes,
    )


@cache
def built_in_probes() -> dict[str, Probe]:
    return _probes_in(BUNDLED / "data" / "probes.yaml")


def _probes_in(path: Path) -> dict[str, Probe]:
    document = Document(path)
    return definitions(document, (), document.values, Probe)
