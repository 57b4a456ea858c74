"""The figures printed in Koskinen's tables, for the case study to set beside its own."""

import numpy as np
import pandas as pd

MODELS = ["M1", "M2", "M3", "M4", "M5", "M6"]

TABLE_1 = pd.DataFrame(
    {
        "log_evidence": [-3952, -3928, -4506, -4021, -4453, -3999],
        "entropy": [254.8, 252.7, 257.5, 259.6, 258.8, 249.9],
    },
    pd.Index(MODELS, name="model"),
)

_NETWORKS = [*MODELS, "consensus", "intersection", "union"]
_DISTANCES = [
    [0],
    [23, 23],
    [23, 23, 4],
    [33, 33, 10, 12],
    [25, 25, 10, 10, 16],
    [30, 30, 53, 53, 63, 55],
    [82, 82, 85, 83, 91, 83, 76],
    [165, 165, 146, 144, 140, 144, 183, 147],
]
#: The lower triangle of the distances between networks.
TABLE_2 = pd.DataFrame(
    [row + [np.nan] * (8 - len(row)) for row in _DISTANCES], _NETWORKS[1:], _NETWORKS[:-1]
)

# A row per informant: six means in hundredths, then their standard deviations in thousandths.
_ESTIMATES = """
71 87 88 86 24 45   158 088 028 087 093 031
22 93 54 89 33 90   145 051 046 085 156 018
87 75 75 38 42 74   116 123 027 122 102 028
86 85 82 53 48 73   130 100 033 122 104 028
89 70 81 41 53 76   101 125 034 129 105 027
27 65 34 94 79 98   168 134 041 058 084 009
86 75 70 79 49 80   126 090 041 100 142 025
86 51 76 83 77 89   118 134 037 095 089 020
55 80 67 34 50 83   177 127 040 118 098 024
69 83 72 35 42 89   183 108 039 114 101 020
54 86 41 94 48 96   183 080 043 059 120 012
41 82 66 94 60 86   184 116 041 059 098 022
63 72 30 91 82 98   147 155 040 080 073 009
38 90 53 91 26 80   134 065 046 089 113 025
88 79 45 06 41 96   111 134 043 063 096 012
65 53 34 94 80 99   171 148 041 060 081 006
52 61 27 82 78 99   180 152 038 096 082 007
91 92 70 32 50 89   084 057 042 133 144 019
90 73 62 74 78 95   092 120 042 118 088 013
57 84 43 40 48 97   152 102 043 134 104 011
87 89 85 63 27 76   117 076 032 121 103 027
"""
_CELLS = pd.MultiIndex.from_product(
    [range(1, 22), ["sensitivity", "specificity"], ["sender", "receiver", "other"]],
    names=["informant", "competence", "group"],
)
_MEANS, _SDS = np.hsplit(np.array(_ESTIMATES.split(), float).reshape(21, 12), 2)
#: The competences under M2.
TABLE_C1 = pd.DataFrame({"mean": _MEANS.ravel() / 100, "sd": _SDS.ravel() / 1000}, _CELLS)
