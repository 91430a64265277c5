"""What the name of a file or band says: which layer it is, and in which unit."""

import re

from backburn.kit.tables.text import words

_TREES = r"(?:canopy|crown|tree|stand|forest|can)_?"
_HEIGHT = r"(?:height|hgt|ht)s?"
# The first match wins, so "dem_slope" is slope and "canopy_base_height" is not the height.
_LAYERS = {
    "canopy_base_height": rf"cbh|(?:{_TREES})?base_?{_HEIGHT}|{_TREES}base",
    "canopy_bulk_density": rf"cbd|(?:{_TREES})?bulk_?dens(?:ity)?|{_TREES}(?:bulk|density)",
    "canopy_height": rf"{_TREES}(?:top_?)?{_HEIGHT}",
    "canopy_cover": rf"{_TREES}(?:cov|cover|coverage|closure)",
    "slope": r"slp[dp]?|slope(?:s|d|p|deg|degrees|pct|percent)?",
    "aspect": r"asp|aspects?",
    "elevation": r"elev|elevations?|dem|dtm|altitude|srtm",
    "fuel": r"f?fbfm|f_(?:13|40)|fm|fuels?|fuel_?(?:models?|mod|map|types?|codes?)|nffl|sb_40",
    "roads": r"roads?",
}
# Words that also turn up as a site's initials or in other senses count only failing those.
_LOOSE_LAYERS = {
    "canopy_height": r"ch|chm|cht|hm|height",
    "canopy_cover": r"cc|tcc|ccf|fcc|cover|canopy",
    "elevation": r"topo|topography|terrain",
    "fuel": r"anderson|scott_?(?:and_?)?burgan|forest|fbp",
}
_OTHER_THINGS = (
    r"hill_?shade|shaded|moisture|load|loading|depth|fccs|land_?cover|vegetation|ruggedness"
    r"|distance|dist|mask|adj|adjustment"
)
_UNITS = {
    "ft x10": r"(?:ft|feet|foot)_?x_10",
    "m x10": r"(?:m|met(?:er|re)s?)?_?x_10|dm|decimet(?:er|re)s?",
    "lb/ft3 x1000": r"lbs?_(?:per_)?ft_3_x_1000",
    "kg/m3 x100": r"x_100",
    "lb/ft3": r"lbs?_?(?:per_)?ft_3",
    "kg/m3": r"kg_?(?:per_)?m_3",
    "grass categories": r"grass_categories",
    "grass degrees": r"grass_degrees",
    "categories": r"categories",
    "percent": r"percent|percentage|pct|perc|(?:slp|slope)_?(?:p|pct|percent)",
    "degrees": r"deg|degrees?|(?:slp|slope)_?(?:d|deg|degrees)",
    "radians": r"rad|radians?",
    "fraction": r"frac|fraction|ratio",
    # After a number, as in "dem_30m" or "dem_3ft", a length is the size of the cells.
    "ft": r"(?<!_\d_)(?<!_\d\d_)(?:ft|feet|foot|ftus)",
    "m": r"(?<!\d_)(?:m|met(?:er|re)s?)",
}


def layer_in(name: str) -> str | None:
    if has_words(name, _OTHER_THINGS):
        return None
    return _first_match(name, _LAYERS) or _first_match(name, _LOOSE_LAYERS)


def unit_in(name: str) -> str | None:
    return _first_match(name, _UNITS)


def unit_after_layer(name: str) -> str | None:
    """The unit in a layer's name. "ft_collins_dem" has none."""
    split, layer = words(name[:200]), layer_in(name)
    tails = [" ".join(split[start:]) for start in range(len(split))]
    naming = [tail for tail in tails if layer_in(tail) == layer]
    return unit_in(naming[-1]) if layer and naming else None


def fuel_set_in(name: str) -> int | None:
    """13 or 40, if the name tells which set of fuel models the layer has."""
    prefix = r"(?:f|fm|f?fbfm|sb|fuels?|(?:fuel_?)?models?)_"
    if has_words(name, rf"{prefix}40|scott_?(?:and_?)?burgan"):
        return 40
    return 13 if has_words(name, rf"{prefix}13|anderson|nffl") else None


def is_landfire(name: str) -> bool:
    """Whether it is named as LANDFIRE's products are: LC22_CBH_230, US_140CH, 240CC."""
    return has_words(
        name, r"l[acfhv]_\d\d(?:\d\d)?|landfire|(?:us|ak|hi)_\d{3}|\d{3}_(?:c[ch]|cb[hd])"
    )


def _first_match(name: str, patterns: dict[str, str]) -> str | None:
    return next((key for key, pattern in patterns.items() if has_words(name, pattern)), None)


def has_words(name: str, pattern: str) -> bool:
    """Whether a pattern matches whole words of a name, joined by underscores."""
    return re.search(rf"_(?:{pattern})_", f"_{'_'.join(words(name))}_") is not None
