"""The sections of the site and their tabs. A tab stands for the pages of one or more blueprints."""

from typing import NamedTuple

from annotator.domain.person import Role, covers


class Tab(NamedTuple):
    words: str
    endpoint: str
    least: Role = "researcher"
    also: tuple[str, ...] = ()

    @property
    def blueprints(self) -> tuple[str, ...]:
        return (self.endpoint.partition(".")[0], *self.also)


OF_A_TASK = (
    Tab("Label", "annotate.page", "annotator"),
    Tab("Report", "report.show", also=("review", "gate")),
    Tab("Workbench", "workbench.page", also=("versions", "improve")),
    Tab("Calibration", "calibration.page"),
    Tab("Jobs", "runs.page"),
    Tab("Team", "team.page"),
    Tab("Adjudicate", "adjudicate.page", "admin"),
    Tab("Import", "imports.page", "admin"),
    Tab("Export", "exports.page"),
)
_SECTIONS = {
    "Agents": (
        Tab("Judges", "judges.listed"),
        Tab("Runs", "agent_runs.listed"),
        Tab("Evals", "evals.listed"),
        Tab("Scorecards", "scorecards.listed"),
    ),
    "Personas": (Tab("Overview", "personas.listed"), Tab("Tests", "catalogue.listed")),
    "Settings": (
        Tab("People", "people.page", "admin"),
        Tab("Schedules", "schedules.page", "admin"),
        Tab("Webhooks", "webhooks.page", "admin"),
        Tab("Notifications", "notifications.page"),
    ),
}
TASK_BLUEPRINTS = frozenset(name for tab in OF_A_TASK for name in tab.blueprints)


class Navigation(NamedTuple):
    sections: list[Tab]
    tabs: list[Tab]  # of the section or the task that the page is in


def navigation(role: Role | None, blueprint: str | None, *, has_task: bool) -> Navigation:
    def allowed(row: tuple[Tab, ...]) -> list[Tab]:
        return [tab for tab in row if covers(role, tab.least)]

    sections = allowed((Tab("Tasks", "home.tasks", "annotator", ("new_task", *TASK_BLUEPRINTS)),))
    tabs = allowed(OF_A_TASK) if has_task and blueprint in TASK_BLUEPRINTS else []
    for words, row in _SECTIONS.items():
        if own := allowed(row):
            sections.append(own[0]._replace(words=words, also=tuple(name for tab in own for name in tab.blueprints)))
            tabs = own if blueprint in sections[-1].also else tabs
    return Navigation(sections, tabs)
