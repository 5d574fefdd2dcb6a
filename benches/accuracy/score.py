#!/usr/bin/env python3
"""Score the mirror verdict against model-labelled tests of real repositories.

Prints Markdown tables: each repository's ratio, then for each language the share of labelled tests
that were found. Over the labels marked `sure`, it gives precision, recall, the hollow verdicts that
a maintainer would accept, and the mirrors worth fixing that are hollow. Each disagreement goes to
standard error.
"""

from __future__ import annotations

import sys
from collections import Counter, defaultdict
from pathlib import Path

import corpus
from corpus import Json


def labelled_test(label: Json, tests: list[Json]) -> Json | None:
    """The innermost test around the label's line, if it was scored."""
    around = [
        test
        for test in tests
        if test["path"] == label["file"] and test["line"] <= label["line"] <= test["end_line"]
    ]
    test = max(around, key=lambda test: test["line"], default=None)
    return test if test and test["status"] == "scored" else None


def tally(label: Json, test: Json | None) -> Counter[str]:
    mirror = label["sure"] and len(label["flags"]) >= 2
    accused = label["sure"] and test is not None and test["mirror"]
    maintainer = label.get("maintainer") if label["sure"] else None
    hollow = maintainer is not None and test is not None and test["kind"] == "hollow"
    place = f"{label['repo']}/{label['file']}:{label['line']}"
    if test is None:
        print(f"{place}: not found", file=sys.stderr)
    elif mirror != accused:
        fault = f"missed {label['reason']}" if mirror else f"false {corpus.reason(test)}"
        print(f"{place}: {fault}: {label['why']}", file=sys.stderr)
    return Counter(
        labelled=1,
        found=int(test is not None),
        mirrors=int(mirror),
        accused=int(accused),
        hits=int(mirror and accused),
        hollow=int(hollow),
        accepted=int(hollow and maintainer != "deliberate"),
        worth_fixing=int(maintainer == "fix"),
        blocked=int(hollow and maintainer == "fix"),
    )


def share(part: int, whole: int) -> str:
    return f"{part / whole:.1%} ({part}/{whole})" if whole else "-"


def main() -> None:
    parser = corpus.parser(__doc__)
    parser.add_argument(
        "--labels", metavar="FILE", type=Path, default=corpus.HERE / "labels.jsonl", help="others"
    )
    options = parser.parse_args()
    labels = corpus.read_rows(options.labels)

    lines = ["| repository | language | origin | mirror-ratio |", "|---|---|---|--:|"]
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for repo, report in corpus.audits(options):
        ratio = share(report["summary"]["mirrors"], report["summary"]["tests"])
        lines.append(
            f"| {repo['repo']} | {repo['language']} | {repo.get('origin', '-')} | {ratio} |"
        )
        for label in labels:
            if label["repo"] == repo["repo"]:
                counts[repo["language"]] += tally(label, labelled_test(label, report["tests"]))

    lines += ["", "| language | found | precision | recall | accepted | blocked |"]
    lines.append("|---|--:|--:|--:|--:|--:|")
    counts["all"] = sum(counts.values(), Counter[str]())
    for language, count in counts.items():
        found = share(count["found"], count["labelled"])
        precision = share(count["hits"], count["accused"])
        recall = share(count["hits"], count["mirrors"])
        accepted = share(count["accepted"], count["hollow"])
        blocked = share(count["blocked"], count["worth_fixing"])
        lines.append(f"| {language} | {found} | {precision} | {recall} | {accepted} | {blocked} |")
    print("\n".join(lines))


if __name__ == "__main__":
    main()
