"""The methods that make no call: rescale one judge, or combine several."""

from collections.abc import Collection, Sequence
from functools import cached_property

from sqlite_utils import Database

from annotator.actions.improving.attempt import Attempt, skipped
from annotator.actions.improving.ordering import Method
from annotator.actions.improving.sample import Sample
from annotator.actions.judging.deriving import derive, makers_of
from annotator.actions.project import OpenTask
from annotator.domain.improving.blend import Places
from annotator.domain.improving.derivation import Derivation
from annotator.domain.improving.readings import MISSING, read, reader_for
from annotator.domain.improving.search import Candidate, Search, out_of_fold, search
from annotator.domain.stats.comparison import Comparison
from annotator.domain.stats.gate import MOST_FAILED
from annotator.domain.text import counted
from annotator.domain.version import Version
from annotator.store import derived, verdicts, versions
from annotator.store.database import in_turns
from annotator.store.labels import in_batches

# A judge joins a panel if it was asked about this share of the items.
_COVERAGE = 0.9
# On an unordered scheme a weight is fitted from each label to each, which takes too many items past this.
_MOST_LABELS = 20


class Blending:
    """One search, over these methods and the versions that others have just made."""

    def __init__(self, db: Database, sample: Sample, methods: Collection[Method], made: Sequence[Attempt] = ()) -> None:
        self._sample, self._methods = sample, methods
        criterion_id, scale = sample.measured.pairing.criterion_id, sample.scale
        self._made = {attempt.version.id: attempt.method for attempt in made if attempt.version}
        own = [makers_of(db, criterion_id, sample.base)[0], *(attempt.version for attempt in made if attempt.version)]
        # Derived judges and the baseline were fitted on these labels, which would leak across the folds.
        others = [each for each in versions.versions_of(db, criterion_id) if each.recipe.kind in ("model", "imported")]
        self._judges, columns = [], []
        for judge in {each.id: each for each in [*own, *(others if "panel" in methods else ())]}.values():
            given = verdicts.verdicts_on(db, judge.id, sample.item_ids)
            if judge in own or len(given) >= _COVERAGE * len(sample.items):
                self._judges.append(judge)
                columns.append([given.get(item_id) for item_id in sample.item_ids])
        self._readers = [
            reader_for(judge.key, column, scale) for judge, column in zip(self._judges, columns, strict=True)
        ]
        self._readings = read(self._readers, columns, scale)

    @cached_property
    def candidates(self) -> dict[Candidate, tuple[Method, str]]:
        """The simplest first, each with its method and its name."""
        scale, everyone = self._sample.scale, tuple(range(len(self._judges)))
        new = [index for index in everyone if self._judges[index].id in self._made]
        can_weigh = scale.ordered or len(scale.labels) <= _MOST_LABELS
        found: dict[Candidate, tuple[Method, str]] = {
            Candidate("single", (index,)): (self._made[self._judges[index].id], "") for index in new
        }
        if "calibrate" in self._methods and can_weigh:
            found |= {Candidate("calibrated", (index,)): ("calibrate", self._judges[index].name) for index in (0, *new)}
        if "panel" in self._methods and len(everyone) > 1:
            judges = counted(len(everyone), "judge")
            found[Candidate("single", everyone)] = ("panel", f"The best one of {judges}")
            found[Candidate("mean", everyone)] = ("panel", f"The plain mean of {judges}")
            if can_weigh:
                found[Candidate("weighted", everyone)] = ("panel", f"A weighted mean of {judges}")
        return found

    def attempts(self) -> list[Attempt]:
        sample, found = self._sample, []
        for candidate, (method, note) in self.candidates.items():
            places = out_of_fold(candidate, self._readings, sample.target, sample.scale)
            found.append(Attempt(method=method, note=note, comparison=self._compared(places)))
        reasons: dict[Method, str] = {
            "calibrate": f"It takes up to {_MOST_LABELS} unordered labels.",
            "panel": "It needs a second judge with verdicts on these items.",
        }
        untried = reasons.keys() - {attempt.method for attempt in found}
        return found + [
            skipped(method, why) for method, why in reasons.items() if method in untried and method in self._methods
        ]

    @cached_property
    def search(self) -> Search:
        return search(list(self.candidates), self._readings, self._sample.target, self._sample.scale)

    @cached_property
    def comparison(self) -> Comparison:
        return self._compared(self.search.places)

    @property
    def fails_more(self) -> bool:
        """Than the base, by enough to flatter its κ."""
        sample = self._sample
        failed = (self.search.places == MISSING).sum() - sum(
            sample.base_verdicts[key].label is None for key in sample.item_ids
        )
        return bool(failed > MOST_FAILED * len(sample.items))

    @property
    def method(self) -> Method:
        final = self.search.final
        made = (self._made.get(self._judges[judge].id) for judge in final.judges)
        return next(filter(None, made), "calibrate" if final.kind == "calibrated" else "panel")

    def keep(self, task: OpenTask) -> Version:
        """As a version, with its verdicts on every item that its members have rated."""
        found, sample = self.search, self._sample
        blends, criterion = [*found.by_fold, found.final], sample.measured.criterion
        if all(blend.kind == "single" and blend.judges == found.final.judges for blend in blends):
            return self._judges[found.final.judges[0]]
        # They become part of its id, which must not depend on the order in which versions were made.
        names = [judge.given_name or f"{judge.judge} ({judge.key})" for judge in self._judges]
        derivation = Derivation.of_those_used(sample.scale, self._readers, names, blends)
        criterion_id, used = (
            task.id_of(criterion),
            {self._judges[judge].id for blend in blends for judge in blend.judges},
        )
        with task.store.write() as db:
            version = versions.find_or_add_version(db, criterion_id, derivation.recipe(criterion.name))
            fitted = f"Fitted on {counted(len(sample.items), 'labelled item')}, and graded out of fold."
            versions.set_about(db, version.id, f"{derivation.description} {fitted}")
            derived.add_members(db, version.id, used)
            for judge in found.final.judges:
                derived.inherit_taught(db, version.id, self._judges[judge])
            derived.set_folds(db, version.id, zip(sample.item_ids, found.folds.tolist(), strict=True))
        for item_ids in in_turns(in_batches(derived.asked_item_ids(task.store.db, list(used)))):
            with task.store.write() as db:
                derive(db, criterion_id, version, item_ids)
        return versions.version_by_id(task.store.db, version.id)

    def _compared(self, places: Places) -> Comparison:
        return self._sample.against_base(
            [None if place == MISSING else self._sample.scale.labels[place] for place in places]
        )
