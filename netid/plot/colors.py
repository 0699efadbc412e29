"""Colours for colour-blind readers: Okabe and Ito's for signs and lines, Paul Tol's muted for groups."""

POSITIVE = "#0072b2"
NEGATIVE = "#d55e00"
EITHER = "#cc79a7"
"""Of a nonlinear edge on which a rise may be followed by a rise or by a fall."""
INK = "#222222"
MUTED = "#6b6b6b"
NEUTRAL = "#c4c4c4"
BLANK = "#ffffff"
LINES = (POSITIVE, NEGATIVE, "#009e73", EITHER, "#e69f00", "#56b4e9")
COMMUNITIES = (
    "#88ccee",
    "#ddcc77",
    "#44aa99",
    "#cc6677",
    "#332288",
    "#999933",
    "#aa4499",
    "#117733",
    "#882255",
)


def sign_color(sign: float, turns: bool = False) -> str:
    """Grey for 0, which stands for a link whose sign is not stated."""
    if turns:
        return EITHER
    return NEGATIVE if sign < 0 else POSITIVE if sign else MUTED


def community_color(community: int) -> str:
    """Grey for community 0, the channels without edges; past the palette, colours repeat."""
    return COMMUNITIES[(community - 1) % len(COMMUNITIES)] if community else NEUTRAL


def rgb(color: str) -> dict[str, int]:
    """``#rrggbb`` as integers r, g and b."""
    return dict(zip("rgb", bytes.fromhex(color[1:]), strict=True))
