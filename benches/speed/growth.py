"""Projects whose shape invites more than linear work, at any size."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from timing import commit_all

Files = dict[str, str]
ADD = {"src/calc.py": "def add(a, b):\n    return a + b\n"}


class Shape(NamedTuple):
    files: Callable[[int], Files]
    size: int
    command: tuple[str, ...] = ()
    # Written after the files are committed, for `--since`.
    change: Callable[[int], Files] | None = None

    def write(self, folder: Path, size: int) -> None:
        manifests = {
            "pyproject.toml": "",
            "package.json": "{}",
            "Cargo.toml": '[package]\nname = "shop"\n',
        }
        write_all(folder, manifests | self.files(size))
        if self.change:
            commit_all(folder)
            write_all(folder, self.change(size))


def write_all(folder: Path, files: Files) -> None:
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


def repeated(template: str, size: int) -> str:
    return "".join(template.replace("@N", str(number)) for number in range(size))


def one_each(templates: Files, size: int) -> Files:
    return {
        path.replace("@N", str(number)): text.replace("@N", str(number))
        for number in range(size)
        for path, text in templates.items()
    }


def rust_globs(size: int) -> Files:
    module = "use crate::*;\npub fn f@N(a: u32) -> u32 { a + 1 }\n"
    test = "#[test]\nfn t() { assert_eq!(f0(1), 2); }\n"
    root = repeated("mod m@N;\npub use m@N::*;\n", size)
    return {"src/lib.rs": root, "tests/none.txt": ""} | one_each(
        {"src/m@N.rs": module + test}, size
    )


def python_globs(size: int) -> Files:
    each = {
        "src/shop/m@N.py": "def f@N(a):\n    return a + 1\n",
        "tests/test_@N.py": "from shop import f@N\ndef test_a():\n    assert f@N(1) == 2\n",
    }
    return {"src/shop/__init__.py": repeated("from .m@N import *\n", size)} | one_each(each, size)


def typescript_globs(size: int) -> Files:
    each = {
        "src/m@N.ts": "export const f@N = (a) => a + 1\n",
        "tests/t@N.test.ts": "import {f@N} from '../src'\ntest('a', () => {expect(f@N(1)).toBe(2)})",
    }
    return {"src/index.ts": repeated("export * from './m@N'\n", size)} | one_each(each, size)


def self_comparisons(size: int) -> Files:
    checks = repeated("    assert add(@N, 2) == add(@N, 2)\n", size)
    return ADD | {"tests/test_a.py": "from calc import add\ndef test_a():\n" + checks}


def own_data(size: int) -> Files:
    checks = repeated("    d@N = {'a': 1}; add([@N], 2); assert d@N['a'] == 1\n", size)
    return ADD | {"tests/test_a.py": "from calc import add\ndef test_a():\n" + checks}


def copies(size: int) -> Files:
    test = "def f@N(a):\n    return a * 2\ndef test_@N():\n    assert f@N(1) == 2\n"
    return ADD | {"tests/test_a.py": repeated(test, size)}


def guards(size: int) -> Files:
    function = "def f@N(a):\n    if a < 30:\n        raise ValueError('@N')\n    return a\n"
    tests = repeated("def test_@N():\n    assert m.f@N(99) == 99\n", size)
    return {"src/m.py": repeated(function, size), "tests/test_a.py": "import m\n" + tests}


def shared_table(size: int) -> Files:
    table = "D = {" + repeated("'k@N': 1, ", size) + "}\n"
    tests = repeated("def test_@N():\n    assert add(D['k@N'], 2) == 3\n", size)
    return ADD | {"tests/test_a.py": "from calc import add\n" + table + tests}


def long_import(size: int) -> Files:
    names = repeated("f@N, ", size)
    test = f"import {{{names}}} from '../src'\ntest('a', () => {{expect(f0(1)).toBe(2)}})"
    return {"src/index.ts": "export const f0 = (a) => a + 1\n", "tests/a.test.ts": test}


def maven_modules(size: int) -> Files:
    each = {
        "m@N/pom.xml": "<project/>",
        "m@N/src/main/java/p@N/C.java": "package p@N; class C { int f(int a) { return a + 1; } }",
        "m@N/src/test/java/p@N/CTest.java": "package p@N; import org.junit.jupiter.api.*;\n"
        "class CTest { @Test void t() { Assertions.assertEquals(7, new C().f(6)); } }",
    }
    modules = repeated("<module>m@N</module>", size)
    return {"pom.xml": f"<project><modules>{modules}</modules></project>"} | one_each(each, size)


def java_class(size: int) -> Files:
    tests = repeated("@Test void t@N() { Assertions.assertEquals(7, Calc.add(@N, 2)); }\n", size)
    return {
        "pom.xml": "<project/>",
        "src/main/java/Calc.java": "class Calc { static int add(int a, int b) { return a + b; } }",
        "src/test/java/CalcTest.java": "import org.junit.jupiter.api.*;\n"
        f"class CalcTest {{\n{tests}}}",
    }


def deep_folder(size: int) -> Files:
    return one_each({"new/src/main/java/a/b/c/d/e/f/C@N.java": "class C@N {}"}, size)


def edited_guards(size: int) -> Files:
    return {"src/m.py": guards(size)["src/m.py"].replace("< 30", "< 31")}


def bundle(size: int, version: int = 0) -> Files:
    """One line, in which every function has the same name and a special case."""
    function = (
        f'e=function(t){{return t==="é@N.{version}"?@N:(n=function(){{return t+{version}}})()}}'
    )
    modules = ",".join(
        f"{it}:function(){{var {function.replace('@N', str(it))}}}" for it in range(size)
    )
    test = "import {add} from '../src/add'\ntest('adds', () => { expect(add(2)).toBe(7) })\n"
    return {
        "src/bundle.js": f"!function(){{load({{{modules}}})}}()",
        "src/add.js": "export function add(a) { return a * 3 + 1 }\n",
        "tests/add.test.js": test,
    }


SINCE = ("--since=HEAD",)
SHAPES = {
    "Rust modules in a ring of globs": Shape(rust_globs, 100),
    "Python modules behind `import *`": Shape(python_globs, 200),
    "TypeScript modules behind `export *`": Shape(typescript_globs, 200),
    "self-comparisons in one test": Shape(self_comparisons, 1000),
    "checks of its own data in one test": Shape(own_data, 500),
    "tests of their own functions in one file": Shape(copies, 400),
    "guards in one file, for `cases --patches`": Shape(guards, 200, ("cases", "--patches=bugs")),
    "tests of one table with as many entries": Shape(shared_table, 500),
    "names in one import": Shape(long_import, 600),
    "Maven modules": Shape(maven_modules, 40),
    "tests in one Java class": Shape(java_class, 800),
    "Maven modules and new classes, for `--since`": Shape(maven_modules, 20, SINCE, deep_folder),
    "edited functions in one file, for `--since`": Shape(guards, 100, SINCE, edited_guards),
    "functions in a rebuilt bundle, for `--since`": Shape(
        bundle, 400, SINCE, lambda size: bundle(size, version=1)
    ),
}
