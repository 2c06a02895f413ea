"""A formula is plain arithmetic on tags, and nothing else."""

from dataclasses import replace

import numpy as np
import pytest

from engine.cleaning.derived.arithmetic import Bounded
from engine.cleaning.derived.formulas import evaluate_formula, read_formula
from engine.cleaning.derived.wording import describe_derivation
from engine.domain.errors import ClearwellError
from engine.domain.measurements.readings import Qualifier
from engine.domain.measurements.tags import Formula, Tag
from engine.workflows.data.derived import derive_formula
from engine.workflows.data.flagging import flagged_readings
from engine.workflows.data.tags import save_tag
from engine.workflows.data.watches import list_tags

TAGS = {
    tag.name: tag
    for tag in (Tag("Inlet COD", "mg/L", id=1), Tag("NH3-N", "mg/L", id=2), Tag("总磷", "µg/L", id=3), Tag("2", id=4))
}
VALUES = {1: 400.0, 2: 25.0, 3: 9.0, 4: 7.0}


def find(name):
    if name not in TAGS:
        raise ClearwellError(f"no tag {name}")
    return TAGS[name]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Inlet COD/NH3-N", 16),
        ('100 × ([Inlet COD] − "NH3-N") ÷ Inlet COD', 93.75),
        ("-总磷^2 + 2*[2]", -67),
        ("MAX(sqrt(总磷), 1e-3) - log10(NH3-N * 04)", 1),
        ("NH3-N + 总磷 / 1000", 25.009),
    ],
)
def test_a_formula_reads_as_on_paper(text, expected):
    formula = read_formula(text, list(TAGS), find)
    parts = [Bounded.constant(VALUES[number], 1) for number in formula.tag_ids]
    assert evaluate_formula(formula, parts).value == pytest.approx([expected])


@pytest.mark.parametrize(
    "text",
    [
        *["", "1 + 1", "NH3-N +", "(NH3-N", "NH3-N 2", "NH3-N(2)", "min(NH3-N)", "NH3-N, 2", "NH3-N * 1e999"],
        *["NH3-N + 总磷", "NH3-N.real", "print(NH3-N)", "NH3-N if 1 else 2", "-" * 5000 + "NH3-N", "NH3-N * 1,5"],
    ],
    ids=lambda text: text[:20],
)
def test_anything_else_is_refused(text):
    with pytest.raises(ClearwellError):
        read_formula(text, list(TAGS), find)


@pytest.mark.parametrize("text", ["print(x0)", "x0.real", "x1", "'a' * x0", "[x0]", "-" * 5000 + "x0"], ids=len)
def test_a_stored_formula_is_checked_again(text):
    with pytest.raises(ClearwellError):
        evaluate_formula(Formula(text, (1,), ("",)), [Bounded.constant(1, 1)])


@pytest.mark.parametrize(
    "text", ["(x0 - x1) / (x1 + 1)", "abs(x0 - x1) ** 2", "min(x0, x1) * (1 - x0)", "1 / (x0 - x1)"]
)
def test_the_bounds_hold_whatever_the_non_detects_were(text):
    random, formula = np.random.default_rng(0), Formula(text, (1, 2), ("", ""))
    high = random.uniform(0.1, 3, (2, 500))
    low = high * (random.random((2, 500)) < 0.5)
    bounded = evaluate_formula(formula, [Bounded((a + b) / 2, a, b) for a, b in zip(low, high, strict=True)])
    true = evaluate_formula(formula, [Bounded(each, each, each) for each in random.uniform(low, high)]).value
    assert ((bounded.low <= true) & (true <= bounded.high)).all()


def test_a_ratio_carries_non_detects_and_follows_a_rename_and_a_change_of_unit(workspace, load):
    tags = load("Date,COD (mg/L),TN (mg/L)\n2025-03-03,400,40\n2025-03-04,<20,10\n2025-03-05,50,<1\n2025-03-06,9,0\n")
    ratio = derive_formula(workspace, "COD/TN", "COD / TN")
    readings = flagged_readings(workspace, ratio)
    assert readings["value"].tolist() == [10, 2, 50]
    assert readings["qualifier"].tolist() == [Qualifier.EXACT, Qualifier.BELOW, Qualifier.ABOVE]
    assert ratio.parameter == ""

    save_tag(workspace, replace(tags["TN"], name="Total N", unit="µg/L"))
    assert flagged_readings(workspace, ratio)["value"][0] == 10_000
    assert describe_derivation(ratio, {tag.id: tag for tag in list_tags(workspace)}).startswith("[COD] / [Total N]; ")
