//! Input that is past a limit, or close to one.

use crate::project::{
    Go, INTACT, Java, LANGUAGES, Language, Project, Python, Rust, TypeScript, audit_each,
};

fn nest(open: &str, inner: &str, close: &str, levels: usize) -> String {
    [&open.repeat(levels), inner, &close.repeat(levels)].concat()
}

fn series(count: usize, each: impl Fn(usize) -> String) -> String {
    (0..count).map(each).collect()
}

fn statement(language: Language, code: String) -> (Language, String) {
    (language, language.file("", &code))
}

fn assert_refused(sources: &[(Language, String)], cause: &str) {
    let (report, paths) = audit_each(sources);
    for path in paths {
        let warnings = report.warnings_in(&path);
        let messages: Vec<_> = warnings.iter().map(|it| &*it.message).collect();
        assert_eq!(
            messages,
            [format!("this file was not audited: {cause}")],
            "{path}"
        );
        assert_eq!(report.tests_in(&path).count(), 0);
    }
}

fn assert_followed_in_part(source: (Language, String), cause: &str) {
    let (report, paths) = audit_each(&[source]);
    assert_eq!(report.verdicts(&paths[0])[0], INTACT[0]);
    let warning = report.warnings_in(&paths[0])[0];
    assert_eq!(warning.kind, "limit");
    assert!(warning.message.ends_with(cause), "{warning:?}");
}

#[test]
fn a_file_may_fill_four_mebibytes_and_no_more() {
    let of_size = |size: usize| {
        let file = TypeScript.file("", "");
        let padding = " ".repeat(size - file.len());
        [(TypeScript, file + &padding)]
    };
    let (report, paths) = audit_each(&of_size(4 << 20));
    assert_eq!(report.verdicts(&paths[0]), INTACT);
    assert_refused(
        &of_size((4 << 20) + 1),
        "its size passes the limit of 4 MiB",
    );
}

fn nested_forms(levels: usize) -> Vec<(Language, String)> {
    let clauses = " for a in b".repeat(49) + "]";
    vec![
        statement(Python, nest("[", "1", "]", levels)),
        statement(Python, nest("[", "a", "]", levels) + " = f(1)"),
        statement(Python, nest("lambda: ", "1", "", levels)),
        statement(Python, nest("[", "1", &clauses, levels / 50)),
        statement(TypeScript, nest("", "f(1)", ".a()", levels / 2)),
        statement(TypeScript, nest("g(() => ", "1", ")", levels / 2)),
        statement(TypeScript, nest("", "1", " + 1", levels)),
        statement(
            Rust,
            format!("let {} = f(1);", nest("Some(", "a", ")", levels)),
        ),
        statement(Rust, nest("mod a {", "", "}", levels)),
        statement(Rust, nest("vec![", "1", "]", levels / 32) + ";"),
        statement(Go, nest("g(", "1", ")", levels / 2)),
        statement(Go, format!("_ = []A{}", nest("{", "1", "}", levels / 2))),
        statement(Java, nest("g(", "1", ")", levels / 2) + ";"),
        statement(Java, nest("{", "g();", "}", levels / 2)),
        statement(Go, "defer g();".repeat(levels / 2)),
    ]
}

#[test]
fn nesting_within_the_limit_is_audited() {
    let (report, paths) = audit_each(&nested_forms(1_900));
    for path in paths {
        assert_eq!(report.verdicts(&path), INTACT, "{path}");
    }
}

#[test]
fn nesting_past_the_limit_is_refused() {
    let mut sources = nested_forms(20_000);
    // These are read twice at each level.
    sources.push(statement(TypeScript, nest("", "a", "++", 50)));
    sources.push(statement(TypeScript, nest("a[", "1", "]++", 60)));
    sources.push(statement(Rust, nest("a[", "1", "] += 1", 60) + ";"));
    sources.push(statement(Rust, nest("matches!(", "1", ")", 40) + ";"));
    sources.push(statement(
        Go,
        nest("a[func() int { ", "a", "; return 1 }()]++", 40),
    ));
    assert_refused(&sources, "its nesting passes the limit of 2000 levels");
}

#[test]
fn indentation_that_would_abort_the_scanner_is_refused() {
    let blocks = |header: &str| {
        let headers = series(600, |level| " ".repeat(level) + header);
        (Python, headers + &" ".repeat(600) + "\"a\"\n")
    };
    let sources = [
        blocks("if x:\n"),
        blocks("if \"\"\"\n\"\"\":\n"),
        blocks("\\\nif x:\n"),
    ];
    assert_refused(&sources, "its indentation passes the limit of 200 levels");
}

#[test]
fn an_endless_import_is_refused() {
    let names = series(30_000, |index| format!("a{index},"));
    let source = TypeScript.file(&format!("import {{{names}}} from 'a'"), "");
    let cause = "one of its imports passes the limit of 20000 syntax nodes";
    assert_refused(&[(TypeScript, source)], cause);
}

#[test]
fn binary_data_is_refused() {
    let data = series(5_000, |index| char::from(index as u8).to_string());
    assert_refused(
        &LANGUAGES.map(|it| (it, data.clone())),
        "it is binary, not text",
    );
}

#[test]
fn helpers_past_the_depth_limit_count_as_a_check() {
    let helpers = series(30, |at| format!("def h{at}(x): h{}(x)\n", at + 1));
    let source = [
        Python.import(),
        &helpers,
        &Python.test("test_first", "h0(f(1))"),
    ];
    let cause = "the depth of its helpers passes the limit of 24 calls";
    assert_followed_in_part((Python, source.concat()), cause);
}

#[test]
fn helpers_that_fan_out_end() {
    let calls = |at: usize| format!("assert_{}();", at + 1).repeat(4);
    let helpers = series(20, |at| format!("def assert_{at}(): {}\n", calls(at)));
    let source = Python.file(&helpers, "assert_0()");
    assert_followed_in_part((Python, source), "the limit of 200000 steps");
}

#[test]
fn macros_that_fan_out_end() {
    let text = "a".repeat(2_000);
    let rules = format!("macro_rules! m {{ () => {{ const A: &str = \"{text}\"; m!(); m!(); }} }}");
    let source = Rust.file(&format!("{rules}\nm!();"), "");
    assert_followed_in_part(
        (Rust, source),
        "what its macros make passes the limit of 4 MiB",
    );
}

#[test]
fn strict_fails_on_a_limit() {
    let project = Project::new();
    let helpers = series(30, |at| format!("def h{at}(): h{}()\n", at + 1));
    project.write(Python.path("a"), Python.file(&helpers, "h0()"));
    project
        .command()
        .args(["--max-ratio", "100"])
        .assert()
        .code(0);
    project
        .command()
        .args(["--max-ratio", "100", "--strict"])
        .assert()
        .code(2);
}

#[test]
fn cycles_and_sheer_bulk_change_no_verdict() {
    let repetitions = nest("$(", "$a:tt $b:tt", ")*", 50);
    let doubling = series(100, |at| format!("x{} = [x{at}, x{at}]; ", at + 1));
    let cases = [
        (Python, "def a(): b()\ndef b(): a()".into(), "a()".into()),
        (
            Python,
            "class A(B): pass\nclass B(A): pass".into(),
            "A().x()".into(),
        ),
        (
            Python,
            "from test_case2 import *".into(),
            "missing()".into(),
        ),
        (Python, String::new(), doubling),
        (Python, "# words\n\n".repeat(40_000), "pass".into()),
        (
            Python,
            String::new(),
            format!("f('{}')", "a".repeat(1 << 20)),
        ),
        (
            TypeScript,
            "class A extends B {}\nclass B extends A {}".into(),
            "new A().x()".into(),
        ),
        (
            TypeScript,
            "// words\n".repeat(4_000),
            format!("f([{}])", "1,".repeat(20_000)),
        ),
        (
            Rust,
            "type A = B; type B = A; use x as y; use y as x;".into(),
            "A::new(x::z());".into(),
        ),
        (
            Rust,
            format!("macro_rules! m {{ ({repetitions}) => {{}} }}"),
            "m!(1 2);".into(),
        ),
        (
            Go,
            "type A struct{ *B }; type B struct{ *A; x int }".into(),
            "var a A; g(a.A.B.x)".into(),
        ),
        (
            Java,
            "class A extends B {} class B extends A { B() { this(); } }".into(),
            "new A().x(new B().y);".into(),
        ),
    ];
    let sources = cases
        .map(|(language, top, code): (_, String, String)| (language, language.file(&top, &code)));
    let (report, paths) = audit_each(&sources);
    assert_eq!(report.warnings, []);
    for path in paths {
        assert_eq!(report.verdicts(&path), INTACT, "{path}");
    }
}

#[test]
fn a_waiver_deep_in_a_long_comment_still_counts() {
    let words = "# words\n".repeat(100);
    let test = Python.test("test_it", "f(1)");
    let waiver = "# mirror-audit: allow it only has to run\n";
    let source = [Python.import(), &words, waiver, &words, &test].concat();
    let (report, paths) = audit_each(&[(Python, source)]);
    assert_eq!(report.verdicts(&paths[0]), ["test_it allowed"]);
}

#[test]
fn a_bottomless_manifest_resolves_nothing() {
    let project = Project::new();
    project.write("tsconfig.json", "[".repeat(2_000_000));
    let source = TypeScript.file("import { g } from '@/g'", "g()");
    project.write(TypeScript.path("a"), source);
    assert_eq!(project.audit().verdicts(&TypeScript.path("a")), INTACT);
}

#[test]
fn each_of_many_broken_tests_is_counted() {
    let (report, paths) = audit_each(&LANGUAGES.map(|language| {
        let broken = series(300, |at| language.test(&format!("test_{at}"), "f(g(1, 2);"));
        (language, language.file(&broken, "1;"))
    }));
    for path in paths {
        assert_eq!(report.warnings_in(&path).len(), 300);
        assert_eq!(report.verdicts(&path)[300..], INTACT);
    }
}
