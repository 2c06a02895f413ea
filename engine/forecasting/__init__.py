"""From a grid to a forecast: inputs, training, blending, intervals, backtests and estimates. Keeps no state.

The constants here were judged together, on the data before each benchmark's test period, and none is known to be the
best. After changing one, run `python -m tests.benchmarks.accuracy FOLDER --before-test`.
"""
