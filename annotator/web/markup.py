"""Turn Markdown into HTML that runs nothing and loads nothing."""

from functools import lru_cache

import nh3
from markdown_it import MarkdownIt
from markupsafe import Markup

# An image would be a request to a host that nobody configured.
_TAGS = nh3.ALLOWED_TAGS - {"img", "area", "map"}
_INSTRUCTIONS = MarkdownIt("js-default", {"html": True}).disable("image")
# Raters must see what the judge sees, so HTML stays text, and no link hides its address.
_ITEMS = MarkdownIt("js-default", {"breaks": True}).disable(["image", "link", "autolink", "reference", "entity"])


@lru_cache(maxsize=64)
def instructions(text: str) -> Markup:
    """The task's owner may write HTML too."""
    return _clean(_INSTRUCTIONS.render(text))


def item_markdown(text: str) -> Markup:
    return _clean(_ITEMS.render(text))


def _clean(html: str) -> Markup:
    return Markup(nh3.clean(html, tags=_TAGS))
