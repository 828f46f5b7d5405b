"""The tables, as numbered migrations. A released migration is never edited; add another."""

from sqlite_utils import Database

from annotator.domain.errors import BadInput

_FIRST = """
CREATE TABLE tasks (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    title TEXT NOT NULL,
    shown_fields TEXT NOT NULL DEFAULT '[]',  -- every field that raters have ever been shown
    files_digest TEXT,
    item_count INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE items (
    id INTEGER PRIMARY KEY,
    task_id INTEGER NOT NULL REFERENCES tasks,
    key TEXT NOT NULL,
    position INTEGER,  -- NULL: no longer in the data files
    revision INTEGER NOT NULL DEFAULT 1,
    fields TEXT NOT NULL,
    UNIQUE (task_id, key)
);
CREATE INDEX items_in_order ON items (task_id, position);

-- Every text of an item whose text has changed.
CREATE TABLE item_revisions (
    item_id INTEGER NOT NULL REFERENCES items,
    revision INTEGER NOT NULL,
    fields TEXT NOT NULL,
    PRIMARY KEY (item_id, revision)
);

CREATE TABLE criteria (
    id INTEGER PRIMARY KEY,
    task_id INTEGER NOT NULL REFERENCES tasks,
    name TEXT NOT NULL,
    gold_rule TEXT,  -- what the gold table was worked out by
    file_settings TEXT,  -- the judge's settings when the config was last read
    current_version_id INTEGER REFERENCES versions,  -- shown in the report and inline
    working_version_id INTEGER REFERENCES versions,  -- the last current one that asks a model
    made_current INTEGER NOT NULL DEFAULT 0,  -- rises with each change, across criteria
    UNIQUE (task_id, name)
);

CREATE TABLE raters (
    id INTEGER PRIMARY KEY,
    created_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ'))
);

CREATE TABLE people (
    id INTEGER PRIMARY KEY REFERENCES raters,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL UNIQUE,
    role TEXT,
    joined TEXT,
    password_hash TEXT,
    session_token TEXT UNIQUE
);

CREATE TABLE versions (
    id INTEGER PRIMARY KEY REFERENCES raters,
    criterion_id INTEGER NOT NULL REFERENCES criteria,
    key TEXT NOT NULL,
    recipe TEXT NOT NULL,
    UNIQUE (criterion_id, key)
);

CREATE TABLE training (
    version_id INTEGER NOT NULL REFERENCES versions,
    item_id INTEGER NOT NULL REFERENCES items,
    revision INTEGER NOT NULL,
    label TEXT NOT NULL,
    PRIMARY KEY (version_id, item_id)
) WITHOUT ROWID;

-- Append-only. A label has a basis; a verdict has none.
CREATE TABLE ratings (
    id INTEGER PRIMARY KEY,
    item_id INTEGER NOT NULL REFERENCES items,
    revision INTEGER NOT NULL,
    criterion_id INTEGER NOT NULL REFERENCES criteria,
    rater_id INTEGER NOT NULL REFERENCES raters,
    label TEXT,
    basis TEXT,
    picked TEXT,
    pair_order TEXT,
    confidence REAL,
    score REAL,
    probabilities TEXT,
    error TEXT,
    reasoning TEXT,
    raw TEXT,
    created_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ'))
);
CREATE INDEX labels_of_item ON ratings (item_id, criterion_id, rater_id) WHERE basis IS NOT NULL;
CREATE INDEX labels_by_value ON ratings (criterion_id, label) WHERE basis IS NOT NULL;
CREATE INDEX verdicts_of_item ON ratings (item_id, rater_id) WHERE basis IS NULL;

-- Who has had a verdict before their eyes, and so can no longer label blind.
CREATE TABLE reveals (
    person_id INTEGER NOT NULL REFERENCES people,
    item_id INTEGER NOT NULL REFERENCES items,
    revision INTEGER NOT NULL,
    criterion_id INTEGER NOT NULL REFERENCES criteria,
    PRIMARY KEY (person_id, item_id, revision, criterion_id)
) WITHOUT ROWID;

-- Each person's items, in the order in which they met them.
CREATE TABLE visits (
    id INTEGER PRIMARY KEY,
    task_id INTEGER NOT NULL REFERENCES tasks,
    person_id INTEGER NOT NULL REFERENCES people,
    item_id INTEGER NOT NULL REFERENCES items,
    picked TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'open',  -- open, done, or gone with its item
    comment TEXT NOT NULL DEFAULT '',
    UNIQUE (item_id, person_id)
);
CREATE INDEX visits_in_order ON visits (task_id, person_id, id);
CREATE INDEX open_visits ON visits (task_id, person_id, id) WHERE state = 'open';

CREATE TABLE progress (
    task_id INTEGER NOT NULL REFERENCES tasks,
    person_id INTEGER NOT NULL REFERENCES people,
    done INTEGER NOT NULL DEFAULT 0,
    frontier INTEGER NOT NULL DEFAULT 0,  -- the person has met every item up to this position
    item_id INTEGER REFERENCES items,  -- where they left off
    PRIMARY KEY (task_id, person_id)
) WITHOUT ROWID;

CREATE TRIGGER first_visit AFTER INSERT ON visits BEGIN
    INSERT INTO progress (task_id, person_id) VALUES (new.task_id, new.person_id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER count_done AFTER UPDATE OF state ON visits BEGIN
    UPDATE progress SET done = done + (new.state = 'done') - (old.state = 'done')
    WHERE task_id = new.task_id AND person_id = new.person_id;
END;

-- gold, verdicts and tallies follow from the ratings of each item's present text.
CREATE TABLE gold (
    item_id INTEGER NOT NULL REFERENCES items,
    criterion_id INTEGER NOT NULL REFERENCES criteria,
    basis TEXT NOT NULL,
    label TEXT,  -- NULL: tied
    votes INTEGER NOT NULL,
    agreement REAL NOT NULL,
    PRIMARY KEY (criterion_id, basis, item_id)
) WITHOUT ROWID;

CREATE TABLE verdicts (
    version_id INTEGER NOT NULL REFERENCES versions,
    item_id INTEGER NOT NULL REFERENCES items,
    criterion_id INTEGER NOT NULL REFERENCES criteria,
    rating_id INTEGER NOT NULL REFERENCES ratings,
    label TEXT,  -- NULL: failed
    PRIMARY KEY (version_id, item_id)
) WITHOUT ROWID;
CREATE INDEX verdicts_by_item ON verdicts (item_id, criterion_id, label);
CREATE INDEX failed_verdicts ON verdicts (version_id) WHERE label IS NULL;

-- Each version's confusion matrix, kept by triggers so that κ costs the same at any size.
CREATE TABLE tallies (
    version_id INTEGER NOT NULL REFERENCES versions,
    basis TEXT NOT NULL,
    gold TEXT NOT NULL,
    judged TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (version_id, basis, gold, judged)
) WITHOUT ROWID;

CREATE TRIGGER gold_added AFTER INSERT ON gold WHEN new.label IS NOT NULL BEGIN
    INSERT INTO tallies SELECT version_id, new.basis, new.label, label, 1 FROM verdicts
    WHERE item_id = new.item_id AND criterion_id = new.criterion_id AND label IS NOT NULL
    ON CONFLICT DO UPDATE SET count = count + excluded.count;
END;
CREATE TRIGGER gold_removed AFTER DELETE ON gold WHEN old.label IS NOT NULL BEGIN
    INSERT INTO tallies SELECT version_id, old.basis, old.label, label, -1 FROM verdicts
    WHERE item_id = old.item_id AND criterion_id = old.criterion_id AND label IS NOT NULL
    ON CONFLICT DO UPDATE SET count = count + excluded.count;
END;
CREATE TRIGGER verdict_added AFTER INSERT ON verdicts WHEN new.label IS NOT NULL BEGIN
    INSERT INTO tallies SELECT new.version_id, basis, label, new.label, 1 FROM gold
    WHERE criterion_id = new.criterion_id AND basis IN ('blind', 'all') AND item_id = new.item_id
        AND label IS NOT NULL
    ON CONFLICT DO UPDATE SET count = count + excluded.count;
END;
CREATE TRIGGER verdict_removed AFTER DELETE ON verdicts WHEN old.label IS NOT NULL BEGIN
    INSERT INTO tallies SELECT old.version_id, basis, label, old.label, -1 FROM gold
    WHERE criterion_id = old.criterion_id AND basis IN ('blind', 'all') AND item_id = old.item_id
        AND label IS NOT NULL
    ON CONFLICT DO UPDATE SET count = count + excluded.count;
END;

CREATE TABLE jobs (
    id INTEGER PRIMARY KEY,
    task_id INTEGER NOT NULL REFERENCES tasks,
    kind TEXT NOT NULL,
    work TEXT NOT NULL,
    state TEXT NOT NULL,
    owner TEXT,  -- the process that runs it
    resumable INTEGER NOT NULL,
    total INTEGER NOT NULL DEFAULT 0,
    judged INTEGER NOT NULL DEFAULT 0,
    cached INTEGER NOT NULL DEFAULT 0,
    failed INTEGER NOT NULL DEFAULT 0,
    error TEXT,
    last_rating_id INTEGER NOT NULL,
    created_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ'))
);
CREATE INDEX unfinished_jobs ON jobs (kind) WHERE state IN ('queued', 'running');

-- Calls in flight, so that two jobs never pay for the same one.
CREATE TABLE claims (
    version_id INTEGER NOT NULL REFERENCES versions,
    item_id INTEGER NOT NULL REFERENCES items,
    job_id INTEGER NOT NULL REFERENCES jobs,
    PRIMARY KEY (version_id, item_id)
) WITHOUT ROWID;

-- One-time links that let someone in.
CREATE TABLE invitations (
    token_hash TEXT PRIMARY KEY,
    name TEXT,
    role TEXT NOT NULL,
    purpose TEXT NOT NULL,
    expires_at REAL NOT NULL
) WITHOUT ROWID;
"""

MIGRATIONS = (_FIRST,)


def is_current(db: Database, name: str) -> bool:
    found = _version(db)
    if found > len(MIGRATIONS):
        raise BadInput(
            f"{name} was written by a newer annotator (format {found}; this one reads up to "
            f"{len(MIGRATIONS)}). Upgrade annotator to open it."
        )
    return found == len(MIGRATIONS)


def migrate(db: Database) -> None:
    """Call inside a write transaction, so that a crash or a second process finds all of it or none."""
    for script in MIGRATIONS[_version(db) :]:
        db.executescript(script)
    db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _version(db: Database) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])
