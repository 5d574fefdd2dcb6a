#!/usr/bin/env python3
"""Time mirror-audit, and print Markdown tables. Needs Linux or macOS, and a quiet machine.

    repos     large repositories, cold and again, beside the floor and the peers that are on PATH
    corpus    the same for every repository, with the median and the worst
    edits     the audit, `--since` and `hook` after one edit, in a scratch git copy
    monorepo  `--since` and `functions` in one package among large ones
    server    the language server's answer to an edit, and its memory
    startup   a project of one test, beside an earlier binary
    commands  each command and report format, on a small and a large repository
    memory    `functions`, `cases` and the HTML report on the largest repositories
    scaling   generated projects at two sizes, one ten times the other

Build first: cargo build --release --bins --example floor
The commands of a table take turns, and each figure is the median of its runs.
Peak memory cannot read lower than that of this script, from which the commands are started.
"""

from __future__ import annotations

import argparse
import shutil
import sys
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import median

import growth
import synthetic
from commands import commands, memory, startup
from edits import edits, monorepo, server
from timing import Job, Json, audit, checkouts, compare, heading

BENCHES = Path(__file__).resolve().parents[1]
RELEASE = BENCHES.parent / "target/release"

COLD = "mirror-audit, cold"
RERUN = "mirror-audit, rerun"
# A repository is large if parsing it takes this much CPU time.
LARGE_SECONDS = 0.5
INPUTS = ["pallets/click", "vuejs/core"]

RUFF = ["ruff", "check", "--isolated", "--select=PT,B,F631", "--statistics"]
PEERS = {
    "python": {
        "zorilla": ["zorilla", "check"],
        "vacuous": ["vacuous", "check"],
        "ruff, cold": [*RUFF, "--no-cache"],
        "ruff, rerun": [*RUFF, "--cache-dir={scratch}/ruff"],
    },
    "typescript": {"oxlint": ["oxlint", "--jest-plugin", "--vitest-plugin", "--silent"]},
}
SLOW_PEERS = ("zorilla", "vacuous")


def tools(options: argparse.Namespace, repo: Json, folder: Path, scratch: Path) -> list[Job]:
    """The floor first. `scratch` takes the caches."""
    floor = [str(options.floor.resolve()), *dict.fromkeys(repo["tests"] + repo["impl"])]
    command = audit(options, repo["tests"], repo["impl"])
    cached = [*command, f"--cache-dir={scratch / 'own'}"]
    empty_cache = partial(shutil.rmtree, scratch / "own", ignore_errors=True)
    jobs = [
        Job("floor", folder, floor, exits=(0,), warms_up=True),
        Job(COLD, folder, [*command, "--no-cache"]),
        Job("mirror-audit, filling its cache", folder, cached, prepare=empty_cache),
        Job(RERUN, folder, cached),
    ]
    for name, (program, *arguments) in PEERS.get(repo["language"], {}).items():
        arguments = [argument.format(scratch=scratch) for argument in arguments]
        if shutil.which(program):
            peer = [program, *arguments, *repo["tests"]]
            jobs.append(Job(name, folder, peer, warms_up=name.endswith("rerun")))
        else:
            print(f"{program} is not on PATH, so it is left out", file=sys.stderr)
    return jobs


def repos(options: argparse.Namespace) -> None:
    heading(["repository", "tool"], ["CPU / floor", "wall / CPU"])
    for repo, folder in checkouts(options, "speed"):
        with tempfile.TemporaryDirectory() as scratch:
            jobs = tools(options, repo, folder, Path(scratch))
            costs = compare(jobs, options.runs)
        for job, cost in zip(jobs, costs):
            ratios = f"{cost.cpu / costs[0].cpu:.2f} | {cost.wall / cost.cpu:.2f}"
            print(f"| {repo['repo']} | {job.name} | {cost.cells()} | {ratios} |", flush=True)


def corpus(options: argparse.Namespace) -> None:
    heading(["repository, cold"], ["floor CPU s", "CPU / floor", "rerun / floor"])
    ratios = defaultdict[str, dict[str, float]](dict)
    peaks = defaultdict[str, list[float]](list)
    for repo, folder in checkouts(options):
        with tempfile.TemporaryDirectory() as scratch:
            jobs = tools(options, repo, folder, Path(scratch))
            jobs = [job for job in jobs if job.name not in SLOW_PEERS]
            costs = dict(zip((job.name for job in jobs), compare(jobs, options.runs)))
        name, floor = repo["repo"], costs.pop("floor").cpu
        if floor >= LARGE_SECONDS:
            costs[f"{RERUN} of a large repository"] = costs[RERUN]
        for tool, cost in costs.items():
            ratios[tool][name] = cost.cpu / floor
            peaks[tool].append(cost.megabytes)
        figures = f"{floor:.3f} | {ratios[COLD][name]:.2f} | {ratios[RERUN][name]:.2f}"
        print(f"| {name} | {costs[COLD].cells()} | {figures} |", flush=True)

    print("\n| tool | repositories | median CPU / floor | worst | highest peak MB |")
    print("|---|--:|--:|---|--:|")
    for tool, each in ratios.items():
        worst, name = max(zip(each.values(), each))
        figures = f"{median(each.values()):.2f} | {worst:.2f} ({name}) | {max(peaks[tool]):.0f}"
        print(f"| {tool} | {len(each)} | {figures} |")


def scaling(options: argparse.Namespace) -> None:
    heading(["language", "files x tests"], ["CPU growth", "wall growth", "memory growth"])
    for language in [options.language] if options.language else synthetic.TEMPLATES:
        for sizes in ([(300, 20), (3000, 20)], [(1, 2000), (1, 20_000)]):
            with tempfile.TemporaryDirectory() as scratch:
                jobs = []
                for files, tests in sizes:
                    name = f"{files} x {tests}"
                    synthetic.write_project(Path(scratch, name), language, files, tests)
                    # A file that was refused would be quick, and --strict makes that exit 2.
                    command = [*audit(options, ["tests"], ["src"]), "--strict", "--no-cache"]
                    jobs.append(Job(name, Path(scratch, name), command))
                costs = compare(jobs, options.runs)
            for job, cost in zip(jobs, costs):
                factors = " | ".join(f"{big / small:.1f}" for big, small in zip(cost, costs[0]))
                print(f"| {language} | {job.name} | {cost.cells()} | {factors} |", flush=True)

    heading(["shape", "size"], ["CPU growth", "wall growth", "memory growth"])
    for name, shape in growth.SHAPES.items():
        with tempfile.TemporaryDirectory() as scratch:
            jobs = []
            for size in (shape.size, 10 * shape.size):
                shape.write(Path(scratch, str(size)), size)
                command = audit(options, [*shape.command, "--strict", "--no-cache"], [])
                jobs.append(Job(str(size), Path(scratch, str(size)), command))
            small, big = compare(jobs, options.runs)
        factors = " | ".join(f"{after / before:.1f}" for before, after in zip(small, big))
        print(f"| {name} | {jobs[1].name} | {big.cells()} | {factors} |", flush=True)


PARTS = {
    part.__name__: part
    for part in (repos, corpus, edits, monorepo, server, startup, commands, memory, scaling)
}
GENERATED = {"startup", "scaling"}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add(
        "checkouts",
        nargs="?",
        type=Path,
        help="holds OWNER+NAME; `startup` and `scaling` need none",
    )
    add("--only", choices=PARTS, action="append", help="run this part; repeatable")
    add("--language", choices=synthetic.TEMPLATES, help="run only this language")
    add("--runs", metavar="N", type=int, default=5, help="timed runs of each command (default 5)")
    add("--edits", metavar="N", type=int, default=1000, help="sent to the server (default 1000)")
    add("--quick", action="store_true", help="one run of each, 100 edits, and no `repos`")
    add("--inputs", metavar="REPO", nargs="+", default=INPUTS, help="for `commands`")
    add("--largest", metavar="N", type=int, default=3, help="for `memory` (default 3)")
    add("--earlier", metavar="FILE", type=Path, help="a binary to compare `startup` with")
    add("--repos", metavar="FILE", type=Path, default=BENCHES / "accuracy/repos.jsonl")
    add("--binary", metavar="FILE", type=Path, default=RELEASE / "mirror-audit")
    add("--floor", metavar="FILE", type=Path, default=RELEASE / "examples/floor")
    options = parser.parse_args()
    parts = options.only or [it for it in PARTS if it != "repos" or not options.quick]
    if options.quick:
        options.runs, options.edits = 1, 100
    if options.runs < 1:
        parser.error("--runs takes a positive number")
    if options.edits < 10:
        parser.error("--edits takes 10 or more")
    if options.checkouts is None and not GENERATED.issuperset(parts):
        parser.error("give the folder of checkouts, or --only startup or scaling")
    for program in [options.binary] + [options.floor] * ("repos" in parts or "corpus" in parts):
        if not program.is_file():
            parser.error(f"no {program}: run `cargo build --release --bins --example floor`")
    for part in parts:
        PARTS[part](options)


if __name__ == "__main__":
    main()
