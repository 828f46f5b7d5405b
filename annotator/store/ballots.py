"""Who voted for what, on the items that have several votes."""

import json
from collections import Counter

from sqlite_utils import Database

from annotator.domain.stats.human_agreement import Ballot
from annotator.store.comparisons import IS_A_LABEL, ITS_GOLD, OF_PAIRING, Pairing

# In an object with a key twice the later value counts, which here is the person's standing label.
_VOTES = """(SELECT json_group_object(rater_id, label) FROM (
    SELECT rater_id, label FROM ratings WHERE item_id = gold.item_id AND criterion_id = :criterion_id
    AND basis IS NOT NULL AND (basis = 'blind' OR :basis = 'all') AND revision = items.revision ORDER BY rater_id, id
))"""
_ITS_ITEM = "CROSS JOIN items ON items.id = gold.item_id"


def ballots(db: Database, pairing: Pairing) -> Counter[Ballot]:
    """Of every item, whatever the pairing's version, and whether it is sealed or not."""
    rows = db.execute(
        f"""SELECT {_VOTES}, count(*) FROM gold {_ITS_ITEM}
        WHERE criterion_id = :criterion_id AND basis = :basis AND votes > 1 {pairing.sampling("gold")} GROUP BY 1""",
        pairing.parameters,
    )
    found: Counter[Ballot] = Counter()
    for votes, count in rows:
        found[_to_ballot(votes, pairing.labels)] += count
    return found


def ballots_beside_verdicts(db: Database, pairing: Pairing) -> Counter[tuple[Ballot, int]]:
    """Each with the place of the verdict on the scale."""
    rows = db.execute(
        f"""SELECT {_VOTES}, verdicts.label, count(*) FROM verdicts CROSS JOIN {ITS_GOLD} {_ITS_ITEM}
        WHERE {OF_PAIRING} AND votes > 1 AND verdicts.label {IS_A_LABEL}
        {pairing.sampling("verdicts")} GROUP BY 1, 2""",
        pairing.parameters,
    )
    found: Counter[tuple[Ballot, int]] = Counter()
    for votes, judged, count in rows:
        found[_to_ballot(votes, pairing.labels), pairing.labels.index(judged)] += count
    return found


def _to_ballot(votes: str, labels: tuple[str, ...]) -> Ballot:
    return tuple(
        (int(person_id), labels.index(label)) for person_id, label in json.loads(votes).items() if label in labels
    )
