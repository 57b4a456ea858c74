"""Pins: comments in Markdown, unseen by readers, that tie its numbers and claims to the code.

234<!--= union.n_ties -->          the expression rounds to the number before it
about 140<!--= arcs.mean() ± 5 -->  or lies within 5 of it
<!--? errors[0] < errors[1] -->    a claim made in words
125<!--given-->                    a number that no code here computes
"""

import re

PIN = re.compile(r"<!--(=|\?|given)(.*?)-->", re.DOTALL)
NUMBER = r"[−-]?\d+(?:,\d{3})*(?:\.\d+)?%?"
#: Mathematics, code, headings, references and years, whose numbers need no pin.
NOT_RESULTS = [
    r"^## Sources.*",
    r"```.*?```|`[^`]*`|\$\$.*?\$\$|\$[^$]*\$|<!--.*?-->|\]\([^)]*\)|</?\w[^>\n]*>",
    r"^(?:#|\*\*Time\.)[^\n]*|^\s*\d+\. |\[\d\d[^\]]*",
    r"(?i:lesson|exercise|table|figure|equation|section|appendix|chapter|step|level|department|"
    r"manager|informant|perceiver|actor|person|pupil|tribe|monk|group)s?\s+"
    r"(?:[A-Z]\.)?\d+(?:\.\d+)?(?:(?:,|,? and|,? or| to)\s+\d+(?:\.\d+)?)*",
    r"\d+ → \d+|\d+\s+minutes|Beta\([^)]*\)|\b(?:19|20)\d\ds?\b|\b[A-Za-z]+\.?\d+|\b\d-d\b",
    r"\b(?:50|80|90|95|99)%(?=\s+(?:\w+\s+)?(?:interval|region|between|sure))",
]


def unpinned(text):
    """The numbers in the prose, other than 0 and 1, that nothing tests."""
    text = re.sub(rf"{NUMBER}(?=[*_]*<!--(?:=|given))", "", text)
    for pattern in NOT_RESULTS:
        text = re.sub(pattern, " ", text, flags=re.DOTALL | re.MULTILINE)
    return [number for number in re.findall(NUMBER, text) if number not in ("0", "1")]


def broken_pins(text, namespace):
    """A line for each pin that does not hold, with its expression evaluated in ``namespace``."""
    broken = []
    for pin in PIN.finditer(text):
        kind, (expression, _, tolerance) = pin[1], pin[2].partition("±")
        if kind == "given":
            continue
        value = eval(f"({expression})", namespace)
        if kind == "?":
            broken += [] if value else [f"false: {expression.strip()}"]
            continue
        before = PIN.sub("", text[: pin.start()]).replace("{,}", ",").replace(r"\%", "%")
        printed = re.findall(NUMBER, before)[-1]
        digits = printed.replace("−", "-").replace(",", "").rstrip("%")
        value = float(value) * (100 if printed.endswith("%") else 1)
        allowed = float(tolerance or 0.5 * 10 ** -len(digits.partition(".")[2]))
        if not abs(value - float(digits)) <= allowed * (1 + 1e-9):
            broken.append(f"the text says {printed}, but {expression.strip()} is {value:.6g}")
    return broken
