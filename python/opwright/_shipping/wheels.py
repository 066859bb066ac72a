"""Makes a wheel of one library, and finds the library in one."""

import atexit
import contextlib
import shutil
import tempfile
import warnings
import zipfile
from pathlib import Path

from opwright._files import replace_file
from opwright._settings import Settings
from opwright._shipping import package


def write_wheel(settings: Settings, version: str, folder: Path) -> Path:
    import setuptools  # slow to import

    from opwright._shipping.distribution import OpDistribution

    name = package.import_name(settings["name"])
    with tempfile.TemporaryDirectory() as work:
        package.write_package(settings, Path(work, *name.split(".")))
        # setuptools warns of a command that it runs itself.
        with contextlib.chdir(work), warnings.catch_warnings(action="ignore"):
            try:
                setuptools.setup(
                    name=settings["name"],
                    version=version,
                    packages=[name],
                    package_data={name: ["*"]},
                    distclass=OpDistribution,
                    script_name="setup.py",
                    script_args=["--quiet", "--no-user-cfg", "bdist_wheel", "--dist-dir=.made"],
                )
            except SystemExit as error:
                raise OSError(f"cannot make the wheel: {error}") from None
        (made,) = Path(work, ".made").iterdir()
        replace_file(folder / made.name, made.read_bytes())
    return folder / made.name


def library_at(path: Path) -> Path:
    """`path` itself, or the library of a wheel, which is unpacked until the process ends."""
    if path.suffix.lower() != ".whl":
        return path
    folder = tempfile.mkdtemp(prefix="opwright-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    try:
        with zipfile.ZipFile(path) as wheel:
            wheel.extractall(folder)
    except zipfile.BadZipFile as error:
        raise ValueError(f"{path} is no wheel: {error}") from None
    found = list(Path(folder).rglob(f"*{package.LIBRARY_SUFFIX}"))
    if len(found) != 1:
        raise ValueError(f"{path} must hold one op library, but holds {len(found)}")
    return found[0]
