"""Choose few-shot examples from gold."""

from collections.abc import Mapping, Sequence
from itertools import chain, islice, zip_longest

from annotator.domain.item import Item
from annotator.domain.version import Example


def choose_examples(
    best_by_label: Mapping[str, Sequence[Item]], fields: Sequence[str], most: int
) -> tuple[Example, ...]:
    """Take from each label in turn, so that the examples do not lean towards the commonest."""
    columns = [
        [Example(item_key=item.key, texts=item.texts(fields), label=label) for item in items]
        for label, items in best_by_label.items()
    ]
    return tuple(islice(filter(None, chain.from_iterable(zip_longest(*columns))), most))
