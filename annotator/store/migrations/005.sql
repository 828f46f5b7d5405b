-- The items that a criterion's only_for leaves out. Their ratings on it are kept, but do not stand.
CREATE TABLE exempt (
    item_id INTEGER NOT NULL REFERENCES items,
    criterion_id INTEGER NOT NULL REFERENCES criteria,
    PRIMARY KEY (item_id, criterion_id)
) WITHOUT ROWID;
CREATE INDEX exempt_from ON exempt (criterion_id);
ALTER TABLE criteria ADD COLUMN exempt_count INTEGER NOT NULL DEFAULT 0;

-- Where a server last served, for the links that commands make. At most one row.
CREATE TABLE served_at (url TEXT NOT NULL);

-- Until this format nobody noted who saw a score in a list, so the runs judged by then cannot be drawn for a blind label.
ALTER TABLE monitors ADD COLUMN last_unnoted_item INTEGER NOT NULL DEFAULT 0;
UPDATE monitors SET last_unnoted_item = (
    SELECT coalesce(max(item_id), 0) FROM evaluations WHERE monitor_id = monitors.id
);
