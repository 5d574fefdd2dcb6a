#!/usr/bin/env python3
"""Time mirror-audit, and print Markdown tables. Needs Linux or macOS, and a quiet machine.

    repos    whole repositories, beside the floor and the peers that are on PATH
    edits    one test file, `--since` with one changed file, and `hook`, in a scratch git copy
    scaling  generated projects at two sizes, one ten times the other

Build first: cargo build --release --bins --example floor
The commands of a table take turns after a warm-up, and each figure is the median of its runs.
Peak memory cannot read lower than that of this script, from which the commands are started.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import synthetic

Json = dict[str, Any]

BENCHES = Path(__file__).resolve().parents[1]
RELEASE = BENCHES.parent / "target/release"

PEERS = {
    "python": [
        ["zorilla", "check"],
        ["vacuous", "check"],
        ["ruff", "check", "--isolated", "--no-cache", "--select=PT,B,F631", "--statistics"],
    ],
    "typescript": [["oxlint", "--jest-plugin", "--vitest-plugin", "--silent"]],
}
NEW_TEST = {
    "python": "\n\ndef test_new():\n    assert True\n",
    "typescript": '\ntest("new", () => {\n  expect(true).toBe(true)\n})\n',
    "rust": "\n#[test]\nfn new() {\n    assert!(true);\n}\n",
}


class Job(NamedTuple):
    name: str
    folder: Path
    command: list[str]
    stdin: str = ""
    # Any other exit is a failure, whose time would mean nothing.
    exits: tuple[int, ...] = (0, 1)


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float

    def cells(self) -> str:
        return f"{self.cpu:.3f} | {self.wall:.3f} | {self.megabytes:.0f}"


def measure(job: Job) -> Cost:
    with tempfile.TemporaryFile("w+") as stdin, tempfile.TemporaryFile() as stderr:
        stdin.write(job.stdin)
        stdin.seek(0)
        started = time.perf_counter()
        process = subprocess.Popen(
            job.command, cwd=job.folder, stdin=stdin, stdout=subprocess.DEVNULL, stderr=stderr
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in job.exits:
            stderr.seek(0)
            cause = stderr.read().decode(errors="replace")[-500:]
            sys.exit(f"{' '.join(job.command)}: exit {process.returncode}: {cause}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(usage.ru_utime + usage.ru_stime, wall, peak_bytes / 1e6)


def compare(jobs: list[Job], runs: int) -> list[Cost]:
    _warm_up, *rounds = ([measure(job) for job in jobs] for _ in range(runs + 1))
    return [Cost(*map(median, zip(*costs))) for costs in zip(*rounds)]


def heading(labels: list[str], ratios: list[str]) -> None:
    figures = ["CPU s", "wall s", "peak MB", *ratios]
    print(f"\n| {' | '.join(labels + figures)} |")
    print("|" + "---|" * len(labels) + "--:|" * len(figures))


def checkouts(options: argparse.Namespace) -> Iterator[tuple[Json, Path]]:
    for repo in map(json.loads, options.repos.read_bytes().splitlines()):
        if repo.get("use") == "speed" and options.language in (None, repo["language"]):
            folder = options.checkouts / repo["repo"].replace("/", "+")
            if not folder.is_dir():
                sys.exit(f"check out {repo['repo']} at {repo['commit']} in {folder}")
            yield repo, folder


def audit(options: argparse.Namespace, tests: list[str], impl: list[str]) -> list[str]:
    return [str(options.binary.resolve()), *tests, *(f"--impl={path}" for path in impl)]


def median_test_file(job: Job) -> str:
    """The file in the middle, by number of tests."""
    command = [*job.command, "--format=json"]
    report = subprocess.run(command, cwd=job.folder, stdout=subprocess.PIPE, check=False).stdout
    by_size = Counter[str](test["path"] for test in json.loads(report)["tests"]).most_common()
    return by_size[len(by_size) // 2][0]


def repos(options: argparse.Namespace) -> None:
    heading(["repository", "tool"], ["CPU / floor", "wall / CPU"])
    for repo, folder in checkouts(options):
        floor = [str(options.floor.resolve()), *dict.fromkeys(repo["tests"] + repo["impl"])]
        jobs = [
            Job("floor", folder, floor, exits=(0,)),
            Job("mirror-audit", folder, audit(options, repo["tests"], repo["impl"])),
        ]
        for name, *arguments in PEERS.get(repo["language"], []):
            if program := shutil.which(name):
                jobs.append(Job(name, folder, [program, *arguments, *repo["tests"]]))
            else:
                print(f"{name} is not on PATH, so it is left out", file=sys.stderr)
        costs = compare(jobs, options.runs)
        for job, cost in zip(jobs, costs):
            ratios = f"{cost.cpu / costs[0].cpu:.2f} | {cost.wall / cost.cpu:.2f}"
            print(f"| {repo['repo']} | {job.name} | {cost.cells()} | {ratios} |", flush=True)


def commit_all(folder: Path) -> None:
    settings = [
        "user.name=bench",
        "user.email=bench@localhost",
        "commit.gpgsign=false",
        "gc.auto=0",
    ]
    git = ["git", *(word for setting in settings for word in ("-c", setting))]
    for step in (["init", "-q"], ["add", "-A"], ["commit", "-qnm", "Start"]):
        subprocess.run([*git, *step], cwd=folder, check=True)


def edits(options: argparse.Namespace) -> None:
    heading(["repository", "run"], ["CPU / whole", "wall / whole"])
    for repo, checkout in checkouts(options):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch).resolve() / checkout.name
            shutil.copytree(checkout, folder, symlinks=True, ignore=shutil.ignore_patterns(".git"))
            commit_all(folder)
            whole = Job("whole", folder, audit(options, repo["tests"], repo["impl"]))
            # Read in another process: a command inherits the peak memory of this one.
            with ProcessPoolExecutor(1) as reader:
                path = reader.submit(median_test_file, whole).result()
            with (folder / path).open("a") as file:
                file.write(NEW_TEST[repo["language"]])
            event = {
                "hook_event_name": "PostToolUse",
                "cwd": str(folder),
                "tool_name": "Edit",
                "tool_input": {"file_path": str(folder / path)},
            }
            # The last two must object to the new mirror, or they did not do the work.
            jobs = [
                whole,
                Job(f"the median file, `{path}`", folder, audit(options, [path], repo["impl"])),
                Job("`--since HEAD`", folder, [*whole.command, "--since=HEAD"], exits=(1,)),
                Job("`hook`", folder, audit(options, ["hook"], []), json.dumps(event), (2,)),
            ]
            costs = compare(jobs, options.runs)
        for job, cost in zip(jobs, costs):
            ratios = f"{cost.cpu / costs[0].cpu:.3f} | {cost.wall / costs[0].wall:.3f}"
            print(f"| {repo['repo']} | {job.name} | {cost.cells()} | {ratios} |", flush=True)


def scaling(options: argparse.Namespace) -> None:
    heading(["language", "files x tests"], ["CPU growth", "wall growth", "memory growth"])
    for language in [options.language] if options.language else synthetic.TEMPLATES:
        for sizes in ([(1, 8)], [(300, 20), (3000, 20)], [(1, 2000), (1, 20_000)]):
            with tempfile.TemporaryDirectory() as scratch:
                jobs = []
                for files, tests in sizes:
                    name = f"{files} x {tests}"
                    synthetic.write_project(Path(scratch, name), language, files, tests)
                    # A file that was refused would be quick, and --strict makes that exit 2.
                    command = [*audit(options, ["tests"], ["src"]), "--strict"]
                    jobs.append(Job(name, Path(scratch, name), command))
                costs = compare(jobs, options.runs)
            for job, cost in zip(jobs, costs):
                growth = " | ".join(f"{big / small:.1f}" for big, small in zip(cost, costs[0]))
                print(f"| {language} | {job.name} | {cost.cells()} | {growth} |", flush=True)


PARTS = {"repos": repos, "edits": edits, "scaling": scaling}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("checkouts", nargs="?", type=Path, help="holds OWNER+NAME; `scaling` needs none")
    add("--only", choices=PARTS, action="append", help="run this part; repeatable")
    add("--language", choices=synthetic.TEMPLATES, help="run only this language")
    add("--runs", metavar="N", type=int, default=5, help="timed runs of each command (default 5)")
    add("--repos", metavar="FILE", type=Path, default=BENCHES / "accuracy/repos.jsonl")
    add("--binary", metavar="FILE", type=Path, default=RELEASE / "mirror-audit")
    add("--floor", metavar="FILE", type=Path, default=RELEASE / "examples/floor")
    options = parser.parse_args()
    parts = options.only or list(PARTS)
    if options.runs < 1:
        parser.error("--runs takes a positive number")
    if options.checkouts is None and parts != ["scaling"]:
        parser.error("give the folder of checkouts, or --only scaling")
    for program in [options.binary] + [options.floor] * ("repos" in parts):
        if not program.is_file():
            parser.error(f"no {program}: run `cargo build --release --bins --example floor`")
    for part in parts:
        PARTS[part](options)


if __name__ == "__main__":
    main()
