"""Paper B's networks: five residual TCN blocks, one recurrent layer, then two dense ones, the second the output."""

from engine.models.networks.blocks import Tensor, layers, lstm, temporal_convolutions
from engine.models.networks.network import Network


class TcnLstm(Network):
    both_ways = False

    def summarise(self, window: Tensor) -> Tensor:
        patterns = temporal_convolutions(window, self.settings.get("filters", 32), self.settings.get("kernel", 7))
        summary = lstm(patterns, self.settings.get("units", 32), both_ways=self.both_ways)
        return layers.Dense(32, activation="relu")(summary)


class TcnBiLstm(TcnLstm):
    both_ways = True
