"""The colours of classes. They need no matplotlib, which takes long to import."""

import colorsys
import re
from collections import Counter
from collections.abc import Iterable, Sequence

# The first pattern that starts a word of a class's name gives its colour.
NATURAL_COLOURS = {
    "grass|lawn|meadow|crop|low veg": "#a6d96a",
    "shrub|bush|hedge|medium veg": "#5cb85c",
    r"tree|veg|forest|canopy|foliage|plants?\b": "#1b7f4b",
    r"water|river|lake|sea\b": "#3b8fd9",
    "road|street$|pavement|impervious|asphalt": "#8a8f98",
    "ground|terrain|floor|soil": "#d9bf8c",
    "building|roof|house": "#d55e00",
    "wall|facade": "#f0a875",
}
OTHER_COLOURS = ("#332288", "#cc79a7", "#f0d030", "#56b4e9", "#882255", "#8c564b", "#9467bd", "#333333", "#17becf")


def class_colours(classes: Sequence[str]) -> list[str]:
    """A different colour for each class: a natural one where its name suggests it. Pass all of a model's classes."""
    colours, uses = [], Counter[str | None]()
    for name in classes:
        words = re.sub(r"[\W_]+", " ", name.casefold())
        natural = next((tint for start, tint in NATURAL_COLOURS.items() if re.search(rf"\b({start})", words)), None)
        earlier = uses[natural]
        uses[natural] += 1
        if natural:
            colours.append(_hex(channel / 255 * 0.7**earlier for channel in bytes.fromhex(natural[1:])))
        elif earlier < len(OTHER_COLOURS):
            colours.append(OTHER_COLOURS[earlier])
        else:  # hues a golden section apart, from blue round to yellow
            hue = (0.5 + 0.66 * (earlier * 0.618 % 1)) % 1
            colours.append(_hex(colorsys.hls_to_rgb(hue, (0.35, 0.55, 0.75)[earlier % 3], 0.7)))
    return colours


def _hex(channels: Iterable[float]) -> str:
    return "#" + bytes(round(255 * channel) for channel in channels).hex()
