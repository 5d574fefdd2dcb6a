//! A project's own `.scm` files.

use crate::project::Project;

const TEST: &str = "import lab\nfrom shop import total\n\n\
    def test_total():\n    lab.present(total(2, 3))\n";
const PRESENT: &str = r#"((_) @function (#eq? @function "lab.present") (#set! relation "exists"))"#;

fn with_queries(file: &str, text: &str) -> Project {
    let project = Project::new();
    project.write("mirror-audit.toml", "queries = ['words']\n");
    project.write("src/shop.py", "def total(a, b):\n    return a * b + 37\n");
    project.write("tests/test_shop.py", TEST);
    project.write(file, text);
    project
}

fn reason(project: &Project) -> String {
    project.audit("").json()["tests"][0]["flags"][1]["reason"].to_string()
}

#[test]
fn a_query_gives_a_name_its_meaning_until_it_is_edited() {
    let project = with_queries("words/python.scm", PRESENT);
    assert_eq!(reason(&project), "\"existence-only\"");
    project.replace("words/python.scm", "exists", "pass");
    assert_eq!(reason(&project), "\"cannot-fail\"");
}

#[test]
fn a_file_serves_the_language_that_it_or_its_folder_is_named_for() {
    assert_eq!(reason(&with_queries("words/rust/lab.scm", PRESENT)), "null");
    let saved = format!("\u{feff}; for all\r\n{PRESENT}\r\n");
    let everywhere = with_queries("words/lab.scm", &saved);
    assert_eq!(reason(&everywhere), "\"existence-only\"");
}

#[test]
fn a_bad_query_is_refused_with_its_line() {
    let faults = [
        ("((_) @function", "out of place"),
        (
            r#"((_) @function (#eq? @function "a"))"#,
            "a check needs a relation",
        ),
        (r#"((_) @function (#eq? @function "a))"#, "out of place"),
        (r#"((call) @function (#set! role "pure"))"#, "has the form"),
        (
            r#"((_) @function (#eq? @function "a") (#set! role "pur"))"#,
            "unknown role",
        ),
        (
            r#"((_) @fun (#eq? @fun "a") (#set! role "pure"))"#,
            "unknown capture @fun",
        ),
        (
            r#"((_) @function (#match? @function "(") (#set! role "pure"))"#,
            "regex",
        ),
        (&"(".repeat(100_000), "has the form"),
    ];
    for (text, cause) in faults {
        let project = with_queries("words/a.scm", &format!("{PRESENT}\n{text}"));
        project.run("").assert_refused(&["words/a.scm:2:", cause]);
    }
    let project = with_queries("words/notes.txt", "");
    project
        .run("")
        .assert_refused(&["words holds no .scm file"]);
}

#[test]
fn an_edited_query_changes_the_gate() {
    let project = with_queries("words/python.scm", PRESENT);
    project.git("init");
    project.commit();
    project.replace("words/python.scm", "exists", "other");
    let run = project.audit("--since HEAD");
    assert_eq!(run.each("changes", "id"), ["gate-changed"]);
}
