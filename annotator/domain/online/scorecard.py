"""A scorecard: criteria, what each answer scores, and how those make one score."""

from collections.abc import Mapping
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, StringConstraints, model_validator

from annotator.domain.criterion import NOT_APPLICABLE, Criterion, Option
from annotator.domain.errors import listed, quoted
from annotator.domain.online.definition import PLAIN_LINE_ENDS, Definition, LongText, Name, Percent
from annotator.domain.text import folded


class ScoredOption(Definition):
    label: Name
    score: Percent | None = None


class CardCriterion(Definition):
    name: Name
    description: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=255), PLAIN_LINE_ENDS]
    rubric: LongText = ""
    options: Annotated[list[ScoredOption], Field(max_length=50)] | None = None
    max_points: Annotated[int, Field(ge=1, le=100)] | None = None
    weight: Annotated[float, Field(ge=0, le=10**6)] | None = None
    critical: bool = False
    # A list names the reasons that the judge is to choose from.
    reasons: bool | Annotated[list[Name], Field(max_length=50)] = True
    rated_by: Literal["ai", "human"] = "ai"

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.options is None) == (self.max_points is None):
            raise ValueError(f"give {quoted(self.name)} either options or max_points")
        labels = [folded(label) for label in self.scores]
        if len(labels) < 2:
            raise ValueError(
                f"give {quoted(self.name)} at least two options. {NOT_APPLICABLE} is always there, and does not count"
            )
        if (self.options and len(labels) != len(set(labels))) or len(labels) < len(self._given):
            raise ValueError(f"{quoted(self.name)} has an option twice. Keep one")
        if len({score is None for score in self.scores.values()}) > 1:
            raise ValueError(f"give every option of {quoted(self.name)} a score, or none")
        if not self.is_scored and (self.critical or self.weight is not None):
            raise ValueError(f"{quoted(self.name)} is not scored, so it can have no weight and cannot be critical")
        return self

    @property
    def _given(self) -> list[ScoredOption]:
        return [option for option in self.options or () if folded(option.label) != folded(NOT_APPLICABLE)]

    @property
    def scores(self) -> dict[str, float | None]:
        """By label, in percent."""
        if self.max_points:
            return {str(points): 100 * points / self.max_points for points in range(self.max_points + 1)}
        return {option.label: option.score for option in self._given}

    @property
    def is_scored(self) -> bool:
        return None not in self.scores.values()

    @property
    def counts_for(self) -> float:
        return (self.max_points or 1) if self.weight is None else self.weight

    @property
    def whole_rubric(self) -> str:
        reasons = (
            [f"Start your reason with the one of these that fits: {'; '.join(self.reasons)}."]
            if isinstance(self.reasons, list) and self.reasons
            else []
        )
        return "\n\n".join([self.rubric or self.description, *reasons])

    def criterion(self, *, required: bool) -> Criterion:
        scores = self.scores
        is_ordered = self.is_scored and len(set(scores.values())) == len(scores) > 2
        labels = sorted(scores, key=lambda label: scores[label] or 0) if is_ordered else list(scores)
        hints = {"0": "worst", str(self.max_points): "best"} if self.max_points else {}
        return Criterion(
            name=self.name,
            question=self.description,
            kind="select" if len(labels) > 11 else "radio",
            options=tuple(Option(label=label, shown=label, hint=hints.get(label, "")) for label in labels),
            ordered=is_ordered,
            required=required,
            escape=Option(label=NOT_APPLICABLE, shown=NOT_APPLICABLE),
        )


class Score(NamedTuple):
    percent: float | None  # None: not scored
    points: float | None
    max_points: float | None
    passed: bool | None
    failed_critical: list[str]


class Scorecard(Definition):
    criteria: Annotated[list[CardCriterion], Field(min_length=1, max_length=30)]
    pass_mark: Percent = 70
    auto_review: bool | None = None  # None: whenever it can be

    @model_validator(mode="after")
    def _check(self) -> Self:
        names = [folded(each.name) for each in self.criteria]
        if twice := [each.name for each in self.criteria if names.count(folded(each.name)) > 1]:
            raise ValueError(f"two criteria are called {quoted(twice[0])}. Rename one")
        if self.auto_review and (by_people := [each.name for each in self.criteria if each.rated_by == "human"]):
            raise ValueError(
                f"auto-review needs every criterion to be rated by AI, and people rate {listed(by_people)}"
            )
        return self

    @property
    def by_people(self) -> list[str]:
        """The criteria that wait for a person. Without auto-review and with none named, a person checks them all."""
        named = [each.name for each in self.criteria if each.rated_by == "human"]
        return named or [each.name for each in self.criteria if self.auto_review is False]

    def passes(self, score: float) -> bool:
        # 0.1 + 0.2 must not miss a mark of 0.3.
        return round(score, 9) >= self.pass_mark

    def score(self, labels: Mapping[str, str]) -> Score:
        """The weighted mean of the criteria that are scored and that apply."""
        counted = [(each, score) for each in self.criteria if (score := each.scores.get(labels[each.name])) is not None]
        failed = [each.name for each, score in counted if each.critical and not self.passes(score)]
        most = sum(each.counts_for for each, _ in counted)
        if not most:
            return Score(None, None, None, False if failed else None, failed)
        points = sum(each.counts_for * score for each, score in counted) / 100
        percent = 100 * points / most
        return Score(round(percent, 6), round(points, 6), most, self.passes(percent) and not failed, failed)

    def assessment(self, labels: Mapping[str, str], reasons: Mapping[str, str | None]) -> str:
        """Made of the criteria's own results, so that it cannot contradict them and costs no call."""
        score, scores = self.score(labels), {each.name: each.scores.get(labels[each.name]) for each in self.criteria}
        if score.passed is None:
            return "Not scored: no scored criterion applies."
        figure = "" if score.percent is None else f" at {score.percent:.4g}%"
        lead = f"{'Passes' if score.passed else 'Fails'}{figure}, against a mark of {self.pass_mark:g}%."
        if score.failed_critical:
            lead = f"Fails{figure}, since a critical criterion is below the mark: {listed(score.failed_critical)}."
        weakest = min(
            score.failed_critical or [name for name in scores if scores[name] is not None],
            key=lambda name: scores[name] or 0,
        )
        if scores[weakest] == 100:
            return f"{lead} Every criterion has full marks."
        return f"{lead} Weakest: {weakest}, rated {labels[weakest]}. {reasons.get(weakest) or ''}".strip()
