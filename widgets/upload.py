"""A control that takes files from the reader's computer."""

import io
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import anywidget
import traitlets

MAX_BYTES = 200_000_000


class File(NamedTuple):
    """An uploaded file. It stays in memory, and is never written to the server's disk."""

    name: str
    content: bytes

    def open(self) -> io.BytesIO:
        stream = io.BytesIO(self.content)
        stream.name = self.name
        return stream

    def __repr__(self) -> str:
        return f"<{self.name}, {len(self.content):,} bytes>"


class Upload(anywidget.AnyWidget):
    """Its value is a tuple of files; code may give paths. ``refuse`` hears of too large ones."""

    _esm = Path(__file__).with_name("upload.js")
    description = traitlets.Unicode().tag(sync=True)
    multiple = traitlets.Bool().tag(sync=True)
    limit = traitlets.Int(MAX_BYTES).tag(sync=True)
    empty = traitlets.Bool(True).tag(sync=True)
    value = traitlets.Any(())

    def __init__(self, label: str, multiple: bool, refuse: Callable[[str], None]) -> None:
        super().__init__(description=label, multiple=multiple)
        self._refuse = refuse
        self._pieces: dict[int, list[memoryview]] = defaultdict(list)
        self.add_class("cssnb-upload")
        self.on_msg(self._receive)

    @traitlets.validate("value")
    def _read_paths(self, proposal: Any) -> tuple[File, ...]:
        given = (
            [proposal.value] if isinstance(proposal.value, str | Path | File) else proposal.value
        )
        files = [
            f if isinstance(f, File) else File(Path(f).name, Path(f).read_bytes()) for f in given
        ]
        self.empty = not files
        return tuple(files)

    def _receive(self, _: object, message: dict[str, Any], buffers: list[memoryview]) -> None:
        if "number" in message:
            self._pieces[message["number"]] += buffers
            return
        pieces, self._pieces = self._pieces, defaultdict(list)
        if message["size"] > self.limit:
            self._refuse(
                f"Too much to upload: {message['size'] / 1e6:,.0f} MB. The limit is "
                f"{self.limit / 1e6:,.0f} MB. Read larger files from disk with cssnb.read_reports."
            )
        else:
            self.value = [
                File(name, b"".join(pieces[i])) for i, name in enumerate(message["names"])
            ]
