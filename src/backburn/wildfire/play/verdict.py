"""The end of a game: your fire beside doctrine's, with both scores."""

from PIL import Image

from backburn.wildfire.play import layout, widgets
from backburn.wildfire.play.game import Result
from backburn.wildfire.task.snapshot import snapshot
from backburn.wildfire.view import captions, colours, render
from backburn.wildfire.view.canvas import SIDE
from backburn.wildfire.view.framing import window_on
from backburn.wildfire.view.icons import write

_THUMBNAIL = 270  # pixels
_EVEN = 0.005  # scores closer than this look the same on the screen


def verdict(yours: Result, doctrines: Result) -> Image.Image:
    """As large as the map, which it covers."""
    image = Image.new("RGB", (SIDE, SIDE), colours.PAPER)
    lead = yours.score.score - doctrines.score.score
    headline = "You beat doctrine" if lead > 0 else "Doctrine wins this one"
    widgets.centred(image, (SIDE / 2, 36), "A draw" if abs(lead) < _EVEN else headline, 26)
    meaning = f"The score is the share spared of ${yours.score.twin_loss:,.0f}, the loss unfought"
    widgets.centred(image, (SIDE / 2, 68), meaning, 13, colours.FAINT_TEXT)

    window = window_on([yours.incidents, doctrines.incidents], 0, render.MOST_ACROSS)
    for left, name, result, ahead in (
        (38, "You", yours, lead >= _EVEN),
        (SIDE - 38 - _THUMBNAIL, "Doctrine", doctrines, lead <= -_EVEN),
    ):
        scene, right = snapshot(result.incidents, 0, window), left + _THUMBNAIL
        colour = colours.SAFE if ahead else colours.TEXT
        write(image, (left, 118), name, 20, colour)
        write(image, (right, 114), f"{result.score.score:.2f}", 34, colour, to_the_left=True)
        chart = Image.fromarray(render.picture(scene)[:, :SIDE])
        image.paste(chart.resize((_THUMBNAIL,) * 2, Image.Resampling.LANCZOS), (left, 142))
        rows = {
            f"At {scene.minute} min": captions.status(scene),
            "Burned": captions.hectares(scene.area_burned),
            "Structures lost": captions.structures_lost(scene),
            "Cost": f"${scene.cost:,.0f}",
            "Whole loss, when judged": f"${result.score.loss:,.0f}",
        }
        for row, (label, value) in enumerate(rows.items()):
            write(image, (left, 434 + 23 * row), label, 13, colours.FAINT_TEXT)
            write(image, (right, 434 + 23 * row), value, 14, to_the_left=True)
    return image


def add_verdict(image: Image.Image, card: Image.Image | None) -> None:
    """With no card, doctrine is still playing."""
    if card is not None:
        image.paste(card, layout.MAP)
        return
    middle = layout.COLUMN + SIDE / 2
    widgets.plate(image, (middle - 190, 296, middle + 190, 344))
    widgets.centred(image, (middle, 320), "Doctrine is fighting the same fire…", 18)
