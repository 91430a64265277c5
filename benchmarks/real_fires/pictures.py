"""Where the page's pictures go."""

from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image

from benchmarks.pages import DOCS

OURS, OTHER = "#e66101", "#2166ac"


def keep(path: Path, name: str) -> None:
    """Smaller, and with a palette, which spares the repository."""
    with Image.open(path) as image:
        small = image.convert("RGB")
    small.thumbnail((1200, 2000), Image.Resampling.LANCZOS)
    small.quantize(160, Image.Quantize.FASTOCTREE).save(
        DOCS / f"images/real-{name}.png", optimize=True
    )


def save(figure: Figure, scratch: Path, name: str) -> None:
    figure.savefig(scratch / "figure.png", dpi=100)
    keep(scratch / "figure.png", name)
