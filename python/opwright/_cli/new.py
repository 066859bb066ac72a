"""Start a project: an op and its gradient, a suite file, packaging and a CI workflow."""

import argparse
import shlex
import string
from pathlib import Path

from opwright import __version__
from opwright._shipping.package import import_name

_TEMPLATES = Path(__file__).with_name("template")
# Under their real names, tools would take some of these for this project's own.
_FILES = {
    "ops.cc": "src/ops.cc",
    "opwright.toml.in": "opwright.toml",
    "pyproject.toml.in": "pyproject.toml",
    "setup.py.in": "setup.py",
    "MANIFEST.in": "MANIFEST.in",
    "README.md.in": "README.md",
    "gitignore.in": ".gitignore",
    "ci.yml.in": ".github/workflows/ci.yml",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="NAME", help="the project's folder, and name")


def run(given: argparse.Namespace) -> int:
    folder: Path = given.folder
    name = folder.resolve().name
    fields = {"name": name, "package": import_name(name), "version": __version__}
    if name.strip("_-") != name:
        raise ValueError(
            f"a project's name must start and end with a letter or digit, not {name!r}"
        )
    for path in (folder / target for target in _FILES.values()):
        if path.exists() or path.is_symlink():
            raise ValueError(f"{path} exists already, and would be replaced")
    for template, target in _FILES.items():
        text = string.Template((_TEMPLATES / template).read_text()).substitute(fields)
        (folder / target).parent.mkdir(parents=True, exist_ok=True)
        (folder / target).write_text(text)
    print(f"Wrote {folder}. Next:\n  cd {shlex.quote(str(folder))} && opwright check")
    return 0
