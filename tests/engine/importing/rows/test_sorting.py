import numpy as np
import pytest

from engine.importing.rows.sorting import sort_rows


@pytest.mark.parametrize("seed", range(30))
def test_usable_rows_come_group_by_group_in_order_of_time(seed):
    chance = np.random.default_rng(seed)
    size = chance.choice([0, 1, 50, 1000])
    time, groups = chance.integers(0, 200, size), chance.integers(0, chance.choice([1, 3, 300]), size)
    usable = chance.random(size) < chance.choice([0.8, 1])
    if chance.random() < 0.4:
        time, groups = np.sort(time), np.sort(groups)

    order = sort_rows(time, usable, groups)

    expected = sorted(np.flatnonzero(usable), key=lambda row: (groups[row], time[row]))
    assert order.of(np.arange(size)).tolist() == expected
    assert order.time.tolist() == time[expected].tolist()
    assert [set(order.of(groups)[part]) for part in order.series] == [{group} for group in sorted(set(groups[usable]))]
