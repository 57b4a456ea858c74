"""The real datasets' files: where each is published, and its hash."""

import os
from pathlib import Path
from typing import NamedTuple

TIMEOUT = 5  # seconds of silence before a download gives up


class Source(NamedTuple):
    """The web folder that holds a file, and the file's SHA-256."""

    folder: str
    sha256: str


def _github(repository: str, commit: str, folder: str = "") -> str:
    return f"https://raw.githubusercontent.com/{repository}/{commit}/{folder}"


PAJEK = _github("bavla/Nets", "7ec138b740b86f4455687eabfc51ba949b5346cf", "data/Pajek/ucinet/")
IBM3M = _github("bavla/ibm3m", "61bab42952ba506a646cb1984585aff2f84db444", "data/")
BALLARD = _github(
    "alanballard/Likelihood-Based-Directed-Network-Clustering",
    "feb1ad59d7d329d71a93679e593d7724fe965e67",
)

FILES = {
    "KRACKAD.DAT": Source(
        PAJEK, "94b9e5da4d8f6d1c43cd68965653f4bc62839cb0a0b197c027267213f5538fd9"
    ),
    "KRACKFR.DAT": Source(
        PAJEK, "d8a2ffb9b5956c94a856656f0cf55887168a5815ec7d19beb01f7468aee026bd"
    ),
    "attr.txt": Source(IBM3M, "dc39246373231264bc98eff796d3750852716fddfe5ce22920e1d17547a7c4f8"),
    "hansell_el.txt": Source(
        BALLARD, "332a49717a4b74f1c694a027610e772c1cd8b990571b472fe92412943016e24a"
    ),
    "GAMA.DAT": Source(PAJEK, "f4eab6ee42a7204ae62b7751a8e50a3c22c5e54b88e7caf5d29514676ca2af43"),
    "SAMPSON.DAT": Source(
        PAJEK, "ee427d7e13ce8defa09a880662134e673d558404e13eb2c8a95006b5175568b1"
    ),
    "BKOFF.DAT": Source(PAJEK, "b9c37e8cdf6800d7d85fe947c62960be6ab502d963cf1ae84ac1e2080b9aba40"),
    "BKFRAT.DAT": Source(PAJEK, "ae82c627943f5760bfe1716d4c0b59154c6747570cc9ca03f78e89e3cf935b91"),
}


def fetch(file: str) -> Path:
    """The path of a checked copy of ``file``, which is downloaded into the user's cache once.

    If the environment variable CSSNB_DATA names a folder, the file is read from there, and nothing
    is downloaded or written.
    """
    import pooch

    source = FILES[file]
    url = source.folder + file
    if own := os.environ.get("CSSNB_DATA"):
        path = Path(own).expanduser() / file
        remedy = f"Download {url} and save it as {path}, or unset CSSNB_DATA."
        if not path.is_file():
            raise FileNotFoundError(f"The folder that CSSNB_DATA names has no {file}. {remedy}")
        if pooch.file_hash(str(path)) != source.sha256:
            raise ValueError(f"{path} is not the published file: its SHA-256 differs. {remedy}")
        return path
    cache = Path(pooch.os_cache("cssnb"))
    download = pooch.HTTPDownloader(timeout=TIMEOUT)
    try:
        return Path(pooch.retrieve(url, source.sha256, file, cache, downloader=download))
    except (OSError, ValueError) as error:
        raise FileNotFoundError(
            f"Could not fetch {file}. Download {url} and save it as {cache / file}, or set "
            "CSSNB_DATA to a folder that holds it. The simulated studies need no download.\n"
            f"The cause: {error}"
        ) from error
