"""The project's colours, from Okabe and Ito's palette for colour-blind readers.

Colour never stands alone: pursuers are discs, evaders are diamonds, and lines differ in dashes.
"""

BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY = SERIES = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#CC79A7",
    "#E69F00",
    "#56B4E9",
)
PURSUER, EVADER, CAPTURE = BLUE, VERMILION, ORANGE
INK, MUTED, RULE = "#1F2937", "#5B6472", "#DDE1E7"
WALL, FLOOR, LIT, UNVISITED = "#39424E", "#E9ECF1", "#FFF7D6", "#CDD2DA"
LIT_NODE = "#F0E442"
PURSUER_START, EVADER_START = "#BBD9EC", "#F3CFB4"
