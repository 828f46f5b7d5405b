-- Schedules, webhooks and probes that were made in the browser or by the API. The config's are not stored.
CREATE TABLE definitions (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (kind, name)
) WITHOUT ROWID;

CREATE TABLE timers (
    schedule TEXT PRIMARY KEY,
    times TEXT NOT NULL,  -- the cron line and zone that `due` was worked out by
    due REAL NOT NULL,
    fired_at TEXT,
    error TEXT
) WITHOUT ROWID;

CREATE TABLE personas (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    created_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    settings TEXT NOT NULL,
    facts TEXT  -- that probes are worded with, and the digest of the profile that a model read them from
);

CREATE TABLE audits (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    persona_id INTEGER NOT NULL REFERENCES personas ON DELETE CASCADE,
    job_id INTEGER,
    created_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    score REAL,
    passed INTEGER,  -- NULL: the judge failed
    details TEXT NOT NULL
);
CREATE INDEX audits_of_persona ON audits (persona_id);
CREATE INDEX audits_by_time ON audits (created_at, passed, score);

CREATE TABLE suites (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    persona_id INTEGER NOT NULL REFERENCES personas ON DELETE CASCADE,
    job_id INTEGER,
    created_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    status TEXT NOT NULL,
    details TEXT NOT NULL
);
CREATE INDEX suites_of_persona ON suites (persona_id);
CREATE INDEX suites_by_time ON suites (created_at, status);

CREATE TABLE suite_results (
    suite_id INTEGER NOT NULL REFERENCES suites ON DELETE CASCADE,
    place INTEGER NOT NULL,
    result TEXT NOT NULL,
    UNIQUE (suite_id, place)
);

-- Kept by triggers, so that the summary costs the same at any size.
CREATE TABLE daily_outcomes (
    day TEXT NOT NULL,
    category TEXT NOT NULL,
    outcome TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (day, category, outcome)
) WITHOUT ROWID;

CREATE TRIGGER suite_added AFTER INSERT ON suites BEGIN
    INSERT INTO daily_outcomes SELECT substr(new.created_at, 1, 10), category.key, outcome.key, outcome.value
    FROM json_each(new.details, '$.by_category') AS category, json_each(category.value) AS outcome WHERE true
    ON CONFLICT DO UPDATE SET count = count + excluded.count;
END;

CREATE TRIGGER suite_dropped AFTER DELETE ON suites BEGIN
    INSERT INTO daily_outcomes SELECT substr(old.created_at, 1, 10), category.key, outcome.key, -outcome.value
    FROM json_each(old.details, '$.by_category') AS category, json_each(category.value) AS outcome WHERE true
    ON CONFLICT DO UPDATE SET count = count + excluded.count;
END;

CREATE TABLE calibrations (
    id INTEGER PRIMARY KEY,
    criterion_id INTEGER NOT NULL REFERENCES criteria,
    snapshot_id INTEGER NOT NULL REFERENCES snapshots,
    job_id INTEGER NOT NULL,
    created_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    is_reference INTEGER NOT NULL,  -- later ones are compared with the latest of these
    finding TEXT NOT NULL,
    pairs TEXT NOT NULL  -- by item: gold, and the verdict
);
CREATE INDEX calibrations_of_criterion ON calibrations (criterion_id);

CREATE INDEX jobs_by_state ON jobs (state, kind) WHERE state IN ('queued', 'running');
DROP INDEX unfinished_jobs;

DROP INDEX due_deliveries;
CREATE INDEX due_deliveries ON deliveries (channel, address, due) WHERE due IS NOT NULL;

-- Counts that would otherwise read every item. `recounted_totals` says what they are, and triggers keep them.
CREATE TABLE totals (
    owner_id INTEGER NOT NULL,  -- a version's id or a criterion's
    kind TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (owner_id, kind)
) WITHOUT ROWID;

CREATE VIEW recounted_totals AS
SELECT version_id, iif(item_id IN sealed, 'sealed ', '') || 'verdicts', count(*) FROM verdicts
WHERE label IS NOT NULL GROUP BY 1, 2
UNION ALL SELECT version_id, iif(item_id IN sealed, 'sealed ', '') || 'tied ' || basis, count(*)
FROM gold CROSS JOIN verdicts USING (criterion_id, item_id)
WHERE gold.label IS NULL AND verdicts.label IS NOT NULL GROUP BY 1, 2
UNION ALL SELECT criterion_id, 'sealed gold ' || basis, count(*) FROM gold
WHERE label IS NOT NULL AND item_id IN sealed GROUP BY 1, 2
UNION ALL SELECT criterion_id, 'dispute ' || iif(ruled, 'settled', dispute), count(*) FROM gold
WHERE preferred AND (ruled OR dispute IS NOT NULL) GROUP BY 1, 2;

INSERT INTO totals SELECT * FROM recounted_totals;

CREATE TRIGGER verdict_counted AFTER INSERT ON verdicts WHEN new.label IS NOT NULL BEGIN
    INSERT INTO totals SELECT new.version_id, iif(new.item_id IN sealed, 'sealed ', '') || kind, 1 FROM (
        SELECT 'verdicts' AS kind UNION ALL SELECT 'tied ' || basis FROM gold
        WHERE criterion_id = new.criterion_id AND basis IN ('blind', 'all') AND item_id = new.item_id AND label IS NULL
    ) WHERE true ON CONFLICT DO UPDATE SET count = count + excluded.count;
END;

CREATE TRIGGER gold_counted AFTER INSERT ON gold
WHEN new.label IS NULL OR new.ruled OR new.dispute IS NOT NULL OR new.item_id IN sealed BEGIN
    INSERT INTO totals SELECT *, 1 FROM (
        SELECT version_id, iif(new.item_id IN sealed, 'sealed ', '') || 'tied ' || new.basis FROM verdicts
        WHERE new.label IS NULL AND item_id = new.item_id AND criterion_id = new.criterion_id AND label IS NOT NULL
        UNION ALL SELECT new.criterion_id, 'sealed gold ' || new.basis WHERE new.label IS NOT NULL AND new.item_id IN sealed
        UNION ALL SELECT new.criterion_id, 'dispute ' || iif(new.ruled, 'settled', new.dispute)
        WHERE new.preferred AND (new.ruled OR new.dispute IS NOT NULL)
    ) WHERE true ON CONFLICT DO UPDATE SET count = count + excluded.count;
END;

CREATE TRIGGER verdict_uncounted AFTER DELETE ON verdicts WHEN old.label IS NOT NULL BEGIN
    INSERT INTO totals SELECT old.version_id, iif(old.item_id IN sealed, 'sealed ', '') || kind, -1 FROM (
        SELECT 'verdicts' AS kind UNION ALL SELECT 'tied ' || basis FROM gold
        WHERE criterion_id = old.criterion_id AND basis IN ('blind', 'all') AND item_id = old.item_id AND label IS NULL
    ) WHERE true ON CONFLICT DO UPDATE SET count = count + excluded.count;
END;

CREATE TRIGGER gold_uncounted AFTER DELETE ON gold
WHEN old.label IS NULL OR old.ruled OR old.dispute IS NOT NULL OR old.item_id IN sealed BEGIN
    INSERT INTO totals SELECT *, -1 FROM (
        SELECT version_id, iif(old.item_id IN sealed, 'sealed ', '') || 'tied ' || old.basis FROM verdicts
        WHERE old.label IS NULL AND item_id = old.item_id AND criterion_id = old.criterion_id AND label IS NOT NULL
        UNION ALL SELECT old.criterion_id, 'sealed gold ' || old.basis WHERE old.label IS NOT NULL AND old.item_id IN sealed
        UNION ALL SELECT old.criterion_id, 'dispute ' || iif(old.ruled, 'settled', old.dispute)
        WHERE old.preferred AND (old.ruled OR old.dispute IS NOT NULL)
    ) WHERE true ON CONFLICT DO UPDATE SET count = count + excluded.count;
END;

CREATE TRIGGER run_dropped AFTER DELETE ON runs WHEN NOT old.eval_run_id BEGIN
    UPDATE agents SET runs = runs - 1 WHERE name = old.agent;
END;

-- What has been deleted still counts as usage.
CREATE TABLE pruned (
    runs INTEGER NOT NULL,
    evaluations INTEGER NOT NULL
);
INSERT INTO pruned VALUES (0, 0);
