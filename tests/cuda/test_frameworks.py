"""The frameworks' own arrays on a real GPU."""

import numpy as np
import pytest

import opwright as ow
from support.projects import ROOT

pytestmark = pytest.mark.skipif(not ow.has_backend("cuda", "native"), reason="there is no GPU")

X = np.linspace(-2, 2, 1001, dtype="f4")
RELU, SLOPES = np.maximum(X, 0), (X > 0).astype("f4")


@pytest.fixture(scope="module")
def relu():
    return ow.load("relu", sorted((ROOT / "examples/cuda").glob("relu.c*"))).custom_relu


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def test_pytorch_gets_its_own_memory_and_gradients_on_each_gpu(torch, relu):
    for index in range(torch.cuda.device_count()):
        x = torch.tensor(X, device=f"cuda:{index}", requires_grad=True)
        before = torch.cuda.memory_allocated(index)
        y = relu(x)
        assert (y.device, torch.cuda.current_device()) == (x.device, 0)
        assert torch.cuda.memory_allocated(index) - before >= X.nbytes
        assert y.untyped_storage().resizable()  # So it is no foreign memory to record_stream.
        y.sum().backward()
        assert (y.tolist(), x.grad.tolist()) == (RELU.tolist(), SLOPES.tolist())


def test_a_call_queues_behind_pytorchs_stream_and_does_not_wait(torch, relu):
    x, source = torch.zeros(X.size, device="cuda"), torch.tensor(X, device="cuda")
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream):
        ow.ops.add(relu(x), 1)  # Builds the loop, loads the kernels, and fills PyTorch's pool.
        torch.cuda.synchronize()
        torch.cuda._sleep(10**9)
        y = ow.ops.add(relu(x.copy_(source)), 1)
        assert not stream.query()
        assert y.tolist() == (RELU + 1).tolist()


def test_pytorchs_graph_replays_on_new_inputs(torch, relu):
    def work():
        return ow.ops.max(relu(x.reshape(7, -1).T), 0)

    x, graph = torch.zeros(X.size, device="cuda"), torch.cuda.CUDAGraph()
    work()
    with torch.cuda.graph(graph):
        y = work()
    x.copy_(torch.tensor(X))
    graph.replay()
    assert y.tolist() == RELU.reshape(7, -1).max(1).tolist()


def test_pytorch_and_our_tensor_share_memory(torch):
    ours = ow.to_device(X, "cuda")
    torch.from_dlpack(ours).relu_()
    assert ours.numpy().tolist() == RELU.tolist()


def test_cupy_on_a_stream_of_its_own(relu):
    cupy = pytest.importorskip("cupy")
    with cupy.cuda.Stream(non_blocking=True):
        y = relu(cupy.asarray(X))
        assert isinstance(y, cupy.ndarray)
        assert y.get().tolist() == RELU.tolist()


def test_jax_eager_jitted_and_differentiated(relu):
    jax = pytest.importorskip("jax")
    x = jax.device_put(X, jax.devices("gpu")[0])
    for y in relu(x), jax.jit(relu)(x):
        assert (y.devices(), y.tolist()) == (x.devices(), RELU.tolist())
    assert jax.grad(lambda x: relu(x).sum())(x).tolist() == SLOPES.tolist()


def test_paddle_with_gradients(relu):
    paddle = pytest.importorskip("paddle")
    if not paddle.is_compiled_with_cuda():
        pytest.skip("this Paddle is for the CPU")
    x = paddle.to_tensor(X, place=paddle.CUDAPlace(0), stop_gradient=False)
    y = relu(x)
    y.sum().backward()
    assert y.place.is_gpu_place()
    assert (y.tolist(), x.grad.tolist()) == (RELU.tolist(), SLOPES.tolist())
