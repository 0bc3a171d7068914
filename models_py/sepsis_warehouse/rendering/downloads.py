"""Download links as data URLs, which need neither scripts nor a network."""

import re
from base64 import b64encode

from markupsafe import Markup

_MEDIA_TYPES = {"svg": "image/svg+xml", "png": "image/png", "csv": "text/csv"}


def render_download_links(title: str, files: dict[str, bytes], is_synthetic: bool) -> Markup:
    """`files` maps each suffix to its content. The file names are derived from `title`."""
    stem = "-".join(["synthetic"] * is_synthetic + re.findall(r"[a-z0-9]+", title.lower()))[:80] or "download"
    links = Markup(" ").join(
        Markup('<a download="{}.{}" href="data:{};base64,{}">{}</a>').format(
            stem, suffix, _MEDIA_TYPES[suffix], b64encode(content).decode(), suffix.upper()
        )
        for suffix, content in files.items()
    )
    return Markup('<div class="save"><span>Download {}</span></div>').format(links)
