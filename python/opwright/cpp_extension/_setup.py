"""Builds ops under setuptools."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import setuptools
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError

from opwright import _settings
from opwright._errors import BuildError
from opwright._shipping import package
from opwright._shipping.distribution import OpDistribution

_LISTS = "include_dirs", "library_dirs", "libraries", "runtime_library_dirs", "extra_objects"
_OURS = "cuda_archs", "debug", "verbose"


def setup(**attributes: Any) -> None:
    """`setuptools.setup`, for a package of ops. Afterwards, `import name` gives them.

    `ext_modules` is an extension or a list. A single one takes the project's name, unless it has a
    dotted name, or a name and Python code beside it. `include_dirs`, `extra_compile_args` and
    `verbose` serve all.
    """
    given = attributes.get("ext_modules") or []
    extensions = list(given) if isinstance(given, list | tuple) else [given]
    if not extensions or not all(isinstance(each, setuptools.Extension) for each in extensions):
        raise TypeError("setup() needs ext_modules=CppExtension(sources=[...]), or a list of such")
    shared = {
        key: attributes.pop(key, None) for key in ("include_dirs", "extra_compile_args", "verbose")
    }
    for extension in extensions:
        extension.include_dirs = _strings(extension.include_dirs) + _strings(shared["include_dirs"])
        extension.extra_compile_args = _merged(
            shared["extra_compile_args"], extension.extra_compile_args
        )
        extension.verbose = getattr(extension, "verbose", None) or shared["verbose"]
    # As in Paddle, unless the project's own code has that name, and so wraps the extension.
    has_own_code = attributes.get("py_modules") or attributes.get("packages")
    if len(extensions) == 1 and "." not in extensions[0].name and not has_own_code:
        extensions[0].name = ""
    commands = {"build_ext": BuildExtension} | attributes.get("cmdclass", {})
    ours = {"ext_modules": extensions, "cmdclass": commands, "zip_safe": False}
    setuptools.setup(**{"distclass": OpDistribution} | attributes | ours)


def CppExtension(sources: _settings.Paths, *args: Any, **options: Any) -> Any:
    """A `setuptools.Extension` of op sources, whose `name` may be left out.

    `extra_compile_args` may be a dict, as for `load`. It also takes `cuda_archs`, `debug` and
    `verbose`.
    """
    ours = {key: options.pop(key, None) for key in _OURS}
    options |= {key: _strings(options[key]) for key in (*_LISTS, "depends") if key in options}
    extension = setuptools.Extension(options.pop("name", ""), _strings(sources), *args, **options)
    vars(extension).update(ours)
    return extension


def CUDAExtension(sources: _settings.Paths, *args: Any, **options: Any) -> Any:
    """The same as `CppExtension`, since a `.cu` source is what makes a CUDA build."""
    return CppExtension(sources, *args, **options)


class BuildExtension(build_ext):
    """The `build_ext` command. Each extension becomes a package that holds a portable library."""

    output_dir: str | None = None

    @classmethod
    def with_options(cls, **options: Any) -> type["BuildExtension"]:
        """`output_dir` is the folder to build in. Paddle's other options have no effect."""
        return type(cls.__name__, (cls,), {"output_dir": options.get("output_dir")})

    def finalize_options(self) -> None:
        if not isinstance(self.distribution, OpDistribution):
            raise ValueError(
                "use the setup() of opwright.cpp_extension, or the wheel would not require opwright"
            )
        extensions = self.distribution.ext_modules or []
        project = self.distribution.metadata.name
        for extension in extensions:
            if not (extension.name or project):
                raise ValueError("setup() needs a name, which is what users will import")
            extension.name = package.import_name(extension.name or project)
        if len({extension.name for extension in extensions}) < len(extensions):
            raise ValueError("each of several extensions needs a name of its own")
        # setuptools adds Python's own folders to those of the command line and setup.cfg.
        self.own_folders = [
            given.split(os.pathsep) if isinstance(given, str) else list(given or [])
            for given in (self.include_dirs, self.library_dirs)
        ]
        super().finalize_options()

    def run(self) -> None:
        self.build_extensions()  # which projects override, to add flags

    def build_extensions(self) -> None:
        for extension in self.extensions:
            self.build_extension(extension)

    def build_extension(self, extension: Any) -> None:
        try:
            for folder in self._folders_for(extension):
                package.write_package(self._settings_for(extension), folder)
        except BuildError as error:
            raise CompileError(str(error)) from None  # which prints without a traceback

    def get_outputs(self) -> list[str]:
        folders = [self._folders_for(extension)[0] for extension in self.extensions]
        return [str(file) for folder in folders for file in package.files_of(folder)]

    def get_output_mapping(self) -> dict[str, str]:
        return {
            str(built): str(in_place)
            for extension in (self.extensions if self.inplace else [])
            for built, in_place in zip(
                *map(package.files_of, self._folders_for(extension)[:2]), strict=True
            )
        }

    def _folders_for(self, extension: Any) -> list[Path]:
        parts = extension.name.split(".")
        folders = [Path(self.build_lib, *parts)]
        if self.inplace:
            sources = self.get_finalized_command("build_py")
            folders.append(Path(sources.get_package_dir(extension.name)))
        return folders + ([Path(self.output_dir, *parts)] if self.output_dir else [])

    def _settings_for(self, extension: Any) -> _settings.Settings:
        macros = [
            f"-D{name}" if value is None else f"-D{name}={value}"
            for name, value in [*(self.define or []), *extension.define_macros]
        ] + [f"-U{name}" for name in [*(self.undef or []), *extension.undef_macros]]
        link_flags = [
            *extension.extra_objects,
            *(f"-l{name}" for name in extension.libraries + self.libraries),
        ]
        for folder in extension.runtime_library_dirs + self.rpath:
            link_flags += ["-Xlinker", f"-rpath={folder}"]
        return _settings.settings_for(
            extension.name,
            extension.sources,
            extra_cxx_cflags=macros,
            extra_cuda_cflags=macros,
            extra_ldflags=link_flags + _flags(extension.extra_link_args),
            extra_include_paths=extension.include_dirs + self.own_folders[0],
            extra_library_paths=extension.library_dirs + self.own_folders[1],
            extra_compile_args=extension.extra_compile_args,
            extra_dependencies=filter(os.path.isfile, extension.depends),
            cuda_archs=getattr(extension, "cuda_archs", None),
            debug=self.debug or getattr(extension, "debug", False),
            verbose=getattr(extension, "verbose", False),
            portable=True,
            as_paddle=True,
        )


def _flags(given: _settings.Flags) -> list[str]:
    return list(map(os.fsdecode, _settings.flags_of(given, "flags")))


def _merged(shared: Any, own: Any) -> Any:
    if not shared:
        return own
    merged: dict[str, list[str]] = {}
    for given in shared, own:
        for key, flags in (
            given if isinstance(given, Mapping) else {"cxx": given, "nvcc": given}
        ).items():
            merged.setdefault("cxx" if key == "cc" else key, []).extend(_flags(flags))
    return merged


def _strings(given: Any) -> list[str]:
    items = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return [] if given is None else [os.fspath(item) for item in items]
