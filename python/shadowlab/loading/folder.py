"""Find the files that a scene file names, without leaving the folders that the caller allows."""

import os
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple, Self

# A single letter before the colon is a Windows drive.
URL = re.compile(r"[a-z][a-z0-9+.-]+:|//", re.IGNORECASE)


class Folder(NamedTuple):
    """Where relative names start, and the folders in which they must end."""

    base: Path
    allowed: tuple[Path, ...]

    @classmethod
    def around(cls, file: Path, root: str | os.PathLike[str] | None) -> Self:
        """Return the folder of `file`, widened by `root`."""
        base = file.parent.resolve()
        if root is None:
            return cls(base, (base,))
        wider = Path(root).expanduser().resolve()
        if not wider.is_dir():
            raise FileNotFoundError(f"root must be an existing folder, but is {wider}")
        return cls(base, (base, wider))

    def find(self, name: str, role: str) -> Path:
        """Return the real path of the file `name`. Errors call it `role`."""
        portable = name.replace("\\", "/")
        if URL.match(portable):
            raise ValueError(f"{role} {name!r} is a URL, and only local files are read")
        path = self._confined(self.base / portable, name, role)
        if not os.path.lexists(path):
            path = self._confined(self._respelt(path), name, role)
        if not os.path.isfile(path):  # noqa: PTH113  Path.is_file raises for an overlong name.
            raise FileNotFoundError(f"{role} {name!r} is missing from {self.base}")
        return path

    def _confined(self, path: Path, name: str, role: str) -> Path:
        real = Path(os.path.realpath(path))
        if not any(real.is_relative_to(folder) for folder in self.allowed):
            raise ValueError(
                f"{role} {name!r} lies outside {self.allowed[-1]}: "
                "to allow it, pass a folder that holds it as root="
            )
        return real

    def _respelt(self, path: Path) -> Path:
        """Match names as Windows and macOS do, since files made there rely on it."""
        found = next(folder for folder in self.allowed if path.is_relative_to(folder))
        for part in path.relative_to(found).parts:
            entries = list(found.iterdir()) if found.is_dir() else []
            alike = [entry for entry in entries if entry.name == part] or [
                entry for entry in entries if _folded(entry.name) == _folded(part)
            ]
            if len(alike) != 1:
                return path
            found = alike[0]
        return found


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
