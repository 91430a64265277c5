"""What a column holds, told from the words of its name."""

import re
from functools import lru_cache
from typing import NamedTuple

from backburn.kit.tables.text import words

_SPELLINGS = {
    "temperature": "temperature temp tmp t ta tair tt tc tf temperatur temperatura temperatuur",
    "dew_point": "dew dewpoint dewpt dwpt dwp td tdew taupunkt rocio rosee",
    "humidity": "humidity humid hum rh relh rhum feuchte feuchtigkeit humedad humidite umidade "
    "humidade umidita vochtigheid",
    "wind": "wind winds wnd vent viento vento",
    "speed": "speed spd velocity vel ws wspd wsp ff sknt sped geschwindigkeit vitesse velocidad "
    "velocidade velocita snelheid",
    "direction": "direction dir drct wd wdir bearing azimuth richtung direccion direcao direzione "
    "richting",
    "wind_u": "u eastward zonal",
    "wind_v": "v northward meridional",
    "rain": "rain rainfall precipitation precipitations precip prec prcp pcp ppt rr niederschlag "
    "regen pluie lluvia precipitacion precipitacao chuva pioggia neerslag",
    "cloud": "cloud clouds cloudiness cld sky tcc bewolkung nubosidad nebulosite",
    "date": "date datum fecha data",
    "time": "time timestamp stamp datetime dt valid epoch zeit uhrzeit zeitstempel hora heure ora "
    "tijd hhmm",
    "year": "year yr yyyy jahr ano annee anno",
    "month": "month mth mon mo monat mes mois mese",
    "day": "day dy doy tag dia jour giorno",
    "hour": "hour hours hr hrs hh h stunde",
    "minute": "minute minutes min mins",
    "station": "station stid stn site",
    # A reading of something else, or something about a reading.
    "other": "gust gusts gst peak max maximum hi high min minimum low fuel soil ground water sea "
    "skin road wet feels feel apparent chill heat index indoor inside internal battery "
    "panel flag qc quality code probability prob chance type specific absolute abs std stdev sd "
    "sigma run base height ceiling mid snow zone offset sunrise sunset boe boen rafale racha",
    # Words that change nothing about which quantity it is.
    "plain": "air luft aire lucht dry bulb outdoor outside out ambient relative rel relativa avg "
    "av ave average mean sustained smp hourly hrly point pt cover cov coverage total amount rate "
    "intensity accum accumulated accumulation cumulative daily from to toward towards of at the de "
    "du del do set one local standard lst utc gmt z obs observed observation iso unix elapsed "
    "since start id name number mid flame midflame eye level open true compass cardinal per "
    "deg degree degrees rad radians c f k o celsius centigrade fahrenheit kelvin percent pct perc "
    "fraction frac okta oktas octas eighths tenths m s sec second ms mps meter meters metre metres "
    "km kmh kph kmph mi mile miles mph kn kt kts knot knots ft feet foot mm cm in inch inches "
    "millimeters millimetres kilometers kilometres kmhr mp fps fpm oc celcius l dd ss yy end "
    "component ending agl and north clockwise tot wvt wvc",
}
_MEANINGS = {
    word: {meaning for meaning, known in _SPELLINGS.items() if word in known.split()}
    for spellings in _SPELLINGS.values()
    for word in spellings.split()
}
# Names that their words alone do not explain, such as those of airport reports.
_REWRITES = (
    (r"^p 01 i$", "hourly rain inch"),
    (r"^p 01 m$", "hourly rain mm"),
    # Those of weather models, which keep to SI.
    (r"^([uv])(?: ?grd)? (10|100)(?: m)?$|^([uv]) ?grd$", r"\1\3 wind \2 m mps"),
    (r"^(?:t 2 m|2 t)$", "temperature 2 m"),
    (r"^(?:d 2 m|2 d)$", "dew point 2 m"),
    (r"^tp$", "hourly rain metres"),
    (r"^cloud cov$", "cloud percent"),  # FARSITE's name
    (r"\bto (?=\d|true|north)", ""),  # "0 to 360" is not where the wind blows to
    (r"\bsknt\b", "speed knots"),
    (r"\b(air)?t([cf])\b", r"temperature \2"),
    (r"^hr (?=percent)", "humidity "),
    (r"\bmid flame\b", "midflame"),
    (r"\babove (the )?ground\b|(?<=\bm )height\b|(?<=\bft )height\b|\bof (the )?day$", ""),
    (r"(\d|\bm|\bft|\bper) min\b", r"\1 minute"),
    (r"\bday of (the )?year\b|\bjulian day\b", "doy"),
)
_SHORT_STARTS = ("ws", "wd", "rh")
_SHORT_ENDS = ("c", "f", "k", "ms", "in", "mm", "kt", "pt", "id")


class Name(NamedTuple):
    kind: str  # a quantity, a part of the time, "station", or "" for any other column
    text: str  # its words, with spaces between
    strange: int  # how many of them are unknown

    def says(self, pattern: str) -> bool:
        return re.search(rf"\b({pattern})\b", self.text) is not None


@lru_cache(maxsize=4096)
def parse_name(name: str) -> Name:
    text = " ".join(part for word in words(name[:200]) for part in _unglue(word) or [word])
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    parts = [word for word in text.split() if not word[0].isdigit()]
    meanings = {meaning for word in parts for meaning in _MEANINGS.get(word, ())}
    kind, strange = _kind(meanings, parts), sum(word not in _MEANINGS for word in parts)
    if strange and kind in ("year", "month", "day", "hour", "minute") and "time" not in meanings:
        kind = ""  # such as "sunshine (hours)"
    return Name(kind, text.strip(), strange)


def is_column(name: str) -> bool:
    parsed = parse_name(name)
    return parsed.kind != "" and parsed.strange <= 6


def _kind(meanings: set[str], parts: list[str]) -> str:
    if "other" in meanings and parts[-1:] != ["min"]:
        return ""
    quantity = _quantity(meanings, parts)
    if quantity:
        return "" if "other" in meanings else quantity
    # A date may spell out its layout, and a time its unit: "date (yyyy-mm-dd)", "time (min)".
    layout = {"hour", "minute"} <= meanings or {"hh", "mm"} <= set(parts)
    if "date" in meanings or ("time" in meanings and (layout or "year" in meanings)) or layout:
        return "time"
    kinds = ("year", "month", "day", "hour", "minute", "time", "station")
    return next((kind for kind in kinds if kind in meanings), "")


def _quantity(meanings: set[str], parts: list[str]) -> str:
    for quantity in ("dew_point", "humidity", "rain", "cloud"):
        if quantity in meanings:
            return "" if {"wind_u", "wind_v"} & meanings else quantity
    for quantity in ("wind_u", "wind_v"):
        if quantity in meanings:
            return quantity if "wind" in meanings or parts[0] == quantity[-1] else ""
    if "direction" in meanings:
        return "wind_from"
    if "speed" in meanings:
        return "wind"
    if "wind" in meanings:
        points = {"from", "to", "toward", "towards", "deg", "degree", "degrees", "compass"}
        return "wind_from" if points & set(parts) else "wind"
    return "temperature" if "temperature" in meanings else ""


@lru_cache(maxsize=4096)
def _unglue(word: str) -> tuple[str, ...]:
    """Known words that were written as one, such as windspeedmph; or nothing."""
    if word in _MEANINGS:
        return (word,)
    for cut in range(min(len(word) - 1, 16), 1, -1):
        first, rest = word[:cut], word[cut:]
        whole = (cut > 2 or first in _SHORT_STARTS) and (len(rest) > 2 or rest in _SHORT_ENDS)
        if whole and first in _MEANINGS and (others := _unglue(rest)):
            return (first, *others)
    return ()
