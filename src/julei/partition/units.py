"""The three sets of units in which the objects have coordinates."""

from enum import Enum, auto

from julei.compute.arrays import Floats
from julei.measure.space import Coordinates, Space
from julei.text.errors import InputError


class Units(Enum):
    ORIGINAL = auto()  # The table's own values
    SCALED = auto()  # As `Embedding.located` gives them: scaled, but for a constant offset
    METRIC = auto()  # Also weighted or rotated for the metric. Sums of squares are taken here.

    def values(self, space: Space) -> Floats:
        """A row for each object that took part."""
        coordinates = coordinates_of(space)
        if self is Units.ORIGINAL:
            return coordinates.table.values
        if self is Units.SCALED:
            return coordinates.located
        assert space.statistics_points is not None
        return space.statistics_points


def coordinates_of(space: Space) -> Coordinates:
    if space.coordinates is None:
        raise InputError(
            "No coordinates were given, and centres and predictions need them. "
            "If you have them, use Partition.from_labels(data, labels)."
        )
    return space.coordinates
