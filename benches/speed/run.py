#!/usr/bin/env python3
"""Time mirror-audit, and print Markdown tables. Needs Linux or macOS, and a quiet machine.

    repos    large repositories, cold and again, beside the floor and the peers that are on PATH
    corpus   the same for every repository, with the median and the worst
    edits    the audit, `--since` and `hook` after one edit, in a scratch git copy
    server   the language server's answer to an edit, and its memory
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
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain, count, islice
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import editor
import growth
import synthetic

Json = dict[str, Any]

BENCHES = Path(__file__).resolve().parents[1]
RELEASE = BENCHES.parent / "target/release"

COLD = "mirror-audit, cold"
RERUN = "mirror-audit, rerun"
# A repository is large if parsing it takes this much CPU time.
LARGE_SECONDS = 0.5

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
NEW_TEST = {
    "python": "\n\ndef test_new_@N():\n    assert True\n",
    "typescript": '\ntest("new @N", () => {\n  expect(true).toBe(true)\n})\n',
    "rust": "\n#[test]\nfn new_@N() {\n    assert!(true);\n}\n",
}


class Job(NamedTuple):
    name: str
    folder: Path
    command: list[str]
    stdin: str = ""
    # Any other exit is a failure, whose time would mean nothing.
    exits: tuple[int, ...] = (0, 1)
    # Done before each run, and not timed.
    prepare: Callable[[], None] | None = None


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
    _warm_up, *rounds = ([measure(job) for job in jobs] for _ in range(runs + 1))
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


def median_test_file(job: Job) -> str:
    """The file in the middle, by number of tests."""
    # Read in another process: a command inherits the peak memory of this one.
    with ProcessPoolExecutor(1) as reader:
        return reader.submit(middle_of_report, job.folder, [*job.command, "--format=json"]).result()


def middle_of_report(folder: Path, command: list[str]) -> str:
    report = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=False).stdout
    by_size = Counter[str](test["path"] for test in json.loads(report)["tests"]).most_common()
    return by_size[len(by_size) // 2][0]


def tools(options: argparse.Namespace, repo: Json, folder: Path, scratch: Path) -> list[Job]:
    """The floor first. `scratch` takes the caches."""
    floor = [str(options.floor.resolve()), *dict.fromkeys(repo["tests"] + repo["impl"])]
    command = audit(options, repo["tests"], repo["impl"])
    cached = [*command, f"--cache-dir={scratch / 'own'}"]
    empty_cache = partial(shutil.rmtree, scratch / "own", ignore_errors=True)
    jobs = [
        Job("floor", folder, floor, exits=(0,)),
        Job(COLD, folder, [*command, "--no-cache"]),
        Job("mirror-audit, filling its cache", folder, cached, prepare=empty_cache),
        Job(RERUN, folder, cached),
    ]
    for name, (program, *arguments) in PEERS.get(repo["language"], {}).items():
        arguments = [argument.format(scratch=scratch) for argument in arguments]
        if shutil.which(program):
            jobs.append(Job(name, folder, [program, *arguments, *repo["tests"]]))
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


def edited_texts(file: Path, language: str) -> Iterator[str]:
    """The file with a new mirror, each time another, so that no cache has seen it."""
    text = file.read_text()
    return (text + NEW_TEST[language].replace("@N", str(number)) for number in count())


def edit_jobs(options: argparse.Namespace, repo: Json, folder: Path) -> list[Job]:
    command = audit(options, repo["tests"], repo["impl"])
    whole = Job("whole, cold", folder, [*command, "--no-cache"])
    path = median_test_file(whole)
    texts = edited_texts(folder / path, repo["language"])
    event = {
        "hook_event_name": "PostToolUse",
        "cwd": str(folder),
        "tool_name": "Edit",
        "tool_input": {"file_path": str(folder / path)},
    }

    def edit() -> None:
        (folder / path).write_text(next(texts))

    cache = f"--cache-dir={folder.parent / 'cache'}"
    one_file = audit(options, [path, "--no-cache"], repo["impl"])
    hook = audit(options, ["hook", cache], [])
    # The last three must object to the new mirror, or they did not do the work.
    return [
        whole,
        Job(f"`{path}` alone, cold", folder, one_file),
        Job("whole", folder, [*command, cache], prepare=edit),
        Job("`--since HEAD`, cold", folder, [*whole.command, "--since=HEAD"], "", (1,), edit),
        Job("`--since HEAD`", folder, [*command, "--since=HEAD", cache], "", (1,), edit),
        Job("`hook`", folder, hook, json.dumps(event), (2,), edit),
    ]


def edits(options: argparse.Namespace) -> None:
    heading(["repository", "run"], ["CPU / whole", "wall / whole"])
    for repo, checkout in checkouts(options, "speed"):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch).resolve() / checkout.name
            shutil.copytree(checkout, folder, symlinks=True, ignore=shutil.ignore_patterns(".git"))
            commit_all(folder)
            jobs = edit_jobs(options, repo, folder)
            costs = compare(jobs, options.runs)
        for job, cost in zip(jobs, costs):
            ratios = f"{cost.cpu / costs[0].cpu:.3f} | {cost.wall / costs[0].wall:.3f}"
            print(f"| {repo['repo']} | {job.name} | {cost.cells()} | {ratios} |", flush=True)


def server(options: argparse.Namespace) -> None:
    print("\n| repository | file | median ms | slowest ms | median / whole wall ", end="")
    print("| MB, first tenth | MB, last tenth |\n|---|---|--:|--:|--:|--:|--:|")
    for repo, folder in checkouts(options, "speed"):
        whole = Job("whole", folder, audit(options, [*repo["tests"], "--no-cache"], repo["impl"]))
        path = median_test_file(whole)
        [cost] = compare([whole], options.runs)
        file = folder.resolve() / path
        texts = chain(
            [file.read_text()], islice(edited_texts(file, repo["language"]), options.edits)
        )
        opened, *answers = editor.type_into(options.binary.resolve(), file, texts)
        if any(answer.findings <= opened.findings for answer in answers):
            sys.exit(f"the server missed the new mirror in {file}")
        seconds = [answer.seconds for answer in answers]
        megabytes = [answer.megabytes for answer in answers]
        tenth = len(answers) // 10
        print(
            f"| {repo['repo']} | `{path}` | {median(seconds) * 1e3:.0f} | {max(seconds) * 1e3:.0f} "
            f"| {median(seconds) / cost.wall:.3f} "
            f"| {median(megabytes[:tenth]):.0f} | {median(megabytes[-tenth:]):.0f} |",
            flush=True,
        )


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


PARTS = {"repos": repos, "corpus": corpus, "edits": edits, "server": server, "scaling": scaling}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("checkouts", nargs="?", type=Path, help="holds OWNER+NAME; `scaling` needs none")
    add("--only", choices=PARTS, action="append", help="run this part; repeatable")
    add("--language", choices=synthetic.TEMPLATES, help="run only this language")
    add("--runs", metavar="N", type=int, default=5, help="timed runs of each command (default 5)")
    add("--edits", metavar="N", type=int, default=1000, help="sent to the server (default 1000)")
    add("--repos", metavar="FILE", type=Path, default=BENCHES / "accuracy/repos.jsonl")
    add("--binary", metavar="FILE", type=Path, default=RELEASE / "mirror-audit")
    add("--floor", metavar="FILE", type=Path, default=RELEASE / "examples/floor")
    options = parser.parse_args()
    parts = options.only or list(PARTS)
    if options.runs < 1:
        parser.error("--runs takes a positive number")
    if options.edits < 10:
        parser.error("--edits takes 10 or more")
    if options.checkouts is None and parts != ["scaling"]:
        parser.error("give the folder of checkouts, or --only scaling")
    for program in [options.binary] + [options.floor] * ("repos" in parts or "corpus" in parts):
        if not program.is_file():
            parser.error(f"no {program}: run `cargo build --release --bins --example floor`")
    for part in parts:
        PARTS[part](options)


if __name__ == "__main__":
    main()
