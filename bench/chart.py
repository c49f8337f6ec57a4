"""Draws ratios as bars that start from 1, on a logarithmic scale."""

import math
from collections.abc import Mapping, Sequence
from xml.sax.saxutils import escape

from report import figure

# For each workload, its ratio to each peer.
Ratios = Mapping[str, Sequence[float | None]]

COLUMNS_PER_DOUBLING = 3
COLOURS = ["#2a6fb0", "#e08a1e"]


def _doublings(ratios: Ratios) -> range:
    """The powers of two that span the ratios."""
    logs = [math.log2(ratio) for row in ratios.values() for ratio in row if ratio]
    return range(min(-1, math.floor(min(logs))), max(1, math.ceil(max(logs))) + 1)


def as_text(ratios: Ratios, peers: Sequence[str]) -> str:
    span = _doublings(ratios)
    left, right = -span[0] * COLUMNS_PER_DOUBLING, span[-1] * COLUMNS_PER_DOUBLING

    def bar(ratio: float | None) -> str:
        length = round(math.log2(ratio or 1) * COLUMNS_PER_DOUBLING)
        return f"{'░' * -length:>{left}}│{'█' * length + ' ' + figure(ratio):<{right + 6}}"

    heads = "".join(f"{'':{left}}{'against ' + peer:<{right + 7}}" for peer in peers)
    rows = [f"{name:<17}{''.join(map(bar, row))}" for name, row in ratios.items()]
    return "\n".join(line.rstrip() for line in [f"{'':17}{heads}", *rows])


def as_svg(ratios: Ratios, peers: Sequence[str]) -> str:
    span = _doublings(ratios)
    width, left, right, top, bar_height = 760, 130, 50, 56, 8
    row_height = bar_height * len(peers) + 5
    bottom = top + row_height * len(ratios)
    height = bottom + 10

    def x_of(ratio: float) -> float:
        return left + (width - left - right) * (math.log2(ratio) - span[0]) / (len(span) - 1)

    def box(x: float, y: float, across: float, down: float, colour: str) -> str:
        return f'<rect x="{x:.1f}" y="{y}" width="{across:.1f}" height="{down}" fill="{colour}"/>'

    def text(x: float, y: float, words: str, anchor: str = "start", size: int = 12) -> str:
        place = f'x="{x:.1f}" y="{y}" text-anchor="{anchor}" font-size="{size}"'
        return f"<text {place}>{escape(words)}</text>"

    parts = [box(0, 0, width, height, "white"), text(10, 20, "Ocelot's speed, relative to:")]
    for index, (peer, colour) in enumerate(zip(peers, COLOURS)):
        parts += [box(190 + 90 * index, 10, 12, 12, colour), text(207 + 90 * index, 20, peer)]
    for power in span:
        x, label = x_of(2.0**power), f"{2**power}x" if power >= 0 else f"1/{2**-power}"
        parts.append(box(x, top - 4, 1, bottom - top + 4, "#ddd" if power else "#333"))
        parts.append(text(x, top - 10, label, "middle"))
    for line, (name, row) in enumerate(ratios.items()):
        y = top + line * row_height
        parts.append(text(left - 10, y + bar_height + 4, name, "end"))
        for index, (ratio, colour) in enumerate(zip(row, COLOURS)):
            if ratio:
                start, end = sorted([x_of(1), x_of(ratio)])
                parts.append(box(start, y + index * bar_height, end - start, bar_height, colour))
                parts.append(text(end + 4, y + (index + 1) * bar_height, figure(ratio), size=8))
    frame = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    frame += ' font-family="sans-serif"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>', *parts, "</svg>\n"])
