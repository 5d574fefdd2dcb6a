"""Runs commands in turn, and measures what each costs."""

from __future__ import annotations

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

Json = dict[str, Any]


class Job(NamedTuple):
    name: str
    folder: Path
    command: list[str]
    stdin: str = ""
    # Any other exit is a failure, whose time would mean nothing.
    exits: tuple[int, ...] = (0, 1)
    # Done before each run, and not timed.
    prepare: Callable[[], object] | None = None
    # It is first run once untimed, to fill its own cache or that of the disk.
    warms_up: bool = False


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float

    def cells(self) -> str:
        return f"{self.cpu:.3f} | {self.wall:.3f} | {self.megabytes:.0f}"


def measure(job: Job) -> Cost:
    if job.prepare:
        job.prepare()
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
    for job in jobs:
        if job.warms_up:
            measure(job)
    rounds = [[measure(job) for job in jobs] for _ in range(runs)]
    return [Cost(*map(median, zip(*costs))) for costs in zip(*rounds)]


def heading(labels: list[str], ratios: list[str]) -> None:
    figures = ["CPU s", "wall s", "peak MB", *ratios]
    print(f"\n| {' | '.join(labels + figures)} |")
    print("|" + "---|" * len(labels) + "--:|" * len(figures))


def checkouts(options: argparse.Namespace, use: str | None = None) -> Iterator[tuple[Json, Path]]:
    for repo in map(json.loads, options.repos.read_bytes().splitlines()):
        if use in (None, repo.get("use")) and options.language in (None, repo["language"]):
            folder = options.checkouts / repo["repo"].replace("/", "+")
            if not folder.is_dir():
                sys.exit(f"check out {repo['repo']} at {repo['commit']} in {folder}")
            yield repo, folder


def audit(options: argparse.Namespace, tests: list[str], impl: list[str]) -> list[str]:
    return [str(options.binary.resolve()), *tests, *(f"--impl={path}" for path in impl)]


def copy(checkout: Path, scratch: str) -> Path:
    folder = Path(scratch).resolve() / checkout.name
    shutil.copytree(checkout, folder, symlinks=True, ignore=shutil.ignore_patterns(".git"))
    return folder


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
