"""Collects TensorFlow in place of the usual hook, which takes every module and tool whether it is imported or not."""

from pathlib import Path

from PyInstaller.utils.hooks import collect_dynamic_libs

_NEVER_LOADED = {"stablehlo_extension", "_xla_ops"}

# Some are opened by their path, as libraries of operations.
binaries = [
    (source, folder)
    for source, folder in collect_dynamic_libs("tensorflow", search_patterns=["*.so", "*.pyd", "*.dll"])
    if Path(source).stem not in _NEVER_LOADED
]
hiddenimports = [
    "keras.src.backend.tensorflow",
    "ml_dtypes",
    # TensorFlow loads these by name while it is imported.
    "tensorflow.compiler.tf2tensorrt.ops.gen_trt_ops",
    "tensorflow.python.data.ops.shuffle_op",
]
# AutoGraph reads its own source to learn whether it can work, and warns if it cannot.
module_collection_mode = {"tensorflow.python.autograph": "py+pyz"}
