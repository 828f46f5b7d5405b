"""The server's state in numbers, none of which reads every item."""

from sqlite_utils import Database

# Each query gives labels' values, and then a number.
_QUERIES = {
    "items": "SELECT name, item_count FROM tasks",
    "labelled": "SELECT name, total(done) FROM tasks JOIN progress ON task_id = id GROUP BY 1",
    "jobs": "SELECT kind, state, count(*) FROM jobs WHERE state IN ('queued', 'running') GROUP BY 1, 2",
    "evaluations": """SELECT kind || ':' || name, status, count FROM evaluation_counts JOIN monitors ON id = monitor_id
        WHERE name IS NOT NULL""",
    "deliveries_pending": "SELECT channel, count(*) FROM deliveries WHERE due IS NOT NULL GROUP BY 1",
    "database_bytes": "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size",
    **{
        f"model_{column}": f"""SELECT json_extract(recipe, '$.model'), total({column}) FROM usage
        JOIN versions ON id = version_id GROUP BY 1"""
        for column in ("calls", "input_tokens", "output_tokens")
    },
}


def census(db: Database) -> dict[str, list[tuple[list[str], float]]]:
    return {name: [(list(row[:-1]), row[-1]) for row in db.execute(query)] for name, query in _QUERIES.items()}
