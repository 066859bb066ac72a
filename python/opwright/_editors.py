"""Writes the compile_commands.json that clangd reads."""

import json
import os
from pathlib import Path

from opwright import _native
from opwright._files import replace_file
from opwright._settings import Settings

NAME = "compile_commands.json"


def write_compile_commands(settings: Settings) -> None:
    """Entries for other files stay, since one project may have many modules."""
    place = settings["compile_commands"]
    path = Path() if place is True else Path(place)
    if path.suffix.lower() != ".json":
        path /= NAME
    before = _entries_in(path)
    commands = _native.compile_commands(settings)  # Those of inline text come last.
    ours = {
        os.path.normpath(command[-1]): {
            "directory": os.getcwd(),
            "file": command[-1],
            "arguments": command,
        }
        for command in commands[: len(commands) - len(settings["inline_sources"])]
    }
    entries = [
        ours.pop(os.path.normpath(os.path.join(each["directory"], each["file"])), each)
        for each in before
    ]
    entries += ours.values()
    if entries != before:  # clangd would index all again
        text = json.dumps(entries, indent=1, ensure_ascii=False) + "\n"
        replace_file(path, text.encode(errors="surrogateescape"))


def _entries_in(path: Path) -> list[dict[str, str]]:
    try:
        entries = json.loads(path.read_text("utf-8-sig", "surrogateescape").strip() or "[]")
        if isinstance(entries, list) and all(
            each["directory"] and each["file"] for each in entries
        ):
            return entries
    except FileNotFoundError:
        return []
    except (ValueError, TypeError, KeyError):
        pass
    raise ValueError(f"{path} holds something other than compile commands; name another file")
