"""One cause is one alarm: faults that began together on several tags are told as one."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace

import pandas as pd

from engine.domain.watching.alarms import Cause, Condition

_TOGETHER = pd.Timedelta(hours=1)  # a judgement: faults that begin this close have one cause
_NAMES_SHOWN = 6


def group_faults(
    faults: Iterable[Condition], silenced_by: Callable[[Condition], str], leaders: Collection[int] = ()
) -> list[Condition]:
    """Join tags' faults of one cause and time. The tags in `leaders` have an alarm to carry on.

    Only those that are `silenced_by` the same thing, or by nothing, are joined, so that no shelf hides another tag.
    """
    groups: dict[tuple[Cause, str], list[list[Condition]]] = defaultdict(list)
    for fault in sorted(faults, key=lambda fault: fault.started):
        alike = groups[fault.cause, silenced_by(fault)]
        if alike and fault.started - alike[-1][0].started <= _tolerance(alike[-1][0]):
            alike[-1].append(fault)
        else:
            alike.append([fault])
    return [_joined(group, leaders) for alike in groups.values() for group in alike]


def as_one_fault(spells: Sequence[Condition]) -> Condition:
    """Tell of one tag's ended faults, which one check found, under the cause of the longest."""
    ends = [spell.ended or spell.started for spell in spells]
    longest, _ = max(zip(spells, ends, strict=True), key=lambda pair: pair[1] - pair[0].started)
    return replace(longest, started=min(each.started for each in spells), ended=max(ends), occasions=len(spells))


def _tolerance(first: Condition) -> pd.Timedelta:
    """Give how much later a fault of the same cause may begin. A tag was last read up to a step before it stopped."""
    return max(_TOGETHER, min(first.usual_gap or _TOGETHER, 24 * _TOGETHER))


def _joined(group: Sequence[Condition], leaders: Collection[int]) -> Condition:
    first, *others = ordered = sorted(group, key=lambda fault: (fault.tag_id not in leaders, fault.tag_id))
    names = ", ".join(fault.subject for fault in ordered[:_NAMES_SHOWN]) + (", …" if len(group) > _NAMES_SHOWN else "")
    ended = max((fault.ended for fault in group if fault.ended), default=None)
    return replace(first, subject=names, ended=ended, other_tag_ids=tuple(fault.tag_id for fault in others))
