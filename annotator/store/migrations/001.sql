CREATE TABLE tasks (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    title TEXT NOT NULL,
    shown_fields TEXT NOT NULL DEFAULT '[]',  -- every field that raters have ever been shown
    files_digest TEXT,
    identity TEXT,  -- of its data and its questions, by which a copy of its config is known
    item_count INTEGER NOT NULL DEFAULT 0,
    assignment TEXT,  -- what the queue is ordered by
    queue_changes INTEGER NOT NULL DEFAULT 0,  -- since it was last ordered
    filled INTEGER NOT NULL DEFAULT 0,  -- of the item_count * overlap labels wanted
    potato_imported INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE items (
    id INTEGER PRIMARY KEY,
    task_id INTEGER NOT NULL REFERENCES tasks,
    key TEXT NOT NULL,
    position INTEGER,  -- NULL: no longer in the data files; past a billion: imported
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
    session_token TEXT UNIQUE,
    is_removed INTEGER NOT NULL DEFAULT 0,
    pseudonym TEXT NOT NULL DEFAULT ('rater-' || lower(hex(randomblob(5))))
);

CREATE TABLE versions (
    id INTEGER PRIMARY KEY REFERENCES raters,
    criterion_id INTEGER NOT NULL REFERENCES criteria,
    key TEXT NOT NULL,
    recipe TEXT NOT NULL,
    weights TEXT,  -- the model's digest at its first run, where its server gives one
    UNIQUE (criterion_id, key)
);

-- What taught a version: a baseline's training set, or an imported judge's examples, which have no label here.
CREATE TABLE training (
    version_id INTEGER NOT NULL REFERENCES versions,
    item_id INTEGER NOT NULL REFERENCES items,
    revision INTEGER NOT NULL,
    label TEXT,
    PRIMARY KEY (version_id, item_id)
) WITHOUT ROWID;

-- Append-only, but for renaming, and for a fast verdict's reason, which comes later. A label has a basis; a verdict has none.
CREATE TABLE ratings (
    id INTEGER PRIMARY KEY,
    item_id INTEGER NOT NULL REFERENCES items,
    revision INTEGER NOT NULL,
    criterion_id INTEGER NOT NULL REFERENCES criteria,
    rater_id INTEGER NOT NULL REFERENCES raters,
    label TEXT,
    given_as TEXT,  -- the label before it was renamed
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

-- An adjudicator's decisions. Append-only, but for renaming.
CREATE TABLE rulings (
    id INTEGER PRIMARY KEY,
    item_id INTEGER NOT NULL REFERENCES items,
    revision INTEGER NOT NULL,
    criterion_id INTEGER NOT NULL REFERENCES criteria,
    person_id INTEGER NOT NULL REFERENCES people,
    label TEXT,  -- NULL takes earlier ones back
    given_as TEXT,
    is_blind INTEGER NOT NULL,
    note TEXT NOT NULL,
    created_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ'))
);
CREATE INDEX rulings_of_item ON rulings (item_id);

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
    state TEXT NOT NULL DEFAULT 'open',  -- open, done, skipped, or gone with its item
    flagged INTEGER NOT NULL DEFAULT 0,
    comment TEXT NOT NULL DEFAULT '',
    UNIQUE (item_id, person_id)
);
CREATE INDEX visits_in_order ON visits (task_id, person_id, id);
CREATE INDEX open_visits ON visits (task_id, person_id, id) WHERE state = 'open';
CREATE INDEX skipped_visits ON visits (task_id, person_id, id) WHERE state = 'skipped';
CREATE INDEX flagged_visits ON visits (task_id, person_id) WHERE flagged;

CREATE TABLE progress (
    task_id INTEGER NOT NULL REFERENCES tasks,
    person_id INTEGER NOT NULL REFERENCES people,
    done INTEGER NOT NULL DEFAULT 0,
    frontier INTEGER NOT NULL DEFAULT 0,  -- the person has met every item before this place in the queue
    item_id INTEGER REFERENCES items,  -- where they left off
    lease_until REAL,  -- till when that item is kept for them
    active_at TEXT,
    PRIMARY KEY (task_id, person_id)
) WITHOUT ROWID;

-- The order in which items are handed out. Empty for a task that gives everyone every item in the files' order.
CREATE TABLE queue (
    item_id INTEGER PRIMARY KEY REFERENCES items,
    task_id INTEGER NOT NULL REFERENCES tasks,
    rank INTEGER NOT NULL,
    picked TEXT NOT NULL,
    done INTEGER NOT NULL,  -- by how many people
    overlap INTEGER,
    spreads INTEGER NOT NULL,  -- items with fewer labels come first
    -- NULL: it has all its labels
    place INTEGER GENERATED ALWAYS AS (iif(done >= overlap, NULL, rank + spreads * (done << 40)))
);
CREATE INDEX queue_in_order ON queue (task_id, place) WHERE place IS NOT NULL;

CREATE TRIGGER visit_added AFTER INSERT ON visits BEGIN
    INSERT INTO progress (task_id, person_id, done) VALUES (new.task_id, new.person_id, new.state = 'done')
    ON CONFLICT DO UPDATE SET done = done + excluded.done;
    UPDATE queue SET done = done + 1 WHERE item_id = new.item_id AND new.state = 'done';
END;
CREATE TRIGGER visit_changed AFTER UPDATE OF state ON visits WHEN (new.state = 'done') != (old.state = 'done') BEGIN
    UPDATE progress SET done = done + iif(new.state = 'done', 1, -1)
    WHERE task_id = new.task_id AND person_id = new.person_id;
    UPDATE queue SET done = done + iif(new.state = 'done', 1, -1) WHERE item_id = new.item_id;
END;
CREATE TRIGGER queue_changed AFTER UPDATE OF done ON queue BEGIN
    UPDATE tasks SET filled = filled + min(new.done, new.overlap) - min(old.done, new.overlap)
    WHERE id = new.task_id AND new.overlap IS NOT NULL;
    UPDATE progress SET frontier = new.place WHERE new.done < old.done AND task_id = new.task_id AND frontier > new.place;
END;

-- gold, verdicts and their tallies follow from the ratings of each item's present text.
CREATE TABLE gold (
    item_id INTEGER NOT NULL REFERENCES items,
    criterion_id INTEGER NOT NULL REFERENCES criteria,
    basis TEXT NOT NULL,
    label TEXT,  -- NULL: tied
    votes INTEGER NOT NULL,
    agreement REAL NOT NULL,
    pattern TEXT NOT NULL,
    picked TEXT NOT NULL,
    ruled INTEGER NOT NULL,
    preferred INTEGER NOT NULL,
    dispute TEXT,
    PRIMARY KEY (criterion_id, basis, item_id)
) WITHOUT ROWID;
CREATE INDEX disputes ON gold (criterion_id, iif(ruled, 'settled', dispute), item_id)
WHERE preferred AND (ruled OR dispute IS NOT NULL);

CREATE TABLE gold_tallies (
    criterion_id INTEGER NOT NULL REFERENCES criteria,
    basis TEXT NOT NULL,
    label TEXT NOT NULL,  -- empty: tied
    pattern TEXT NOT NULL,
    picked TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (criterion_id, basis, label, pattern, picked)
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

-- The same for a pair's other order. They measure position bias, and are no part of κ.
CREATE TABLE swapped_verdicts (
    version_id INTEGER NOT NULL REFERENCES versions,
    item_id INTEGER NOT NULL REFERENCES items,
    criterion_id INTEGER NOT NULL REFERENCES criteria,
    rating_id INTEGER NOT NULL REFERENCES ratings,
    label TEXT,
    PRIMARY KEY (version_id, item_id)
) WITHOUT ROWID;
CREATE INDEX swapped_verdicts_by_item ON swapped_verdicts (item_id);

-- Each version's confusion matrix, kept by triggers so that κ costs the same at any size.
CREATE TABLE tallies (
    version_id INTEGER NOT NULL REFERENCES versions,
    basis TEXT NOT NULL,
    gold TEXT NOT NULL,
    judged TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (version_id, basis, gold, judged)
) WITHOUT ROWID;

CREATE TRIGGER gold_added AFTER INSERT ON gold BEGIN
    INSERT INTO gold_tallies VALUES (new.criterion_id, new.basis, coalesce(new.label, ''), new.pattern, new.picked, 1)
    ON CONFLICT DO UPDATE SET count = count + excluded.count;
    INSERT INTO tallies SELECT version_id, new.basis, new.label, label, 1 FROM verdicts
    WHERE new.label IS NOT NULL AND item_id = new.item_id AND criterion_id = new.criterion_id AND label IS NOT NULL
    ON CONFLICT DO UPDATE SET count = count + excluded.count;
END;
CREATE TRIGGER gold_removed AFTER DELETE ON gold BEGIN
    INSERT INTO gold_tallies VALUES (old.criterion_id, old.basis, coalesce(old.label, ''), old.pattern, old.picked, -1)
    ON CONFLICT DO UPDATE SET count = count + excluded.count;
    INSERT INTO tallies SELECT version_id, old.basis, old.label, label, -1 FROM verdicts
    WHERE old.label IS NOT NULL AND item_id = old.item_id AND criterion_id = old.criterion_id AND label IS NOT NULL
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
    progress TEXT NOT NULL DEFAULT '{}',
    error TEXT,
    last_rating_id INTEGER NOT NULL,
    created_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ'))
);
CREATE INDEX runs_of_task ON jobs (task_id) WHERE kind = 'run';
CREATE INDEX unfinished_jobs ON jobs (kind) WHERE state IN ('queued', 'running');

-- Calls in flight, so that two jobs never pay for the same one, or together pass a cap.
CREATE TABLE claims (
    version_id INTEGER NOT NULL REFERENCES versions,
    slot INTEGER NOT NULL,  -- an item, and its order
    job_id INTEGER NOT NULL REFERENCES jobs,
    dollars REAL NOT NULL,  -- the most that it can cost
    PRIMARY KEY (version_id, slot)
) WITHOUT ROWID;

-- What many calls have in common.
CREATE TABLE requests (
    id INTEGER PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    system TEXT NOT NULL,
    settings TEXT NOT NULL
);

CREATE TABLE calls (
    id INTEGER PRIMARY KEY,
    version_id INTEGER NOT NULL REFERENCES versions,
    item_id INTEGER NOT NULL REFERENCES items,
    revision INTEGER NOT NULL,
    purpose TEXT NOT NULL,
    pair_order TEXT NOT NULL,
    request_id INTEGER NOT NULL REFERENCES requests,
    user TEXT NOT NULL,
    answer TEXT,
    alternatives TEXT,
    problem TEXT,
    seconds REAL NOT NULL,
    is_open INTEGER NOT NULL,  -- a sample that is not yet part of a verdict
    calls INTEGER NOT NULL,  -- 0: it failed unpaid
    input_tokens INTEGER NOT NULL,
    cache_read_tokens INTEGER NOT NULL,
    cache_write_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    guessed_calls INTEGER NOT NULL,
    created_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ'))
);
CREATE INDEX calls_of_item ON calls (item_id, version_id);

CREATE TABLE usage (
    version_id INTEGER PRIMARY KEY REFERENCES versions,
    calls INTEGER NOT NULL,
    input_tokens INTEGER NOT NULL,
    cache_read_tokens INTEGER NOT NULL,
    cache_write_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    guessed_calls INTEGER NOT NULL,
    seconds REAL NOT NULL
);
CREATE TRIGGER call_added AFTER INSERT ON calls WHEN new.calls BEGIN
    INSERT INTO usage VALUES (new.version_id, new.calls, new.input_tokens, new.cache_read_tokens, new.cache_write_tokens,
        new.output_tokens, new.guessed_calls, new.seconds)
    ON CONFLICT DO UPDATE SET calls = calls + new.calls, input_tokens = input_tokens + new.input_tokens,
        cache_read_tokens = cache_read_tokens + new.cache_read_tokens,
        cache_write_tokens = cache_write_tokens + new.cache_write_tokens, output_tokens = output_tokens + new.output_tokens,
        guessed_calls = guessed_calls + new.guessed_calls, seconds = seconds + new.seconds;
END;

-- One-time links that let someone in.
CREATE TABLE invitations (
    token_hash TEXT PRIMARY KEY,
    name TEXT,
    role TEXT NOT NULL,
    purpose TEXT NOT NULL,
    expires_at REAL NOT NULL
) WITHOUT ROWID;

CREATE TABLE api_keys (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    key_hash TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL,
    created_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    revoked_at TEXT
);

-- Gold sets, frozen as the JSON Lines that they were exported as.
CREATE TABLE snapshots (
    id INTEGER PRIMARY KEY,
    task_id INTEGER NOT NULL REFERENCES tasks,
    name TEXT NOT NULL,
    datasheet TEXT NOT NULL,
    created_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    UNIQUE (task_id, name)
);
CREATE TABLE snapshot_parts (
    id INTEGER PRIMARY KEY,
    snapshot_id INTEGER NOT NULL REFERENCES snapshots,
    content BLOB NOT NULL  -- whole lines, compressed with zlib
);
CREATE INDEX parts_of_snapshot ON snapshot_parts (snapshot_id);
CREATE TRIGGER snapshots_no_update BEFORE UPDATE ON snapshots BEGIN SELECT raise(ABORT, 'immutable'); END;
CREATE TRIGGER snapshots_no_delete BEFORE DELETE ON snapshots BEGIN SELECT raise(ABORT, 'immutable'); END;
CREATE TRIGGER snapshot_parts_no_update BEFORE UPDATE ON snapshot_parts BEGIN SELECT raise(ABORT, 'immutable'); END;
CREATE TRIGGER snapshot_parts_no_delete BEFORE DELETE ON snapshot_parts BEGIN SELECT raise(ABORT, 'immutable'); END;
