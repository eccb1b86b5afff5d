"""The one palette. A cluster has the same colour in every figure and in the report."""

# Paul Tol's muted colours, and three of Okabe and Ito's: distinct to colour-blind readers.
PALETTE = (
    "#0072B2", "#D55E00", "#117733", "#AA4499", "#E69F00", "#332288",
    "#44AA99", "#882255", "#999933", "#CC6677", "#88CCEE", "#DDCC77",
)  # fmt: skip
NEUTRAL = "#555555"


def color_of(cluster: int) -> str:
    """Grey for no cluster."""
    return NEUTRAL if cluster < 0 else PALETTE[cluster % len(PALETTE)]
