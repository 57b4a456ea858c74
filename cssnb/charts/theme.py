"""The look of every chart: colours after Okabe and Ito, and type that reads on a projector."""

from typing import Any

BLUE, ORANGE, GREEN, PINK = "#0072b2", "#e69f00", "#009e73", "#cc79a7"
VERMILION, SKY, YELLOW, NAVY = "#d55e00", "#56b4e9", "#f0e442", "#08306b"
INK, SLATE, GREY, FAINT, PAPER = "#1f2933", "#52606d", "#8c96a0", "#e4e7eb", "#f3f6fa"

#: The colours of series, in order.
COLORS = (BLUE, ORANGE, GREEN, PINK, VERMILION, SKY, INK, YELLOW)
SENSITIVITY, SPECIFICITY = BLUE, ORANGE
PRIOR, POSTERIOR, TRUTH = GREY, BLUE, INK
ADDED, MISSING = VERMILION, GREEN
#: A series with one of these names has the same colour in every chart.
NAMED = {
    "prior": PRIOR,
    "posterior": POSTERIOR,
    "pinned": GREY,
    "truth": TRUTH,
    "exact": TRUTH,
    "sensitivity": SENSITIVITY,
    "specificity": SPECIFICITY,
}
SEQUENTIAL = [PAPER, "#b3d3ea", "#5ba3d0", "#1b6cb0", NAVY]
DIVERGING = ["#a84300", "#f0b27a", PAPER, "#7db8dc", "#0b5394"]
DASH, SOLID = [6, 4], [1, 0]

_GUIDE = {
    "labelFontSize": 13,
    "labelColor": SLATE,
    "titleFontSize": 14,
    "titleFontWeight": "normal",
    "titleColor": INK,
}
CONFIG: dict[str, Any] = {
    "font": "Helvetica, Arial, Liberation Sans, sans-serif",
    "background": "white",
    "padding": 10,
    "view": {"stroke": None},
    "mark": {"aria": False},
    "title": {
        "anchor": "start",
        "color": INK,
        "fontSize": 17,
        "offset": 10,
        "subtitleColor": SLATE,
        "subtitleFontSize": 13,
    },
    "axis": {
        **_GUIDE,
        "domainColor": GREY,
        "gridColor": FAINT,
        "labelLimit": 170,
        "labelPadding": 4,
        "tickColor": GREY,
        "titlePadding": 8,
    },
    "legend": {
        **_GUIDE,
        "columnPadding": 14,
        "gradientLength": 150,
        "gradientThickness": 11,
        "labelLimit": 260,
        "layout": {"bottom": {"margin": 26}},
        "offset": 12,
        "orient": "bottom",
        "symbolOpacity": 1,
        "symbolSize": 170,
        "titleFontSize": 13,
        "titleLimit": 260,
        "titleOrient": "left",
    },
    "header": {"labelColor": INK, "labelFontSize": 14, "labelFontWeight": "bold"},
    "line": {"strokeWidth": 2.5, "strokeJoin": "round"},
    "text": {"color": INK, "fontSize": 13},
    "range": {"category": list(COLORS)},
    "concat": {"spacing": 28},
}
