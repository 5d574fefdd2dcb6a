"""What the accuracy scripts share: the list of repositories, and auditing one of them."""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]

HERE = Path(__file__).resolve().parent
LANGUAGES = ["python", "typescript", "rust", "go", "java"]


def parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("checkouts", type=Path, help="a folder with a checkout OWNER+NAME of each repository")
    add("--repos", metavar="FILE", type=Path, default=HERE / "repos.jsonl", help="another list")
    add("--language", choices=LANGUAGES, help="only these repositories")
    add(
        "--binary",
        metavar="FILE",
        type=Path,
        default=HERE.parents[1] / "target/release/mirror-audit",
        help="default: the release build",
    )
    return parser


def read_rows(file: Path) -> list[Json]:
    try:
        return [json.loads(line) for line in file.read_bytes().splitlines() if line.strip()]
    except (OSError, ValueError) as error:
        sys.exit(f"cannot read {file} as one JSON object a line: {error}")


def audits(options: argparse.Namespace) -> Iterator[tuple[Json, Json]]:
    """Each listed repository with its JSON report, except those that are listed only for speed."""
    if not options.binary.is_file():
        sys.exit(f"no {options.binary}: run `cargo build --release`, or pass --binary")
    for repo in read_rows(options.repos):
        if repo.get("use") != "speed" and options.language in (None, repo["language"]):
            yield repo, audit(options.binary.resolve(), options.checkouts, repo)


def audit(binary: Path, checkouts: Path, repo: Json) -> Json:
    folder = checkouts / repo["repo"].replace("/", "+")
    if not folder.is_dir():
        sys.exit(
            f"no checkout of {repo['repo']}; make one with\n"
            f"  git clone https://github.com/{repo['repo']} {folder}\n"
            f"  git -C {folder} checkout {repo['commit']}"
        )
    command = [str(binary), *repo["tests"], *(f"--impl={path}" for path in repo["impl"])]
    done = subprocess.run([*command, "--format=json"], cwd=folder, capture_output=True, check=False)
    if done.returncode not in (0, 1) or not done.stdout:
        cause = done.stderr.decode(errors="replace")[-500:]
        sys.exit(f"{repo['repo']}: no report, exit {done.returncode}: {cause}")
    report: Json = json.loads(done.stdout)
    return report


def reason(test: Json) -> str:
    """Why a test is flagged, apart from the missing negative case that most tests share."""
    return "+".join(flag["reason"] for flag in test["flags"] if flag["id"] != "no-negative-case")
