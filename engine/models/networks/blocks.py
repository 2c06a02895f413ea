"""The layers that the networks share. A sequence is (origins, rows, channels), oldest row first."""

from typing import Any

from engine.models.networks.backend import keras

Tensor = Any
layers = keras.layers

TCN_DILATIONS = (1, 2, 4, 8, 16)  # of paper B's five residual blocks
# An unrolled recurrent layer runs in two thirds of the time, but each row adds to the wait before it starts.
_MOST_UNROLLED = 12  # rows


def lstm(sequence: Tensor, units: float, *, both_ways: bool = False, keep_rows: bool = False) -> Tensor:
    layer = layers.LSTM(round(units), return_sequences=keep_rows, unroll=sequence.shape[1] <= _MOST_UNROLLED)
    return (layers.Bidirectional(layer) if both_ways else layer)(sequence)


def gru(sequence: Tensor, units: float) -> Tensor:
    return layers.GRU(round(units), return_sequences=True, unroll=sequence.shape[1] <= _MOST_UNROLLED)(sequence)


def convolve_and_pool(sequence: Tensor, filters: float, kernel: float) -> Tensor:
    """Find local patterns by a convolution, and pool them to half the rows."""
    patterns = _causal_convolution(sequence, filters, kernel)
    return layers.MaxPooling1D(2, padding="same")(patterns)


def temporal_convolutions(sequence: Tensor, filters: float, kernel: float) -> Tensor:
    """Apply a TCN: residual blocks of two causal convolutions, each reaching twice as far back as the last."""
    shortcut = layers.Dense(round(filters))(sequence)
    for dilation in TCN_DILATIONS:
        for _ in range(2):
            sequence = _causal_convolution(sequence, filters, kernel, dilation)
        sequence = shortcut = keras.ops.relu(sequence + shortcut)
    return sequence


def attention(sequence: Tensor) -> Tensor:
    """Apply additive attention: take the rows' mean, weighted by a learnt score of each row against the newest."""
    width = sequence.shape[-1]
    query = layers.Dense(width, use_bias=False)(sequence[:, -1:])
    scores = layers.Dense(1, use_bias=False)(keras.ops.tanh(layers.Dense(width)(sequence) + query))
    return keras.ops.sum(keras.ops.softmax(scores, axis=1) * sequence, axis=1)


def _causal_convolution(sequence: Tensor, filters: float, kernel: float, dilation: int = 1) -> Tensor:
    # Taps that reach past the window's start would only ever multiply padding.
    taps = min(round(kernel), (sequence.shape[1] - 1) // dilation + 1)
    return layers.Conv1D(
        round(filters), taps, padding="causal", dilation_rate=dilation if taps > 1 else 1, activation="relu"
    )(sequence)


def correction(summary: Tensor, table: Tensor, by_step: Tensor, units: int = 32) -> Tensor:
    """Return what the columns beside the window add at each step, by a linear part and one small hidden layer."""
    steps = by_step.shape[1]
    context = layers.Dense(units, use_bias=False)(keras.ops.concatenate([summary, table], axis=1))
    by_step_hidden = layers.EinsumDense("osc,cu->osu", (steps, units), bias_axes="su")(by_step)
    hidden = keras.ops.relu(context[:, None] + by_step_hidden)
    both = keras.ops.concatenate([hidden, by_step], axis=2)
    shared = layers.Dense(1, kernel_initializer="zeros", use_bias=False)(both)[:, :, 0]
    own = layers.EinsumDense("osc,sc->os", (steps,), kernel_initializer="zeros")(both)
    return shared + own + layers.Dense(steps, kernel_initializer="zeros", use_bias=False)(table)
