"""Takes forward and backward steps of one recurrent layer, for the benchmarks.

Usage: torch_step.py RNN|GRU|LSTM FOLDER

FOLDER holds X, W, R and B as .npy files in ONNX's layout, and gets the gradients of the sum of Y.
Each line of standard input is a number of steps to take, and is answered when they are done.
"""

import sys
from pathlib import Path

import numpy as np
import torch

# For each of PyTorch's gates, its place among ONNX's.
GATE_ORDER = {"RNN": [0], "GRU": [1, 0, 2], "LSTM": [0, 2, 3, 1]}


def reorder(array, order):
    blocks = np.split(array, len(order))
    return np.concatenate([blocks[gate] for gate in order])


def main(cell, folder):
    torch.set_num_threads(1)
    x, w, r, b = (np.load(folder / f"{name}.npy") for name in "XWRB")
    layer = getattr(torch.nn, cell)(x.shape[2], r.shape[2])
    for parameter, array in zip(layer.parameters(), [w[0], r[0], *np.split(b[0], 2)]):
        parameter.data.copy_(torch.from_numpy(reorder(array, GATE_ORDER[cell])))
    x = torch.from_numpy(x).requires_grad_()

    def step():
        return torch.autograd.grad(layer(x)[0].sum(), [x, *layer.parameters()])

    dx, *by_parameter = (gradient.numpy() for gradient in step())
    dw, dr, *db = (reorder(gradient, np.argsort(GATE_ORDER[cell])) for gradient in by_parameter)
    for name, gradient in zip("XWRB", [dx, dw[None], dr[None], np.concatenate(db)[None]]):
        np.save(folder / f"d{name}.npy", gradient)

    for request in sys.stdin:
        for _ in range(int(request)):
            step()
        print("done", flush=True)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
