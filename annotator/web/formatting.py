"""Template filters."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup

from annotator.domain.figures import decimal, interval, percent
from annotator.domain.text import counted
from annotator.web.charts import heat, history_chart

# Raw HTML stays text, and an image would be a request to a host that nobody configured.
_MARKDOWN = MarkdownIt("js-default").disable("image")


@lru_cache(maxsize=64)
def markdown(text: str) -> Markup:
    return Markup(_MARKDOWN.render(text))


def with_code(text: str) -> Markup:
    """A message, with the commands between backticks set as code."""
    parts = text.split("`")
    return Markup().join(
        Markup("<code>{}</code>").format(part) if index % 2 else part for index, part in enumerate(parts)
    )


FILTERS: dict[str, Callable[..., Any]] = {
    "markdown": markdown,
    "with_code": with_code,
    "decimal": decimal,
    "interval": interval,
    "percent": percent,
    "counted": counted,
    "number": "{:,}".format,
    "heat": heat,
    "history_chart": history_chart,
}
