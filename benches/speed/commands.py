"""Times starting up, and each command beside a plain audit."""

from __future__ import annotations

import argparse
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import synthetic
from timing import Job, audit, checkouts, commit_all, compare, copy, heading

CARD = Path(__file__).resolve().parents[2] / "fixtures/cards/feed/feed.card.md"
FORMATS = ("json", "sarif", "github", "markdown", "gitlab", "junit", "html")
# One run is too short to time well.
STARTS = 21


def startup(options: argparse.Namespace) -> None:
    heading(["one test, cold", "binary"], ["CPU / earlier"])
    binaries = [it.resolve() for it in (options.earlier, options.binary) if it]
    for language in [options.language] if options.language else synthetic.TEMPLATES:
        with tempfile.TemporaryDirectory() as scratch:
            synthetic.write_project(Path(scratch), language, 1, 1)
            commit_all(Path(scratch))
            jobs = [Job(it.name, Path(scratch), [str(it), "--no-cache"]) for it in binaries]
            costs = compare(jobs, STARTS)
        for job, cost in zip(jobs, costs):
            ratio = f"{cost.cpu / costs[0].cpu:.2f}" if options.earlier else ""
            print(f"| {language} | {job.name} | {cost.cells()} | {ratio} |", flush=True)


def command_jobs(options: argparse.Namespace, folder: Path) -> list[Job]:
    """The audit first. Each is cold, and given the whole folder."""
    runs = [[], *([f"--format={it}"] for it in FORMATS)]
    runs += [["functions"], ["cases"], ["card", "check"], ["prove", "--dry-run"]]
    jobs = [
        Job(" ".join(words) or "audit", folder, audit(options, [*words, "--no-cache"], []))
        for words in runs
    ]
    # `init` has no --no-cache, and overwrites nothing.
    init = ["env", "MIRROR_AUDIT_NO_CACHE=1", *audit(options, ["init"], [])]
    undo = partial(forget_changes, folder)
    return [job._replace(prepare=undo) for job in [*jobs, Job("init", folder, init)]]


def forget_changes(folder: Path) -> None:
    subprocess.run(["git", "clean", "-qfd"], cwd=folder, check=True)


def commands(options: argparse.Namespace) -> None:
    heading(["repository", "command, cold"], ["CPU / audit"])
    known = {repo["repo"]: folder for repo, folder in checkouts(options)}
    for name in options.inputs:
        if name not in known:
            sys.exit(f"{name} is not among the repositories; correct --inputs")
        with tempfile.TemporaryDirectory() as scratch:
            folder = copy(known[name], scratch)
            shutil.copy(CARD, folder)
            commit_all(folder)
            jobs = command_jobs(options, folder)
            costs = compare(jobs, options.runs)
        for job, cost in zip(jobs, costs):
            ratio = cost.cpu / costs[0].cpu
            print(f"| {name} | `{job.name}` | {cost.cells()} | {ratio:.2f} |", flush=True)


def memory(options: argparse.Namespace) -> None:
    """The commands that read most. A checkout is only read."""
    heading(["repository", "command, cold"], [])
    sizes = {
        repo["repo"]: (source_bytes(folder), repo, folder) for repo, folder in checkouts(options)
    }
    for _, repo, folder in sorted(sizes.values(), key=lambda it: -it[0])[: options.largest]:
        for name in ("functions", "cases", "--format=html"):
            command = audit(options, [name, *repo["tests"], "--no-cache"], repo["impl"])
            [cost] = compare([Job(name, folder, command)], 1)
            print(f"| {repo['repo']} | `{name}` | {cost.cells()} |", flush=True)


def source_bytes(folder: Path) -> int:
    endings = (".py", ".ts", ".tsx", ".js", ".rs", ".go", ".java")
    return sum(it.lstat().st_size for it in folder.rglob("*") if it.suffix in endings)
