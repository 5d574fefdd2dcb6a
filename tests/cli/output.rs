//! Reports on their way to files, pipes and full disks.

mod formats;
mod hostile;
mod suite;
mod text;

use crate::project::{Project, Run, TESTS, honest, mirror};

fn failing() -> Project {
    let project = Project::new();
    project.write_tests(TESTS, &[mirror("test_weak", 60), honest("test_half", 80)]);
    project
}

#[test]
fn reports_are_written_although_the_gate_fails() {
    let project = failing();
    let run = project.run("--report json=out.json --report junit=out.xml");
    assert_eq!(run.code, 1);
    assert!(run.stdout.contains("50.0%") && !run.stdout.contains('\x1b'));
    assert!(project.read("out.json").contains("\"mirrors\": 1,"));
    assert!(project.read("out.xml").contains("<failure"));
}

#[test]
fn one_report_that_cannot_be_written_costs_no_other() {
    let project = failing();
    let run = project.run("--report sarif=missing/out.sarif --report json=out.json");
    assert_eq!(run.code, 2);
    run.assert_says(&["missing/out.sarif", "folder does not exist"]);
    assert!(run.stdout.contains("50.0%"));
    assert!(project.read("out.json").contains("\"mirrors\": 1,"));
}

#[test]
fn a_report_never_replaces_a_source_file() {
    let project = failing();
    assert_eq!(project.run(&format!("--report json={TESTS}")).code, 2);
    assert!(project.read(TESTS).starts_with("from price import"));
}

#[test]
fn a_closed_pipe_leaves_the_exit_status_as_it_was() {
    let project = failing();
    for (arguments, code) in [("", 1), ("--max-ratio 50", 0)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = Run::from(project.binary(arguments).stdout(writer).output().unwrap());
        assert_eq!((run.code, run.stderr.as_str()), (code, ""));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_no_pass() {
    let project = failing();
    let full = std::fs::File::create("/dev/full").unwrap();
    let output = project.binary("--max-ratio 50").stdout(full).output();
    Run::from(output.unwrap()).assert_refused(&["standard output", "No space left"]);
}

#[cfg(unix)]
#[test]
fn a_write_that_stops_halfway_leaves_the_old_report() {
    let project = failing();
    project.write("out/report.html", "old");
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" --report html=out/report.html";
    let mut shell = project.command("sh", "-c");
    shell.args([script, env!("CARGO_BIN_EXE_mirror-audit")]);
    assert_eq!(Run::from(shell.output().unwrap()).code, 2);
    assert_eq!(project.read("out/report.html"), "old");
    assert_eq!(project.root.join("out").read_dir().unwrap().count(), 1);
}

#[test]
fn a_message_cannot_smuggle_a_workflow_command() {
    let project = failing();
    let output = project.binary("").arg("x\n::error::y ##[group]").output();
    let run = Run::from(output.unwrap());
    run.assert_refused(&["does not exist"]);
    assert!(!run.stderr.contains("\n::") && !run.stderr.contains("##["));
}
