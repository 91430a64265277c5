"""HTML pages, from Jinja templates. Users' text is escaped wherever a template puts it."""

import base64
import io
from pathlib import Path
from typing import Any

import jinja2
from PIL import Image


def render(template: Path, **values: Any) -> str:
    """A template may extend "page.html.jinja", and include any file beside itself."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, Path(__file__).parent]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["as"] = format
    page = templates.get_template(template.name).render(values)
    return page.encode(errors="backslashreplace").decode()  # a name may hold a lone surrogate


def picture_address(image: Image.Image, kind: str, **options: Any) -> str:
    """The picture itself, as a data URI."""
    file = io.BytesIO()
    image.save(file, kind, **options)
    return f"data:image/{kind.lower()};base64,{base64.b64encode(file.getvalue()).decode()}"
