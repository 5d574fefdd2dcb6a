//! `card new`, `fill`, `check` and `lock`, from an empty folder to a locked card with its tests.

use std::fs;

use crate::project::{Project, Run, TESTS, honest, mirror, under};

const FEED: &str = "feed.card.md";
const STORED: &str = "scroll.card.md";

/// The worked example with nothing derived and no lock.
fn declared_feed() -> Project {
    let project = Project::from_fixture("cards/feed");
    let card = project.read(FEED);
    project.write(FEED, &card[..card.find("## Cross sweep").unwrap()]);
    project
}

/// A card with one contract and no case.
fn small_card(id: &str) -> String {
    let families = "Data Async Order Entry Environment Platform Interfaces Operations".split(' ');
    let rows = families.map(|family| format!("| {family} | - | excluded: not here |\n"));
    format!(
        "## Contracts\n| id | contract |\n|-|-|\n| {id} | Half is taken off |\n\n\
         ## Case space\n| family | dimension | values |\n|-|-|-|\n{}",
        rows.collect::<String>()
    )
}

fn of_cards(run: &Run, list: &str, field: &str) -> Vec<String> {
    let report = run.json();
    let cards = report["cards"].as_array().unwrap().iter();
    let items = cards.flat_map(|card| card[list].as_array().unwrap());
    items
        .map(|item| item[field].as_str().unwrap().to_owned())
        .collect()
}

/// The kinds of problem that `card check` finds; it must fail if there are any.
#[track_caller]
fn problems(project: &Project, paths: &str) -> Vec<String> {
    let run = project.audit(&format!("card check {paths}"));
    let mut ids = of_cards(&run, "problems", "id");
    assert_eq!(run.code, i32::from(!ids.is_empty()), "{run:?}");
    ids.sort();
    ids.dedup();
    ids
}

#[test]
fn a_new_card_asks_about_every_family_and_is_never_overwritten() {
    let project = Project::new();
    project.write("mirror-audit.toml", "card-families = [\"Time zones\"]");
    project.run("card check").assert_refused(&["no card found"]);
    (project.run("card new price")).assert_refused(&["card new price.card.md"]);
    assert_eq!(project.run("card new docs/price.card.md").code, 0);
    let ids = of_cards(&project.audit("card check"), "problems", "id");
    assert_eq!(ids, [&["blank"][..], &["missing-family"; 9]].concat());

    project.write("docs/price.card.md", "mine");
    (project.run("card new docs/price.card.md")).assert_refused(&["already exists"]);
    assert_eq!(project.read("docs/price.card.md"), "mine");
}

#[test]
fn a_card_goes_from_its_declarations_to_a_green_check() {
    let project = declared_feed();
    let tests = project.read("test_feed.py");
    project.write("test_feed.py", "");
    assert_eq!(problems(&project, ""), ["missing-case"]);

    (project.run("card fill feed.card.md")).assert_says(&["27 rows added"]);
    assert_eq!(problems(&project, ""), ["blank"]);
    let blank = project.read(FEED);
    assert_eq!(project.run("card lock feed.card.md").code, 1);
    assert_eq!(project.read(FEED), blank);

    project.replace(FEED, "| |\n", "| covered(O1, O2) |\n");
    assert_eq!(project.run("card lock feed.card.md").code, 0);
    assert_eq!(
        problems(&project, ""),
        [
            "order-not-shuffled",
            "shared-path-test",
            "untested-contract"
        ]
    );
    project.write("test_feed.py", tests.replace("covers O3", "covers O1, O3"));
    assert_eq!(problems(&project, ""), [""; 0]);
}

#[test]
fn the_worked_example_and_the_stored_card_pass_and_are_left_as_they_are() {
    for (fixture, card) in [("cards/feed", FEED), ("cards/format-1", STORED)] {
        let project = Project::from_fixture(fixture);
        let stored = project.read(card);
        assert_eq!(
            project.audit("card check").json()["cards"][0]["locked"],
            true
        );
        assert_eq!(problems(&project, ""), [""; 0]);
        assert_eq!(project.run(&format!("card fill {card}")).code, 0);
        assert_eq!(project.run(&format!("card lock {card}")).code, 0);
        assert_eq!(project.read(card), stored);
    }
}

#[test]
fn each_edit_of_a_locked_card_raises_its_own_problem() {
    const CHANGED: &str = "changed-since-lock";
    let judged = "| P1 with P2 | covered(O2) |";
    for (old, new, expected) in [
        ("A long list", "Another list", &[][..]),
        (judged, "|P1 with P2|   covered(O2)", &[]),
        (judged, "| P1 with P2 | covered(O1) |", &[CHANGED]),
        (judged, "| P1 with P2 | |", &["blank", CHANGED]),
        (
            judged,
            "| P1 with P2 | n/a |",
            &["bad-disposition", CHANGED],
        ),
        (
            judged,
            "| P1 with P2 | needs-decision: who? |",
            &[CHANGED, "needs-decision"],
        ),
        (
            judged,
            "| P1 with P2 | covered(O9) |",
            &[CHANGED, "unknown-contract"],
        ),
        (
            "| P1 | new |",
            "| P1 | existing |",
            &[CHANGED, "obsolete-case"],
        ),
        ("0, page", "0, 1, page", &[CHANGED, "missing-case"]),
        (
            "excluded: one browser",
            "excluded",
            &[CHANGED, "missing-family"],
        ),
        (
            "https://example.com/docs#offset",
            "the manual",
            &[CHANGED, "missing-source"],
        ),
        (
            "| list-window |\n",
            "| list-window |\n| other |\n",
            &[CHANGED, "unswept-library"],
        ),
    ] {
        let project = Project::from_fixture("cards/format-1");
        project.replace(STORED, old, new);
        assert_eq!(problems(&project, ""), expected, "{new}");
    }
}

#[test]
fn a_later_format_or_a_row_that_would_be_lost_is_refused() {
    for (old, new, phrase) in [
        (
            "card {\"format\":1",
            "card {\"format\":2",
            "upgrade mirror-audit",
        ),
        (
            "lock {\"format\":1",
            "lock {\"format\":2",
            "upgrade mirror-audit",
        ),
        ("\"sha256\"", "sha256", "damaged"),
        ("| P1 | new |", "| P1 | new | a |", "too many cells"),
        ("## Policies", "## Polices", "## Policies"),
    ] {
        let project = Project::from_fixture("cards/format-1");
        project.replace(STORED, old, new);
        let saved = project.read(STORED);
        for command in ["check", "fill", "lock"] {
            let run = project.run(&format!("card {command} {STORED}"));
            run.assert_refused(&["scroll.card.md:", phrase]);
        }
        assert_eq!(project.read(STORED), saved);
    }
}

#[test]
fn a_new_version_in_any_lockfile_makes_the_sweep_stale_until_it_is_locked_again() {
    let toml = "[[package]]\nname = \"list_window\"\nversion = \"VERSION\"\n";
    let npm = r#"{"packages": {"node_modules/list-window": {"version": "VERSION"}}}"#;
    let pnpm = "importers:\n  .:\n    dependencies:\n      list-window:\n        version: VERSION(react@19.0.0)\n";
    for (name, text) in [
        ("package-lock.json", npm),
        ("pnpm-lock.yaml", pnpm),
        ("yarn.lock", "list-window@^2:\n  version \"VERSION\"\n"),
        ("uv.lock", toml),
        ("poetry.lock", toml),
        ("Cargo.lock", toml),
        ("pylock.toml", &toml.replace("package", "packages")),
        (
            "bun.lock",
            r#"{"packages": {"list-window": ["list-window@VERSION"], "a/list-window": ["list-window@1.0.0"],},}"#,
        ),
        (
            "gradle.lockfile",
            "# A comment\norg.ui:list-window:VERSION=compileClasspath\nempty=\n",
        ),
        ("go.mod", "module m\nrequire (\n\tlist-window VERSION\n)\n"),
    ] {
        let project = Project::from_fixture("cards/format-1");
        fs::remove_file(project.root.join("package-lock.json")).unwrap();
        project.write(name, text.replace("VERSION", "2.1.0"));
        assert_eq!(problems(&project, ""), [""; 0], "{name}");
        project.write(name, text.replace("VERSION", "3.0.0"));
        assert_eq!(problems(&project, ""), ["stale-sweep"], "{name}");
        assert_eq!(project.run("card lock scroll.card.md").code, 0);
        assert_eq!(problems(&project, ""), [""; 0], "{name}");
    }
}

#[test]
fn only_a_move_of_the_copy_that_the_project_uses_makes_the_sweep_stale() {
    let git =
        |source: &str| format!("[[package]]\nname = 'list-window'\nversion = '0.1.0'\n{source}");
    let npm = |name: &str, fields: &str| {
        format!(
            r#"{{"packages": {{"node_modules/list-window": {{"version": "1.0.0"}}, "node_modules/{name}": {{{fields}}}}}}}"#
        )
    };
    let yarn = "\"list-window@npm:^2\":\n  version: 2.1.0\n\nlist-window@^1, list-window@1.x:\n  version: N\n";
    for (name, text, is_stale) in [
        ("Cargo.lock", git("source = 'git+https://e.test/w#N'"), true),
        (
            "uv.lock",
            git("source = { git = 'https://e.test/w#N' }"),
            true,
        ),
        (
            "poetry.lock",
            git("[package.source]\ntype = 'git'\nresolved_reference = 'N'"),
            true,
        ),
        (
            "package-lock.json",
            npm(
                "list-window",
                r#""version": "1.0.0", "resolved": "git+ssh://e.test/w#N""#,
            ),
            true,
        ),
        (
            "package-lock.json",
            npm("list.window", r#""version": "N""#),
            false,
        ),
        ("yarn.lock", yarn.to_owned(), false),
        (
            "go.work",
            "use .\nreplace list-window => fork vN\n".to_owned(),
            true,
        ),
    ] {
        let project = Project::from_fixture("cards/format-1");
        fs::remove_file(project.root.join("package-lock.json")).unwrap();
        project.write("package.json", r#"{"dependencies": {"list-window": "^2"}}"#);
        project.write("go.mod", "module m\nrequire list-window v1.0.0\n");
        project.write(name, text.replace('N', &"1".repeat(40)));
        assert_eq!(project.run("card lock scroll.card.md").code, 0);
        project.write(name, text.replace('N', &"2".repeat(40)));
        assert_eq!(
            problems(&project, "") == ["stale-sweep"],
            is_stale,
            "{text}"
        );
    }
}

#[test]
fn only_a_real_test_that_runs_covers_a_contract() {
    let project = Project::new();
    project.write("price.card.md", small_card("O1"));
    assert_eq!(project.run("card lock price.card.md").code, 0);
    let (real, weak) = (honest("test_half", 80), mirror("test_half", 80));
    for (test, expected) in [
        (
            under("@pytest.mark.skip", &real),
            &["untested-contract"][..],
        ),
        (
            under("# mirror-audit: allow it is enough", &weak),
            &["untested-contract"],
        ),
        (weak, &["untested-contract"]),
        (real, &[]),
    ] {
        let test = under("import pytest\n# mirror-audit: covers O1", &test);
        project.write_tests(TESTS, &[test]);
        assert_eq!(problems(&project, ""), expected);
    }
}

#[test]
fn a_claim_may_mean_a_card_that_is_not_being_checked() {
    let project = Project::new();
    project.write("price.card.md", small_card("O1"));
    project.write("docs/tax.card.md", small_card("T1"));
    assert_eq!(project.run("card lock price.card.md").code, 0);
    let claiming = |ids: &str| {
        let test = under(
            &format!("# mirror-audit: covers {ids}"),
            &honest("test_half", 80),
        );
        project.write_tests(TESTS, &[test]);
        problems(&project, "price.card.md")
    };
    assert_eq!(claiming("O1, T1"), [""; 0]);
    assert_eq!(claiming("O1, T2"), ["unknown-contract"]);
    project.write("docs/tax.card.md", small_card("O1"));
    assert_eq!(claiming("O1"), ["unknown-contract", "untested-contract"]);
    assert_eq!(claiming("price/O1"), [""; 0]);
}

#[test]
fn a_card_as_windows_saves_it_is_filled_alike_and_stays_as_it_was_saved() {
    let utf16 =
        |text: &str| -> Vec<u8> { text.encode_utf16().flat_map(u16::to_le_bytes).collect() };
    let savers: [fn(&str) -> Vec<u8>; 2] = [|text| text.into(), utf16];
    let project = declared_feed();
    let declared = project.read(FEED);
    project.run("card fill feed.card.md");
    let filled = project.read(FEED);
    for save in savers {
        let saved = |text: &str| save(&format!("\u{feff}{}", text.replace('\n', "\r\n")));
        project.write(FEED, saved(&declared));
        project.run("card fill feed.card.md");
        assert_eq!(fs::read(project.root.join(FEED)).unwrap(), saved(&filled));
    }
}

#[test]
fn a_judged_row_that_no_longer_applies_is_kept_and_pointed_out() {
    let project = Project::from_fixture("cards/format-1");
    project.replace(STORED, "| P1 | new |", "| P1 | existing |");
    let before = project.read(STORED);
    (project.run("card fill scroll.card.md")).assert_says(&["no longer applies"]);
    assert_eq!(project.read(STORED), before);
}

#[test]
fn too_many_frames_are_refused_with_what_to_split() {
    let project = Project::new();
    let values = Vec::from_iter((0..50).map(|value| value.to_string())).join(", ");
    let card =
        small_card("O1") + &format!("| Data | a | {values}, 50 |\n| Data | b | {values} |\n");
    project.write("wide.card.md", &card);
    (project.run("card fill wide.card.md")).assert_refused(&["2,000 rows", "`a`"]);
    assert_eq!(project.read("wide.card.md"), card);
}

#[test]
fn problems_reach_code_scanning_and_annotations_at_their_row() {
    let project = Project::new();
    project.write(
        "price.card.md",
        small_card("O1").replace("Half is taken off", ""),
    );
    let sarif = project.run("card check --format sarif").json();
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!(result["ruleId"], "blank");
    assert_eq!(
        result["locations"][0]["physicalLocation"]["region"]["startLine"],
        4
    );
    let annotations = project.run("card check --format github").stdout;
    assert!(
        annotations.contains("\n::error file=price.card.md,line=4,"),
        "{annotations}"
    );
}
