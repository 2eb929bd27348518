"""Putting the page together."""

import base64
import hashlib
import json
from importlib.resources import files
from typing import TYPE_CHECKING

from jinja2 import Template

from .content import content

if TYPE_CHECKING:
    from ..explanations import Explanations

SCRIPTS = ("dom.js", "text.js", "detail.js", "heatmap.js", "page.js")


def render(explanations: "Explanations", evidence: int) -> str:
    """Users' text enters only as JSON, and the script adds it only as text nodes."""
    folder = files(__package__)
    template, style, *scripts = (
        folder.joinpath(name).read_text(encoding="utf-8") for name in ("page.html", "page.css", *SCRIPTS)
    )
    script = '"use strict";\n' + "\n".join(scripts)
    data = json.dumps(content(explanations, evidence), separators=(",", ":"), allow_nan=False)
    return Template(template, autoescape=True).render(
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=data.replace("<", "\\u003c"),
    )
