"""Template filters."""

from collections.abc import Callable
from typing import Any

from markupsafe import Markup

from annotator.actions.alignment.results import sorted_by
from annotator.domain.figures import (
    decimal,
    dollars,
    interval,
    outlay,
    p_value,
    pace,
    percent,
    points,
    proportion,
    score,
    signed_points,
)
from annotator.domain.item import as_text
from annotator.domain.personas.audit import out_of_five
from annotator.domain.text import counted
from annotator.web.charts import calibration_chart, heat, history_chart, trend_chart
from annotator.web.item_display import shown_field, shown_fields
from annotator.web.markup import instructions, item_markdown


def with_code(text: str) -> Markup:
    """A message, with the commands between backticks set as code."""
    parts = text.split("`")
    return Markup().join(
        Markup("<code>{}</code>").format(part) if index % 2 else part for index, part in enumerate(parts)
    )


def plain(value: Any) -> str:
    """A number as someone would type it. What was typed stays as it is."""
    return str(value).removesuffix(".0") if isinstance(value, int | float) else value or ""


JINJA_OPTIONS: dict[str, Any] = {"trim_blocks": True, "lstrip_blocks": True}
FILTERS: dict[str, Callable[..., Any]] = {
    "instructions": instructions,
    "item_markdown": item_markdown,
    "shown_field": shown_field,
    "score": score,
    "out_of_five": out_of_five,
    "calibration_chart": calibration_chart,
    "plain": plain,
    "trend_chart": trend_chart,
    "shown_fields": shown_fields,
    "with_code": with_code,
    "decimal": decimal,
    "interval": interval,
    "dollars": dollars,
    "outlay": outlay,
    "pace": pace,
    "percent": percent,
    "points": points,
    "signed_points": signed_points,
    "proportion": proportion,
    "p_value": p_value,
    "as_text": as_text,
    "sorted_by": sorted_by,
    "counted": counted,
    "number": "{:,}".format,
    "heat": heat,
    "history_chart": history_chart,
}
