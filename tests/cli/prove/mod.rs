//! `prove` from end to end, with cargo and with a shell command as the runner.

mod plan;
mod runners;

use std::collections::BTreeMap;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::project::{Project, Run};

const LIBRARY: &str = "\
pub fn shipping(total: u32) -> u32 {
    if total >= 300 { 0 } else { 5 }
}

pub fn refund(paid: u32, used: u32) -> u32 {
    paid - used
}

#[test]
fn small_orders_pay() {
    assert_eq!(shipping(10), 5);
}
";

fn shop(library: &str) -> Project {
    let project = Project::empty();
    project.write(
        "Cargo.toml",
        "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n",
    );
    project.write("src/lib.rs", library);
    project
}

/// With the toolchains of the real home, and scratch folders in a place of their own.
fn command(project: &Project, arguments: &str) -> Command {
    let mut command = project.binary(&format!("prove {arguments}"));
    std::fs::create_dir_all(project.home.join("tmp")).unwrap();
    command
        .env("HOME", std::env::var_os("HOME").unwrap_or_default())
        .env_remove("CARGO_TARGET_DIR");
    command.env("TMPDIR", project.home.join("tmp"));
    command
}

fn prove(project: &Project, arguments: &str) -> Run {
    command(project, arguments).output().unwrap().into()
}

/// Each bug as "function kind outcome".
fn outcomes(run: &Run) -> Vec<String> {
    let [functions, kinds, outcomes] =
        ["function", "bug", "outcome"].map(|it| run.each("bugs", it));
    (0..functions.len())
        .map(|at| format!("{} {} {}", functions[at], kinds[at], outcomes[at]))
        .collect()
}

#[track_caller]
fn assert_outcomes(run: &Run, expected: &[&str]) {
    let found = outcomes(run);
    let missing: Vec<_> = expected
        .iter()
        .filter(|it| !found.iter().any(|own| own == *it))
        .collect();
    assert_eq!(missing, Vec::<&&str>::new(), "{found:#?}\n{}", run.stderr);
}

fn files(folder: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let paths = walkdir::WalkDir::new(folder)
        .min_depth(1)
        .into_iter()
        .map(|it| it.unwrap().into_path());
    paths
        .map(|path| (path.clone(), std::fs::read(path).ok()))
        .collect()
}

fn wait_until(holds: impl Fn() -> bool) -> bool {
    (0..2400).any(|_| {
        std::thread::sleep(Duration::from_millis(25));
        holds()
    })
}

#[test]
fn finds_the_survivor_and_leaves_the_tree_as_it_was() {
    let project = shop(LIBRARY);
    let before = files(&project.root);
    let formats = [
        "text", "sarif", "github", "markdown", "gitlab", "junit", "html",
    ];
    let reports = formats
        .map(|it| format!("--report {it}=../{it}.out"))
        .join(" ");
    let run = prove(&project, &format!("--format json {reports}"));

    let expected = [
        "shipping emptied caught",
        "shipping boundary survived",
        "refund emptied unreached",
        "refund wrong-part unreached",
    ];
    assert_eq!(
        (run.code, outcomes(&run)),
        (1, expected.map(String::from).to_vec())
    );
    let survivor = &run.json()["bugs"][1];
    assert_eq!(
        [
            &survivor["before"],
            &survivor["after"],
            &survivor["prediction"]
        ],
        ["total >= 300", "total > 300", "survives"]
    );
    assert_eq!(
        survivor["tests"],
        serde_json::json!([{"path": "src/lib.rs", "line": 10, "name": "small_orders_pay"}])
    );
    for format in formats {
        assert!(
            project
                .read(&format!("../{format}.out"))
                .contains("can be broken while every test stays green"),
            "{format}"
        );
    }
    let text = project.read("../text.out");
    assert!(
        text.contains(
            "- if total >= 300 { 0 } else { 5 }\n  = diff: + if total > 300 { 0 } else { 5 }"
        ),
        "{text}"
    );
    assert!(
        text.ends_with(
            "\nPlanted-bugs: 1 caught, 1 survived, 2 unreached; 4 of 4 predictions held\n"
        ),
        "{text}"
    );
    assert_eq!(files(&project.root), before);
    assert_eq!(files(&project.home.join("tmp")), BTreeMap::new());
}

#[test]
fn a_comment_accepts_a_survivor_and_needs_a_reason() {
    let project =
        shop(&LIBRARY.replace("{ 5 }", "{ 5 } // mirror-audit: impossible totals are odd"));
    let run = prove(&project, "--format json");
    assert_eq!(
        (run.code, &run.json()["bugs"][1]["impossible"]),
        (0, &"totals are odd".into())
    );
    project.replace("src/lib.rs", " totals are odd", "");
    prove(&project, "").assert_refused(&["src/lib.rs:2", "gives no reason"]);
}

#[test]
fn a_red_test_is_set_aside_and_a_hang_counts_as_caught() {
    let project = shop(
        "pub fn halve(n: u32) -> u32 { n / 2 }\n\
         pub fn is_small(n: u32) -> bool { n == 1 }\n\
         #[test] fn red() { assert_eq!(halve(8), 5); }\n\
         #[test] fn shrinks() { let mut n = 8; while !is_small(n) { n = halve(n); } assert_eq!(n, 1); }\n",
    );
    let run = prove(&project, "--format json");
    assert_outcomes(&run, &["is_small emptied caught"]);
    assert_eq!(run.each("set_aside", "name"), ["red"]);
    assert_eq!(run.json()["bugs"][2]["timed_out"], true);
}

#[test]
fn a_bug_that_breaks_the_build_or_has_no_switch_costs_only_itself() {
    let project = shop(
        "use std::time::{Duration, Instant};\n\
         pub const fn double(n: u32) -> u32 {\n    n * 2\n}\n\
         pub fn gap(first: Instant, last: Instant) -> Duration {\n    last - first\n}\n\
         pub fn rest(all: u32, used: u32) -> u32 {\n    all - used\n}\n\
         #[test] fn all() {\n\
             let at = Instant::now();\n\
             assert_eq!((double(2), gap(at, at), rest(5, 2)), (4, Duration::ZERO, 3));\n\
         }\n",
    );
    let expected = [
        "double emptied caught",
        "double wrong-part survived",
        "gap wrong-part not-built",
        "rest wrong-part caught",
    ];
    assert_outcomes(&prove(&project, "--format json"), &expected);
}

#[test]
fn names_a_branch_that_no_test_takes_though_every_planned_bug_is_caught() {
    let project = shop(
        "\
pub fn fee(zone: char) -> u32 {
    match zone {
        'a' => 3,
        'b' => 5,
        _ => 9,
    }
}

#[test]
fn fees() {
    assert_eq!((fee('b'), fee('z')), (5, 9));
}
",
    );
    let run = prove(&project, "--format json");
    assert_eq!(
        outcomes(&run),
        [
            "fee emptied caught",
            "fee swapped caught",
            "fee wrong-part unreached"
        ]
    );
    assert_eq!((run.code, &run.json()["bugs"][2]["line"]), (0, &3.into()));

    project.append(
        "src/lib.rs",
        "#[test] fn near() { assert_eq!(fee('a'), 3); }\n",
    );
    let run = prove(&project, "--format json");
    assert_eq!(outcomes(&run), ["fee emptied caught", "fee swapped caught"]);
}

#[test]
fn names_a_condition_that_never_decides_though_every_planned_bug_is_caught() {
    let project = shop(
        "\
pub fn is_free(zone: char, day: char) -> bool {
    zone == 'a' || day == 's'
}

#[test]
fn sundays_are_free() {
    assert_eq!((is_free('b', 's'), is_free('b', 'm')), (true, false));
}
",
    );
    let run = prove(&project, "--format json");
    let expected = ["is_free emptied caught", "is_free lost-guard survived"];
    assert_eq!(outcomes(&run), expected);
    let bug = &run.json()["bugs"][1];
    assert_eq!(bug["after"], "((zone == 'a') && false) || day == 's'");
    assert_eq!(bug["tests"][0]["name"], "sundays_are_free");

    project.append(
        "src/lib.rs",
        "#[test] fn near() { assert!(is_free('a', 'm')); }\n",
    );
    let run = prove(&project, "--format json");
    let expected = ["is_free emptied caught", "is_free lost-guard caught"];
    assert_eq!(outcomes(&run), expected);
}

#[test]
fn a_test_that_fails_only_beside_another_job_catches_nothing() {
    // It takes the file only with a bug on, so its runs with no bug cannot show the clash.
    let project = shop(
        "\
pub fn fee(n: u32) -> u32 { n }
pub fn tax(n: u32) -> u32 { n }

#[test]
fn holds_a_file() {
    let _ = (fee(1), tax(1));
    if std::env::var(\"MIRROR_AUDIT_BUG\").is_ok_and(|it| !it.is_empty()) {
        std::fs::create_dir(\"taken\").unwrap();
        std::thread::sleep(std::time::Duration::from_millis(500));
        std::fs::remove_dir(\"taken\").unwrap();
    }
}
",
    );
    let run = prove(&project, "--jobs 2 --format json");
    assert_eq!(
        outcomes(&run),
        ["fee emptied survived", "tax emptied survived"]
    );
}

#[test]
fn staged_tests_what_is_staged() {
    let project = shop(LIBRARY);
    project.git("init");
    project.commit();
    project.replace("src/lib.rs", "300", "400");
    project.git("add --all");
    project.append(
        "src/lib.rs",
        "#[test] fn edge() { assert_eq!(shipping(400), 0); }\n",
    );
    let index = std::fs::read(project.root.join(".git/index")).unwrap();
    assert_eq!(
        outcomes(&prove(&project, "--staged --format json")),
        ["shipping emptied caught", "shipping boundary survived"]
    );
    assert_eq!(
        outcomes(&prove(&project, "--since HEAD --format json")),
        ["shipping emptied caught", "shipping boundary caught"]
    );
    assert_eq!(
        std::fs::read(project.root.join(".git/index")).unwrap(),
        index
    );
}

#[test]
fn any_command_serves_by_its_exit_status() {
    let project = shop(LIBRARY);
    project.write("check", "rustc --test src/lib.rs -o suite && ./suite\n");
    let run = prove(&project, "--format json -- sh check");
    assert_outcomes(
        &run,
        &[
            "shipping emptied caught",
            "shipping boundary survived",
            "refund emptied unreached",
        ],
    );
}

#[test]
fn a_command_starts_in_the_copy_even_from_above_the_project() {
    let project = shop(LIBRARY);
    let mut above = command(&project, "");
    above
        .current_dir(&project.home)
        .args(["my shop", "--", "touch", "left-behind"]);
    Run::from(above.output().unwrap())
        .assert_refused(&["never load the copy of my shop/src/lib.rs"]);
    assert_eq!(
        [&project.home, &project.root].map(|it| it.join("left-behind").exists()),
        [false; 2]
    );
}

#[test]
fn a_run_that_can_show_nothing_is_bad_input() {
    let project = shop(LIBRARY);
    prove(&project, "-- no-such-runner")
        .assert_refused(&["cannot start `no-such-runner`", "install it"]);
    prove(&project, "-- false").assert_refused(&["`false` has no green test"]);
    prove(&project, "-- true").assert_refused(&["never load the copy of src/lib.rs"]);
    prove(&project, "--budget 1 -- sleep 600").assert_refused(&["raise --budget"]);
    prove(&project, "--shard 3/2").assert_refused(&["from 1/N to N/N"]);
    project.append("src/lib.rs", "fn broken() -> u32 { missing }\n");
    prove(&project, "").assert_refused(&[
        "cannot build or load the tests, even with no bug planted",
        "`missing`",
    ]);

    let unknown = Project::empty();
    unknown.write("fee.js", "export function fee(n) { return n * 2; }\n");
    unknown.write(
        "fee.test.js",
        "import { fee } from './fee.js';\nit('doubles', () => { expect(fee(3)).toBe(6); });\n",
    );
    prove(&unknown, "").assert_refused(&["found no test runner for fee.js", "after `--`"]);
}

#[test]
fn a_test_that_passes_only_once_catches_nothing() {
    let project = shop(LIBRARY);
    project.write(
        "check",
        "mkdir left-behind && rustc --test src/lib.rs -o suite && ./suite\n",
    );
    prove(&project, "-- sh check").assert_refused(&["flaky or leave state behind"]);
}

#[test]
fn no_test_process_and_no_copy_outlives_an_interrupt_or_a_kill() {
    // Not INT: a shell's background job ignores it, and so would the command.
    for signal in [Signal::TERM, Signal::KILL] {
        let project = shop(LIBRARY);
        let (beat, scratch) = (project.home.join("beat"), project.home.join("tmp"));
        let status = Command::new("mkfifo").arg(&beat).status().unwrap();
        assert_eq!(status.code(), Some(0));
        project.write(
            "check",
            format!("sleep 3600 > '{}' &\nwait\n", beat.display()),
        );
        let mut child = command(&project, "-- sh check")
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        // Opening the pipe waits for the test's own child, and reading it waits for that to end.
        let pipe = std::fs::File::open(&beat).unwrap();
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(signal.as_raw()));
        assert_eq!(std::io::read_to_string(pipe).unwrap(), "");
        assert!(wait_until(
            || std::fs::read_dir(&scratch).unwrap().count() == 0
        ));
    }
}

#[test]
fn runs_each_kind_of_witness_against_its_own_test() {
    let project = shop(
        "\
pub fn parcel_label(kilos: u32) -> String {
    if kilos > 20 {
        return \"heavy\".to_owned();
    }
    format!(\"{kilos} kg\")
}

pub fn late_fee(days: u32) -> u32 {
    days * 3
}

#[test]
fn formats_the_weight_on_the_label() {
    assert!(!parcel_label(30).is_empty());
}

#[test]
fn late_fee_grows_by_the_day() {
    let days = 4;
    assert_eq!(days * 3, 12);
}

#[test]
fn parcel_label_and_fee_are_right() {
    assert_eq!((parcel_label(2).as_str(), late_fee(2)), (\"2 kg\", 6));
}
",
    );
    let run = prove(&project, "--format json");
    assert_eq!(
        run.each("witnesses", "outcome"),
        ["held", "held"],
        "{}",
        run.stdout
    );
    let planted = [0, 1].map(|at| run.json()["witnesses"][at]["bug"]["function"].take());
    assert_eq!(planted, ["parcel_label", "late_fee"]);
}
