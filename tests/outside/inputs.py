#!/usr/bin/env python3
"""Writes seeded inputs for Rodinia and Parboil, which come without data.

    inputs.py KIND FILE [NUMBER...]

Recorded results depend on these bytes. Of Python's generator, only `random()` is the same in all
versions, so everything is made from that.
"""

import inspect
import itertools
import math
import random
import struct
import sys
from array import array
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

Generator = Callable[..., str | bytes]
KINDS: dict[str, Generator] = {}
SOURCE = random.Random()


def kind(function: Generator) -> Generator:
    KINDS[function.__name__] = function
    return function


def uniform(low: float, high: float) -> float:
    return low + (high - low) * SOURCE.random()


def below(limit: int) -> int:
    return int(limit * SOURCE.random())


def floats(count: int, low: float, high: float) -> bytes:
    return array("f", (uniform(low, high) for _ in range(count))).tobytes()


def lines(rows: Iterable[object]) -> str:
    return "".join(f"{row}\n" for row in rows)


def row(numbers: Iterable[float]) -> str:
    return " ".join(f"{number:.7g}" for number in numbers)


def pixels(width: int, height: int) -> bytes:
    """Tiles of several brightnesses, with speckle."""
    return bytes(
        40 + (x // 24 * 3 + y // 16 * 5) % 8 * 20 + below(50)
        for y in range(height)
        for x in range(width)
    )


@kind
def column(count: int, low: float, high: float) -> str:
    return lines(f"{uniform(low, high):.7g}" for _ in range(count))


@kind
def float_array(count: int) -> bytes:
    return floats(count, -1, 1)


@kind
def keys(count: int) -> str:
    """For b+tree: all below the count, shuffled."""
    return lines([count, *sorted(range(count), key=lambda _: SOURCE.random())])


@kind
def graph(nodes: int) -> str:
    """For bfs. A few nodes cannot be reached."""
    degrees = [2 + below(8) for _ in range(nodes)]
    starts = itertools.accumulate(degrees, initial=0)
    edges = (f"{below(nodes)} 1" for _ in range(sum(degrees)))
    heads = (f"{start} {degree}" for start, degree in zip(starts, degrees))
    return lines([nodes, *heads, 0, sum(degrees), *edges])


@kind
def mesh(width: int, height: int) -> str:
    """For cfd: quadrilaterals in a channel with a bump in its floor and open air all around."""
    wall, far_field = 0, -1
    floor = [0.6 * math.sin(math.pi * x / width) ** 4 for x in range(width + 1)]
    points = {
        (x, y): (x + uniform(-0.05, 0.05), y + floor[x] * (1 - y / height))
        for x in range(width + 1)
        for y in range(height + 1)
    }
    cells = []
    for y, x in itertools.product(range(height), range(width)):
        corners = [points[x, y], points[x + 1, y], points[x + 1, y + 1], points[x, y + 1]]
        sides = list(zip(corners, corners[1:] + corners[:1]))
        cell = [sum(a[0] * b[1] - a[1] * b[0] for a, b in sides) / 2]
        for (a, b), (i, j) in zip(sides, [(x, y - 1), (x + 1, y), (x, y + 1), (x - 1, y)]):
            inside = 0 <= i < width and 0 <= j < height
            neighbour = j * width + i + 1 if inside else wall if j < 0 else far_field
            cell += [neighbour, b[1] - a[1], a[0] - b[0], 0]
        cells.append(row(cell))
    return lines([len(cells), *cells])


@kind
def raw_image(width: int, height: int) -> bytes:
    return pixels(width, height)


@kind
def grey_map(width: int, height: int) -> str:
    return lines(["P2", f"{width} {height}", 255, *pixels(width, height)])


@kind
def video(width: int, height: int, frames: int) -> bytes:
    """For heartwall: an uncompressed AVI of a picture whose bands drift at several speeds."""

    def chunk(name: bytes, *parts: bytes) -> bytes:
        return name + struct.pack("<I", sum(map(len, parts))) + b"".join(parts)

    stride = width + 4 * frames
    picture = pixels(stride, height + frames)
    movie = []
    for frame in range(frames):
        starts = ((y + frame) * stride + y // 70 % 5 * frame for y in range(height))
        movie.append(chunk(b"00db", *(picture[start : start + width] for start in starts)))
    stream = chunk(b"strh", b"vidsDIB ", struct.pack("<12I", 0, 0, 0, 1, 30, 0, frames, *[0] * 5))
    layout = chunk(b"strf", struct.pack("<IiiHH6I", 40, width, height, 1, 8, *[0] * 6))
    header = chunk(b"LIST", b"hdrl", chunk(b"LIST", b"strl", stream, layout))
    return chunk(b"RIFF", b"AVI ", header, chunk(b"LIST", b"movi", *movie))


def dominant_rows(size: int) -> list[str]:
    """Of a matrix that can be factored without pivoting."""
    return [row(uniform(-1, 1) / size + (i == j) for j in range(size)) for i in range(size)]


@kind
def square_matrix(size: int) -> str:
    return lines([size, *dominant_rows(size)])


@kind
def linear_system(size: int) -> str:
    return lines([size, *dominant_rows(size), row(uniform(-1, 1) for _ in range(size))])


@kind
def skewed_bytes(count: int) -> bytes:
    """For huffman, whose kernel needs four codes to fit in a word."""
    return bytes(min(below(12), below(12)) for _ in range(count))


@kind
def cell_state() -> str:
    """For myocyte: gates, buffers and concentrations of about the sizes in a cell at rest."""
    gates = [1e-3, 0.98, 0.99, 1e-5, 1, 0.02, 0.01, 4e-3, 0.99, 4e-3, 0.99, 0.01, 5e-3]
    release = [0.9, 1e-6, 1e-7]
    buffers = [3.5, 0.8, 9e-3, 0.12, 0.01, 3e-4, 2e-3, 0.14, 2e-3, 7e-3, 0.01, 0.07, 0.1, 1.2]
    ions = [0.55, 9, 9, 9, 135, 2e-4, 1e-4, 9e-5]
    excitation = [*gates, *release, *buffers, *ions, -85, 0.99, *[0.0] * 6]
    return lines(value * uniform(0.99, 1) for value in [*excitation, *[1e-3] * 45])


@kind
def cell_parameters() -> str:
    compartments: list[Sequence[float]] = [(1, 2, 10, 3, 5)] * 3
    return lines([*itertools.chain(*compartments), 1000, 135, 1])


@kind
def storms(count: int) -> str:
    """For nn: records of fixed width, with a latitude and a longitude."""
    return lines(
        f"{1950 + below(55)} {1 + below(12):2} {1 + below(28):2}  0  1 S{number:<8}"
        f" {uniform(7, 70):5.1f} {uniform(0, 358):5.1f} {below(165):4} {below(900):4}"
        for number in range(count)
    )


@kind
def atoms(count: int, side: float) -> str:
    """For cutcp. A dense clump overflows the bins, as the spacing of a molecule may."""
    sides = [side if number % 50 else 3 for number in range(count)]
    return lines(
        f"ATOM   {number} C RES 1 {row(uniform(0, extent) for _ in 'xyz')} {uniform(-1, 1):.4f} 1"
        for number, extent in enumerate(sides)
    )


@kind
def bin_numbers(width: int, height: int, bins_wide: int, bins_high: int) -> bytes:
    """For histo: a peak that saturates its bins, and a few values anywhere."""
    bins = bins_wide * bins_high

    def value() -> int:
        if SOURCE.random() < 0.001:
            return below(bins)
        return bins // 2 + int(uniform(-1, 1) * SOURCE.random() ** 3 * bins / 40)

    values = (value() for _ in range(width * height))
    return array("I", [width, height, bins_wide, bins_high, *values]).tobytes()


@kind
def obstacles(width: int, height: int, depth: int) -> str:
    """For lbm: a short bar in every row."""

    def bar() -> str:
        return ("." * below(width - 3) + "###").ljust(width, ".")

    return lines(lines(bar() for _ in range(height)) for _ in range(depth))


@kind
def gridding_parameters(samples: int, size: int) -> str:
    return lines(
        [
            f"aquisition.numsamples={samples}",
            "aquisition.kmax=1 1 1",
            *(
                f"{stage}.matrixSize={size} {size} {size}"
                for stage in ("aquisition", "reconstruction", "gridding")
            ),
            "gridding.oversampling=5",
            "kernel.width=5",
            "kernel.useLUT=1",
        ]
    )


@kind
def gridding_samples(samples: int) -> bytes:
    """They crowd around the centre, as a scanner's do."""
    values: list[float] = []
    for _ in range(samples):
        radius = SOURCE.random() ** 2
        values += [uniform(-1, 1), uniform(-1, 1), *(uniform(-1, 1) * radius for _ in "xyz"), 1]
    return array("f", values).tobytes()


@kind
def scan(samples: int, voxels: int) -> bytes:
    """For mri-q: a trajectory, the voxels' places, and the samples' values."""
    places = floats(3 * samples, -8, 8) + floats(3 * voxels, -0.5, 0.5)
    return struct.pack("<2i", samples, voxels) + places + floats(2 * samples, -1, 1)


@kind
def matrix(rows: int, columns: int) -> str:
    return lines([rows, columns, row(uniform(-1, 1) for _ in range(rows * columns))])


@kind
def galaxies(count: int) -> str:
    """For tpacf: right ascension and declination, in degrees."""
    return lines(row([uniform(0, 60), uniform(-20, 20)]) for _ in range(count))


def write(name: str, path: Path, *numbers: float) -> None:
    """The seed is the file's name, so files of one kind differ."""
    SOURCE.seed(path.name, version=2)
    content = KINDS[name](*numbers)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def main() -> None:
    try:
        name, path, *words = sys.argv[1:]
        parameters = inspect.signature(KINDS[name]).parameters.values()
        numbers = [item.annotation(word) for item, word in zip(parameters, words, strict=True)]
    except (KeyError, ValueError):
        usages = (
            " ".join([key, "FILE", *inspect.signature(f).parameters]) for key, f in KINDS.items()
        )
        sys.exit(f"{__doc__}\n{lines(usages)}")
    write(name, Path(path), *numbers)


if __name__ == "__main__":
    main()
