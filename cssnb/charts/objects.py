"""Altair charts that carry the theme and show offline, leaving Altair's own settings alone."""

import sys
from typing import TYPE_CHECKING, Any

from . import display
from .figure import INDEPENDENT, Spec
from .theme import CONFIG

# Altair's validator would load this optional parser of web addresses, which Jupyter installs. It
# builds dozens of grammars, a third of Altair's cost in memory and most of it in time, for nothing.
_UNUSED = {"rfc3987_syntax"} - sys.modules.keys()
sys.modules.update(dict.fromkeys(_UNUSED))  # type: ignore[arg-type]
try:
    import altair as alt
    from altair.utils import update_nested
    from altair.utils.schemapi import debug_mode
finally:
    for _name in _UNUSED:
        del sys.modules[_name]

_Base = alt.LayerChart if TYPE_CHECKING else object


class Themed(_Base):  # type: ignore[valid-type,misc]
    """Adds the theme only to the outermost chart, because Altair cannot nest a configured one."""

    def to_dict(self, *args: Any, **kwargs: Any) -> Spec:
        spec = super().to_dict(*args, **kwargs)
        if "$schema" in spec:
            spec["config"] = update_nested(CONFIG, spec.get("config", {}), copy=True)
        return spec

    def _repr_mimebundle_(self, *args: Any, **kwargs: Any) -> Any:
        return display.bundle(self.to_dict(validate=False, context={"pre_transform": False}))

    def __repr__(self) -> str:
        return display.plain({"description": self._get("description", "")})

    def __or__(self, other: Any) -> Any:
        return _join(HConcatChart, "hconcat", self, other)

    def __and__(self, other: Any) -> Any:
        return _join(VConcatChart, "vconcat", self, other)

    def __add__(self, other: Any) -> Any:
        with debug_mode(False):
            return LayerChart(**super().__add__(other)._kwds)


class Chart(Themed, alt.Chart): ...  # type: ignore[misc]


class LayerChart(Themed, alt.LayerChart): ...  # type: ignore[misc]


class FacetChart(Themed, alt.FacetChart): ...  # type: ignore[misc]


class ConcatChart(Themed, alt.ConcatChart): ...  # type: ignore[misc]


class HConcatChart(Themed, alt.HConcatChart): ...  # type: ignore[misc]


class VConcatChart(Themed, alt.VConcatChart): ...  # type: ignore[misc]


_KINDS = {"layer": LayerChart, "concat": ConcatChart, "facet": FacetChart}


def build(view: Spec) -> Themed:
    """The Altair object for a view with inline rows. It is validated when saved, not now."""
    parts = dict(view)
    with debug_mode(False):
        for key in parts.keys() & {"layer", "concat"}:
            parts[key] = [build(part) for part in parts[key]]
        if "encoding" in parts:
            parts["encoding"] = alt.FacetedEncoding(**parts["encoding"])
        if "spec" in parts:
            parts["spec"] = build(parts["spec"])
        return next((_KINDS[key] for key in _KINDS if key in parts), Chart)(**parts)


def _join(kind: Any, key: str, first: Any, second: Any) -> Themed:
    with debug_mode(False):
        return kind(**{key: [first, second]}, resolve={"scale": INDEPENDENT}, description="Charts")
