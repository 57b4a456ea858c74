"""Vega's JavaScript as one offline module, made once and kept in the user's cache."""

import subprocess
import sys
from contextlib import suppress
from functools import cache
from importlib.metadata import version

from platformdirs import user_cache_path

from cssnb.io.files import replacing

# vl-convert takes 75 MB that it never gives back, so it runs in a process of its own.
_MAKE = """
import sys, vl_convert
sys.stdout.buffer.write(vl_convert.javascript_bundle("export { vegaEmbed };").encode())
"""


@cache
def vega_bundle() -> bytes:
    """The script that draws the panels' charts. The first call on a machine takes a few seconds.

    Call it while building an image, so that no student waits for it.
    """
    path = user_cache_path("cssnb") / f"vega-{version('vl-convert-python')}.js"
    if path.exists():
        return path.read_bytes()
    script = subprocess.run([sys.executable, "-c", _MAKE], capture_output=True, check=True).stdout
    with suppress(OSError):  # with no cache to write to, each kernel makes its own
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as stream:
            stream.write(script)
    return script
