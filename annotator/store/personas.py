"""Personas, with their audits and suites."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

from sqlite_utils import Database

from annotator.domain.online.evaluation import Rating
from annotator.domain.personas.audit import Audit
from annotator.domain.personas.persona import Persona, PersonaSettings
from annotator.domain.personas.suite import Result, Suite


def _personas(db: Database, where: str, parameters: Sequence[Any]) -> list[Persona]:
    rows = db.execute(f"SELECT id, key, settings, created_at FROM personas WHERE {where}", parameters)
    return [Persona(row[0], row[1], PersonaSettings.model_construct(**json.loads(row[2])), row[3]) for row in rows]


def find_persona(db: Database, key: str) -> Persona | None:
    return next(iter(_personas(db, "key = ?", [key])), None)


def latest_personas(db: Database, most: int, before: int | None = None) -> list[Persona]:
    return _personas(db, "id < ? ORDER BY id DESC LIMIT ?", [before or 2**62, most])


def all_keys(db: Database) -> list[str]:
    return [key for (key,) in db.execute("SELECT key FROM personas ORDER BY id")]


def save_persona(db: Database, key: str, settings: PersonaSettings) -> Persona:
    db.execute(
        "INSERT INTO personas (key, settings) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET settings = ?2",
        [key, settings.model_dump_json()],
    )
    return _personas(db, "key = ?", [key])[0]


def delete_persona(db: Database, persona_id: int) -> None:
    db.execute("DELETE FROM personas WHERE id = ?", [persona_id])


def facts_of(db: Database, persona: Persona) -> dict[str, str] | None:
    """None until they have been read from today's profile."""
    row = db.execute("SELECT facts FROM personas WHERE id = ? AND facts IS NOT NULL", [persona.id]).fetchone()
    digest, facts = json.loads(row[0]) if row else (None, None)
    return facts if digest == persona.settings.profile_digest else None


def set_facts(db: Database, persona: Persona, facts: dict[str, str]) -> None:
    db.execute(
        "UPDATE personas SET facts = ? WHERE id = ?", [json.dumps([persona.settings.profile_digest, facts]), persona.id]
    )


def _details(record: Audit | Suite) -> str:
    return json.dumps({name: value for name, value in vars(record).items() if name not in ("id", "created_at")})


def add_audit(db: Database, persona_id: int, job_id: int | None, audit: Audit) -> Audit:
    db.execute(
        "INSERT INTO audits (persona_id, job_id, score, passed, details) VALUES (?, ?, ?, ?, ?)",
        [persona_id, job_id, audit.score, audit.passed, _details(audit)],
    )
    return audits_of(db, persona_id, 1)[0]


def audits_of(db: Database, persona_id: int, most: int, job_id: int | None = None) -> list[Audit]:
    """Newest first."""
    found = _latest(db, "audits", persona_id, most, {"job_id": job_id})
    for each in found:
        each["ratings"] = {name: Rating(*rating) for name, rating in each["ratings"].items()}
    return [Audit(**each) for each in found]


def add_suite(db: Database, persona_id: int, job_id: int | None, suite: Suite, results: Sequence[Result]) -> Suite:
    (suite_id,) = db.execute(
        "INSERT INTO suites (persona_id, job_id, status, details) VALUES (?, ?, ?, ?) RETURNING id",
        [persona_id, job_id, "partial" if suite.is_partial else suite.status, _details(suite)],
    ).fetchone()
    db.conn.executemany(
        "INSERT INTO suite_results VALUES (?, ?, ?)",
        [(suite_id, place, json.dumps(result._asdict())) for place, result in enumerate(results)],
    )
    return suites_of(db, persona_id, 1)[0]


def suites_of(
    db: Database, persona_id: int, most: int, job_id: int | None = None, suite_id: int | None = None
) -> list[Suite]:
    """Newest first."""
    return [Suite(**found) for found in _latest(db, "suites", persona_id, most, {"job_id": job_id, "id": suite_id})]


def latest_whole_suite(db: Database, persona_id: int) -> Suite | None:
    (suite_id,) = db.execute(
        "SELECT max(id) FROM suites WHERE persona_id = ? AND status != 'partial'", [persona_id]
    ).fetchone()
    return suites_of(db, persona_id, 1, suite_id=suite_id)[0] if suite_id else None


def item_ids_of(db: Database, table: str, record_ids: Sequence[int]) -> list[int]:
    """Of these audits, or of these suites."""
    query = {
        "audits": "SELECT json_extract(details, '$.item_id') FROM audits WHERE id",
        "suites": "SELECT json_extract(result, '$.item_id') FROM suite_results WHERE suite_id",
    }[table]
    rows = db.execute(f"{query} IN (SELECT value FROM json_each(?))", [json.dumps(record_ids)])
    return [item_id for (item_id,) in rows if item_id]


def results_of(db: Database, suite_id: int) -> list[Result]:
    rows = db.execute("SELECT result FROM suite_results WHERE suite_id = ? ORDER BY place", [suite_id])
    return [Result(**json.loads(result)) for (result,) in rows]


def _latest(db: Database, table: str, persona_id: int, most: int, only: dict[str, int | None]) -> list[dict[str, Any]]:
    wanted = {"persona_id": persona_id} | {column: value for column, value in only.items() if value}
    rows = db.execute(
        f"""SELECT id, created_at, details FROM {table} WHERE {" AND ".join(f"{column} = ?" for column in wanted)}
        ORDER BY id DESC LIMIT ?""",
        [*wanted.values(), most],
    )
    return [{"id": key, "created_at": created_at, **json.loads(details)} for key, created_at, details in rows]


def outcomes_since(db: Database, day: str) -> list[tuple[str, str, str, int, float]]:
    """A day, audits or suites, how they ended, how many did, and the sum of their scores."""
    return db.execute(
        """SELECT substr(created_at, 1, 10), 'audits', iif(passed IS NULL, 'error', iif(passed, 'passed', 'failed')),
            count(*), total(score) FROM audits WHERE created_at >= ?1 GROUP BY 1, 3
        UNION ALL SELECT substr(created_at, 1, 10), 'suites', status, count(*), 0 FROM suites
        WHERE created_at >= ?1 AND status != 'partial' GROUP BY 1, 3""",
        [day],
    ).fetchall()


def categories_since(db: Database, day: str) -> dict[str, Counter[str]]:
    found: dict[str, Counter[str]] = {}
    for category, outcome, count in db.execute(
        "SELECT category, outcome, count FROM daily_outcomes WHERE day >= ? AND count", [day]
    ):
        found.setdefault(category, Counter())[outcome] += count
    return found
