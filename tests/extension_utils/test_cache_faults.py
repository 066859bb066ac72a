"""Killed builds, crowds, bad disks and damaged entries."""

import os
import random
import signal
import subprocess
import time
from pathlib import Path

import pytest

import opwright as ow
from support.projects import LOAD_AND_ANSWER, constant_op, python_command, run_python, wait_until

KILLS = int(os.environ.get("KILLED_BUILDS", "12"))
needs_mounts = pytest.mark.skipif(
    subprocess.run("unshare -rm mount -t tmpfs none /mnt", shell=True).returncode != 0,
    reason="this user cannot make mounts",
)


@pytest.fixture(scope="module")
def with_faults(tmp_path_factory):
    library = tmp_path_factory.mktemp("faults") / "faults.so"
    source = Path(__file__).with_name("file_faults.c")
    subprocess.check_call(["c++", "-x", "c", "-shared", "-fPIC", source, "-o", library, "-ldl"])
    return lambda faults: {"LD_PRELOAD": str(library), "FILE_FAULTS": faults}


def test_after_a_build_is_killed_at_any_moment_the_next_load_gives_the_right_code(project):
    project.write("op.cc", constant_op("VALUE", prelude='#include "value.h"'))
    project.write("value.h", "#define VALUE -1")
    start = time.monotonic()
    project.load("op.cc", build_directory=project.root / "timing")
    duration, rng, interrupted = time.monotonic() - start, random.Random(0), 0
    for value in range(KILLS):
        project.write("value.h", f"#define VALUE {value}")
        cache = project.root / f"cache{value // 4}"  # Some start from nothing.
        builder = project.start_loading("op.cc", cache=cache)
        time.sleep(rng.uniform(0, 1.1 * duration))
        # Alone, it leaves its compiler running.
        rng.choice([os.kill, os.killpg])(builder.pid, signal.SIGKILL)
        interrupted += builder.communicate()[0] == ""
        assert project.load("op.cc", build_directory=cache).answer() == value
    assert interrupted > 0
    print(f"{interrupted} of {KILLS} were killed before their end")


@pytest.mark.parametrize("faults", ["", "no-locks", "no-locks no-links"])
def test_sixteen_loaders_all_succeed_and_with_locks_compile_once(logged, with_faults, faults):
    logged.write("op.cc", constant_op(7))
    outputs = logged.load_at_once(16, "op.cc", **with_faults(faults))
    assert [output.split()[-1] for output in outputs] == ["7"] * 16
    runs = logged.take_runs()
    assert len(runs) > 3 if faults else len(runs) == 3  # a probe, a compile and a link
    assert len(list(logged.cache.glob("*/libraries/*"))) == 1
    assert not list(logged.cache.glob("*/scratch/*"))


@pytest.mark.parametrize("faults", ["unseen-winner", "no-links stale-renames"])
def test_a_loader_that_cannot_publish_loads_its_own_build(project, with_faults, faults):
    source = project.write("op.cc", constant_op(7))
    script = LOAD_AND_ANSWER + "; print(module.path)"
    answer, path = run_python(script, project.cache, source, **with_faults(faults)).split("\n")
    assert (answer, Path(path).parents[1].name) == ("7", "scratch")
    assert project.load("op.cc").answer() == 7


def test_a_waiter_says_so_and_gives_up_on_a_holder_that_is_stopped(project, monkeypatch):
    project.write("op.cc", constant_op(7))
    stall = f'case "$*" in *" -c "*) mkdir {project.root}/first && sleep 600;; esac 2>/dev/null'
    monkeypatch.setenv("CXX", project.wrap_compiler(before=stall))
    holder = project.start_loading("op.cc")
    try:
        wait_until((project.root / "first").exists)
        waiter = project.start_loading("op.cc")
        assert waiter.stdout.readline() == "opwright: waiting for another build of op.cc\n"
        os.killpg(holder.pid, signal.SIGSTOP)
        assert waiter.communicate(timeout=120)[0].split()[-1] == "7"
    finally:
        os.killpg(holder.pid, signal.SIGKILL)
        holder.communicate()


DAMAGE = {
    "emptied": lambda content: b"",
    "truncated": lambda content: content[:-1],
    "zeroed": lambda content: bytes(len(content)),
    "flipped": lambda content: content.replace((123456789).to_bytes(4, "little"), b"\0\0\0\0"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_entry_is_rebuilt_and_not_loaded(project, damage):
    source = project.write("op.cc", constant_op(123456789))
    assert run_python(LOAD_AND_ANSWER, project.cache, source) == "123456789"
    for kinds in ["libraries"], ["libraries", "objects"], ["compilers", "manifests", "objects"]:
        files = [file for kind in kinds for file in project.cache.glob(f"*/{kind}/*")]
        for file in files:
            file.write_bytes(DAMAGE[damage](file.read_bytes()))
        assert run_python(LOAD_AND_ANSWER, project.cache, source) == "123456789"


def test_a_large_entry_that_was_found_whole_is_checked_again_once_it_changes(project):
    prelude = "static const volatile char table[1 << 21] = {'m', 'a', 'r', 'k'};"
    source = project.write("op.cc", constant_op("table[0]", prelude=prelude))
    run_python(LOAD_AND_ANSWER, project.cache, source)
    time.sleep(2.1)  # From now on the cache trusts its metadata.
    run_python(LOAD_AND_ANSWER, project.cache, source)
    (library,) = project.cache.glob("*/libraries/*")
    times = library.stat()
    library.write_bytes(library.read_bytes().replace(b"mark", b"dark"))
    os.utime(library, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert project.load("op.cc").answer() == ord("m")


def under_mounts(mounts, script, *arguments):
    """What the script prints, after shell commands that only it sees the effect of."""
    command = ["unshare", "-rm", "sh", "-ec", f'{mounts}; exec "$@"', "sh"]
    return subprocess.check_output([*command, *python_command(script, *arguments)], text=True)


def read_only(*folders):
    return "; ".join(
        f"mount --bind {each} {each}; mount -o remount,ro,bind {each}" for each in folders
    )


@needs_mounts
def test_a_read_only_cache_serves_what_it_has_and_says_why_it_cannot_build(project):
    source, other = project.write("op.cc", constant_op(1)), project.write("b.cc", constant_op(2))
    project.load("op.cc")
    os.utime(source)
    script = f"""{LOAD_AND_ANSWER}
try:
    ow.load("ops", {str(other)!r}, build_directory=sys.argv[1])
except ow.BuildError as error:
    print(error)"""
    printed = under_mounts(read_only(project.cache), script, project.cache, source)
    assert printed.startswith("1\ncannot create a folder in '" + str(project.cache))
    assert "Read-only file system" in printed


@needs_mounts
def test_only_the_cache_is_written_to_and_its_parents_are_made(project):
    source = project.write("src/op.cc", constant_op(1, prelude="#include <paddle/extension.h>"))
    mounts = read_only(Path(ow.include_paths()[0]).parent, source.parent) + f"; cd {source.parent}"
    assert under_mounts(mounts, LOAD_AND_ANSWER, project.root / "a/b/cache", source) == "1\n"


@needs_mounts
def test_a_disk_that_fills_at_any_step_says_so_and_leaves_nothing_half_written(project):
    source = project.write("op.cc", constant_op(1))
    project.cache.mkdir()
    script = """
        import glob, shutil, subprocess
        cache, source = sys.argv[1:]
        def resize(kib):
            subprocess.check_call(["mount", "-o", f"remount,size={kib}k", cache])
        for kib in 4, 12, 28, 60, 92, 124:
            shutil.rmtree(cache + "/v2", ignore_errors=True)
            resize(kib)
            try:
                print(ow.load("ops", source, build_directory=cache).answer())
            except ow.BuildError as error:
                print("full" if "No space left" in str(error) else error)
            assert not glob.glob(cache + "/*/scratch/*")
        resize(10_000)
        print(ow.load("ops", source, build_directory=cache).answer())
    """
    mount = f"mount -t tmpfs none {project.cache}"
    outcomes = under_mounts(mount, script, project.cache, source).splitlines()
    assert (outcomes[0], outcomes[-1], set(outcomes)) == ("full", "1", {"full", "1"})


@pytest.mark.parametrize("victim", ["$$", "cc1plus"])
def test_a_killed_compiler_is_reported_as_killed_and_leaves_nothing(project, monkeypatch, victim):
    project.write("op.cc", constant_op(1))
    killer = project.write("killer", "#!/bin/sh\nkill -KILL $$")
    killer.chmod(0o755)
    # GCC's driver outlives the program that it runs through -wrapper.
    fault = "kill -KILL $$" if victim == "$$" else f'exec g++ -wrapper {killer} "$@"'
    monkeypatch.setenv("CXX", project.wrap_compiler(f'case "$*" in *" -c "*) {fault};; esac'))
    with pytest.raises(ow.BuildError, match=r"\(killed; if memory ran out, lower MAX_JOBS\)"):
        project.load("op.cc")
    assert {file.parent.name for file in project.cache.glob("*/*/*")} == {"compilers", "manifests"}


@pytest.fixture
def default_cache(tmp_path, monkeypatch):
    monkeypatch.delenv("OPWRIGHT_CACHE_DIR")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "opwright"


def test_a_new_cache_is_private_whatever_the_umask(default_cache, tmp_path):
    before = os.umask(0)
    try:
        for folder in None, tmp_path / "named":
            ow.load_inline("ops", constant_op(1), build_directory=folder)
    finally:
        os.umask(before)
    folders = [path for path in tmp_path.rglob("*") if path.is_dir()]
    assert default_cache in folders
    assert {folder.stat().st_mode & 0o777 for folder in folders} == {0o700}


def test_a_cache_that_others_can_write_to_is_refused_unless_it_is_named(default_cache, monkeypatch):
    ow.load_inline("ops", constant_op(1))
    default_cache.chmod(0o777)
    with pytest.raises(
        ow.BuildError, match=r"other users can write to .*name it in OPWRIGHT_CACHE"
    ):
        ow.load_inline("ops", constant_op(1))
    assert ow.load_inline("ops", constant_op(1), build_directory=default_cache).answer() == 1
    monkeypatch.setenv("OPWRIGHT_CACHE_DIR", str(default_cache))
    assert ow.load_inline("ops", constant_op(1)).answer() == 1


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
def test_another_users_cache_is_refused(default_cache):
    default_cache.mkdir(0o755)
    os.chown(default_cache, 12345, 12345)
    with pytest.raises(ow.BuildError, match="it belongs to one of them"):
        ow.load_inline("ops", constant_op(1))


def test_the_folders_of_a_teams_cache_stay_open_to_the_team(project):
    project.cache.mkdir()
    project.cache.chmod(0o2770)
    project.write("op.cc", constant_op(1))
    project.load("op.cc")
    assert {path.stat().st_mode & 0o060 for path in project.cache.glob("*/*/*")} == {0o060}
    assert {path.stat().st_mode & 0o7777 for path in project.cache.glob("*/*")} == {0o2770}
