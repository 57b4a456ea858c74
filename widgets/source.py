"""The data that a panel is given, and the code that it shows."""

from collections.abc import Callable
from typing import Any

from IPython import get_ipython

from cssnb import CSSModel, Network, Reports

_KINDS = {"reports": Reports, "net": Network}


def given(data: Any, name: str, default: Callable[[], Any] | None = None) -> tuple[Any, str]:
    """The data, or else the default study, and the line of code that binds it to ``name``."""
    if data is None and default:
        return default(), f"{name} = cssnb.datasets.{default.__name__}()"
    if not isinstance(data, _KINDS[name]):
        kind, found = _KINDS[name].__name__, type(data).__name__
        raise TypeError(f"This panel takes a cssnb.{kind} object, not {found}.")
    return data, variable(data, name)


def given_model(model: CSSModel | None) -> tuple[CSSModel, str]:
    """The model, or else the default one, and the line of code that binds it to ``model``."""
    if model is None:
        return CSSModel(), "model = CSSModel()"
    return model, variable(model, "model")


def variable(value: object, name: str) -> str:
    """The line that binds ``name`` to a value, through the notebook's variable that holds it."""
    variables = getattr(get_ipython(), "user_ns", {})
    known = [key for key, held in list(variables.items()) if held is value and key[0] != "_"]
    if known and name not in known:
        return f"{name} = {known[0]}"
    return f"# `{name}` is what the panel was given."


def script(*lines: str) -> str:
    """Lines of code, under the imports that they need."""
    body = "\n".join(line for line in lines if line)
    classes = ("Beta", "CSSModel", "LatentSpaceModel", "PointMass", "Population")
    used = [name for name in classes if f"{name}(" in body or f"{name}." in body]
    imports = [
        "import numpy as np" * ("np." in body),
        "import cssnb",
        f"from cssnb import {', '.join(used)}" * bool(used),
    ]
    return "\n".join([*filter(None, imports), "", body])
