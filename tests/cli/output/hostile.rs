//! Users' text stays text in every format.
#![cfg(unix)]

use proptest::prelude::*;

use crate::project::Project;

const HOSTILE: &str = "::error::a\n::stop-commands::b\r##[error]c ##vso[d] \x1b[2J\u{9b}\u{202e}\
                       \u{ffff}</details><script>alert(1)</script>]]>\"'``` [x](y) {0} @team";
const FORMATS: [&str; 8] = [
    "text", "json", "sarif", "github", "markdown", "gitlab", "junit", "html",
];

/// A change with `text` in a path, a name, a check, a waiver and the implementation.
fn soaked(text: &str) -> Project {
    let project = Project::new();
    let line = text.replace(['\n', '\r'], " ");
    let folder: String = text.chars().filter(|&it| it != '/').take(60).collect();
    let file = format!("{folder}x/net.test.ts");
    let title = text
        .replace('\n', "\\n")
        .replace('\r', "\\r")
        .replace('"', "\\\"");
    let import = "import { net } from '../net';\n";
    let honest = format!("it(\"gone {title}\", () => {{ expect(net(10)).toBe(9); }});\n");
    let net = format!("export function net(price) {{ /* {line} */ return price * 0.9; }}\n");
    project.write("package.json", "{}");
    project.write("net.ts", net);
    project.write(&file, format!("{import}{honest}"));
    project.git("init --initial-branch main");
    project.commit();
    let tests = format!(
        "{import}it(\"{title}\", () => {{\n/* {line} */ expect(net(8) /*\n{text}\n*/).toBe(8 * 0.9);\n}});\n\
         // mirror-audit: allow x {line}\nit('waived', () => {{ net(1); }});\n\
         it('last', () => {{}});\n// mirror-audit: allow x {line}\n"
    );
    project.write(&file, tests);
    project
}

fn report(project: &Project, format: &str) -> String {
    let run = project.run(&format!("--since main --verbose --format {format}"));
    assert_eq!(run.code, 1, "{run:?}");
    run.stdout
}

fn assert_harmless_in_a_log(text: &str) {
    let project = soaked(text);
    for format in FORMATS {
        let text = report(&project, format);
        for active in [
            "##[", "##vso[", "\x1b", "\r", "\u{9b}", "\u{202e}", "\u{ffff}",
        ] {
            assert!(!text.contains(active), "{active:?} in {format}");
        }
        // A snippet's `:::` is harmless: no command is named `:`.
        let lines = text.lines().map(str::trim_start);
        for command in lines.filter(|line| line.starts_with("::") && !line.starts_with("::: ")) {
            let properties = command.split("::").nth(1).unwrap();
            let is_ours = format == "github" && properties.contains("title=mirror-audit");
            assert!(is_ours, "{command} in {format}");
        }
    }
}

#[test]
fn no_format_lets_users_text_act_on_a_log() {
    assert_harmless_in_a_log(HOSTILE);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 8,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_renders(
        text in "(##|::|[\\[\t\n\r\x1b `<é漢\u{301}\u{200d}\u{202e}]|[a-z ]{40}){0,14}",
    ) {
        assert_harmless_in_a_log(&text);
    }
}

#[test]
fn json_keeps_the_exact_text() {
    let report = soaked(HOSTILE).audit("").json();
    assert_eq!(report["tests"][0]["name"], HOSTILE);
}

#[test]
fn markup_in_names_stays_text() {
    let project = soaked(HOSTILE);
    assert!(!report(&project, "html").contains("<script>alert"));
    assert!(!report(&project, "junit").contains("<script>"));
    let markdown = report(&project, "markdown");
    assert!(markdown.contains("&lt;script&gt;"));
    assert!(markdown.contains("\n````text\n"));
    assert!(report(&project, "sarif").contains(r"\\[x\\](y) {{0}}"));
}
