"""Times what follows one edit: the audit, `--since`, `hook` and the language server."""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import chain, count, islice
from pathlib import Path
from statistics import median

import editor
from timing import Job, Json, audit, checkouts, commit_all, compare, copy, heading

NEW_TEST = {
    "python": "\n\ndef test_new_@N():\n    assert True\n",
    "typescript": '\ntest("new @N", () => {\n  expect(true).toBe(true)\n})\n',
    "rust": "\n#[test]\nfn new_@N() {\n    assert!(true);\n}\n",
}
# A file, a line of one of its functions, and a statement to put before that line.
FUNCTION_EDITS = {
    "sympy/sympy": ("sympy/ntheory/primetest.py", "    if n in [2, 3, 5]:", "    n = abs(n)\n"),
    "vuejs/core": ("packages/shared/src/normalizeProp.ts", "  let res = ''", "  value ??= ''\n"),
    "tokio-rs/tokio": (
        "tokio/src/time/interval.rs",
        "        self.missed_tick_behavior = behavior;",
        "        self.reset();\n",
    ),
}
PACKAGE = "pallets+click"


def median_test_file(job: Job) -> str:
    """The file in the middle, by number of tests."""
    # Read in another process: a command inherits the peak memory of this one.
    with ProcessPoolExecutor(1) as reader:
        return reader.submit(middle_of_report, job.folder, [*job.command, "--format=json"]).result()


def middle_of_report(folder: Path, command: list[str]) -> str:
    report = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=False).stdout
    by_size = Counter[str](test["path"] for test in json.loads(report)["tests"]).most_common()
    return by_size[len(by_size) // 2][0]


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

    source, line, added = FUNCTION_EDITS[repo["repo"]]
    saved = {file: file.read_text() for file in (folder / path, folder / source)}
    if line not in saved[folder / source]:
        sys.exit(f"{source} has no `{line}`: check {repo['repo']} out at {repo['commit']}")

    def write(edited: Path | None = None, text: str = "") -> None:
        for file, before in saved.items():
            file.write_text(text if file == edited else before)

    def edit() -> None:
        write(folder / path, next(texts))

    def edit_function() -> None:
        write(folder / source, saved[folder / source].replace(line, added + line, 1))

    cache = f"--cache-dir={folder.parent / 'cache'}"
    one_file = audit(options, [path, "--no-cache"], repo["impl"])
    hook = audit(options, ["hook", cache], [])
    since = [*whole.command, "--since=HEAD"]
    # The last three must object to the new mirror, or they did not do the work.
    return [
        whole._replace(prepare=write),
        Job(f"`{path}` alone, cold", folder, one_file),
        Job("`--since HEAD`, cold, one function edited", folder, since, prepare=edit_function),
        Job("whole", folder, [*command, cache], prepare=edit, warms_up=True),
        Job("`--since HEAD`, cold", folder, since, "", (1,), edit),
        Job("`--since HEAD`", folder, [*command, "--since=HEAD", cache], "", (1,), edit, True),
        Job("`hook`", folder, hook, json.dumps(event), (2,), edit, True),
    ]


def edits(options: argparse.Namespace) -> None:
    heading(["repository", "run"], ["CPU / whole", "wall / whole"])
    for repo, checkout in checkouts(options, "speed"):
        with tempfile.TemporaryDirectory() as scratch:
            folder = copy(checkout, scratch)
            commit_all(folder)
            jobs = edit_jobs(options, repo, folder)
            costs = compare(jobs, options.runs)
        for job, cost in zip(jobs, costs):
            ratios = f"{cost.cpu / costs[0].cpu:.3f} | {cost.wall / costs[0].wall:.3f}"
            print(f"| {repo['repo']} | {job.name} | {cost.cells()} | {ratios} |", flush=True)


def monorepo(options: argparse.Namespace) -> None:
    heading([f"in {PACKAGE}, beside the large repositories"], ["CPU / audit"])
    with tempfile.TemporaryDirectory() as scratch:
        for _, checkout in checkouts(options, "speed"):
            copy(checkout, scratch)
        folder = copy(options.checkouts / PACKAGE, scratch)
        commit_all(folder.parent)
        with (folder / "src/click/utils.py").open("a") as source:
            source.write("\n\ndef added(size):\n    return size + 1\n")
        runs = {
            "audit": [],
            "`--since HEAD`, one function added": ["--since=HEAD"],
            "`functions`": ["functions"],
        }
        jobs = [
            Job(name, folder, audit(options, [*words, "--no-cache"], []))
            for name, words in runs.items()
        ]
        costs = compare(jobs, options.runs)
    for job, cost in zip(jobs, costs):
        print(f"| {job.name} | {cost.cells()} | {cost.cpu / costs[0].cpu:.2f} |", flush=True)


def server(options: argparse.Namespace) -> None:
    print(
        "\n| repository | file | first ms | median ms | slowest ms | median / whole wall ", end=""
    )
    print("| MB, first tenth | MB, last tenth |\n|---|---|--:|--:|--:|--:|--:|--:|")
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
            f"| {repo['repo']} | `{path}` | {opened.seconds * 1e3:.0f} "
            f"| {median(seconds) * 1e3:.0f} | {max(seconds) * 1e3:.0f} "
            f"| {median(seconds) / cost.wall:.3f} "
            f"| {median(megabytes[:tenth]):.0f} | {median(megabytes[-tenth:]):.0f} |",
            flush=True,
        )
