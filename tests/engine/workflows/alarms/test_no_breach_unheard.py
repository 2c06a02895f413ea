"""The promise itself: a true breach sounds, or falls while its limit is unknown and a fault sounds."""

import pytest

from tests.troubled_plant import TroubledPlant


@pytest.mark.parametrize("seed", [1, 2, 30])
def test_every_true_breach_is_heard_through_ordinary_troubles(tmp_path, seed):
    plant = TroubledPlant(tmp_path, seed)
    unheard, sounded = plant.run()
    assert len(plant.breaches) >= 9
    assert (unheard, plant.wrongly_ok) == ([], [])
    assert len(sounded) <= 2 * (len(plant.breaches) + plant.troubles.total() - plant.troubles["none"])


@pytest.mark.parametrize("seed", [0, 24])
def test_a_sound_compliant_plant_has_no_alarm(tmp_path, seed):
    assert TroubledPlant(tmp_path, seed, healthy=True).run() == ([], [])
