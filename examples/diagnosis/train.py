"""Trains a small network on custom ops, and on NumPy's formulas. It knows nothing of diagnosis."""

from pathlib import Path

import numpy as np

import opwright as ow

ops = ow.load("activations", [Path(__file__).with_name("ops.cc")])


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def train(tanh, tanh_grad, silu, silu_grad):
    rng = np.random.default_rng(0)
    x = rng.uniform(-2, 2, (64, 2))
    y = 3 * np.sin(x[:, :1]) * x[:, 1:]
    weights = [rng.normal(0, 0.3, shape) for shape in [(2, 16), (16, 16), (16, 1)]]
    for _ in range(200):
        first = tanh(x @ weights[0])
        inner = first @ weights[1]
        second = silu(inner)
        error = (second @ weights[2] - y) / len(x)
        of_inner = silu_grad(inner, error @ weights[2].T)
        of_first = tanh_grad(first, of_inner @ weights[1].T)
        steps = x.T @ of_first, first.T @ of_inner, second.T @ error
        weights = [weight - 0.05 * step for weight, step in zip(weights, steps, strict=True)]
    return (error**2).sum() * len(x)


ours = train(ops.my_tanh, ops.my_tanh.grad, ops.my_silu, ops.my_silu.grad)
right = train(
    np.tanh,
    lambda y, g: g * (1 - y * y),
    lambda x: x * sigmoid(x),
    lambda x, g: g * sigmoid(x) * (1 + x * (1 - sigmoid(x))),
)
print(f"loss {ours:.6f}; with NumPy {right:.6f}")
