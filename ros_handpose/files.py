"""Writing that leaves either the whole new file or whatever was there before."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ros_handpose.errors import InputError


@contextmanager
def written_whole(target: Path) -> Iterator[Path]:
    """Yield a scratch path for a file or a folder, and move it to `target` on success."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix=f".{target.name}.", dir=target.parent))
    except OSError as error:
        raise InputError(f"can't write {target}: {error.strerror}") from error
    try:
        draft = scratch / target.name
        yield draft
        if draft.is_file():
            with draft.open("rb") as file:
                os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(f"can't write {target}: {error.strerror or error}") from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
