"""Tests of scripts/plant.py. Run them with `python3 -m unittest discover -s tests`."""

import difflib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
import venv
from pathlib import Path

PLANT = Path(__file__).resolve().parent.parent / "scripts" / "plant.py"

SHIPPING = """\
def cost(total):
    if total >= 50:
        return 0
    return 4
"""
CHECK = "import shipping\nassert shipping.cost(10) == 4\nassert shipping.cost(80) == 0\n"
FROM_SRC = "import sys\nsys.path.insert(0, 'src')\n"

# Each keeps the file's size, as the edits that fool a bytecode cache do.
UNSEEN = (">= 50", ">  50")
SEEN = ("return 4", "return 5")


class PlantTest(unittest.TestCase):
    def setUp(self):
        temporary = tempfile.TemporaryDirectory()
        self.addCleanup(temporary.cleanup)
        self.base = Path(temporary.name).resolve()
        self.project = self.base / "my project"
        self.patches = self.base / "patches"
        self.patches.mkdir()
        self.entries = []
        self.write("src/shipping.py", SHIPPING)
        self.write("check.py", FROM_SRC + CHECK)

    def write(self, path, text):
        (self.project / path).parent.mkdir(parents=True, exist_ok=True)
        (self.project / path).write_text(text)

    def patch(self, edit, prediction, path="src/shipping.py"):
        old = (self.project / path).read_text()
        lines = (text.splitlines(keepends=True) for text in (old, old.replace(*edit)))
        diff = "".join(difflib.unified_diff(*lines, f"a/{path}", f"b/{path}"))
        name = f"{len(self.entries)}.patch"
        (self.patches / name).write_text(f"diff --git a/{path} b/{path}\n{diff}")
        self.entries.append({"patch": name, "path": path, "line": 2, "prediction": prediction})
        document = {"schema_version": 1, "patches": self.entries}
        (self.patches / "predictions.json").write_text(json.dumps(document))

    def plant(self, *options, command=(sys.executable, "check.py")):
        script = [sys.executable, PLANT, self.patches, "--json", self.base / "out.json"]
        return subprocess.run(
            [*script, *options, "--", *command],
            cwd=self.project,
            capture_output=True,
            text=True,
            check=False,
        )

    def outcomes(self, *options, **command):
        done = self.plant(*options, **command)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        return [it["outcome"] for it in json.loads((self.base / "out.json").read_text())["patches"]]

    def test_predictions_that_hold_exit_0(self):
        self.patch(UNSEEN, "survives")
        self.patch(SEEN, "caught")
        done = self.plant()
        self.assertEqual(
            done.stdout.splitlines()[-1],
            "Planted-bugs: 1 caught, 1 survived; 2 of 2 predictions held",
        )
        self.assertEqual(done.returncode, 0)

    def test_a_wrong_prediction_exits_1(self):
        self.patch(UNSEEN, "caught")
        done = self.plant()
        self.assertRegex(done.stdout, "WRONG +predicted caught +got survives +src/shipping.py:2")
        self.assertEqual(done.returncode, 1)

    def test_the_users_tree_is_not_written(self):
        self.write("check.py", FROM_SRC + CHECK + "open(__file__ + '.log', 'w').close()\n")
        self.patch(SEEN, "caught")
        before = {file: file.stat().st_mtime_ns for file in self.project.rglob("*")}
        command = (sys.executable, self.project / "check.py")
        self.assertEqual(self.outcomes(command=command), ["caught"])
        after = {file: file.stat().st_mtime_ns for file in self.project.rglob("*")}
        self.assertEqual(after, before)

    def test_a_red_suite_is_refused(self):
        self.write("check.py", "raise SystemExit('no database')\n")
        self.patch(SEEN, "caught")
        done = self.plant()
        self.assertIn("no database", done.stderr)
        self.assertEqual((done.returncode, done.stdout), (2, ""))

    def test_a_suite_that_stays_red_voids_the_outcomes(self):
        self.write("check.py", "open('lock', 'x').close()\n")
        self.patch(UNSEEN, "caught")
        done = self.plant()
        self.assertNotIn("Planted-bugs", done.stdout)
        self.assertEqual(done.returncode, 2)

    def test_what_does_not_build_apply_or_end_is_not_caught(self):
        self.patch(("return 4", "return ("), "caught")
        self.patch(("return 4", "while True: pass"), "caught")
        self.patch(SEEN, "caught")
        (self.patches / "2.patch").write_text("not a patch\n")
        outcomes = self.outcomes("--timeout", "2")
        self.assertEqual(outcomes, ["build-failed", "timeout", "not-applied"])

    def test_a_failed_build_command_is_not_caught(self):
        self.write("build.py", "assert 'return 5' not in open('src/shipping.py').read()\n")
        self.patch(SEEN, "caught")
        self.assertEqual(self.outcomes("--build", f'"{sys.executable}" build.py'), ["build-failed"])

    def test_bytecode_is_never_stale(self):
        compile_all = [sys.executable, "-m", "compileall", "src"]
        never_checked = ["-q", "--invalidation-mode", "unchecked-hash"]
        subprocess.run(compile_all + never_checked, cwd=self.project, check=True)
        for edit in (SEEN, UNSEEN, SEEN):
            self.patch(edit, "caught")
        self.assertEqual(self.outcomes(), ["caught", "survives", "caught"])
        build = f'"{sys.executable}" -m compileall src'
        self.assertEqual(self.outcomes("--build", build), ["caught", "survives", "caught"])

    def install(self, name, text):
        """Makes a virtual environment with one installed file, and gives its test command."""
        venv.create(self.base / "venv")
        (next((self.base / "venv").rglob("site-packages")) / name).write_text(text)
        self.write("check.py", CHECK)
        return (
            self.base / "venv" / ("Scripts" if os.name == "nt" else "bin") / "python",
            "check.py",
        )

    def test_an_editable_install_is_led_to_the_copy(self):
        command = self.install("shipping.pth", str(self.project / "src"))
        self.patch(SEEN, "caught")
        self.patch(UNSEEN, "survives")
        self.assertEqual(self.outcomes(command=command), ["caught", "survives"])

    def test_an_installed_copy_is_no_survival(self):
        command = self.install("shipping.py", SHIPPING)
        self.patch(SEEN, "survives")
        done = self.plant(command=command)
        self.assertIn("do not run the scratch copy", done.stderr)
        self.assertIn("1 not loaded by the tests; 0 of 0 predictions held", done.stdout)
        self.assertEqual(done.returncode, 1)

    def test_a_folder_below_the_repositorys_root(self):
        subprocess.run(["git", "init", "-q"], cwd=self.project, check=True)
        self.write("check.py", "import sys\nsys.path.insert(0, '.')\n" + CHECK)
        self.project /= "src"
        self.patch(SEEN, "caught", "shipping.py")
        self.assertEqual(self.outcomes(command=(sys.executable, "../check.py")), ["caught"])

    def test_a_file_outside_the_project_is_refused(self):
        (self.base / "elsewhere.py").write_text(SHIPPING)
        (self.project / "link.py").symlink_to(self.base / "elsewhere.py")
        self.patch(SEEN, "caught", "link.py")
        self.assertIn("link.py is no file of this project", self.plant().stderr)

    def test_missing_predictions_name_the_remedy(self):
        done = self.plant()
        self.assertIn("mirror-audit cases --patches", done.stderr)
        self.assertEqual(done.returncode, 2)

    @unittest.skipUnless(shutil.which("node"), "needs Node.js")
    def test_a_workspace_link_is_led_to_the_copy(self):
        path = "packages/shipping/index.js"
        self.write(path, "exports.cost = (total) => { if (total >= 50) return 0; return 4; };\n")
        self.write("check.js", "require('assert').equal(require('shipping').cost(10), 4);\n")
        (self.project / "node_modules").mkdir()
        (self.project / "node_modules/shipping").symlink_to(self.project / "packages/shipping")
        for edit in (SEEN, UNSEEN, ("return 4", "return (")):
            self.patch(edit, "caught", path)
        outcomes = self.outcomes(command=("node", "check.js"))
        self.assertEqual(outcomes, ["caught", "survives", "build-failed"])

    @unittest.skipUnless(shutil.which("cargo"), "needs cargo")
    def test_cargo_rebuilds_for_every_patch(self):
        self.write("Cargo.toml", '[package]\nname = "shipping"\nedition = "2021"\n')
        self.write("src/lib.rs", "mod cost;\n#[test]\nfn low() { assert_eq!(cost::of(10), 4); }\n")
        self.write("src/cost.rs", "pub fn of(n: u8) -> u8 { if n >= 50 { return 0 } return 4 }\n")
        self.patch(SEEN, "caught", "src/cost.rs")
        self.patch(("of(10)", "of(11)"), "survives", "src/lib.rs")
        self.patch(("return 4", 'return "4"'), "caught", "src/cost.rs")
        outcomes = self.outcomes(command=("cargo", "test", "--lib", "--offline"))
        self.assertEqual(outcomes, ["caught", "survives", "build-failed"])
