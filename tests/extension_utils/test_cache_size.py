"""The cache stays within its bound, and takes nothing from a running process."""

import os
import time

import pytest

import opwright as ow
from opwright import _native
from opwright.testing import check_op
from support.projects import LOAD_AND_ANSWER, ROOT, constant_op, run_python

# An object and a library of 1 MiB each.
BULKY = "static const volatile char table[1 << 20] = {1};"


def size_of(cache):
    return sum(file.stat().st_size for file in cache.rglob("*") if file.is_file())


def age(cache, hours=1):
    for path in cache.rglob("*"):
        then = path.stat().st_mtime - 3600 * hours
        os.utime(path, (then, then))


def test_the_least_recently_used_go_first(logged):
    def load(name):
        source = logged.root / f"{name}.cc"
        run_python(LOAD_AND_ANSWER, logged.cache, source, OPWRIGHT_CACHE_MAX_SIZE="8 MiB")
        age(logged.cache)
        assert size_of(logged.cache) <= 8 << 20
        return len(logged.take_compiled())

    for name in "abcd":
        logged.write(f"{name}.cc", constant_op(f"table[0] + '{name}'", prelude=BULKY))
    assert [load(name) for name in "abcadab"] == [1, 1, 1, 0, 1, 0, 1]


def test_what_a_process_has_loaded_outlasts_clearing(project):
    project.write("op.cc", (ROOT / "examples/relu/relu.cc").read_text())
    module = project.load("op.cc")
    _native.trim_cache(str(project.cache), 0)
    assert [str(file) for file in project.cache.glob("*/*/*")] == [module.path]
    check_op(module.custom_relu, "relu")  # whose worker opens the file


def test_builds_succeed_while_the_cache_is_emptied_under_them(project, monkeypatch):
    monkeypatch.setenv("OPWRIGHT_CACHE_MAX_SIZE", "0")
    project.write("a.cc", constant_op("other()", prelude="int other();"))
    for value in range(3):
        project.write("b.cc", f"int other() {{ return {value}; }}")
        loaders = [project.start_loading("a.cc", "b.cc") for _ in range(3)]
        while any(loader.poll() is None for loader in loaders):
            _native.trim_cache(str(project.cache), 0)
            time.sleep(0.002)
        assert [loader.communicate()[0].split()[-1] for loader in loaders] == [str(value)] * 3


def test_the_users_own_files_in_the_folder_are_never_removed(project):
    elsewhere = project.write(f"elsewhere/{'0' * 32}", "")
    own = [project.write(f"cache/{name}", "") for name in ("a.txt", "v1/objects/main.o", "v2/x/y")]
    (project.cache / "v1/sources").symlink_to(elsewhere.parent)
    _native.trim_cache(str(project.cache), 0)
    assert all(file.exists() for file in [*own, elsewhere])


def test_what_a_killed_build_left_is_swept_once_it_is_old(project):
    abandoned = project.write("cache/v2/scratch/opwright-old/result.o", "")
    age(project.cache, hours=7)
    at_work = project.write("cache/v2/scratch/opwright-new/result.o", "")
    ow.load_inline("ops", constant_op(1), build_directory=project.cache)
    assert (abandoned.parent.exists(), at_work.exists()) == (False, True)


@pytest.mark.parametrize(
    ("text", "size"), [("", 2 << 30), ("100", 100), ("5k", 5120), (" 1.5 GB", 3 << 29), ("0", 0)]
)
def test_the_bound_is_read_as_people_write_it(monkeypatch, text, size):
    monkeypatch.setenv("OPWRIGHT_CACHE_MAX_SIZE", text)
    assert _native.max_cache_bytes() == size


@pytest.mark.parametrize("text", ["big", "-1G", "1X", "nan", "1e99"])
def test_a_bound_that_is_no_size_is_refused(project, monkeypatch, text):
    monkeypatch.setenv("OPWRIGHT_CACHE_MAX_SIZE", text)
    with pytest.raises(ow.BuildError, match=f"OPWRIGHT_CACHE_MAX_SIZE is '{text}', but must be"):
        ow.load_inline("ops", constant_op(1), build_directory=project.cache)
