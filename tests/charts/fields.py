"""Vega draws nothing, and says nothing, when a chart encodes a field that its rows lack."""

import re


def check_fields(spec):
    """Assert that each field used by a Vega-Lite dict is in every row of the data that it draws.

    Returns the number of uses checked against at least one row.
    """
    return _check(spec, spec.get("datasets", {}), None, set())


def _check(view, datasets, rows, derived):
    if "data" in view:
        data, derived = view["data"], set()
        assert "values" in data or data["name"] in datasets, f"no dataset {data['name']!r}"
        rows = data["values"] if "values" in data else datasets[data["name"]]
    derived = derived | {step["as"] for step in view.get("transform", []) if "as" in step}
    used = set(_fields([view.get(key) for key in ("encoding", "facet", "mark", "transform")]))
    assert rows is not None or not used, f"{sorted(used)} are encoded with no data"
    for row in rows or []:
        absent = used - derived - row.keys()
        assert not absent, f"{sorted(absent)} not among the fields {sorted(row)}"
    children = [v for key in ("layer", "concat", "hconcat", "vconcat") for v in view.get(key, [])]
    children += [view["spec"]] if "spec" in view else []
    return len(used) * bool(rows) + sum(_check(v, datasets, rows, derived) for v in children)


def _fields(part):
    if isinstance(part, list):
        for item in part:
            yield from _fields(item)
    elif isinstance(part, dict):
        for key, value in part.items():
            if key == "field":
                yield value
            elif key in ("expr", "test", "filter", "calculate") and isinstance(value, str):
                yield from re.findall(r"datum\.(\w+)", value)
            elif key not in ("axis", "legend", "header"):
                yield from _fields(value)
