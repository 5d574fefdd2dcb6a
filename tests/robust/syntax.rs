//! Valid code that the grammars trip over, and code that is not valid.

use crate::project::{Go, INTACT, Java, LANGUAGES, Language, Python, Rust, TypeScript, audit_each};

fn assert_intact(sources: &[(Language, String)]) {
    let (report, paths) = audit_each(sources);
    assert_eq!(report.warnings, []);
    for (path, (_, source)) in paths.iter().zip(sources) {
        assert_eq!(report.verdicts(path), INTACT, "{source}");
    }
}

#[test]
fn modern_statements_neither_lose_nor_accuse_a_test() {
    let statements = [
        (Python, "def g[T = int, *Ts = *tuple[int]](x: T): pass"),
        (Python, "class A[\n        T = int,\n    ](B): pass"),
        (Python, "type X[T = int] = list[T]"),
        (TypeScript, "const m = await original<typeof import('x')>()"),
        (TypeScript, "await original<typeof import(\n'x'\n)>()"),
        (TypeScript, "let a = b as import('x').Y[]"),
        (TypeScript, "interface A<T, in U, out V, in out W> {}"),
        (TypeScript, "g<<T extends number>(a: T) => T>()"),
        (Python, "x = *[1], 2; y = x[*[1], 2]"),
        (Python, "for a in *[1], *[2]: pass"),
        (TypeScript, "for (let i = 0; i < unique.length; i++) {}"),
        (TypeScript, "using = 1; abstract = using + 1"),
        (TypeScript, "class A { static accessor x = 1 }"),
        (TypeScript, "g<T>?.(); await import.defer('x')"),
        (
            TypeScript,
            "interface A {\n  <T>(a: T): T\n  <T>(a: T, b: T): T\n}",
        ),
        (Go, "make := func(n int) int { return n }; _ = make(3)"),
        (Java, "if (o instanceof Shape.Circle(int r)) {}"),
        (
            Java,
            "switch (o) { case final Integer i -> {} case Short _, Long _ -> {} }",
        ),
        (
            Java,
            "class A extends B { A(String @Nullable ... a) { int b = 1; super(b); } }",
        ),
        (
            TypeScript,
            "interface A {\nx: T\n<T>(a: T): T\n}; g<A<B>>?.()",
        ),
        (Java, "int \\u0061b = 1;"),
        (TypeScript, "done: { break done }"),
        (Rust, "let a = (str![[r#\"a\"#]], str!(\"a\"));"),
        (Rust, "let a = try!(b);"),
        (Rust, "let a = 'done: { break 'done 1 };"),
        (Go, "a, b := new(true), new(g(1) + 2)"),
        (Go, "for range 3 { g[int, []string](0o17, 1_000, 0x1p-2) }"),
        (
            Java,
            "var g = switch (o) { case P(int x, var y) when x > 0 -> 1; default -> { yield 2; } };",
        ),
        (
            Java,
            "String s = \"\"\"\n  a \\\n  b\"\"\"; Runnable r = List::<int[]>of;",
        ),
        (Go, "done: for { switch { default: break done } }"),
    ];
    assert_intact(&statements.map(|(language, code)| (language, language.file("", code))));
}

#[test]
fn modern_items_give_no_warning() {
    let items = [
        (TypeScript, "export type * from 'a'"),
        (TypeScript, "import defer * as a from 'a'"),
        (TypeScript, "export { a } from 'a' with { type: 'json' }"),
        (
            Rust,
            "unsafe extern \"C\" {\n\tsafe fn a(); safe static B: u8; }",
        ),
        (Go, "type Set[T comparable] = map[T]struct{}"),
        (
            Go,
            "type Sum[T Sum[T]] interface { ~int | ~uint; Add(T) T }",
        ),
    ];
    assert_intact(&items.map(|(language, code)| (language, language.file(code, "1;"))));
}

#[test]
fn jsx_may_hold_a_bare_ampersand() {
    let project = crate::project::Project::new();
    let element = "render(<a href=\"?a=1&b=2\">R&D, a & b &amp; c</a>)";
    project.write("tests/a.test.tsx", TypeScript.file("", element));
    let report = project.audit();
    assert_eq!(report.verdicts("tests/a.test.tsx"), INTACT);
    assert_eq!(report.warnings, []);
}

#[test]
fn what_parses_without_an_error_is_also_read_rightly() {
    let cases = [
        (
            TypeScript,
            "expect(typeof f<A>(1)).toBe('number')",
            "mirror",
        ),
        (Python, "type(m).x=f(20)\n    assert m.x == 41", "scored"),
        (
            Rust,
            "let a = loop { break f(20) }; assert_eq!(a, 41);",
            "scored",
        ),
        (Rust, "let a = 'a: { f(20) }; assert_eq!(a, 41);", "scored"),
    ];
    let (report, paths) = audit_each(&cases.map(|(language, body, _)| {
        let test = language.test("test_it", body).replace("    ", "\t");
        (language, format!("{}{test}", language.import()))
    }));
    for (path, (_, body, verdict)) in paths.iter().zip(cases) {
        assert_eq!(
            report.verdicts(path),
            [format!("test_it {verdict}")],
            "{body}"
        );
    }
}

fn in_a_group(language: Language, tests: &str) -> Option<String> {
    let indented: String = tests.lines().map(|line| format!("    {line}\n")).collect();
    let import = language.import();
    Some(match language {
        Python => format!(
            "{import}class TestGroup:\n{}",
            indented.replace("():", "(self):")
        ),
        TypeScript => format!("{import}describe('TestGroup', () => {{\n{indented}}})\n"),
        Rust => format!("{import}mod TestGroup {{\n    use super::*;\n{indented}}}\n"),
        Go | Java => return None,
    })
}

#[test]
fn any_missing_bracket_or_quote_costs_only_its_own_test() {
    let mut sources = Vec::new();
    for language in LANGUAGES {
        let mirror = |name| language.test(name, &language.equal("f(\"a\")", "f(\"a\")"));
        let whole = language.test("test_b", &language.equal("f([1, g(\"a\")])", "\"b\""));
        let body = whole.find("est_b").unwrap() + "est_b'".len();
        let signs = whole.match_indices(['(', ')', '[', ']', '{', '}', '"']);
        for (at, _) in signs.filter(|&(at, _)| at >= body) {
            let broken = format!("{} {}", &whole[..at], &whole[at + 1..]);
            let tests = [mirror("test_a"), broken, mirror("test_c")].join("\n");
            sources.push((language, language.holding(&tests)));
            sources.extend(in_a_group(language, &tests).map(|group| (language, group)));
        }
    }
    let (report, paths) = audit_each(&sources);
    for (path, (_, source)) in paths.iter().zip(&sources) {
        let group = if source.contains("TestGroup") {
            "TestGroup::"
        } else {
            ""
        };
        let expected = ["test_a mirror", "test_b unparsed", "test_c mirror"];
        let expected = expected.map(|verdict| format!("{group}{verdict}"));
        assert_eq!(report.verdicts(path), expected, "{source}");
        let kinds: Vec<_> = report.warnings_in(path).iter().map(|it| &it.kind).collect();
        assert_eq!(kinds, ["unparsed"], "{source}");
    }
}

#[test]
fn a_broken_helper_hides_no_test_and_accuses_none() {
    let helpers = [
        (Python, "def check(x):\n    assert g(x == 1\n"),
        (
            TypeScript,
            "function check(x) {\n    expect(g(x).toBe(1)\n}\n",
        ),
        (Rust, "fn check(x: u32) {\n    assert!(g(x == 1);\n}\n"),
        (Go, "func check(x int) {\n    if g(x != 1 { panic(x) }\n}\n"),
    ];
    let (report, paths) = audit_each(&helpers.map(|(language, helper)| {
        let test = language.test("test_it", "check(f(1));");
        (language, format!("{}{helper}{test}", language.import()))
    }));
    for path in paths {
        assert_eq!(report.verdicts(&path), ["test_it scored"]);
        assert_eq!(report.warnings_in(&path)[0].line, 2);
    }
}

#[test]
fn code_in_a_string_is_not_taken_for_a_broken_test() {
    let quoted = "source = \"\"\"\ndef test_inner(:\n    pass\n\"\"\"";
    let source = Python.file("", quoted) + "def test_broken():\n    f(1, 2\n";
    let (report, paths) = audit_each(&[(Python, source)]);
    let expected = [INTACT[0], INTACT[1], "test_broken unparsed"];
    assert_eq!(report.verdicts(&paths[0]), expected);
}
