"""The layers of each network: paper A's five, and then paper B's three."""

from engine.models.networks.blocks import Tensor, attention, convolve_and_pool, gru, layers, lstm, temporal_convolutions
from engine.models.networks.network import Network


class _Recurrent(Network):
    @property
    def _units(self) -> float:
        return self.settings.get("units", 64)

    def _two_layers(self, sequence: Tensor, *, both_ways: bool = False, keep_rows: bool = False) -> Tensor:
        first = lstm(sequence, self._units, both_ways=both_ways, keep_rows=True)
        return lstm(first, 16, both_ways=both_ways, keep_rows=keep_rows)

    def _patterns(self, window: Tensor) -> Tensor:
        return convolve_and_pool(window, self.settings.get("filters", 32), self.settings.get("kernel", 3))


class Lstm(_Recurrent):
    def summarise(self, window: Tensor) -> Tensor:
        return self._two_layers(window)


class BiLstm(_Recurrent):
    def summarise(self, window: Tensor) -> Tensor:
        return self._two_layers(window, both_ways=True)


class CnnLstm(_Recurrent):
    def summarise(self, window: Tensor) -> Tensor:
        return self._two_layers(self._patterns(window))


class AttentionLstm(_Recurrent):
    def summarise(self, window: Tensor) -> Tensor:
        return attention(self._two_layers(window, keep_rows=True))


class AtCBiLstm(_Recurrent):
    def summarise(self, window: Tensor) -> Tensor:
        return attention(lstm(self._patterns(window), self._units, both_ways=True, keep_rows=True))


class CnnGruAttention(_Recurrent):
    def summarise(self, window: Tensor) -> Tensor:
        return attention(gru(self._patterns(window), self._units))


class TcnLstm(Network):
    """Has five residual TCN blocks, one recurrent layer, then two dense ones, the second the output."""

    both_ways = False

    def summarise(self, window: Tensor) -> Tensor:
        patterns = temporal_convolutions(window, self.settings.get("filters", 32), self.settings.get("kernel", 7))
        summary = lstm(patterns, self.settings.get("units", 32), both_ways=self.both_ways)
        return layers.Dense(32, activation="relu")(summary)


class TcnBiLstm(TcnLstm):
    both_ways = True
