"""Records how PyTorch trains a small two-layer LSTM, for PyTorchTrainingTest.

Usage, with torch, onnx and numpy installed:

    python tools/record_training_fixture.py provider/src/test/resources/ai/rondo/training/pytorch

Writes the untrained model as PyTorch exports it, five batches, and for each
optimiser the losses of 50 steps that go round those batches.
"""

import copy
import pathlib
import sys

import numpy as np
import torch

STEPS, BATCHES, T, N, FEATURES, HIDDEN = 50, 5, 10, 4, 3, 8

# Name, optimiser, and the norm that gradients are clipped to.
RUNS = [
    ("adam", lambda weights: torch.optim.Adam(weights, lr=0.01), None),
    ("adamw", lambda weights: torch.optim.AdamW(weights, lr=0.01, weight_decay=0.3), None),
    ("sgd", lambda weights: torch.optim.SGD(weights, lr=0.2, momentum=0.9), 0.1),
]


class Network(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.lstm = torch.nn.LSTM(FEATURES, HIDDEN, num_layers=2)
        self.head = torch.nn.Linear(HIDDEN, 1)

    def forward(self, x):
        return self.head(self.lstm(x)[0])


def losses(network, make_optimizer, clip_norm, inputs, targets):
    optimizer = make_optimizer(network.parameters())
    for step in range(STEPS):
        optimizer.zero_grad()
        batch = step % BATCHES
        loss = torch.nn.functional.mse_loss(network(inputs[batch]), targets[batch])
        loss.backward()
        if clip_norm:
            torch.nn.utils.clip_grad_norm_(network.parameters(), clip_norm)
        optimizer.step()
        yield loss.item()


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    network = Network()
    inputs = torch.randn(BATCHES, T, N, FEATURES)
    targets = torch.tanh(inputs.sum(-1, keepdim=True).cumsum(1) / 3)
    # Unfolded, the weights keep PyTorch's layout and reach the LSTM nodes through Slice and Concat.
    torch.onnx.export(network, (inputs[0],), folder / "model.onnx", input_names=["x"],
                      output_names=["y"], opset_version=17, do_constant_folding=False, dynamo=False)
    np.save(folder / "inputs.npy", inputs.numpy())
    np.save(folder / "targets.npy", targets.numpy())
    for name, make_optimizer, clip_norm in RUNS:
        run = losses(copy.deepcopy(network), make_optimizer, clip_norm, inputs, targets)
        np.save(folder / f"{name}.npy", np.array(list(run)))


if __name__ == "__main__":
    main(pathlib.Path(sys.argv[1]))
