"""Describe the API as OpenAPI, from the URL map and the models that check its requests."""

import re
from collections.abc import Callable, Iterator
from importlib.metadata import version
from typing import Any, NamedTuple

from flask import Flask
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema
from werkzeug.routing import Rule

_PART = re.compile(r"<(?:(\w+)(?:\((.*?)\))?:)?(\w+)>")
_SCHEMAS = "#/components/schemas/"
_ERROR = {"type": "object", "properties": {"error": {"type": "string"}}, "required": ["error"]}
_MEANINGS = {
    "task": "Which task, where there are several.",
    "wait": "`false` answers 202 at once, with the job's `url`.",
    "before": "Only entries with a lower id.",
}


class Description(NamedTuple):
    summary: str
    model: type[BaseModel] | None  # of a GET's query, or of any other method's body
    arguments: list[str]  # of the query, beside the model's


def described[View: Callable[..., object]](
    summary: str, model: type[BaseModel] | None = None, arguments: str = ""
) -> Callable[[View], View]:
    def mark(view: View) -> View:
        view.description = Description(summary, model, arguments.split())  # type: ignore[attr-defined]
        return view

    return mark


def openapi_document(app: Flask, root: str) -> dict[str, Any]:
    views: dict[str, Any] = app.view_functions
    rules = [rule for rule in app.url_map.iter_rules() if hasattr(views[rule.endpoint], "description")]
    models = dict.fromkeys(filter(None, (views[rule.endpoint].description.model for rule in rules)))
    references, found = models_json_schema([(each, "validation") for each in models], ref_template=_SCHEMAS + "{model}")
    paths: dict[str, dict[str, Any]] = {}
    for rule in rules:
        view = views[rule.endpoint]
        summary, model, arguments = view.description
        (method,) = (rule.methods or set()) - {"HEAD", "OPTIONS"}
        reference = model and references[model, "validation"]
        query = found["$defs"][reference["$ref"].removeprefix(_SCHEMAS)] if reference and method == "GET" else {}
        role = getattr(view, "least_role", "admin")
        paths.setdefault(_PART.sub(r"{\3}", rule.rule), {})[method.lower()] = {
            "operationId": rule.endpoint.replace(".", "_"),
            "tags": [rule.endpoint.partition(".")[0].removesuffix("_api")],
            "summary": summary,
            **({"security": []} if role == "anyone" else {"description": f"The least role: {role}."}),
            "parameters": list(_parameters(rule, query, arguments)),
            **(
                {"requestBody": {"content": {"application/json": {"schema": reference}}}}
                if reference and not query
                else {}
            ),
            "responses": {
                "2XX": {"description": "Done. The manual's API page names the fields."},
                "default": {"description": "An error.", "content": {"application/json": {"schema": _ERROR}}},
            },
        }
    return {
        "openapi": "3.1.0",
        "info": {"title": "annotator", "version": version("judge-annotator")},
        "servers": [{"url": root or "/"}],
        "security": [{"key": []}],
        "paths": paths,
        "components": {
            "schemas": found["$defs"],
            "securitySchemes": {"key": {"type": "apiKey", "in": "header", "name": "X-API-Key"}},
        },
    }


def _parameters(rule: Rule, query: dict[str, Any], arguments: list[str]) -> Iterator[dict[str, Any]]:
    for kind, choices, name in _PART.findall(rule.rule):
        schema = {
            "type": "integer" if kind == "int" else "string",
            **({"enum": choices.split(", ")} if choices else {}),
        }
        yield {"name": name, "in": "path", "required": True, "schema": schema}
    for name, schema in query.get("properties", {}).items():
        yield {"name": name, "in": "query", "required": name in query.get("required", ()), "schema": schema}
    for name in [*arguments, *(["task"] if rule.rule.startswith("/admin/") else [])]:
        meaning = {"description": _MEANINGS[name]} if name in _MEANINGS else {}
        yield {"name": name, "in": "query", "schema": {"type": "string"}, **meaning}
