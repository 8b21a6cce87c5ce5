"""Writes the Keras models with branches that the importer's tests read, and Keras's answers.

Run it from the project's root four times: with Keras 3 on TensorFlow, with TensorFlow 2.15, and
with Keras 2.2.4 on each of TensorFlow 1 and Theano. Each model becomes NAME.h5 or NAME.keras, and
NAME.npz with its inputs x0, x1, ... and outputs y0, y1, ...
"""

from pathlib import Path

import keras
import numpy as np
from keras import layers as L

KERAS_3 = keras.__version__.startswith("3")
STANDALONE = keras.__version__.startswith("2.2")
SAVER = keras.backend.backend() if STANDALONE else "keras" + keras.__version__[0]
FOLDER = Path("models/src/test/resources/ai/rondo/models/graphs") / SAVER
RANDOM = np.random.RandomState(1)


def rows(*patterns):
    return np.array([[int(step) for step in row] for row in patterns])


def noise(*shape):
    return RANDOM.normal(size=(4, *shape)).astype("float32")


# Two masks that differ, with padding after, before, in the middle and everywhere.
KEPT = rows("111100", "001111", "010110", "111111")
OTHER = rows("110000", "011110", "100011", "000000")
TOKENS = [RANDOM.randint(1, 6, size=mask.shape) * mask for mask in (KEPT, OTHER)]
PADDED = [(noise(6, 3) * mask[..., None]).astype("float32") for mask in (KEPT, OTHER)]


def steps(kind, *sizes, **settings):
    return kind(*sizes, return_sequences=True, **settings)


def randomize(model):
    model.set_weights(
        [
            values
            if "count" in weight.name
            else RANDOM.uniform(0.1 if "variance" in weight.name else -0.8, 0.8, values.shape)
            for weight, values in zip(model.weights, model.get_weights())
        ]
    )


def save(name, suffixes, model, inputs, outputs=None):
    for suffix in suffixes.split():
        model.save(str(FOLDER / f"{name}.{suffix}"))
    if outputs is None:
        outputs = model.predict(list(inputs) if len(inputs) > 1 else inputs[0], verbose=0)
    outputs = outputs if isinstance(outputs, (list, tuple)) else [outputs]
    arrays = {f"x{i}": x for i, x in enumerate(inputs)}
    arrays.update({f"y{i}": np.asarray(y, "float32") for i, y in enumerate(outputs)})
    np.savez(FOLDER / f"{name}.npz", **arrays)


def graph(suffixes, *inputs, fixed=False):
    """Saves what a function makes of symbolic inputs, which are named after its parameters."""

    def record(wire):
        starts = [
            L.Input((x.shape[1] if fixed else None, *x.shape[2:]), name=name)
            for x, name in zip(inputs, wire.__code__.co_varnames)
        ]
        model = keras.Model(starts if len(starts) > 1 else starts[0], wire(*starts))
        randomize(model)
        for layer in model.layers:
            if type(layer).__name__ == "Normalization":
                layer.finalize_state()
        save(wire.__name__, suffixes, model, inputs)

    return record


def translator(source, target):
    embed = L.Embedding(6, 3, mask_zero=True, name="words")
    encoder = L.Bidirectional(steps(L.GRU, 2, return_state=True), name="encoder")
    encoded, forward, backward = encoder(embed(source))
    start = [L.Dense(4)(L.Concatenate()([forward, backward])), L.Dense(4)(forward)]
    decoder = steps(L.LSTM, 4, return_state=True, name="decoder")
    decoded, h, c = decoder(embed(target), initial_state=start)
    last = L.GRU(2, go_backwards=True, name="last")(embed(target), initial_state=forward)
    if not STANDALONE:
        decoded = L.Concatenate()([decoded, L.Attention(use_scale=True)([decoded, encoded])])
    return [L.Dense(6, activation="softmax", name="next")(decoded), h, c, last]


def recogniser(image):
    x = L.Conv2D(3, (3, 2), padding="same", activation="relu")(image)
    x = L.MaxPooling2D((3, 2), strides=(2, 1), padding="same")(L.BatchNormalization()(x))
    x = L.Conv2D(2, (4, 3), strides=2, padding="same")(L.ZeroPadding2D(((1, 2), (0, 1)))(x))
    x = L.AveragePooling2D((2, 2), strides=1, padding="same")(x)
    x = L.Reshape((-1, 6))(L.Permute((1, 3, 2))(x))
    return L.Softmax()(L.Dense(4)(L.Bidirectional(steps(L.LSTM, 2))(x)))


def merges(a, b):
    a, b = L.Masking()(a), L.Masking()(b)
    bare = L.Cropping1D((0, 0))(b)
    kinds = [L.Add, L.Subtract, L.Multiply, L.Average, L.Maximum, L.Minimum, L.Concatenate]
    merged = [kind()([a, other]) for kind in kinds for other in (b, bare)]
    read = steps(L.SimpleRNN, 2)
    outputs = [read(x) for x in merged[:-2]] + [merged[4], merged[8]]
    outputs += [L.GRU(2)(x) for x in merged[-2:] + [L.Concatenate(axis=1)([a, b])]]
    summary = L.GlobalAveragePooling1D()(a)
    return outputs + [
        L.Add()([bare, summary]),
        L.Dot((2, 1), normalize=True)([bare, summary]),
        L.Dot(-1)([a, b]),
    ]


def attention(a, b):
    x, memory = L.Masking()(a), L.Masking()(b)
    both, scores = L.AdditiveAttention()([x, memory], return_attention_scores=True)
    past = L.Attention(score_mode="concat")([x, x, L.Dense(3)(x)], use_causal_mask=True)
    for settings in [{}, {"dropout": 0.1, "use_bias": False, "value_dim": 1}]:
        attended = L.MultiHeadAttention(2, 2, **settings)(x, x, use_causal_mask=bool(settings))
        x = L.LayerNormalization()(L.Add()([x, attended]))
    crossed = L.MultiHeadAttention(1, 2, output_shape=2, dropout=0.1)(query=both, value=memory)
    # The order in which Keras makes these two calls decides whether the second sees the mask.
    pair = [L.MultiHeadAttention(1, 2)(past, past), L.Attention()([past, past])]
    return [scores, L.Add()(pair), x, L.LSTM(2)(x), crossed]


def nested(words):
    inner = L.Input((None, 3))
    block = keras.Model(inner, L.Dense(3)(L.BatchNormalization()(steps(L.GRU, 3)(inner))))
    chain = keras.Sequential([L.Input((None, 3)), L.Dense(3, trainable=False), L.Dense(3)])
    sentence = keras.Sequential([L.Input((4,)), L.Embedding(6, 3, mask_zero=True), L.GRU(3)])
    once = block(L.TimeDistributed(sentence)(words))
    return [chain(block(once)), once]


def cells(a):
    x = L.Masking()(a)
    stack = [L.GRUCell(2), L.LSTMCell(3), L.SimpleRNNCell(2)]
    y, *states = steps(L.RNN, stack, return_state=True, go_backwards=True)(x)
    both = L.Bidirectional(steps(L.RNN, L.LSTMCell(2)), merge_mode=None)(y)
    return [*both, states[0], *states[1], states[2]]


def conv_lstm(video):
    first = steps(L.ConvLSTM2D, 2, (3, 2), strides=(2, 1), padding="valid", return_state=True)
    y, h, c = first(video)
    y = steps(L.ConvLSTM2D, 2, 2, padding="same", go_backwards=True)(y, initial_state=[h, c])
    lines = L.TimeDistributed(L.Reshape((-1, 2)))(y)
    return [h, L.Bidirectional(L.ConvLSTM1D(2, 3, use_bias=False))(lines)]


def window(series):
    x = L.Normalization(name="scaler")(L.GaussianNoise(0.1)(series))
    x = L.Normalization(mean=[1, 2, 3], variance=[4, 5, 6], invert=True)(L.Rescaling(0.5, 1)(x))
    x = L.SpatialDropout1D(0.2)(steps(L.GRU, 3)(x))
    x = L.ELU(0.5)(L.PReLU(shared_axes=[1])(L.LeakyReLU(0.1)(x)))
    x = L.ReLU(max_value=0.5, negative_slope=0.2, threshold=0.1)(x)
    pooled = L.AveragePooling1D(3, strides=2, padding="same")(L.MaxPooling1D(2, strides=1)(x))
    sliced = (1.0 - x[:, ::-2, 1:]) * 2.0
    return [L.Dense(2)(L.Flatten()(pooled)), L.GlobalMaxPooling1D()(x) + x[:, -1], sliced]


def unmasked(a):
    """Keras 2 takes mask=None as an order, and Keras 3 as a default."""
    return L.GRU(2)(L.Masking()(a), mask=None)


def wide_strides(a):
    """The windows leave gaps, and how far the first is shifted depends on the length."""
    wide = L.Conv1D(2, 3, strides=6, padding="same")
    return [wide(a[:, start:]) for start in range(7)]


def stateful():
    start = L.Input(batch_shape=(4, 3, 3))
    y = L.Dense(2)(L.LSTM(2, stateful=True)(steps(L.GRU, 2, stateful=True)(start)))
    model = keras.Model(start, y)
    randomize(model)
    chunks = [noise(3, 3) for _ in range(3)]
    save("stateful", "keras", model, chunks, [model.predict(x, verbose=0) for x in chunks])


def shared_between_models(a):
    shared, inner = L.Dense(3, name="shared"), L.Input((None, 3))
    return keras.Model(inner, L.GRU(2)(shared(inner)))(shared(a))


def names():
    """TensorFlow saves such names but cannot run them, so the answers come from a twin."""

    def named(outer, first, second):
        inner = keras.Sequential([L.Dense(3, name=first), L.Dense(3, name=second)], name=outer)
        return keras.Sequential([L.Input((3,)), inner])

    model, twin = named("chaîne", "输入", "输出"), named("chain", "first", "second")
    randomize(twin)
    model.set_weights(twin.get_weights())
    x = noise(3)
    save("names", "h5", model, [x], twin.predict(x, verbose=0))


def bfloat16():
    model = keras.Sequential([L.Input((3,)), L.Dense(2, dtype="bfloat16")])
    kernel, bias = np.arange(6).reshape(3, 2) / 4, np.array([0.5, -2])
    model.set_weights([kernel, bias])
    save("bfloat16", "keras", model, [np.eye(3, dtype="float32")])


FOLDER.mkdir(parents=True, exist_ok=True)
BOTH = "h5" if STANDALONE else "h5 keras"
ONE = "keras" if KERAS_3 else "h5"
if SAVER != "theano":
    graph(ONE, *TOKENS)(translator)
if SAVER != "tensorflow":
    graph(ONE, noise(9, 5, 2))(recogniser)
if not STANDALONE:
    graph("keras", *PADDED)(merges)
    graph(BOTH, *PADDED)(attention)
    graph(BOTH, RANDOM.randint(0, 6, size=(4, 3, 4)))(nested)
    graph(ONE, PADDED[0])(cells)
    graph(ONE, noise(3, 5, 4, 2))(conv_lstm)
    graph(ONE, noise(6, 3), fixed=True)(window)
    graph(ONE, PADDED[0])(unmasked)
if KERAS_3:
    graph("keras", noise(6, 3))(shared_between_models)
    graph("keras", noise(13, 3))(wide_strides)
    stateful()
    names()
    bfloat16()
