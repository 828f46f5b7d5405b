"""Template filters."""

from collections.abc import Callable
from typing import Any

from markupsafe import Markup

from annotator.domain.figures import decimal, dollars, interval, outlay, pace, percent
from annotator.domain.text import counted
from annotator.web.charts import heat, history_chart
from annotator.web.item_display import shown_fields
from annotator.web.markup import instructions, item_markdown


def with_code(text: str) -> Markup:
    """A message, with the commands between backticks set as code."""
    parts = text.split("`")
    return Markup().join(
        Markup("<code>{}</code>").format(part) if index % 2 else part for index, part in enumerate(parts)
    )


FILTERS: dict[str, Callable[..., Any]] = {
    "instructions": instructions,
    "item_markdown": item_markdown,
    "shown_fields": shown_fields,
    "with_code": with_code,
    "decimal": decimal,
    "interval": interval,
    "dollars": dollars,
    "outlay": outlay,
    "pace": pace,
    "percent": percent,
    "counted": counted,
    "number": "{:,}".format,
    "heat": heat,
    "history_chart": history_chart,
}
