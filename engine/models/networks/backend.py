"""TensorFlow and Keras, loaded quietly and set up to repeat their results. Import them from here only."""

import os

from engine.domain.errors import ClearwellError
from engine.domain.language import tr

# These are read once, as the libraries load.
os.environ.update(
    KERAS_BACKEND="tensorflow",
    TF_CPP_MIN_LOG_LEVEL="3",
    # oneDNN announces itself whatever the log level, and its rounding depends on the processor.
    TF_ENABLE_ONEDNN_OPTS="0",
    # Matrices this small gain nothing from more threads, and the other core stays free for the window.
    TF_NUM_INTRAOP_THREADS="1",
    TF_NUM_INTEROP_THREADS="1",
)

try:
    import keras
    import tensorflow as tf
except (ImportError, OSError) as error:
    raise ClearwellError(
        tr(
            "This model is a neural network, and TensorFlow cannot be loaded on this computer. "
            "Choose another model, such as auto."
        )
    ) from error

tf.get_logger().setLevel("ERROR")

__all__ = ["keras", "tf"]
