"""Generated projects of any size, for the scaling runs."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple


class Template(NamedTuple):
    """In each text, `@M` stands for the module's number and `@N` for the test's."""

    manifest: tuple[str, str]
    source: tuple[str, str]
    test_file: tuple[str, str]
    # Taken in turn: a retyped formula, a check in a helper, an expected failure, an existence check.
    tests: tuple[str, str, str, str]


TEMPLATES = {
    "python": Template(
        ("pytest.ini", "[pytest]\npythonpath = src\n"),
        (
            "src/fees_@M.py",
            (
                "def fee(days):\n    if days < 0:\n        raise ValueError(days)\n"
                "    return days * 15 + 40\n"
            ),
        ),
        (
            "tests/test_fees_@M.py",
            (
                "import pytest\nfrom fees_@M import fee\n\n"
                "def check(days, least):\n    assert fee(days) > least\n"
            ),
        ),
        (
            "def test_@N():\n    assert fee(@N) == @N * 15 + 40\n",
            "def test_@N():\n    check(@N, 39)\n",
            "def test_@N():\n    with pytest.raises(ValueError):\n        fee(-@N)\n",
            "def test_@N():\n    due = fee(@N)\n    assert due is not None\n",
        ),
    ),
    "typescript": Template(
        ("package.json", '{"type": "module"}\n'),
        (
            "src/fees_@M.ts",
            (
                "export function fee(days: number) {\n  if (days < 0) throw new RangeError();\n"
                "  return days * 15 + 40;\n}\n"
            ),
        ),
        (
            "tests/fees_@M.test.ts",
            (
                'import { expect, test } from "vitest";\nimport { fee } from "../src/fees_@M";\n\n'
                "function check(days: number, least: number) {\n"
                "  expect(fee(days)).toBeGreaterThan(least);\n}\n"
            ),
        ),
        (
            'test("@N", () => {\n  expect(fee(@N)).toBe(@N * 15 + 40);\n});\n',
            'test("@N", () => {\n  check(@N, 39);\n});\n',
            'test("@N", () => {\n  expect(() => fee(-@N)).toThrow(RangeError);\n});\n',
            'test("@N", () => {\n  const due = fee(@N);\n  expect(due).toBeDefined();\n});\n',
        ),
    ),
    "rust": Template(
        ("Cargo.toml", '[package]\nname = "fees"\nedition = "2021"\n'),
        (
            "src/fees_@M.rs",
            (
                "pub fn fee(days: i64) -> Option<i64> {\n    if days < 0 {\n        return None;\n"
                "    }\n    Some(days * 15 + 40)\n}\n"
            ),
        ),
        (
            "tests/fees_@M.rs",
            (
                "use fees::fees_@M::fee;\n\n"
                "fn check(days: i64, least: i64) {\n    assert!(fee(days).unwrap() > least);\n}\n"
            ),
        ),
        (
            "#[test]\nfn t@N() {\n    assert_eq!(fee(@N), Some(@N * 15 + 40));\n}\n",
            "#[test]\nfn t@N() {\n    check(@N, 39);\n}\n",
            "#[test]\nfn t@N() {\n    assert_eq!(fee(-@N), None);\n}\n",
            "#[test]\nfn t@N() {\n    let due = fee(@N);\n    assert!(due.is_some());\n}\n",
        ),
    ),
}


def write_project(folder: Path, language: str, files: int, tests_per_file: int) -> None:
    template = TEMPLATES[language]
    for name in ("src", "tests"):
        (folder / name).mkdir(parents=True)
    (folder / template.manifest[0]).write_text(template.manifest[1])
    if language == "rust":
        (folder / "src/lib.rs").write_text("".join(f"pub mod fees_{it};\n" for it in range(files)))
    test_path, header = template.test_file
    tests = (template.tests[it % 4].replace("@N", str(it)) for it in range(tests_per_file))
    test_file = (test_path, "\n".join([header, *tests]))
    for module in map(str, range(files)):
        for path, text in (template.source, test_file):
            (folder / path.replace("@M", module)).write_text(text.replace("@M", module))
