"""What is rebuilt, and what is not."""

import os
import subprocess
import time

import pytest

import opwright as ow
from support.projects import constant_op, run_python

USES_HEADER = constant_op("VALUE", prelude='#include "value.h"')


def test_an_edit_gives_the_new_code_and_a_revert_the_old(logged):
    modules = []
    for value in 1, 2, 1:
        logged.write("op.cc", constant_op(value))
        modules.append(logged.load("op.cc"))
    assert [module.answer() for module in modules] == [1, 2, 1]
    assert logged.take_compiled() == ["op.cc", "op.cc"]


def test_a_header_edit_recompiles_only_the_files_that_read_it(logged):
    logged.write("op.cc", USES_HEADER)
    logged.write("other.cc", constant_op(9, "other"))
    logged.write("value.h", '#include "deep/inner.h"')
    logged.write("deep/inner.h", "#define VALUE 1")
    assert logged.load("op.cc", "other.cc").answer() == 1
    assert logged.take_compiled() == ["op.cc", "other.cc"]
    logged.write("deep/inner.h", "#define VALUE 2")
    assert logged.load("op.cc", "other.cc").answer() == 2
    assert logged.take_compiled() == ["op.cc"]


def test_one_edit_in_twenty_files_recompiles_one(logged):
    parts = [logged.write(f"part{i}.cc", f"int part{i}() {{ return 1; }}") for i in range(19)]
    declared = "".join(f"int part{i}();" for i in range(19))
    logged.write("op.cc", constant_op("+".join(f"part{i}()" for i in range(19)), prelude=declared))
    assert (logged.load("op.cc", *parts).answer(), len(logged.take_compiled())) == (19, 20)
    logged.write("part7.cc", "int part7() { return 2; }")
    assert (logged.load("op.cc", *parts).answer(), logged.take_compiled()) == (20, ["part7.cc"])


def test_loading_with_nothing_changed_starts_no_process(logged):
    source = logged.write("op.cc", constant_op(1))
    first = logged.load("op.cc")
    logged.take_runs()
    os.utime(source)
    logged.write("unrelated.txt", "")
    assert logged.load("op.cc").path == first.path
    script = """
        import resource
        module = ow.load("ops", sys.argv[1], build_directory=sys.argv[2])
        print(module.answer(), resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt)
    """
    assert run_python(script, source, logged.cache) == "1 0"
    assert logged.take_runs() == []


def test_new_bytes_under_an_old_modification_time_rebuild(project):
    header = project.write("value.h", "#define VALUE 1")
    project.write("op.cc", USES_HEADER)
    project.load("op.cc")
    time.sleep(2.1)  # From now on the cache trusts the header's metadata.
    assert project.load("op.cc").answer() == 1
    times = header.stat()
    header.write_text("#define VALUE 2")
    os.utime(header, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert project.load("op.cc").answer() == 2


@pytest.mark.parametrize("edited", ["op.cc", "value.h"])
def test_an_edit_during_the_build_is_never_recorded_as_built(project, monkeypatch, edited):
    project.write("op.cc", constant_op("VALUE * 1", prelude='#include "value.h"'))
    project.write("value.h", "#define VALUE 1")
    path = project.root / edited
    edit = f'case "$*" in *" -c "*) grep -q " 1" {path} && sed -i "s/ 1/ 2/" {path};; esac'
    monkeypatch.setenv("CXX", project.wrap_compiler(after=edit))
    assert project.load("op.cc").answer() == 2


def test_a_file_that_never_rests_is_an_error(project, monkeypatch):
    source = project.write("op.cc", "int x;")
    monkeypatch.setenv("CXX", project.wrap_compiler(after=f"echo >> {source}"))
    with pytest.raises(ow.BuildError, match=r"op\.cc' changed or vanished during each of 4 builds"):
        project.load("op.cc")


def test_a_header_that_comes_to_shadow_another_rebuilds(project):
    project.write("src/op.cc", constant_op("VALUE", prelude='#include "lib/value.h"'))
    folders = [project.root / "first", project.root / "second"]
    for value, place in enumerate(["second", "first", "src"]):
        project.write(f"{place}/lib/value.h", f"#define VALUE {value}")
        assert project.load("src/op.cc", extra_include_paths=folders).answer() == value


def test_a_header_that_has_include_missed_rebuilds_once_it_exists(project):
    prelude = "#if __has_include(<extra.h>)\n#define VALUE 2\n#else\n#define VALUE 1\n#endif"
    project.write("op.cc", constant_op("VALUE", prelude=prelude))
    assert project.load("op.cc", extra_include_paths=project.root).answer() == 1
    project.write("extra.h", "")
    assert project.load("op.cc", extra_include_paths=project.root).answer() == 2


def test_a_retargeted_system_folder_rebuilds(project):
    project.write("op.cc", USES_HEADER)
    link = project.root / "current version"
    for value in 1, 2:
        project.write(f"v{value}/value.h", f"#define VALUE {value}")
        link.unlink(missing_ok=True)
        link.symlink_to(f"v{value}")
        assert project.load("op.cc", extra_cxx_cflags=["-isystem", link]).answer() == value


def test_flags_environment_and_compiler_are_in_the_key(project, monkeypatch):
    project.write("op.cc", constant_op("A + B + C"))
    for a, b, c in (1, 10, 100), (2, 10, 100), (2, 20, 100), (2, 20, 200):
        compiler = project.write("cxx", f'#!/bin/sh\nexec c++ -DC={c} "$@"')
        compiler.chmod(0o755)
        monkeypatch.setenv("CXX", str(compiler))
        monkeypatch.setenv("CXXFLAGS", f"-DB='{b} + 0'")
        assert project.load("op.cc", extra_cxx_cflags=[f"-DA={a}"]).answer() == a + b + c


def test_an_upgraded_static_library_relinks(project):
    project.write("op.cc", constant_op("value()", prelude="int value();"))
    for value in 1, 2:
        project.write("lib, v/value.cc", f"int value() {{ return {value}; }}")
        subprocess.run(
            "c++ -fPIC -c value.cc && ar rcs libvalue.a value.o",
            shell=True,
            cwd=project.root / "lib, v",
            check=True,
        )
        module = project.load(
            "op.cc", extra_ldflags=["-lvalue"], extra_library_paths=[project.root / "lib, v"]
        )
        assert module.answer() == value


def test_extra_dependencies_and_response_files_rebuild(project):
    data = project.root / "table.bin"
    prelude = rf"""
        asm(".section .rodata\ntable: .incbin \"{data}\"\n.text");
        extern "C" __attribute__((visibility("hidden"))) const char table[];
    """
    project.write("op.cc", constant_op("table[0] + OFFSET", prelude=prelude))
    for byte, offset in (1, 10), (2, 10), (2, 20):
        data.write_bytes(bytes([byte]))
        flags = [f"@{project.write('flags', f'-DOFFSET={offset}')}"]
        assert (
            project.load("op.cc", extra_cxx_cflags=flags, extra_dependencies=[data]).answer()
            == byte + offset
        )


def test_a_failed_build_is_tried_again_with_no_source_change(project, monkeypatch):
    project.write("op.cc", constant_op(1))
    broken = project.write("broken", "")
    fault = f'case "$*" in *" -c "*) test -e {broken} && echo "disk on fire" >&2 && exit 1;; esac'
    monkeypatch.setenv("CXX", project.wrap_compiler(before=fault))
    for _ in range(2):
        with pytest.raises(ow.BuildError, match="disk on fire"):
            project.load("op.cc")
    broken.unlink()
    assert project.load("op.cc").answer() == 1
    assert not list(project.cache.glob("*/scratch/*"))


def test_simultaneous_loaders_share_one_build_or_all_get_the_diagnostic(logged):
    logged.write("op.cc", constant_op("undeclared_name"))
    assert all("undeclared_name" in output for output in logged.load_at_once(4, "op.cc"))
    logged.take_runs()
    logged.write("op.cc", constant_op(7))
    assert [output.split()[-1] for output in logged.load_at_once(4, "op.cc")] == ["7"] * 4
    assert logged.take_compiled() == ["op.cc"]


def test_a_damaged_manifest_costs_only_a_rebuild(project):
    project.write("op.cc", constant_op(1))
    project.load("op.cc")
    for damage in lambda b: b[: len(b) // 2], lambda b: b[::-1], lambda b: b"":
        for manifest in project.cache.glob("*/manifests/*"):
            manifest.write_bytes(damage(manifest.read_bytes()))
        assert project.load("op.cc").answer() == 1


def test_the_cache_folder_follows_the_environment(monkeypatch, tmp_path):
    monkeypatch.setenv("OPWRIGHT_CACHE_DIR", str(tmp_path / "a" / "b"))
    assert ow.load_inline("ops", constant_op(1)).path.startswith(ow.get_build_directory())
    monkeypatch.delenv("OPWRIGHT_CACHE_DIR")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert ow.get_build_directory() == str(tmp_path / "opwright")


def test_a_changed_shared_library_is_never_passed_over(project):
    project.write("op.cc", constant_op("value()", prelude="int value();"))

    def load_with(value):
        project.write("value.cc", f"int value() {{ return {value}; }}")
        subprocess.run(
            ["c++", "-shared", "-fPIC", "value.cc", "-o", "libchanging.so"],
            cwd=project.root,
            check=True,
        )
        return project.load("op.cc", extra_ldflags="-lchanging", extra_library_paths=project.root)

    assert load_with(1).answer() == 1
    with pytest.raises(ow.OpError, match=r"libchanging\.so', but this process has loaded an older"):
        load_with(2)


def test_the_users_own_dependency_and_include_flags_hide_no_change(project, monkeypatch):
    monkeypatch.chdir(project.write("work/op.cc", constant_op("VALUE")).parent)
    flags = ["-MMD", "-isystem", project.root / "system", "-include", "value.h"]
    for value, place in enumerate(["system", "system", "work"]):
        project.write(f"{place}/value.h", f"#define VALUE {value}")
        assert project.load("work/op.cc", extra_cxx_cflags=flags).answer() == value
