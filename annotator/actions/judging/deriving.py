"""Keep derived versions' verdicts in step with their members'."""

from collections import defaultdict
from collections.abc import Sequence

from sqlite_utils import Database

from annotator.domain.improving.derivation import FINAL, Derivation
from annotator.domain.version import Version
from annotator.store import derived, items, verdicts, versions


def members_of(db: Database, criterion_id: int, keys: Sequence[str]) -> list[Version]:
    return [member for key in keys if (member := versions.version_by_key(db, criterion_id, key))]


def makers_of(db: Database, criterion_id: int, version: Version) -> list[Version]:
    """A derived version's members, the weightiest first, or else the version itself."""
    return members_of(db, criterion_id, version.recipe.members) or [version]


def askable(db: Database, criterion_id: int, version: Version) -> list[Version]:
    """The versions that must be asked for this one to rate a new item."""
    return [each for each in makers_of(db, criterion_id, version) if each.recipe.kind != "imported"]


def follow_members(db: Database, criterion_id: int, member_ids: Sequence[int], item_ids: Sequence[int]) -> None:
    """Call when these versions have new verdicts on these items."""
    for version in derived.dependents(db, member_ids):
        derive(db, criterion_id, version, item_ids)


def derive(db: Database, criterion_id: int, version: Version, item_ids: Sequence[int]) -> None:
    """An item that the version was fitted on is rated by the blend that was fitted without it."""
    derivation = Derivation.of_recipe(version.recipe)
    members = members_of(db, criterion_id, [reader.version for reader in derivation.readers])
    given = [verdicts.verdicts_on(db, member.id, item_ids) for member in members]
    # A member that can still be asked is waited for. An imported one may never come.
    awaited = {
        judge: derived.taught_ids(db, each) for judge, each in enumerate(members) if each.recipe.kind != "imported"
    }
    folds, taught = derived.folds_of(db, version.id, item_ids), derived.taught_ids(db, version)
    ready = defaultdict(list)
    for item_id in dict.fromkeys(item_ids):
        judges = derivation.blends[fold := folds.get(item_id, FINAL)].judges
        missing = [judge for judge in judges if item_id not in given[judge]]
        is_waiting = any(judge in awaited and item_id not in awaited[judge] for judge in missing)
        if len(missing) < len(judges) and not is_waiting and item_id not in taught:
            ready[fold].append(item_id)
    standing = verdicts.verdicts_on(db, version.id, item_ids)
    for fold, some_ids in ready.items():
        rated = derivation.rate(fold, [[each.get(item_id) for item_id in some_ids] for each in given])
        changed = (
            (items.item_by_id(db, key), new)
            for key, new in zip(some_ids, rated, strict=True)
            if new != standing.get(key)
        )
        verdicts.add_verdicts(db, criterion_id, version.id, [(item, verdict) for item, verdict in changed if item])
