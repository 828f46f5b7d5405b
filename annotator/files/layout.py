"""Work out what each column of a file of labels or verdicts holds: long form, wide, or a column for each scheme."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from annotator.domain.criterion import match_label
from annotator.domain.errors import BadInput, did_you_mean, listed, quoted
from annotator.domain.task import ROW_NUMBER, DataFile, Task
from annotator.files.formats.record import Columns, column_form
from annotator.files.rater_columns import holds_labels, likeliest_raters, odd_one_out, split_heading
from annotator.files.survey import Survey, survey

Kind = Literal["labels", "verdicts"]
IGNORE = "ignore"
RATER_COLUMN = {"labels": "annotator", "verdicts": "judge"}
DETAILS = {
    "labels": ("basis", "comment"),
    "verdicts": ("confidence", "reasoning", "probabilities", "score", "order", "error", "raw"),
}
ANNOTATOR_HEADINGS = ("annotator", "rater", "annotator_id", "user", "username", "coder")
_OTHER_NAMES = {
    "item_id": ("id", "instance_id", "item"),
    "annotator": ANNOTATOR_HEADINGS,
    "judge": ("judge_name", "rater"),
    "scheme": ("schema", "criterion"),
}
# What exports add, and an import has no use for.
_EXPORTED = ("picked", "created_at", "model", "prompt_version")


@dataclass(frozen=True, kw_only=True)
class Wishes:
    """What the user says about a file. The rest is worked out."""

    roles: Mapping[str, str] = field(default_factory=dict)  # by column
    schemes: Collection[str] = ()
    rater: str | None = None  # who gave every rating


class LabelColumn(NamedTuple):
    name: str
    rater: str | None  # None: each row names one
    scheme: str | None


@dataclass(frozen=True, kw_only=True)
class Layout:
    by_role: dict[str, str]  # the column that has each single role
    labels: list[LabelColumn]
    is_wide: bool
    left_out: list[str]  # columns for which no role was found


def all_roles(task: Task, kind: Kind) -> list[str]:
    """`label` holds the labels of the row's rater, and `rater` those of the one whom the column is named after."""
    by_scheme = [f"{role}:{criterion.name}" for role in ("label", "rater") for criterion in task.criteria]
    return [IGNORE, *_single_roles(kind), "rater", *by_scheme]


def header_hints(task: Task, kind: Kind) -> Columns:
    return Columns(optional=[*_single_roles(kind), task.id_field, "id", *task.fields])


def guess_roles(
    task: Task, kind: Kind, file: DataFile, wishes: Wishes, item_fields: Collection[str]
) -> tuple[Survey, dict[str, str]]:
    found = survey(file, header_hints(task, kind))
    roles = {_column(file, found, name): _role(task, kind, role) for name, role in wishes.roles.items()}
    for role in _single_roles(kind):
        names = [role, *([task.id_field] if role == "item_id" else []), *_OTHER_NAMES.get(role, ())]
        free = {column_form(name): name for name in found.columns if name not in roles and name not in task.fields}
        # Items may have a field called `reasoning` too. One called `comment` is most likely their text.
        if role in found.columns and role not in (*roles, "comment"):
            free[role] = role
        column = next((free[form] for form in (role, *map(column_form, names)) if form in free), None)
        if column and role not in roles.values():
            roles[column] = role
    if not _label_roles(roles):
        names_schemes = {column_form(criterion.name): criterion.name for criterion in task.criteria}
        for name in found.columns.keys() - roles.keys():
            if scheme := names_schemes.get(column_form(name)):
                roles[name] = f"label:{scheme}"
    if not _label_roles(roles) and RATER_COLUMN[kind] not in roles.values():
        # A rater's first label may stand far down.
        found = survey(file, header_hints(task, kind), whole=True)
        guessed = _rater_roles(task, found, roles, wishes)
        roles |= {name: guessed[name] for name in likeliest_raters(guessed, item_fields, are_people=kind == "labels")}
    if any(role.startswith("rater") for role in roles.values()):
        # Beside several raters, a confidence or a comment could be anyone's.
        shared = set(DETAILS[kind]) - {"basis", "order"} - set(wishes.roles.values())
        roles = {name: role for name, role in roles.items() if role not in shared}
    return found, roles


def find_layout(task: Task, kind: Kind, file: DataFile, wishes: Wishes, item_fields: Collection[str]) -> Layout | None:
    """None where the file has no rows."""
    found, roles = guess_roles(task, kind, file, wishes, item_fields)
    if not found.rows:
        return None
    has = f"It has {listed(quoted(name, 40) for name in found.columns)}."
    by_role = {role: name for name, role in roles.items() if role in _single_roles(kind)}
    if twice := [name for name, role in roles.items() if role in by_role and by_role[role] != name]:
        raise BadInput(f"{file}: two columns are said to be {roles[twice[0]]}. Choose one.")
    if "item_id" not in by_role and not _is_numbered_like_the_items(task, file):
        raise BadInput(f"{file}: there is no column 'item_id'. {has} Rename one, or say --column NAME=item_id.")
    other: Kind = "verdicts" if kind == "labels" else "labels"
    if (
        "label" in by_role
        and not wishes.rater
        and RATER_COLUMN[kind] not in by_role
        and RATER_COLUMN[other] in found.columns
    ):
        raise BadInput(
            f"{file} has a column {RATER_COLUMN[other]!r} and no column {RATER_COLUMN[kind]!r}. Import it as {other}."
        )
    labels = [
        _label_column(task, kind, file, name, roles[name], by_role, wishes)
        for name in found.columns
        if name in _label_roles(roles)
    ]
    if not labels:
        known = listed(label for criterion in task.criteria for label in criterion.labels)
        raise BadInput(
            f"{file}: there is no column 'label', and none holds the task's labels ({known}). {has} "
            "Rename one, or say --column NAME=label."
        )
    for criterion in task.criteria if not _label_roles(wishes.roles) else ():
        if odd := odd_one_out(found, [name for name in roles if roles[name] == f"rater:{criterion.name}"], criterion):
            raise BadInput(
                f"{file}: {quoted(odd)} holds labels of {criterion.name}, but has no heading or agrees with no other "
                f"column. If it is no rater, say --column '{odd[:80]}=ignore'; otherwise name every rater with "
                "--column NAME=rater."
            )
    # JSON need not have an optional column in its first records.
    late = {role: role for role in DETAILS[kind] if role not in found.columns}
    return Layout(
        by_role=late | by_role,
        labels=labels,
        is_wide="label" not in by_role,
        left_out=[name for name in found.columns if name not in (*roles, *task.fields, *_EXPORTED)],
    )


def _single_roles(kind: Kind) -> tuple[str, ...]:
    return ("item_id", RATER_COLUMN[kind], "scheme", "label", *DETAILS[kind])


def _label_roles(roles: Mapping[str, str]) -> list[str]:
    return [name for name, role in roles.items() if role.partition(":")[0] in ("label", "rater")]


def _column(file: DataFile, found: Survey, wanted: str) -> str:
    alike = [name for name in found.columns if column_form(name) == column_form(wanted)]
    if wanted not in found.columns and len(alike) != 1:
        raise BadInput(f"{file}: there is no column {quoted(wanted)}.{did_you_mean(wanted, found.columns)}")
    return wanted if wanted in found.columns else alike[0]


def _role(task: Task, kind: Kind, wanted: str) -> str:
    known = all_roles(task, kind)
    if not (role := match_label(wanted, tuple(known))):
        raise BadInput(f"{quoted(wanted)} is not a role for a column. Use one of: {listed(known, 30)}.")
    return role


def _rater_roles(task: Task, found: Survey, roles: Mapping[str, str], wishes: Wishes) -> dict[str, str]:
    guessed = {}
    for name, column in found.columns.items():
        if name in roles or name in task.fields:
            continue
        fitting = [criterion.name for criterion in task.criteria if holds_labels(column, criterion)]
        wanted = [scheme for scheme in fitting if scheme in wishes.schemes] or fitting
        named = split_heading(name, [criterion.name for criterion in task.criteria])[1]
        if "scheme" in roles.values() and fitting:
            guessed[name] = "rater"
        elif fitting:
            guessed[name] = f"rater:{named or wanted[0]}" if named or len(wanted) == 1 else "rater"
    return guessed


def _label_column(
    task: Task, kind: Kind, file: DataFile, name: str, role: str, by_role: Mapping[str, str], wishes: Wishes
) -> LabelColumn:
    role, _, named_scheme = role.partition(":")
    possible = list(wishes.schemes) or [criterion.name for criterion in task.criteria]
    scheme = named_scheme or (None if "scheme" in by_role or len(possible) > 1 else possible[0])
    if not scheme and "scheme" not in by_role:
        raise BadInput(
            f"{file}: the column {quoted(name)} could hold labels of {listed(possible)}. "
            f"Add a column 'scheme', or say which with --scheme or --column '{name[:80]}={role}:SCHEME'."
        )
    rater = split_heading(name, [scheme] if scheme else [])[0] if role == "rater" else wishes.rater
    if not rater and RATER_COLUMN[kind] not in by_role:
        raise BadInput(
            f"{file}: there is no column {RATER_COLUMN[kind]!r} to say who gave the labels in {quoted(name)}. "
            "Add one, or give one name for all (--as)."
        )
    return LabelColumn(name, rater, scheme)


def _is_numbered_like_the_items(task: Task, file: DataFile) -> bool:
    """A row's number names an item only in the file that the items come from."""
    return task.id_field == ROW_NUMBER and any(file.path.samefile(own.path) for own in task.data_files[:1])
