"""Places for the nodes of a graph that has no stored layout."""

import math

_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


def spiral_point(position: int, inner_radius: float = 0) -> tuple[float, float]:
    """Return a place in a sunflower's pattern, which packs any number of points about 1 apart.

    The points fill the plane outwards from `inner_radius`.
    """
    radius, angle = math.sqrt(inner_radius**2 + position / 2), position * _GOLDEN_ANGLE
    return radius * math.cos(angle), radius * math.sin(angle)
