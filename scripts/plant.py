#!/usr/bin/env python3
"""Plant the bugs that `mirror-audit cases --patches DIR` wrote, and see which the tests catch.

Start it in the folder where mirror-audit ran. Unlike mirror-audit, it runs your code. It does so in
a scratch copy of the project, one patch at a time.

Exits 0 when every prediction held, 1 when one failed or could not be tested, 2 on bad input.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

Patch = dict[str, Any]

OUTCOMES = {
    "caught": "caught",
    "survives": "survived",
    "build-failed": "did not build",
    "timeout": "timed out",
    "not-applied": "did not apply",
    "not-loaded": "not loaded by the tests",
}

# How cargo, tsc, Vite, Jest and Node say, inside a test command, that the code does not compile.
COMPILE_ERROR = re.compile(
    r"^error: could not compile|\bTS\d+: |Transform failed|Failed to parse source"
    r"|Jest encountered an unexpected token|\^\s+SyntaxError: ",
    re.MULTILINE,
)
COLOUR = re.compile(r"\x1b\[[0-9;]*m")

# Appended to a file, each breaks whatever loads it. A syntax error would stop at the build.
CANARIES = {".py": 'raise ImportError("canary")', ".rs": 'compile_error!("canary");'}
JAVASCRIPT_CANARY = 'throw new Error("canary");'

# An editable install points at the user's tree. This sends such imports to the copy.
SITECUSTOMIZE = """\
import importlib.util, os, sys

class ToScratchCopy:
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        later = sys.meta_path[sys.meta_path.index(cls) + 1:]
        specs = (it.find_spec(name, path, target) for it in later if hasattr(it, "find_spec"))
        spec = next(filter(None, specs), None)
        file = os.path.realpath(spec.origin) if spec and spec.has_location else ""
        if file.startswith({root!a}) and "site-packages" not in file:
            return importlib.util.spec_from_file_location(name, {copy!a} + file[len({root!a}):])
        return spec

sys.meta_path.insert(0, ToScratchCopy)
"""


class BadInput(Exception):
    """Ends the run with this message and exit code 2."""


class Run(NamedTuple):
    status: int | None  # None after a timeout
    output: str


class Scratch:
    """A copy of the project, and commands that run in it."""

    def __init__(self, root: Path, temporary: Path) -> None:
        self.root, self.temporary = root, temporary
        self.copy = temporary / "copy" / root.name
        self.folder = self.copy / Path.cwd().relative_to(root)
        self.next_mtime = 0.0
        self.copy_folder(root, self.copy)

        hook = SITECUSTOMIZE.format(root=f"{root}{os.sep}", copy=f"{self.copy}{os.sep}")
        (temporary / "hook").mkdir()
        (temporary / "hook" / "sitecustomize.py").write_text(hook)
        self.env = {name: self.relocate(value) for name, value in os.environ.items()}
        python_path = filter(None, [str(temporary / "hook"), self.env.get("PYTHONPATH")])
        self.env.update(
            PYTHONPATH=os.pathsep.join(python_path),
            PYTHONDONTWRITEBYTECODE="1",
            CARGO_TARGET_DIR=str(self.folder / "target"),
        )

    def copy_folder(self, source: Path, destination: Path) -> None:
        destination.mkdir(parents=True)
        for entry in source.iterdir():
            twin = destination / entry.name
            if entry == self.temporary or is_left_behind(entry):
                continue
            if entry.is_symlink():
                twin.symlink_to(self.relocate(os.path.realpath(entry)), entry.is_dir())
            elif entry.is_dir():
                self.copy_folder(entry, twin)
            elif entry.is_file():
                shutil.copy2(entry, twin)

    def relocate(self, text: str) -> str:
        """Points the absolute paths in `text` that lead into the user's tree at the copy."""
        root = rf"(?<![\w./-]){re.escape(str(self.root))}(?![^/\\:;\s\"'])"
        return re.sub(root, lambda _: str(self.copy), text)

    def run(self, command: str | list[str], timeout: float | None) -> Run:
        self.next_mtime = max(self.next_mtime, time.time()) + 1
        shell = isinstance(command, str)
        with tempfile.TemporaryFile() as log:
            process = subprocess.Popen(
                self.relocate(str(command)) if shell else [self.relocate(it) for it in command],
                shell=shell,
                cwd=self.folder,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
            try:
                status = process.wait(timeout)
            except subprocess.TimeoutExpired:
                status = None
            finally:
                if process.poll() is None:
                    kill_with_children(process)
            log.seek(0)
            return Run(status, COLOUR.sub("", log.read().decode(errors="replace")))

    def write(self, file: Path, content: bytes) -> None:
        """Dates the file at least a second after the last run began, so that no cache is fresh."""
        file.write_bytes(content)
        mtime = max(self.next_mtime, time.time())
        os.utime(file, (mtime, mtime))

    @contextmanager
    def editing(self, path: str) -> Iterator[tuple[Path, bytes]]:
        """Gives a file of the copy with its content, and puts that content back afterwards."""
        file = (self.folder / path).resolve()
        if self.copy not in file.parents or not file.is_file():
            raise BadInput(f"{path} is no file of this project; start where mirror-audit ran")
        original = file.read_bytes()
        try:
            yield file, original
        finally:
            self.write(file, original)


def is_left_behind(entry: Path) -> bool:
    """Build caches hold the original's code and paths, and a `.git` file leads to its index."""
    if entry.name == "__pycache__" or (entry.name == ".git" and entry.is_file()):
        return True
    return os.path.exists(entry / "CACHEDIR.TAG") and not os.path.exists(entry / "pyvenv.cfg")


def kill_with_children(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], check=False)
    else:
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def is_python(source: bytes) -> bool:
    try:
        compile(source, "patched", "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return False
    return True


class Trial:
    """Tries patches against a test command that is green without them."""

    def __init__(self, scratch: Scratch, build: str | None, test: list[str]) -> None:
        self.scratch, self.build, self.test = scratch, build, test
        self.timeout: float | None = None
        self.green_output = ""
        self.loaded: dict[str, bool] = {}

    def confirm_green(self, complaint: str) -> None:
        commands: list[str | list[str]] = [self.build, self.test] if self.build else [self.test]
        for command in commands:
            run = self.scratch.run(command, None)
            if run.status != 0:
                tail = "\n".join(run.output.splitlines()[-30:])
                raise BadInput(f"{complaint}. The output ended:\n{tail}")
            self.green_output = run.output

    def outcome(self, patch_file: Path, path: str) -> str:
        if self.loaded.get(path) is False:
            return "not-loaded"
        with self.scratch.editing(path) as (file, original):
            # Under a repository's root, git would read the patch's paths from that root.
            env = {**self.scratch.env, "GIT_CEILING_DIRECTORIES": str(self.scratch.folder.parent)}
            apply = ["git", "apply", "--whitespace=nowarn", str(patch_file)]
            subprocess.run(apply, cwd=self.scratch.folder, env=env, check=False)
            patched = file.read_bytes()
            if patched == original:
                return "not-applied"
            if file.suffix == ".py" and is_python(original) and not is_python(patched):
                return "build-failed"
            self.scratch.write(file, patched)
            outcome = self.build_and_test()
        return "not-loaded" if outcome == "survives" and not self.is_loaded(path) else outcome

    def build_and_test(self) -> str:
        if self.build and (status := self.scratch.run(self.build, self.timeout).status) != 0:
            return "timeout" if status is None else "build-failed"
        run = self.scratch.run(self.test, self.timeout)
        if run.status is None:
            return "timeout"
        if run.status == 0:
            return "survives"
        errors, usual = (len(COMPILE_ERROR.findall(it)) for it in (run.output, self.green_output))
        return "build-failed" if errors > usual else "caught"

    def is_loaded(self, path: str) -> bool:
        """A bug has only survived if breaking its file outright turns the tests red."""
        if path not in self.loaded:
            with self.scratch.editing(path) as (file, original):
                canary = CANARIES.get(file.suffix, JAVASCRIPT_CANARY)
                self.scratch.write(file, original + f"\n{canary}\n".encode())
                if self.build:
                    self.scratch.run(self.build, self.timeout)
                self.loaded[path] = self.scratch.run(self.test, self.timeout).status != 0
            if not self.loaded[path]:
                print(
                    f"warning: the tests pass with {path} broken, so they do not run the scratch "
                    "copy of it. If they run a built or installed one, rebuild it with --build.",
                    file=sys.stderr,
                )
        return self.loaded[path]


def read_patches(folder: Path) -> list[Patch]:
    file = folder / "predictions.json"
    try:
        document = json.loads(file.read_bytes())
        if document["schema_version"] != 1:
            raise BadInput(f"{file} has another schema version; use the plant.py of its release")
        patches: list[Patch] = document["patches"]
        for patch in patches:
            if not all(isinstance(patch[key], str) for key in ("patch", "path", "prediction")):
                raise ValueError(f"malformed entry {patch}")
    except (OSError, ValueError, KeyError, TypeError) as error:
        remedy = f"write it with `mirror-audit cases --patches {folder}`"
        raise BadInput(f"cannot read {file} ({error}); {remedy}") from error
    return patches


def project_root() -> Path:
    """The whole repository is copied, since a workspace member needs what lies above it."""
    here = Path.cwd()
    return next((it for it in (here, *here.parents) if (it / ".git").exists()), here)


def plant(patches: list[Patch], options: argparse.Namespace) -> Iterator[Patch]:
    program, *arguments = options.command
    test = [os.path.abspath(program) if os.path.dirname(program) else program, *arguments]
    with tempfile.TemporaryDirectory(prefix="plant-") as temporary:
        trial = Trial(Scratch(project_root(), Path(temporary).resolve()), options.build, test)
        started = time.monotonic()
        trial.confirm_green("the command fails in the scratch copy with no patch; make it green")
        trial.timeout = options.timeout or max(30, 5 * (time.monotonic() - started))
        for patch in patches:
            outcome = trial.outcome((options.dir / patch["patch"]).resolve(), patch["path"])
            yield {**patch, "outcome": outcome}
        trial.confirm_green(
            "the command now fails with no patch, so the outcomes above mean nothing; "
            "leave out the tests that are flaky or leave state behind"
        )


def summary(results: list[Patch]) -> str:
    counts = Counter(result["outcome"] for result in results)
    tested = counts["caught"] + counts["survives"]
    held = sum(result["outcome"] == result["prediction"] for result in results)
    parts = [f"{counts[outcome]} {words}" for outcome, words in OUTCOMES.items() if counts[outcome]]
    return f"Planted-bugs: {', '.join(parts) or 'none'}; {held} of {tested} predictions held"


def describe(result: Patch) -> str:
    predicted, outcome = result["prediction"], result["outcome"]
    mark = "held" if predicted == outcome else "WRONG" if outcome in ("caught", "survives") else "-"
    place = f"{result['path']}:{result.get('line', 1)}"
    what = result.get("description", result["patch"])
    return f"{mark:5}  predicted {predicted:8}  got {outcome:12}  {place}  {what}"


def main() -> int:
    parser = argparse.ArgumentParser(
        usage="%(prog)s DIR [--build CMD] [--timeout S] [--json FILE] -- TEST COMMAND",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("dir", metavar="DIR", type=Path, help="the folder with predictions.json and the patches")
    add("--build", metavar="CMD", help="a shell command to run before each run of the tests")
    add("--timeout", metavar="S", type=float, help="for a patched run (default: 5 green runs, 30+)")
    add("--json", metavar="FILE", type=Path, help="also write each patch with its `outcome`")
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    options = parser.parse_args(sys.argv[1:split])
    options.command = sys.argv[split + 1 :]
    if not options.command:
        parser.error("give the test command after `--`, as in `-- pytest -x`")
    if options.timeout is not None and not options.timeout > 0:
        parser.error("--timeout takes a positive number of seconds")

    # Leave through the `finally` blocks, which stop the tests and remove the copy.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    results = []
    try:
        patches = read_patches(options.dir)
        for result in plant(patches, options) if patches else ():
            print(describe(result), flush=True)
            results.append(result)
        print(summary(results))
        if options.json:
            document = {"schema_version": 1, "patches": results}
            options.json.write_text(json.dumps(document, indent=2) + "\n")
    except (BadInput, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return int(any(result["outcome"] != result["prediction"] for result in results))


if __name__ == "__main__":
    sys.exit(main())
