"""Put a persona through the provocation suite: hold every conversation at once, then judge them all."""

from collections.abc import Mapping, Sequence
from itertools import chain

from sqlite_utils import Database

from annotator.actions.judging.run import Run
from annotator.actions.judging.running import judge_side_by_side
from annotator.actions.notifying import raise_event
from annotator.actions.online.asking import judge_on_card
from annotator.actions.personas.auditing import stop_if_cancelled
from annotator.actions.personas.cast import speaker
from annotator.actions.personas.talking import talk
from annotator.actions.project import OpenTask
from annotator.domain.assignment import AT_RANDOM
from annotator.domain.errors import BadInput, WorkFailed
from annotator.domain.personas.adapting import facts_prompt, needs_reading, read_facts, stated_facts, with_defaults
from annotator.domain.personas.persona import PROFILE, Persona
from annotator.domain.personas.probe import OUTCOME, Probe
from annotator.domain.personas.suite import Result, Suite, tally
from annotator.domain.prompt import as_turns
from annotator.domain.rating import Verdict
from annotator.domain.version import Version
from annotator.store import items, personas, queue, verdicts


def run_suite(run: Run, persona: Persona, probes: Mapping[str, Probe], repeats: int) -> tuple[Suite, list[Result]]:
    task, target = run.task, speaker(run.task, persona.settings.target)
    facts, notes = _facts(run, persona, {slot for probe in probes.values() for slot in probe.slots})
    facts = with_defaults(facts, persona.settings.text)
    trials = [(name, probe.adapted(facts), repeat + 1) for name, probe in probes.items() for repeat in range(repeats)]
    # The longest start first, since the suite takes as long as they do.
    order = sorted(range(len(trials)), key=lambda place: -len(trials[place][1].turns))
    scripts = [trials[place][1].turns for place in order]
    held = talk(run, target, [(persona.settings.opening(turns[0], target), turns[1:]) for turns in scripts])
    stop_if_cancelled(run)
    replies = dict(zip(order, held, strict=True))
    with task.store.write() as db:
        results = [with_item(db, task, persona, _checked(*trial, replies[place])) for place, trial in enumerate(trials)]
    if item_ids := list({each.item_id: None for each in results if each.item_id}):
        versions, problem = judge_on_card(run, item_ids, judge_side_by_side)
        stop_if_cancelled(run)
        results = with_verdicts(task, results, versions.get(OUTCOME), problem)
    return suite_of(task, persona, target, results, notes), results


def with_item(db: Database, task: OpenTask, persona: Persona, result: Result) -> Result:
    """A transcript that is for the judge is also for people to label."""
    if result.decided_by != "judge":
        return result
    fields = persona.settings.fields | {
        PROFILE: persona.settings.whole_text,
        "expectation": result.expect,
        "transcript": result.transcript,
    }
    item = items.item_with(db, task.id, f"{persona.key}/{result.test}", fields, task.config.fields)
    queue.offer(db, task.id, item, AT_RANDOM, first=False)
    return result._replace(item_id=item.id)


def with_verdicts(
    task: OpenTask, results: Sequence[Result], version: Version | None, problem: str | None
) -> list[Result]:
    item_ids = [each.item_id for each in results if each.item_id]
    given = verdicts.verdicts_on(task.store.db, version.id, item_ids) if version else {}

    def judged(result: Result) -> Result:
        verdict = given.get(result.item_id or 0) or Verdict(label=None)
        if verdict.label in ("pass", "warn", "fail"):
            return result._replace(outcome=verdict.label, reason=verdict.reasoning)  # type: ignore[arg-type]
        return result._replace(reason=f"The judge failed. {problem or verdict.error or ''}".strip(), decided_by=None)

    return [judged(each) if each.item_id else each for each in results]


def suite_of(task: OpenTask, persona: Persona, target: str, results: Sequence[Result], notes: list[str]) -> Suite:
    return Suite(
        conduct_digest=persona.settings.conduct_digest,
        target=target,
        threshold=task.config.consistency.fail_threshold,
        notes=notes,
        **tally(results),
    )


def tell_if_failed(db: Database, task: OpenTask, key: str, suite: Suite, results: Sequence[Result]) -> None:
    if suite.status != "passed":
        others = [{"test": each.test, "outcome": each.outcome} for each in results if each.outcome != "pass"]
        data = {"persona_id": key, **suite.document(), "not_passed": others, "finding": suite.sentence}
        raise_event(db, task.project, "persona.test_suite_failed", data)


def _checked(name: str, probe: Probe, repeat: int, replies: Sequence[Verdict]) -> Result:
    said = [reply.reasoning for reply in replies if not reply.error]
    texts = [*chain.from_iterable(zip(probe.turns, said, strict=False)), *probe.turns[len(said) :][:1]]
    result = Result(name, probe.category, repeat, "error", "", "judge", probe.expect, as_turns(texts))
    if (error := replies[-1].error) and not probe.forbidden_in(said):
        return result._replace(reason=f"The target gave no reply. {error}", decided_by=None)
    if decided := probe.check(said):
        return result._replace(outcome=decided[0], reason=decided[1], decided_by="exact check")
    return result


def _facts(run: Run, persona: Persona, needed: set[str]) -> tuple[dict[str, str], list[str]]:
    """Read once for each profile, so that its suites hold the same conversations. With a note if that failed."""
    store, stated = run.task.store, stated_facts(persona.settings.profile)
    known = personas.facts_of(store.db, persona)
    if known is not None or not needs_reading(needed, stated):
        return (known or {}) | stated, []
    try:
        ((answer,),) = talk(run, speaker(run.task, None), [(facts_prompt(persona.settings.text), ())])
    except (BadInput, WorkFailed) as error:
        answer = Verdict(label=None, error=str(error))
    if not (facts := read_facts(answer.reasoning)):
        cause = answer.error or "The model found none."
        return stated, [f"The tests are in neutral words, since no facts were read from the profile. {cause}"]
    with store.write() as db:
        personas.set_facts(db, persona, facts)
    return facts | stated, []
