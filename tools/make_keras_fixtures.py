"""Writes the Keras files that the importer's tests read, with what Keras computes from them.

Run it from the project's root twice: with Keras 3 (any back end), and with TensorFlow 2.15.
Each model becomes NAME.h5 or NAME.keras, and NAME.npz with an input and its output.
"""

from pathlib import Path

import keras
import numpy as np
from keras import layers as L

MAJOR = keras.__version__.split(".")[0]
FOLDER = Path(f"models/src/test/resources/ai/rondo/models/keras{MAJOR}")
FUZZ = Path("models/src/test/resources/ai/rondo/fuzz")
RANDOM = np.random.default_rng(1)

# Padding after, before, in the middle, nowhere and everywhere.
KEPT = np.array(
    [[int(step) for step in row] for row in ["1111000", "0011111", "0101100", "1111111", "0000000"]]
)
FEATURES = RANDOM.normal(size=(*KEPT.shape, 3)).astype("float32")
TOKENS = RANDOM.integers(1, 6, size=KEPT.shape) * KEPT


def padded(value):
    return np.where(KEPT[..., None] == 1, FEATURES, value).astype("float32")


def sequential(x, layers):
    return keras.Sequential([keras.Input((None, *x.shape[2:])), *layers])


def functional(x, layers):
    start = value = keras.Input((None, *x.shape[2:]))
    for layer in layers:
        value = layer(value)
    return keras.Model(start, value)


def save(name, suffixes, kind, x, layers):
    model = kind(x, layers)
    weights = [RANDOM.uniform(-0.8, 0.8, weight.shape) for weight in model.weights]
    model.set_weights(
        [
            np.abs(values) if "variance" in weight.name else values
            for weight, values in zip(model.weights, weights)
        ]
    )
    for suffix in suffixes.split():
        model.save(FOLDER / f"{name}.{suffix}")
    np.savez(FOLDER / f"{name}.npz", input=x, output=model.predict(x, verbose=0))


def steps(kind, units, **settings):
    return kind(units, return_sequences=True, **settings)


FOLDER.mkdir(parents=True, exist_ok=True)
save("stack", "h5 keras", sequential, FEATURES, [
    steps(L.LSTM, 4, recurrent_activation="hard_sigmoid", recurrent_dropout=0.1),
    L.Dropout(0.25),
    steps(L.GRU, 3),
    L.LayerNormalization(),
    steps(L.GRU, 2, reset_after=False, activation="softsign"),
    L.BatchNormalization(),
    steps(L.SimpleRNN, 3, activation="relu", use_bias=False),
    L.TimeDistributed(L.Dense(3, activation="hard_sigmoid")),
    L.Activation("softmax"),
])
save("masking", "h5 keras", functional, padded(-1), [
    L.Masking(-1.0),
    steps(L.LSTM, 3),
    L.Dense(3),
    steps(L.GRU, 3, go_backwards=True),
    L.TimeDistributed(L.Dense(2)),
    steps(L.SimpleRNN, 2),
])
save("tokens", "h5 keras", functional, TOKENS, [
    L.Embedding(6, 3, mask_zero=True),
    L.Bidirectional(steps(L.LSTM, 2)),
    L.Bidirectional(
        steps(L.SimpleRNN, 2, go_backwards=True),
        backward_layer=steps(L.SimpleRNN, 2),
        merge_mode="sum",
    ),
    L.Dense(2),
])
save("last", "h5", sequential, padded(0), [
    L.Masking(),
    L.Bidirectional(
        steps(L.GRU, 2), backward_layer=steps(L.LSTM, 2, go_backwards=True), merge_mode="mul"
    ),
    L.Bidirectional(L.GRU(3), merge_mode="ave"),
])
save("zero_output", "keras", sequential, padded(0), [
    L.Masking(),
    steps(L.GRU, 2, zero_output_for_mask=True),
    L.SimpleRNN(2, zero_output_for_mask=True, go_backwards=True),
])
save("convolutions", "h5", sequential, TOKENS, [
    L.Embedding(6, 4, mask_zero=True),
    L.Conv1D(4, 3, padding="causal", dilation_rate=2, activation="elu"),
    L.BatchNormalization(center=False),
    L.Conv1D(4, 2, padding="same", groups=2, use_bias=False, activation="softmax"),
    L.Conv1D(3, 4, padding="same", strides=2),
    L.Conv1D(3, 2),
    steps(L.LSTM, 2, go_backwards=True),
])
save("autoencoder", "keras", functional, FEATURES, [
    L.LSTM(3, activation="relu"),
    L.BatchNormalization(scale=False),
    L.LayerNormalization(center=False),
    L.RepeatVector(4),
    steps(L.LSTM, 3),
    *[
        L.Activation(name)
        for name in "selu gelu swish softplus exponential mish sigmoid tanh".split()
    ],
])
if MAJOR == "3":
    save("activations", "keras", sequential, FEATURES * 5, [
        *[L.Dense(3, activation=name) for name in "relu6 leaky_relu hard_silu log_softmax".split()],
        steps(L.GRU, 2, activation="leaky_relu", recurrent_activation="hard_sigmoid"),
        L.Bidirectional(L.SimpleRNN(2, activation="elu")),
        L.RepeatVector(2),
        L.LSTM(2, activation="linear"),
    ])
    small = sequential(TOKENS, [L.Embedding(6, 2, mask_zero=True), L.GRU(2), L.Dense(1)])
    small.save(FUZZ / "small.keras")
    small.save(FUZZ / "small.h5")
    small.save_weights(FOLDER / "only.weights.h5")
