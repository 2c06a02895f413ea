"""From a grid to a forecast: inputs, training, blending, intervals, backtests and estimates. Keeps no state."""
