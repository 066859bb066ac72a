"""Ops travel to processes that share no disk with this one."""

import copy
import multiprocessing
import operator
import os
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

import opwright as ow
from support.projects import ROOT, constant_op, run_python

X = np.array([-1.0, 2.0])
SILU = ROOT / "examples/training/silu.cc"
WORKER = """
    import pickle
    try:
        print(pickle.loads(open(sys.argv[1], "rb").read()).answer())
    except (ow.BuildError, ow.OpError) as error:
        print(error)
"""


@pytest.fixture
def on_worker(tmp_path_factory):
    """Gives the answer of a pickled module in a process with a cache of its own."""
    folder = tmp_path_factory.mktemp("worker")

    def run(pickled, **environment):
        (folder / "module").write_bytes(pickled)
        cache = str(folder / "cache")
        return run_python(WORKER, folder / "module", OPWRIGHT_CACHE_DIR=cache, **environment)

    return run


def test_here_an_op_comes_back_as_the_same_code_with_the_same_statics():
    counter = "inline int next() { static int count = 0; return ++count; }"
    module = ow.load_inline("counting", constant_op("next()", prelude=counter))
    again, op = pickle.loads(pickle.dumps((module, module.answer)))
    assert [module.answer(), again.answer(), op(), copy.deepcopy(module).answer()] == [1, 2, 3, 4]
    assert (again.path, list(again)) == (module.path, ["answer"])


def test_grad_ops_built_ins_and_empty_modules_pickle():
    silu = ow.load("silu", SILU).custom_silu
    empty = ow.load_inline("empty", "int x;")
    grad, relu, relu_grad, nothing = pickle.loads(
        pickle.dumps([silu.grad.grad, ow.ops.relu, ow.ops.relu.grad, empty])
    )
    np.testing.assert_array_equal(grad(X, X, X), silu.grad.grad(X, X, X))
    assert (relu, relu_grad, list(nothing)) == (ow.ops.relu, ow.ops.relu.grad, [])


def test_a_pickle_of_many_ops_holds_their_library_once(kernels):
    assert len(pickle.dumps([kernels[name] for name in kernels])) < 1.2 * len(pickle.dumps(kernels))
    assert len(pickle.dumps(kernels)) < 1.2 * os.path.getsize(kernels.path)


def test_what_was_declared_travels_and_reaches_no_other_copy():
    plain, declared = (ow.load("silu", SILU).custom_silu for _ in range(2))
    ow.declare(declared, reference=np.tanh, mutates="x", infer=operator.itemgetter(slice(1)))
    ow.declare(declared.grad, reference="add")
    declared, plain = pickle.loads(pickle.dumps([declared, plain]))
    assert (declared.reference, declared.grad.reference, plain.reference) == (np.tanh, "add", None)
    assert [op.schema.inputs[0].is_written for op in (declared, plain)] == [True, False]
    assert tuple(declared.infer_shape((4, 5))) == (4,)


def test_a_worker_needs_no_compiler_nor_any_file_of_the_senders(project, on_worker):
    project.write("op.cc", constant_op(7))
    module = project.load("op.cc")
    shutil.rmtree(project.root)
    assert on_worker(pickle.dumps(module), PATH="") == "7"


def test_a_replaced_file_does_not_change_what_is_sent(tmp_path, on_worker):
    path, modules = tmp_path / "ops.so", []
    for value in 1, 2:
        os.replace(shutil.copy(ow.load_inline("ops", constant_op(value)).path, tmp_path), path)
        modules.append(ow.load_library(path))
    assert [on_worker(pickle.dumps(module)) for module in modules] == ["1", "2"]


def test_a_worker_with_another_backend_builds_the_sources_that_were_sent(
    project, monkeypatch, on_worker
):
    prelude = '#include "../up.h"\n#include <listed.h>\n#include <flagged.h>'
    project.write("src/op.cu", constant_op("UP + LISTED + FLAGGED + SET + WHERE", prelude=prelude))
    project.write("up.h", "#define UP 1\n#ifdef OW_SIMULATED\n#define WHERE 10000\n#endif")
    project.write("include/listed.h", "#define LISTED 10\n#ifndef WHERE\n#define WHERE 0\n#endif")
    project.write("flagged/flagged.h", "#define FLAGGED 100")
    project.write("unread.h", "")
    if not shutil.which("nvcc"):
        pytest.skip("nvcc is not installed")
    monkeypatch.chdir(project.root)
    options = {"extra_include_paths": "include", "extra_cuda_cflags": "-Iflagged -DSET=1000"}
    pickled = pickle.dumps(ow.load("ops", ["src/op.cu", "unread.h"], **options))
    monkeypatch.chdir("/")
    shutil.rmtree(project.root)
    assert on_worker(pickled, OPWRIGHT_BACKEND="cuda:simulator") == "11111"


def test_a_pickle_of_version_1_from_another_cpu_is_built_here_or_says_why_not(on_worker):
    pickled = Path(__file__).with_name("module_v1.pickle").read_bytes()
    refusal = on_worker(pickled, PATH="")
    assert "built for another kind of CPU, and building them here failed" in refusal
    assert "no C++ compiler" in refusal
    assert on_worker(pickled) == "42"
    assert "these pickled ops are damaged" in on_worker(pickled.replace(b"VALUE 40", b"VALUE 41"))
    assert "pickled in version 2" in on_worker(pickled.replace(b"1:32:", b"2:32:"))


@pytest.mark.parametrize("method", ["spawn", "forkserver"])
def test_a_process_pool_runs_an_op(method):
    op = ow.load("silu", SILU).custom_silu
    with multiprocessing.get_context(method).Pool(1) as pool:
        np.testing.assert_array_equal(pool.map(op, [X, 2 * X]), [op(X), op(2 * X)])


def test_dask_workers_with_caches_of_their_own_run_an_op(project):
    script = """
        import shutil
        import dask.array, distributed
        root = sys.argv[1]
        module = ow.load("silu", shutil.copy(sys.argv[2], root), build_directory=root + "/cache")
        shutil.rmtree(root + "/cache")
        os.remove(root + "/silu.cc")
        local = {"host": "127.0.0.1", "dashboard_address": None}
        workers = {
            name: {"cls": distributed.Nanny, "options": local | {
                "nthreads": 1, "env": {"OPWRIGHT_CACHE_DIR": f"{root}/{name}", "PATH": ""}}}
            for name in ("first", "second")
        }
        scheduler = {"cls": distributed.Scheduler, "options": local | {"port": 0}}
        cluster = distributed.SpecCluster(workers, scheduler)
        with cluster, distributed.Client(cluster) as client:
            x = np.linspace(-3, 3, 1000)
            y = dask.array.from_array(x, 100).map_blocks(module.custom_silu).compute()
            np.testing.assert_allclose(y, x / (1 + np.exp(-x)))
            for name in workers:
                path = client.submit(getattr, module, "path", workers=name, pure=False).result()
                print(os.path.relpath(path, root).split("/")[0])
    """
    assert run_python(script, project.root, SILU).split() == ["first", "second"]
