"""Which tags bear on a target: the measures of relevance, and paper C's consensus over them."""

from engine.selection.inputs import choose_estimate_inputs, choose_inputs
from engine.selection.lags import Lag, find_lag
from engine.selection.ranking import rank_by

__all__ = ["Lag", "choose_estimate_inputs", "choose_inputs", "find_lag", "rank_by"]
