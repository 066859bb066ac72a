"""The thread pool and the GIL."""

import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import opwright as ow
from support.projects import constant_op, run_python


def test_parallel_loops_nest(kernels):
    assert kernels.nested_count(300) == 90_000


def test_a_forked_child_runs_parallel_ops_even_while_the_parent_does():
    script = """
        import signal, threading, warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        x, stop = np.ones(1_000_000), threading.Event()
        def keep_busy():
            while not stop.is_set():
                ow.ops.relu(x)
        thread = threading.Thread(target=keep_busy)
        thread.start()
        statuses = set()
        for _ in range(20):
            if (child := os.fork()) == 0:
                signal.alarm(20)
                os._exit(0 if ow.ops.sum(ow.ops.add(x, x)) == 2e6 else 1)
            statuses.add(os.waitpid(child, 0)[1])
        stop.set()
        print(statuses)
    """
    assert run_python(script, OPWRIGHT_NUM_THREADS="4") == "{0}"


@pytest.mark.parametrize("openmp_first", [True, False])
def test_the_pool_brings_no_openmp_and_works_beside_one(openmp_first):
    prelude = """
        int threads() {
          int count = 0;
          #pragma omp parallel num_threads(3) reduction(+ : count)
          ++count;
          return count;
        }
    """
    module = ow.load_inline(
        "omp", constant_op("threads()", prelude=prelude), extra_cxx_cflags=["-fopenmp"]
    )
    script = """
        def theirs(): return int(ow.load_library(sys.argv[1]).answer())
        def ours(): return int(ow.ops.sum(np.ones(1_000_000)))
        if sys.argv[2] == "True":
            theirs()
        print(ours(), open("/proc/self/maps").read().count("omp.so") > 0, theirs(), ours())
    """
    assert run_python(script, module.path, openmp_first) == f"1000000 {openmp_first} 3 1000000"


def test_a_long_kernel_on_a_small_input_lets_other_threads_run(kernels):
    flags = np.zeros(2, "i4")

    def answer():
        while not flags[0]:
            time.sleep(0.001)
        flags[1] = 1

    thread = threading.Thread(target=answer)
    thread.start()
    kernels.handshake(flags)
    thread.join()
    assert flags.all()


def test_threads_load_and_call_at_once():
    def work(seed):
        x = np.random.default_rng(seed).integers(100, size=200_000)
        offset = ow.load_inline("threads", constant_op(seed % 2)).answer()
        return all(ow.ops.sum(ow.ops.add(x, offset)) == (x + seed % 2).sum() for _ in range(30))

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(work, range(8)))


def test_the_interpreter_exits_while_a_daemon_thread_is_calling():
    script = """
        import threading, time
        x = np.ones(100_000)
        def forever():
            while True:
                ow.ops.exp(x)
        threading.Thread(target=forever, daemon=True).start()
        time.sleep(0.05)
        print("done")
    """
    assert run_python(script) == "done"


def test_bits_do_not_depend_on_the_thread_count():
    script = """
        import hashlib
        x, ops = np.random.default_rng(0).standard_normal((701, 1003)), ow.ops
        for a in x, x.astype("f4"):
            results = [f(a, i) for f in (ops.sum, ops.var, ops.logsumexp) for i in (None, 0, 1)]
            results += [ops.exp(a), ops.matmul(a, a.T), ops.matmul(a, a[0]), ops.softmax(a, 0)]
            results += [ops.layer_norm(a), ops.randint(0, 9, 99_999, seed=1)]
            results += [ops.conv2d(a[None, None], a[None, None, :3, :3])]
            print(hashlib.sha256(b"".join(r.tobytes() for r in results)).hexdigest())
        print(ow.testing.compare(x, x + 1e-3 * x[::-1]), ow.num_threads())
    """
    outputs = [run_python(script, OPWRIGHT_NUM_THREADS=count) for count in "127"]
    assert [output[-1] for output in outputs] == list("127")
    assert len({re.sub(r"\d$", "", output) for output in outputs}) == 1
