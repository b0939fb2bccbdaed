# SPDX-License-Identifier: GPL-2.0
"""Where things are kept, and how concurrent runs share them."""

import fcntl
import hashlib
import itertools
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

VM = Path(__file__).resolve().parents[1]
REPO = VM.parents[1]
BUILD = REPO / "build"
ROOT = Path(
    os.environ.get("IXGBE_BULK_CACHE")
    or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ixgbe-bulk"
).resolve()


def say(message: str) -> None:
    """Report progress, leaving standard output to results."""
    # One write, so that another thread's line cannot land inside this one.
    print(f"rig: {message}\n", end="", file=sys.stderr, flush=True)


def digest(parts: Iterable[str | bytes]) -> str:
    """A short name for a sequence of inputs."""
    total = hashlib.sha256()
    for part in parts:
        data = part.encode() if isinstance(part, str) else part
        total.update(hashlib.sha256(data).digest())
    return total.hexdigest()[:12]


def remove(path: Path) -> None:
    """Delete a file or a tree, if it is there."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def empty(folder: Path) -> None:
    """Delete what is in a folder."""
    for path in folder.iterdir():
        remove(path)


@contextmanager
def lock(name: str) -> Iterator[None]:
    """Exclude other threads and processes. A killed holder lets go."""
    path = ROOT / "locks" / name.replace("/", "_")
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say(f"waiting for another run that is working on {name}")
            fcntl.flock(file, fcntl.LOCK_EX)
        yield


def produce(path: Path, fill: Callable[[Path], None]) -> Path:
    """Return path, having fill() create it first if it is missing.

    fill() gets another name, which is renamed once it returns. So path is
    either absent or complete, however a run ends.
    """
    if path.exists():
        return path
    with lock(f"{path.parent.name}/{path.name}"):
        if not path.exists():
            partial = path.with_name(path.name + ".partial")
            partial.parent.mkdir(parents=True, exist_ok=True)
            remove(partial)
            fill(partial)
            partial.rename(path)
    return path


def prune(folder: Path, keep: int) -> None:
    """Delete all but the most recently touched products in folder."""
    done = [path for path in folder.iterdir() if path.suffix != ".partial"]
    done.sort(key=lambda path: path.stat().st_mtime, reverse=True)
    for path in done[keep:]:
        remove(path)


@contextmanager
def claim(folder: Path) -> Iterator[Path]:
    """An emptied folder: this one, or folder.N while another run has it."""
    for number in itertools.count():
        path = Path(f"{folder}.{number}") if number else folder
        path.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(path, os.O_RDONLY)
        try:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            empty(path)
            yield path
            return
        finally:
            os.close(descriptor)
