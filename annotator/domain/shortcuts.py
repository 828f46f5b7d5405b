"""Give every choice on the annotation page a key of its own."""

from collections.abc import Sequence
from dataclasses import replace

from annotator.domain.criterion import Criterion, Option
from annotator.domain.errors import BadInput, quoted

# The page's own keys are no letters or digits, so that those are all free for labels. A label may take "," from it.
PAGE_KEYS = {
    "enter": "next unlabelled",
    "arrowright": "next",
    "arrowleft": "previous",
    "backspace": "undo",
    "/": "comment",
    "=": "accept the verdict",
    ".": "the judge's reasoning",
    ">": "skip",
    "!": "flag",
    "?": "help",
}
_ALIASES = {
    "return": "enter",
    "right": "arrowright",
    "left": "arrowleft",
    "→": "arrowright",
    "←": "arrowleft",
}
_ROWS = ("1234567890", "qwertyuiop", "asdfghjkl", "zxcvbnm")


def assign_keys(criteria: Sequence[Criterion], *, mnemonic: bool = False) -> tuple[Criterion, ...]:
    """Keep the keys that the config binds, and give each criterion a keyboard row for the rest."""
    taken = _bound_keys(criteria)
    keyed = {}
    # Numbered scales pick first, so that 3 means 3.
    for criterion in sorted(criteria, key=lambda criterion: not criterion.labels[0].isdigit()):
        needed = sum(not option.key for option in criterion.choices)
        row = next((row for row in _ROWS if len(row) >= needed and taken.isdisjoint(row[:needed])), "")
        choices = [_with_key(option, row, taken, mnemonic) for option in criterion.choices]
        keyed[criterion.name] = replace(
            criterion,
            options=tuple(choices[: len(criterion.options)]),
            escape=choices[-1] if criterion.escape else None,
        )
    return tuple(keyed[criterion.name] for criterion in criteria)


def _with_key(option: Option, row: str, taken: set[str], mnemonic: bool) -> Option:
    if option.key:
        return option
    own_digit = option.label if len(option.label) == 1 and option.label.isdigit() else ""
    initials = "".join(filter(str.isalnum, option.shown.lower())) if mnemonic else ""
    key = next((key for key in own_digit + initials + row + "".join(_ROWS) if key not in taken), "")
    taken.add(key)
    return replace(option, key=key)


def _bound_keys(criteria: Sequence[Criterion]) -> set[str]:
    owners: dict[str, str] = {}
    for criterion in criteria:
        for option in filter(lambda option: option.key, criterion.choices):
            owner = f"label {quoted(option.label)} of {criterion.name}"
            problem = None
            if action := PAGE_KEYS.get(_ALIASES.get(option.key, option.key)):
                problem = f'is the page\'s key for "{action}"'
            elif option.key in owners:
                problem = f"is also the key of {owners[option.key]}"
            elif len(option.key) > 1:
                problem = "is not a single key"
            if problem:
                raise BadInput(f"key_value {quoted(option.key)} of {owner} {problem}. Choose a free letter or digit.")
            owners[option.key] = owner
    return set(owners)
