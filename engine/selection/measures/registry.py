"""Every measure of relevance, by the name of its column in a ranking."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.domain.language import translatable
from engine.domain.progress import Progress
from engine.selection.dataset import Dataset
from engine.selection.measures import (
    distance_correlation,
    impurity,
    maximal_information,
    mutual_information,
    permutation,
    shap_values,
)


@dataclass(frozen=True)
class Measure:
    title: str
    meaning: str
    score: Callable[[Dataset, Progress], dict[str, float]]
    votes: int = 0
    """Its weight in the overall rank. Paper C's four have a say, permutation the most."""
    unit: str = translatable("0 to 1")
    in_target_unit: bool = False
    slowness: int = 0
    """The slowest to load are scored last, so that a screen has something to show at once."""


MEASURES = {
    "dcc": Measure(
        translatable("DCC"),
        translatable("Distance correlation: 0 if unrelated, 1 for a straight line."),
        distance_correlation.score,
        slowness=2,
    ),
    "mic": Measure(
        translatable("MIC"),
        translatable("Maximal information coefficient: near 0 if unrelated, 1 for any curve without noise."),
        maximal_information.score,
        slowness=1,
    ),
    "mi": Measure(
        translatable("Information"),
        translatable("Mutual information: how much the tag alone tells."),
        mutual_information.score,
        votes=1,
        unit=translatable("nats"),
    ),
    "mdi": Measure(
        translatable("Impurity"),
        translatable("Mean decrease in impurity: the tag's share of what the trees learned."),
        impurity.score,
        votes=1,
    ),
    "permutation": Measure(
        translatable("Permutation"),
        translatable("How much the mean error on later data grows when the tag is shuffled."),
        permutation.score,
        votes=2,
        in_target_unit=True,
    ),
    "shap": Measure(
        translatable("SHAP"),
        translatable("How far the tag moves the trees' answer, on average."),
        shap_values.score,
        votes=1,
        in_target_unit=True,
    ),
}
