"""What setuptools must know of a project of ops: it needs opwright, and suits any Python."""

import re
from typing import Any

import setuptools
from setuptools.command.bdist_wheel import bdist_wheel

from opwright._native import __version__


class AnyPythonWheel(bdist_wheel):
    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", super().get_tag()[2]


class OpDistribution(setuptools.Distribution):
    def has_ext_modules(self) -> bool:
        return True

    def get_command_class(self, command: str) -> Any:
        if command == "bdist_wheel":
            self.cmdclass.setdefault(command, AnyPythonWheel)
        return super().get_command_class(command)

    def parse_config_files(self, *args: Any, **kwargs: Any) -> None:
        # Afterwards, since a pyproject.toml replaces what setup() was given.
        super().parse_config_files(*args, **kwargs)
        required = list(self.metadata.install_requires or [])
        if not any(re.match(r"opwright(?![\w.-])", each, re.IGNORECASE) for each in required):
            required.append(f"opwright>={__version__}")
        self.install_requires = self.metadata.install_requires = required
