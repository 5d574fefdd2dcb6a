#!/usr/bin/env python3
"""Time `mirror-audit prove --since` beside a mutation tool, and print a Markdown table.

For each commit, each tool gets a fresh clone and the same number of jobs. cargo-mutants takes the
diff; mutmut and Stryker take the functions that changed. Both tools run the checkout's tests, so
its dependencies must be installed: for mutmut in that tool's own environment, for Stryker in the
`node_modules` that holds it, with its Vitest runner. For cargo-mutants, both get a copy of the
checkout's `target`, if it has one.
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
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

RELEASE = Path(__file__).resolve().parents[2] / "target/release"
# mutmut's exit codes for a mutant that survived, or that no test runs.
MUTMUT_MISSED = (0, 5, 33)


class Function(NamedTuple):
    path: str
    line: int
    end_line: int
    name: str


class Task(NamedTuple):
    folder: Path
    changed: list[Function]
    jobs: str
    environment: dict[str, str]

    def function_at(self, path: str, line: int) -> Function | None:
        around = (it for it in self.changed if it.path == path and it.line <= line <= it.end_line)
        return min(around, default=None)

    def timed(self, command: list[str | Path], exits: tuple[int, ...]) -> float:
        started = time.perf_counter()
        done = subprocess.run(
            command, cwd=self.folder, env=self.environment, capture_output=True, check=False
        )
        if done.returncode not in exits:
            cause = (done.stdout + done.stderr).decode(errors="replace")[-2000:]
            sys.exit(f"{command[0]}: exit {done.returncode}: {cause}")
        return time.perf_counter() - started

    def report(self, name: str) -> Any:
        return json.loads((self.folder / name).read_bytes())


class Result(NamedTuple):
    seconds: float
    # For each bug that was tried: its function, and whether it survived or no test reached it.
    bugs: list[tuple[Function | None, bool]]

    def missed(self) -> set[Function]:
        return {function for function, is_missed in self.bugs if function and is_missed}


def prove(program: Path, task: Task) -> Result:
    options = ["--since=HEAD~", "--no-cache", f"--jobs={task.jobs}", "--report=json=prove.json"]
    seconds = task.timed([program, "prove", *options], (0, 1))
    bugs = [
        (task.function_at(bug["path"], bug["line"]), bug["outcome"] in ("survived", "unreached"))
        for bug in task.report("prove.json")["bugs"]
        if bug["outcome"] != "not-run"
    ]
    return Result(seconds, bugs)


def cargo_mutants(program: Path, task: Task) -> Result:
    git(task.folder, "diff", "--output=change.diff", "HEAD~")
    # In place is its quickest way, which allows only one job.
    where = ["--in-place"] if task.jobs == "1" else ["--copy-target=true", f"--jobs={task.jobs}"]
    options = ["--in-diff=change.diff", *where]
    seconds = task.timed([program, "mutants", *options], (0, 2, 3))
    bugs = []
    for outcome in task.report("mutants.out/outcomes.json")["outcomes"]:
        if outcome["scenario"] != "Baseline":
            mutant = outcome["scenario"]["Mutant"]
            function = task.function_at(mutant["file"], mutant["span"]["start"]["line"])
            bugs.append((function, outcome["summary"] == "MissedMutant"))
    return Result(seconds, bugs)


def mutmut(program: Path, task: Task) -> Result:
    def prefix(function: Function) -> str:
        parts = function.name.split(".")
        own = f"x_{parts[0]}" if len(parts) == 1 else "ǁ".join(["x", *parts])
        return f"{Path(function.path).stem}.{own}__mutmut_"

    paths = sorted({it.path for it in task.changed})
    settings = {
        "source_paths": sorted({Path(it).parts[0] for it in paths}),
        "only_mutate": paths,
        "also_copy": ["pytest.ini", ".pytest.ini", "docs", "README.rst"],
        # `prove` turns coverage off too.
        "pytest_add_cli_args": ["--no-cov"],
    }
    with (task.folder / "pyproject.toml").open("a") as file:
        file.write("\n[tool.mutmut]\n")
        file.writelines(f"{name} = {json.dumps(value)}\n" for name, value in settings.items())
    names = [f"*{prefix(it)}*" for it in task.changed]
    seconds = task.timed([program, "run", f"--max-children={task.jobs}", *names], (0,))
    bugs: list[tuple[Function | None, bool]] = [
        (function, code in MUTMUT_MISSED)
        for function in task.changed
        for name, code in task.report(f"mutants/{function.path}.meta")["exit_code_by_key"].items()
        if prefix(function) in name
    ]
    return Result(seconds, bugs)


def stryker(program: Path, task: Task) -> Result:
    ranges = ",".join(f"{it.path}:{it.line}-{it.end_line}" for it in task.changed)
    options = ["--testRunner=vitest", "--reporters=json", f"--concurrency={task.jobs}"]
    seconds = task.timed([program, "run", f"--mutate={ranges}", *options], (0,))
    bugs = [
        (
            task.function_at(path, mutant["location"]["start"]["line"]),
            mutant["status"] in ("Survived", "NoCoverage"),
        )
        for path, file in task.report("reports/mutation/mutation.json")["files"].items()
        for mutant in file["mutants"]
    ]
    return Result(seconds, bugs)


Tool = Callable[[Path, Task], Result]
PEERS: dict[str, Tool] = {"cargo-mutants": cargo_mutants, "mutmut": mutmut, "stryker": stryker}


def git(folder: Path, *arguments: str) -> None:
    subprocess.run(["git", *arguments], cwd=folder, check=True)


def measure(tool: Tool, program: Path, options: argparse.Namespace, commit: str) -> Result:
    with tempfile.TemporaryDirectory() as scratch:
        folder, environment = Path(scratch).resolve(), dict(os.environ)
        git(folder, "clone", "--quiet", "--no-checkout", str(options.checkout), ".")
        git(folder, "checkout", "--quiet", "--detach", commit)
        # The peer is in `ENVIRONMENT/bin` or `node_modules/.bin`.
        installed = options.peer.parents[1]
        if options.peer.name == "stryker":
            (folder / "node_modules").symlink_to(installed)
        elif options.peer.name == "mutmut":
            environment["VIRTUAL_ENV"] = str(installed)
        elif (options.checkout / "target").is_dir():
            shutil.copytree(options.checkout / "target", folder / "target")
        command = [options.binary, "functions", "--since=HEAD~", "--no-cache", "--format=json"]
        listed = json.loads(subprocess.check_output(command, cwd=folder))["functions"]
        changed = [Function(*(it[field] for field in Function._fields)) for it in listed]
        if not changed:
            sys.exit(f"{commit} changes no function")
        return tool(program, Task(folder, changed, str(options.jobs), environment))


def main() -> None:
    def absolute(path: str) -> Path:
        return Path(path).absolute()

    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("peer", type=absolute, help=f"the installed program: {', '.join(PEERS)}")
    add("checkout", type=absolute, help="a git repository with its history")
    add("commits", nargs="+", metavar="commit")
    add("--jobs", metavar="N", type=int, default=2, help="for both tools (default 2)")
    add("--binary", metavar="FILE", type=absolute, default=RELEASE / "mirror-audit")
    options = parser.parse_args()
    if options.peer.name not in PEERS:
        parser.error(f"the peer must be one of {', '.join(PEERS)}")
    for program in (options.peer, options.binary):
        if not program.is_file():
            parser.error(f"no {program}")

    print("| commit | peer s | prove s | ratio | peer's bugs | ours | its functions that we name |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for commit in options.commits:
        peer = measure(PEERS[options.peer.name], options.peer, options, commit)
        own = measure(prove, options.binary, options, commit)
        times = f"{peer.seconds:.1f} | {own.seconds:.1f} | {own.seconds / peer.seconds:.2f}"
        share = f"{len(peer.missed() & own.missed())} of {len(peer.missed())}"
        counts = f"{len(peer.bugs)} | {len(own.bugs)} | {share}"
        print(f"| {options.checkout.name} {commit} | {times} | {counts} |", flush=True)
        for function in sorted(peer.missed() - own.missed()):
            print(f"only the peer names {function.name} in {function.path}", file=sys.stderr)


if __name__ == "__main__":
    main()
