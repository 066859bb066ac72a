"""Writes a file so that no reader sees a part of it."""

import os
import uuid
from pathlib import Path


def replace_file(path: Path, content: bytes) -> None:
    """A process that has loaded the old file keeps it."""
    path = Path(os.path.realpath(path))
    draft = path.with_name(f".opwright-{uuid.uuid4().hex}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise OSError(f"cannot write {path}: {error.strerror}") from None
