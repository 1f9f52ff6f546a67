"""The geometry of a two-ring sunburst (HiSCG figure 7), for SVG that needs no script."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

INNER_RING, OUTER_RING = (40, 74), (74, 100)  # radii, in a picture centred on the origin
_SMALLEST_LABELLED = 0.04


@dataclass(frozen=True)
class Sector:
    group: str
    part: str | None  # None on the inner ring
    count: int
    share: float
    path: str
    label_at: tuple[float, float] | None  # None where a label would not fit


def sunburst(groups: Mapping[str, Mapping[str, int]]) -> Iterator[Sector]:
    total, done = sum(sum(parts.values()) for parts in groups.values()), 0
    for group, parts in groups.items():
        yield _sector(group, None, done, sum(parts.values()), total)
        for part, count in parts.items():
            yield _sector(group, part, done, count, total)
            done += count


def _sector(group: str, part: str | None, before: int, count: int, total: int) -> Sector:
    near, far = INNER_RING if part is None else OUTER_RING
    start, middle, end = ((before + count * way) / total for way in (0, 0.5, 1))

    def at(radius: float, turn: float) -> str:
        return "{} {}".format(*_point(radius, turn))

    # Each edge is two arcs, as one can't draw a whole circle.
    outer = " ".join(f"A{far} {far} 0 0 1 {at(far, turn)}" for turn in (middle, end))
    inner = " ".join(f"A{near} {near} 0 0 0 {at(near, turn)}" for turn in (middle, start))
    label_at = _point((near + far) / 2, middle) if count / total >= _SMALLEST_LABELLED else None
    return Sector(group, part, count, count / total, f"M{at(far, start)} {outer} L{at(near, end)} {inner}Z", label_at)


def _point(radius: float, turn: float) -> tuple[float, float]:
    return round(radius * math.sin(math.tau * turn), 2), round(-radius * math.cos(math.tau * turn), 2)
