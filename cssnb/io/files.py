"""Opening a file, on disk or uploaded, and replacing one atomically."""

import codecs
import io
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO, Any

#: A path, or an open file such as an upload's ``BytesIO`` with a ``name``.
Source = str | os.PathLike[str] | IO[Any]


def is_source(value: object) -> bool:
    return isinstance(value, str | os.PathLike) or hasattr(value, "read")


class File:
    """A file that can be read more than once. ``name`` is its name without the folder."""

    def __init__(self, source: Source, encoding: str = "utf-8-sig") -> None:
        try:
            self.path, self.encoding = None, codecs.lookup(str(encoding)).name
        except LookupError:
            raise ValueError(f"Unknown `encoding` {encoding!r}. Try 'cp1252'.") from None
        if isinstance(source, str | os.PathLike):
            self.path = Path(source).expanduser()
        else:
            if source.seekable():
                source.seek(0)
            self.content = source.read()
            if isinstance(self.content, str):
                self.content, self.encoding = self.content.encode(), "utf-8-sig"
        name = self.path or PurePath(str(getattr(source, "name", "the file")))
        self.name, self.stem, self.suffix = name.name, name.stem, name.suffix.lower()

    def open(self) -> IO[bytes]:
        return self.path.open("rb") if self.path else io.BytesIO(self.content)

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        with io.TextIOWrapper(self.open(), self.encoding) as stream:
            try:
                yield stream
            except UnicodeError:
                raise ValueError(
                    f"{self.name} is not text in the encoding {self.encoding.removesuffix('-sig')}."
                    " Save it as UTF-8, or name its encoding: encoding='cp1252' for Excel's plain"
                    " CSV in western Europe and America, encoding='utf-16' for its Unicode text."
                    " Read SPSS or Stata files with pandas, and pass the DataFrame."
                ) from None


@contextmanager
def replacing(target: Source) -> Iterator[IO[bytes]]:
    """A binary stream whose content replaces ``target`` only once it is complete."""
    if not isinstance(target, str | os.PathLike):
        yield target
        return
    path = Path(target).expanduser().resolve()
    if not path.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path.name}: there is no folder {path.parent}.")
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as stream:
            if path.exists():
                shutil.copymode(path, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
