"""Writes the PyTorch files that the importer's tests read, with what PyTorch computes from them.

Run it from the project's root. NAME.npz holds a model's inputs and outputs under their names.
"""

import argparse
import collections
import re
import zipfile
from pathlib import Path

import numpy as np
import torch
from torch import nn

FOLDER = Path("models/src/test/resources/ai/rondo/models/torch")
FUZZ = Path("models/src/test/resources/ai/rondo/fuzz")


class Tagger(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(6, 3)
        self.rnn = nn.GRU(3, 2, bidirectional=True, batch_first=True)
        self.fc = nn.utils.parametrizations.weight_norm(nn.Linear(4, 5))

    def forward(self, tokens):
        steps, hn = self.rnn(self.embed(tokens))
        return self.fc(steps), hn


def record(name, **values):
    np.savez(FOLDER / f"{name}.npz", **{key: v.detach().numpy() for key, v in values.items()})


def as_views(weights):
    """Returns the tensors as column-major views into one storage, none of them at its start."""
    flat = torch.cat([torch.zeros(3), *[value.t().flatten() for value in weights.values()]])
    parts = flat.split([3, *[value.numel() for value in weights.values()]])[1:]
    return {
        key: part.view(value.t().shape).t() for (key, value), part in zip(weights.items(), parts)
    }


torch.manual_seed(1)
FOLDER.mkdir(parents=True, exist_ok=True)

tagger = Tagger()
tokens = torch.randint(6, (2, 5))
optimizer = torch.optim.Adam(tagger.parameters(), 0.1)
tagger(tokens)[0].sum().backward()
optimizer.step()
checkpoint = {
    "epoch": 3,
    "args": argparse.Namespace(rate=0.1, folder=Path("runs")),
    "losses": [np.float64(0.5), np.arange(3), 2**70, b"bytes", {1, 2}, frozenset([3])],
    "counts": collections.defaultdict(int, a=1),
    "model": nn.DataParallel(tagger).state_dict(),
    "optimizer": optimizer.state_dict(),
}
torch.save(checkpoint, FOLDER / "tagger.pt")
torch.save(checkpoint, FOLDER / "tagger_protocol5.pt", pickle_protocol=5)
torch.save(checkpoint, FOLDER / "tagger_legacy.pt", _use_new_zipfile_serialization=False)
output, hn = tagger(tokens)
record("tagger", input=tokens, h0=torch.zeros_like(hn), output=output, hn=hn)

x = torch.randn(5, 2, 3)
cell = nn.LSTMCell(3, 2)
for parameter in cell.parameters():
    # Every floating-point type holds these values exactly.
    parameter.data = (parameter.data * 64).round() / 64
weights = cell.state_dict()
torch.save(as_views(weights), FOLDER / "cell_views.pt")
torch.save(dict(cell.named_parameters()), FOLDER / "cell_parameters.pt")
types = [torch.float64, torch.float16, torch.bfloat16, torch.float32]
torch.save({key: weights[key].to(t) for key, t in zip(weights, types)}, FOLDER / "cell_types.pt")
arrays = {key: np.asfortranarray(value.double().numpy()) for key, value in weights.items()}
np.savez_compressed(FOLDER / "cell_arrays.npz", **arrays)
h0, c0 = torch.randn(2, 1, 2, 2)
states = [(h0[0], c0[0])]
for step in x:
    states.append(cell(step, states[-1]))
hs, cs = (torch.stack(values) for values in zip(*states[1:]))
record("cell", input=x, h0=h0, c0=c0, output=hs, hn=hs[-1:], cn=cs[-1:])

projected = nn.LSTM(3, 4, num_layers=2, bidirectional=True, proj_size=2)
torch.save(projected.state_dict(), FOLDER / "projected.pt")
h0, c0 = torch.randn(4, 2, 2), torch.randn(4, 2, 4)
output, (hn, cn) = projected(x, (h0, c0))
record("projected", input=x, h0=h0, c0=c0, output=output, hn=hn, cn=cn)

torch.save(cell, FOLDER / "whole.pt")
torch.save({"model": cell}, FOLDER / "whole_legacy.pt", _use_new_zipfile_serialization=False)
torch.jit.script(nn.Linear(1, 1)).save(FOLDER / "script.pt")

# PyTorch records where its own sources are installed, which the fixtures should not show.
legacy = FOLDER / "whole_legacy.pt"
legacy.write_bytes(re.sub(rb"(?s)X.\0\0\0/[ -~]*/rnn\.py", b"X\6\0\0\0rnn.py", legacy.read_bytes()))
with zipfile.ZipFile(FOLDER / "script.pt") as script:
    entries = {name: script.read(name) for name in script.namelist() if not name.endswith(".debug_pkl")}
with zipfile.ZipFile(FOLDER / "script.pt", "w") as script:
    for name, content in entries.items():
        script.writestr(zipfile.ZipInfo(name), content)

torch.save({"model": as_views(weights)}, FUZZ / "small.pt")
torch.save(weights, FUZZ / "small_legacy.pt", _use_new_zipfile_serialization=False)
np.savez(FUZZ / "small.npz", **arrays)


class Classifier(nn.Module):
    """All its widths are equal, so every part of its head fits after the LSTM."""

    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(6, 4)
        self.rnn = nn.LSTM(4, 4, batch_first=True)
        self.head = nn.Sequential(
            *[nn.Linear(4, 4), nn.BatchNorm1d(4), nn.ReLU(), nn.Dropout(), nn.Linear(4, 4)],
            *[nn.LayerNorm(4, eps=0.01), nn.PReLU(4), nn.Dropout(), nn.Identity(), nn.Identity()],
            *[nn.Linear(4, 4, bias=False), nn.LogSoftmax(-1)],
        )


classifier = Classifier()
for parameter in classifier.parameters():
    nn.init.normal_(parameter)
steps, (hn, cn) = classifier.rnn(classifier.embed(tokens))
classifier.head(steps.flatten(0, 1))
classifier.eval()
checkpoint = {
    "model": classifier.state_dict(),
    "ema": torch.optim.swa_utils.AveragedModel(classifier).state_dict(),
    "best_loss": torch.tensor(0.5),
    "class_counts": torch.ones(4),
}
torch.save(checkpoint, FOLDER / "classifier.pt")
zeros = torch.zeros_like(hn)
output = classifier.head(steps[:, -1])
record("classifier", input=tokens, h0=zeros, c0=zeros, output=output, hn=hn, cn=cn)

# Each activation follows the cell and a linear layer that spreads its output over about ±8.
spread = nn.Linear(2, 8)
spread.bias.data = torch.linspace(-8, 8, 8)
torch.save({"rnn": weights, "fc": spread.state_dict()}, FOLDER / "spread.pt")
names = """Identity ReLU ReLU6 LeakyReLU ELU CELU SELU GELU SiLU Mish Hardswish Hardsigmoid Hardtanh
    Hardshrink Tanh Tanhshrink Sigmoid LogSigmoid Softplus Softsign""".split()
functions = {name: getattr(nn, name)() for name in names} | {
    "leaky_relu:0.2": nn.LeakyReLU(0.2),
    "elu:2": nn.ELU(2),
    "gelu_tanh": nn.GELU("tanh"),
    "softmax": nn.Softmax(-1),
    "softmin": nn.Softmin(-1),
    "log_softmax": nn.LogSoftmax(-1),
}
record("activations", **{name: function(spread(hs)) for name, function in functions.items()})

others = nn.ModuleDict({"fc": nn.Linear(2, 3), "gru": nn.GRU(2, 2)})
matrix = torch.randn(3, 5)
kinds = [torch.qint8, torch.quint8, torch.qint32, torch.quint4x2, torch.quint2x4]
quantized = {
    "tensors": [torch.quantize_per_tensor(matrix, 0.1, 0, kind) for kind in kinds],
    "channels": torch.quantize_per_channel(matrix, torch.ones(3), torch.zeros(3).long(), 0, torch.qint8),
    "others": torch.ao.quantization.quantize_dynamic(others).state_dict(),
    "rnn": weights,
}
torch.save(quantized, FOLDER / "cell_quantized.pt")
torch.save(quantized, FOLDER / "cell_quantized_legacy.pt", _use_new_zipfile_serialization=False)
