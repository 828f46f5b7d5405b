"""Make, change and delete scorecards, online judges and evals."""

from sqlite_utils import Database

from annotator.actions.online.drawing import draw_past_runs
from annotator.actions.online.tasks import sync_monitors
from annotator.actions.project import Project
from annotator.domain.errors import BadInput, Conflict, NotFound, listed, quoted
from annotator.domain.online.definition import checked_name
from annotator.domain.online.monitor import Judging, Kind, Monitor
from annotator.domain.online.scorecard import Scorecard
from annotator.domain.personas.audit import AUDIT_CARD, built_in_card
from annotator.domain.task import model_name
from annotator.domain.text import digest
from annotator.domain.version import BASELINE
from annotator.store.online import evaluations, monitors

PERSONAS = "personas"


def all_scorecards(project: Project) -> dict[str, Scorecard]:
    return monitors.all_scorecards(project.store.db)


def scorecards_for(project: Project, kind: Kind) -> list[str]:
    """Only an online judge can wait for a person."""
    return [name for name, card in all_scorecards(project).items() if kind == "judge" or not card.by_people]


def scorecard(project: Project, name: str) -> Scorecard:
    known = {AUDIT_CARD: built_in_card()} | all_scorecards(project)
    if name not in known:
        raise NotFound(f"There is no scorecard {quoted(name)}. There are: {listed(known)}.")
    return known[name]


def all_monitors(project: Project, kind: Kind | None = None) -> list[Monitor]:
    return monitors.all_monitors(project.store.db, kind)


def monitor(project: Project, kind: Kind, name: str) -> Monitor:
    if found := monitors.find_monitor(project.store.db, kind, name):
        return found
    known = listed(each.name for each in all_monitors(project, kind))
    raise NotFound(f"There is no {kind} {quoted(name)}. There are: {known or 'none yet'}.")


def users_of(project: Project, card_name: str) -> list[Monitor]:
    return [each for each in all_monitors(project) if each.settings.scorecard == card_name]


def model_for(project: Project, named: str | None) -> str:
    """Without a name, the config's."""
    model = model_name(named or "") or project.host.judge.model
    if "/" not in model or model == BASELINE:
        raise BadInput("Name the judge's model as provider/model, such as ollama/llama3.2.")
    return model


def save_scorecard(
    project: Project, name: str, card: Scorecard, *, must_be_new: bool = False, for_eval: str | None = None
) -> str:
    """Returns the name as it is stored. One that the eval cannot take is not saved."""
    name = checked_name(name)
    with project.store.write() as db:
        if must_be_new and name in monitors.all_scorecards(db):
            raise Conflict(f"There is a scorecard {quoted(name)} already. Choose another name.")
        _save_scorecard(db, project, name, card)
        if for_eval:
            settings = monitor(project, "eval", for_eval).settings.model_copy(update={"scorecard": name})
            _save_monitor(db, project, "eval", for_eval, settings)
    sync_monitors(project)
    return name


def save_monitor(project: Project, kind: Kind, name: str, settings: Judging, *, must_be_new: bool = False) -> Monitor:
    name = checked_name(name)
    with project.store.write() as db:
        earlier = all_monitors(project, kind)
        if must_be_new and monitors.find_monitor(db, kind, name):
            raise Conflict(f"There is a {kind} {quoted(name)} already. Choose another name.")
        _save_monitor(db, project, kind, name, settings)
    _follow_changes(project, earlier)
    return monitor(project, kind, name)


def eval_on(project: Project, name: str, card_name: str | None) -> Monitor:
    """Made if there is none. Without a card's name it keeps the one that it has."""
    known = monitors.find_monitor(project.store.db, "eval", checked_name(name))
    if known and card_name in (None, known.settings.scorecard):
        return known
    settings = known.settings.model_dump() if known else {}
    return save_monitor(project, "eval", name, Judging.read(settings | {"scorecard": card_name}))


def delete_scorecard(project: Project, name: str) -> None:
    with project.store.write() as db:
        scorecard(project, name)
        if users := users_of(project, name):
            raise Conflict(f"{name} is used by {listed(each.name for each in users)}. Give those another first.")
        monitors.delete_scorecard(db, name)


def delete_monitor(project: Project, kind: Kind, name: str) -> None:
    with project.store.write() as db:
        monitors.delete_monitor(db, monitor(project, kind, name))
    sync_monitors(project)


def follow_configured(project: Project) -> None:
    """What was edited in the config since it was last read is taken over. Edits made here stay until then."""
    online, earlier = project.host.online, all_monitors(project, "judge")
    if online.scorecards or online.judges:
        with project.store.write() as db:
            for name, card in online.scorecards.items():
                if monitors.note_configured(db, f"scorecard:{name}", digest(card.model_dump(exclude_defaults=True))):
                    _save_scorecard(db, project, name, card)
            for name, judge in online.judges.items():
                if monitors.note_configured(db, f"judge:{name}", digest(judge.model_dump(exclude_defaults=True))):
                    _save_monitor(db, project, "judge", name, judge)
    _follow_changes(project, earlier)


def open_persona_monitors(project: Project) -> None:
    """They are made with the first persona, so that nobody else has to meet their tasks."""
    name = project.host.consistency.scorecard
    wanted: dict[Kind, Judging] = {"audit": Judging(scorecard=name), "probe": Judging()}
    for kind, settings in wanted.items():
        known = monitors.find_monitor(project.store.db, kind, PERSONAS)
        if known is None or known.settings != settings:
            card = scorecard(project, name)
            _check_unattended(name, card, "an audit")
            with project.store.write() as db:
                _save_scorecard(db, project, name, card)
                monitors.save_monitor(db, kind, PERSONAS, settings)
    sync_monitors(project)


def _check_unattended(name: str, card: Scorecard, user: str) -> None:
    if card.by_people:
        raise BadInput(f"{name} waits for a person, and {user} has none. Choose a card on auto-review.")


def _follow_changes(project: Project, earlier: list[Monitor]) -> None:
    sync_monitors(project)
    rates = {each.id: each.settings.check_rate for each in earlier}
    for each in all_monitors(project):
        if each.settings.check_rate > rates.get(each.id, 100):
            draw_past_runs(project, each)


def _save_scorecard(db: Database, project: Project, name: str, card: Scorecard) -> None:
    if card.by_people and (evals := [each.name for each in users_of(project, name) if each.kind != "judge"]):
        raise BadInput(f"{name} is used by {listed(evals)}, which has nobody to rate it. Keep it on auto-review.")
    if monitors.all_scorecards(db).get(name) != card:
        monitors.save_scorecard(db, name, card)
        for each in users_of(project, name):
            evaluations.queue_waiting(db, each.id)


def _save_monitor(db: Database, project: Project, kind: Kind, name: str, settings: Judging) -> None:
    cards = monitors.all_scorecards(db)
    if settings.scorecard and settings.scorecard not in cards:
        raise BadInput(f"There is no scorecard {quoted(settings.scorecard)}. There are: {listed(cards) or 'none yet'}.")
    card = cards.get(settings.scorecard or "")
    if kind == "eval" and card:
        _check_unattended(settings.scorecard or "", card, "an eval")
    if card and any(each.rated_by == "ai" for each in card.criteria):
        model_for(project, settings.model)
    earlier = monitors.find_monitor(db, kind, name)
    monitors.save_monitor(db, kind, name, settings)
    if earlier and card is None:
        for status in ("queued", "running"):
            evaluations.fail_all(db, earlier.id, status, "The eval's scorecard was taken away before this was scored.")
    elif earlier and earlier.card != card:
        evaluations.queue_waiting(db, earlier.id)
