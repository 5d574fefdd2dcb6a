#!/usr/bin/env python3
"""Draw the product's own verdicts at random, to be read blind.

Writes a worksheet that names tests and gives no verdict, and a key with the same `id`s. The draw
takes turns among the repositories, and within each among the reasons, so a rare reason weighs more
in the sample than it does in a suite.
"""

from __future__ import annotations

import json
import random
import sys
from collections import defaultdict
from collections.abc import Iterable
from itertools import zip_longest
from pathlib import Path

import corpus
from corpus import Json

BLIND_FIELDS = ("id", "language", "repo", "path", "line", "name")


def in_turns(piles: Iterable[list[Json]], chance: random.Random) -> list[Json]:
    """One from each pile, then one more from each, until all are used up."""
    order = list(piles)
    chance.shuffle(order)
    return [test for turn in zip_longest(*order) for test in turn if test is not None]


def grouped(tests: list[Json], field: str) -> list[list[Json]]:
    groups = defaultdict(list)
    for test in tests:
        groups[test[field]].append(test)
    return list(groups.values())


def draw(tests: list[Json], count: int, chance: random.Random) -> list[Json]:
    repos = grouped(chance.sample(tests, len(tests)), "repo")
    piles = [in_turns(grouped(repo, "reason"), chance) for repo in repos]
    return in_turns(piles, chance)[:count]


def write_rows(file: Path, rows: Iterable[Json]) -> None:
    file.write_text("".join(json.dumps(row) + "\n" for row in rows))


def main() -> None:
    parser = corpus.parser(__doc__)
    add = parser.add_argument
    add("--seed", type=int, required=True, help="the same seed and verdicts give the same draw")
    add("--mirrors", metavar="N", type=int, default=60, help="for each language (default 60)")
    add("--others", metavar="N", type=int, default=20, help="non-mirrors to mix in (default 20)")
    add("--kind", choices=["hollow", "smoke", "pin"], help="draw only mirrors of this kind")
    add("--worksheet", metavar="FILE", type=Path, required=True, help="for the reader")
    add("--key", metavar="FILE", type=Path, required=True, help="to be kept from the reader")
    add(
        "--exclude",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help="an earlier worksheet, whose tests are not drawn again; repeatable",
    )
    options = parser.parse_args()
    earlier = [row for file in options.exclude for row in corpus.read_rows(file)]
    seen = {(row["repo"], row["path"], row["line"]) for row in earlier}

    tests = [
        {**test, "repo": repo["repo"], "reason": corpus.reason(test)}
        for repo, report in corpus.audits(options)
        for test in report["tests"]
        if test["status"] == "scored" and (repo["repo"], test["path"], test["line"]) not in seen
    ]
    key: list[Json] = []
    for pool in grouped(tests, "language"):
        language = pool[0]["language"]
        chance = random.Random(f"{options.seed} {language}")
        wanted = [it for it in pool if it["mirror"] and options.kind in (None, it["kind"])]
        mirrors = draw(wanted, options.mirrors, chance)
        others = draw([it for it in pool if not it["mirror"]], options.others, chance)
        print(f"{language}: {len(mirrors)} mirrors, {len(others)} others", file=sys.stderr)
        # In path order, a test's position says nothing about its verdict.
        drawn = sorted(mirrors + others, key=lambda it: (it["repo"], it["path"], it["line"]))
        key += [{**test, "id": f"{language}-{number}"} for number, test in enumerate(drawn, 1)]
    write_rows(options.worksheet, ({field: row[field] for field in BLIND_FIELDS} for row in key))
    write_rows(options.key, key)


if __name__ == "__main__":
    main()
