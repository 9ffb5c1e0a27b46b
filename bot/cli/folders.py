"""Which files under some paths go into a collection, and what each is called there."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from council_core.documents import DOCUMENT_SUFFIXES
from council_core.names import name_key


@dataclass
class Survey:
    """A file that is named is always tried. In a folder, only the kinds that hold text are."""

    depths: dict[Path, int] = field(default_factory=dict)
    """How many parts of each file's path its name should have."""
    other_kinds: list[Path] = field(default_factory=list)

    @classmethod
    def of(cls, paths: Sequence[Path]) -> "Survey":
        survey = cls()
        for given in paths:
            path = Path(os.path.abspath(given))  # noqa: PTH100 (a link keeps its own name)
            if not path.is_dir():
                survey.depths.setdefault(path, 2)
                continue
            for file in _files_in(path):
                if file.suffix.lower() in DOCUMENT_SUFFIXES or file.is_dir():
                    survey.depths[file] = len(file.relative_to(path).parts) + 1
                else:
                    survey.other_kinds.append(file)
        return survey

    def names(self, existing: Iterable[str]) -> dict[Path, str]:
        """The end of each file's path, from the folder that was given or that it is in.

        A file keeps the name that it has in the collection, however it is reached this time.
        Names that would clash take in more folders.
        """
        taken = set(map(name_key, existing))

        def known_depth(path: Path) -> int | None:
            longest_first = range(len(path.parts) - 1, 1, -1)
            return next((n for n in longest_first if name_key(_ending(path, n)) in taken), None)

        depths = {path: known_depth(path) or depth for path, depth in self.depths.items()}
        while True:
            names = {path: _ending(path, depth) for path, depth in depths.items()}
            uses = Counter(map(name_key, names.values()))
            clashing = [path for path, name in names.items() if uses[name_key(name)] > 1]
            if not (growing := [path for path in clashing if depths[path] < len(path.parts)]):
                return names
            depths |= {path: depths[path] + 1 for path in growing}


def _ending(path: Path, parts: int) -> str:
    return "/".join(path.parts[1:][-parts:])


def _files_in(folder: Path) -> Iterator[Path]:
    """Without hidden files and Office's locks. A folder that cannot be listed stands for itself."""
    try:
        entries = sorted(folder.iterdir())
    except OSError:
        yield folder
        return
    for entry in entries:
        if entry.name.startswith((".", "~$")):
            continue
        if entry.is_file():
            yield entry
        elif entry.is_dir() and not entry.is_symlink():
            yield from _files_in(entry)
