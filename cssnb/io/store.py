"""A fit in one file: a zip archive of a JSON description and NumPy arrays. Nothing is pickled."""

import io
import json
import zipfile
import zlib
from functools import partial
from typing import Any

import numpy as np

from ..css.joint.result import JointFit
from ..css.result import CSSFit
from ..limits import LIMITS, check_size
from ..lsm.result import LSMFit
from ..states.result import StateFit
from .codec import decode, encode
from .files import File, Source, replacing

#: See docs/files.md. A change in what is stored needs a new number, and a reader for each old one.
FORMAT = 1
#: Each kind of fit: its class, and the attribute that holds its data.
KINDS: dict[str, tuple[Any, str]] = {
    "accuracy": (CSSFit, "reports"),
    "joint": (JointFit, "reports"),
    "states": (StateFit, "reports"),
    "latent space": (LSMFit, "network"),
}
_PARTS = ("data", "model", "seed", "arrays")


def save_fit(fit: Any, path: Source) -> None:
    """Save a fit with its data, model and seed. A file at ``path`` is replaced only on success."""
    kind, data = next((k, data) for k, (cls, data) in KINDS.items() if type(fit) is cls)
    parts = [getattr(fit, data), fit.model, fit.seed, fit.to_arrays()]
    arrays: list[np.ndarray] = []
    content = dict(zip(_PARTS, encode(parts, arrays), strict=True))
    # The labels let a later version, or another program, tell which draw is which.
    content["labels"] = encode(fit.draw_labels, arrays)
    with (
        replacing(path) as stream,
        zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr("fit.json", json.dumps({"format": FORMAT, "kind": kind, **content}))
        for number, array in enumerate(arrays):
            # Draws hardly compress, and trying takes most of the time.
            name = f"{number}.npy"
            member = zipfile.ZipInfo(name) if array.dtype.kind == "f" and array.ndim > 2 else name
            with archive.open(member, "w", force_zip64=True) as part:
                np.save(part, array, allow_pickle=False)


def load_fit(path: Source) -> Any:
    """Reopen a fit that ``fit.save`` wrote."""
    file = File(path)
    with file.open() as stream:
        try:
            archive = zipfile.ZipFile(stream)
            check_size(
                "bytes", sum(i.file_size for i in archive.infolist()), 16 * LIMITS["stored draws"]
            )
            content = json.loads(archive.read("fit.json"))
            if (version := content["format"]) == FORMAT:
                parts = decode([content[part] for part in _PARTS], partial(_array, archive))
                return KINDS[content["kind"]][0].from_arrays(*parts)
        except _DAMAGE as error:
            raise ValueError(
                f"{file.name} is not a saved fit, or is damaged ({error}). Copy it again, or refit."
            ) from error
    raise ValueError(
        f"{file.name} is in format {version}, but this cssnb reads format {FORMAT}. Upgrade cssnb."
    )


_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError),
    *(ValueError, LookupError, TypeError, AttributeError),
)


def _array(archive: zipfile.ZipFile, number: int) -> np.ndarray:
    """One array. Reading it whole tests its checksum before its header is believed."""
    return np.load(io.BytesIO(archive.read(f"{number}.npy")), allow_pickle=False)
