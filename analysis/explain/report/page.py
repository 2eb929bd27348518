"""Putting the page together."""

import base64
import hashlib
import json
from importlib.resources import files
from typing import TYPE_CHECKING

from jinja2 import Template

from .content import content
from .glossary import LABELLED_TERMS, TERMS

if TYPE_CHECKING:
    from ..explanations import Explanations

SCRIPTS = ("dom", "state", "saving", "sentences", "text", "roles", "waterfall", "detail", "heatmap", "page")


def render(explanations: "Explanations", evidence: int) -> str:
    """Users' text enters only as JSON, and the script adds it only as text nodes."""
    folder = files(__package__)
    names = ("page.html", "page.css", *(f"{script}.js" for script in SCRIPTS))
    template, style, *scripts = (folder.joinpath(name).read_text(encoding="utf-8") for name in names)
    script = '"use strict";\n' + "\n".join(scripts)
    shown = content(explanations, evidence)
    data = json.dumps(shown, separators=(",", ":"), allow_nan=False)
    return Template(template, autoescape=True).render(
        style=style,
        script=script,
        terms=TERMS | (LABELLED_TERMS if shown["verdicts"] else {}),
        accounts=shown["accounts"],
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=data.replace("<", "\\u003c"),
    )
