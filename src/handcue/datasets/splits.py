"""Train, validation and test splits that do not flatter."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from handcue.datasets.example import Example
from handcue.errors import DatasetError, UsageError

_SHARE = 0.15
_MOST_FOR_VALIDATION = 3000


@dataclass
class Splits:
    """``notes`` say how the set was split, and what was found in more than one split."""

    train: list[Example]
    val: list[Example]
    test: list[Example]
    notes: list[str]


def with_people(examples: Sequence[Example], pattern: str) -> list[Example]:
    """Read each example's person from its file's name: the pattern's first group, or else all that it matches."""
    try:
        search = re.compile(pattern).search
    except re.error as error:
        raise UsageError(f"the group pattern {pattern!r} is not a regular expression: {error}") from error
    named = []
    for example in examples:
        if not (match := search(example.path.name)):
            raise DatasetError(f"{example.path}: the name does not match the group pattern {pattern!r}")
        named.append(replace(example, person=match[1] if match.groups() else match[0]))
    return named


def split(examples: Sequence[Example], group: str | None = None, seed: int = 0) -> Splits:
    """Keep the splits that a set has, and take those that it lacks out of training, whole people at a time."""
    examples = with_people(examples, group) if group else examples
    parts = {name: [e for e in examples if (e.split or "train") == name] for name in ("train", "val", "test")}
    notes = _drop_leaks(parts)
    for name in ["val"] * (not parts["val"]) + ["test"] * (not parts["val"] and not parts["test"]):
        most = _MOST_FOR_VALIDATION if name == "val" else len(examples)
        wanted = min(_SHARE * len(examples), most)
        parts["train"], parts[name] = _carve(parts["train"], wanted, np.random.default_rng(seed))
        by = "by person" if any(e.person for e in parts[name]) else "at random, so one person may be on both sides"
        notes.append(f"{len(parts[name])} examples were set aside as {name}, {by}")
    if not parts["train"] or not parts["val"]:
        raise DatasetError("too few examples or people to split into training and validation")
    return Splits(parts["train"], parts["val"], parts["test"], notes)


def _drop_leaks(parts: dict[str, list[Example]]) -> list[str]:
    """Take out of each split the pictures and people that a later one has too."""
    notes = []
    for name, later in (("val", parts["test"]), ("train", parts["val"] + parts["test"])):
        twins, people = {e.digest: e for e in later}, {e.person for e in later} - {None}
        if copies := [e for e in parts[name] if e.digest in twins]:
            first = f"{copies[0].path} is {twins[copies[0].digest].path}"
            notes.append(f"{len(copies)} duplicates across splits were left out of {name}: {first}")
        if shared := sorted(str(person) for person in {e.person for e in parts[name]} & people):
            notes.append(f"{len(shared)} people in two splits were left out of {name}: {', '.join(shared[:5])}")
        parts[name] = [e for e in parts[name] if e.digest not in twins and e.person not in people]
    return notes


def _carve(examples: list[Example], wanted: float, rng: np.random.Generator) -> tuple[list[Example], list[Example]]:
    """Set aside about so many, evenly over the classes, and never the last of a class."""
    # Copies of a picture go with the first of them.
    owners: dict[int, object] = {}
    groups = defaultdict(list)
    for example in examples:
        groups[owners.setdefault(example.digest, example.person or example.digest)].append(example)
    totals, taken = Counter(e.labels[:1] for e in examples), Counter[tuple[str, ...]]()
    aside: list[Example] = []
    members = list(groups.values())
    for index in rng.permutation(len(members)):
        counts = Counter(e.labels[:1] for e in members[index])
        needed = sum(n for label, n in counts.items() if taken[label] < totals[label] * wanted / len(examples))
        if 2 * needed > len(members[index]) and all(taken[label] + n < totals[label] for label, n in counts.items()):
            taken += counts
            aside += members[index]
    chosen = set(aside)
    return [example for example in examples if example not in chosen], aside
