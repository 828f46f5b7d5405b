"""The floor that a model must beat: a word-count classifier trained on the task's own labels."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from annotator.domain.errors import WorkFailed
from annotator.domain.item import Item
from annotator.domain.rating import Verdict
from annotator.domain.text import digest

# Part of each baseline version: change it with the method.
METHOD = "tf-idf of words and word pairs, balanced logistic regression, 5 folds"
MOST_TRAINING_ITEMS = 5_000
_FOLDS = 5
_REASONING = "Guessed from the item's words by a classifier trained on other items. It does not read the rubric."


def check_trainable(criterion: str, labels: Sequence[str]) -> None:
    if sum(count >= 2 for count in Counter(labels).values()) < 2:
        raise WorkFailed(
            f"The baseline learns from labels, and {criterion} has too few: it needs two items for each of "
            "two different labels. Label more items first."
        )


class Baseline:
    """Rates every item with a classifier that has not seen its label."""

    def __init__(self, training: Sequence[tuple[Item, str]], fields: Sequence[str]) -> None:
        self._fields = fields
        self._training = [(self._text(item), label) for item, label in training]
        # Dealt label by label, so that folds are balanced. Copies of one text share a fold.
        dealt = sorted(dict(self._training).items(), key=lambda pair: (pair[1], digest(pair[0])))
        self._fold_of_text = {text: index % _FOLDS for index, (text, _) in enumerate(dealt)}
        self._fold_of_item = {item.id: self._fold_of_text[self._text(item)] for item, _ in training}
        self._classifiers: dict[int | None, Any] = {}

    def rate(self, item: Item) -> Verdict:
        text = self._text(item)
        fold = self._fold_of_item.get(item.id, self._fold_of_text.get(text))
        if fold not in self._classifiers:
            self._classifiers[fold] = _fit([pair for pair in self._training if self._fold_of_text[pair[0]] != fold])
        classifier = self._classifiers[fold]
        shares = classifier.predict_proba([text])[0]
        probabilities = {
            str(label): round(float(share), 6) for label, share in zip(classifier.classes_, shares, strict=True)
        }
        label = max(probabilities, key=probabilities.__getitem__)
        return Verdict(label=label, confidence=probabilities[label], probabilities=probabilities, reasoning=_REASONING)

    def _text(self, item: Item) -> str:
        return "\n".join(item.texts(self._fields).values())


def _fit(pairs: Sequence[tuple[str, str]]) -> Any:
    # Imported here because it takes a second, and 100 MB that a labelling server can do without.
    from sklearn.dummy import DummyClassifier
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    if not pairs:
        raise WorkFailed("Every labelled item has the same text, so the baseline has nothing to learn from.")
    texts, labels = zip(*pairs, strict=True)
    if len(set(labels)) < 2 or not any(text.strip() for text in texts):
        return DummyClassifier().fit(texts, labels)
    # Chinese and Japanese have no spaces, so each of their characters is a word.
    tokens = r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+|[^\w\s]"
    return make_pipeline(
        TfidfVectorizer(token_pattern=tokens, ngram_range=(1, 2), sublinear_tf=True, max_features=50_000),
        LogisticRegression(alpha=0.1, class_weight="balanced", max_iter=1000),
    ).fit(texts, labels)
