"""Shows a diagnosis under a notebook's cell, or else in the terminal."""

from __future__ import annotations

import sys
from html import escape

# A frame keeps the page's styles from the notebook's. It runs no script, so it cannot size itself.
FRAME = (
    '<iframe title="loaderlab" sandbox srcdoc="{page}" '
    'style="width: 100%; height: 900px; border: 0; resize: vertical"></iframe>'
)


def show(text: str, page: str | None) -> None:
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    if shell and page:
        shell.display_pub.publish({"text/plain": text, "text/html": FRAME.format(page=escape(page))})
    else:
        print(text, file=sys.stderr)
