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
