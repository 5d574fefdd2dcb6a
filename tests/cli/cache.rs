//! The cache changes no byte of any output, whatever happens to the project or to the cache.

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::UNIX_EPOCH;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::project::{Project, Run, TESTS, mirror};

/// Files that may stand in for one another, and texts for them. Most pairs have the same size.
const GROUPS: [(&[&str], &[&str]); 9] = [
    (
        &[
            "src/price.py",
            "price.py",
            "tests/price.py",
            "src/price/__init__.py",
        ],
        &[
            "def tax(net):\n    return net * 19 / 100\n",
            "def tax(net):\n    return net + 19 - 100\n",
        ],
    ),
    (
        &["tests/checks.py", "tests/conftest.py", "conftest.py"],
        &[
            "def verify(it):\n    assert it == 190000000\n",
            "def verify(it):\n    assert it is not None\n\n",
        ],
    ),
    (
        &["tests/test_price.py", "tests/inner/test_tax.py"],
        &[
            "from checks import verify\nfrom price import tax\ndef test_a():\n    verify(tax(9))\n\
             def test_b():\n    net = 8\n    assert tax(net) == net * 19 / 100\n",
            "from price import tax\ndef test_a():\n    assert tax(100) == 19\n",
        ],
    ),
    (
        &["web/cart.ts", "web/cart.js", "web/cart/index.ts"],
        &[
            "export const sum = (n) => n * 3 + 7;\n",
            "export const sum = (n) => n + 3 * 7;\n",
        ],
    ),
    (
        &["web/cart.test.ts"],
        &[
            "import { sum } from './cart';\ntest('a', () => { const n = 2; expect(sum(n)).toBe(n * 3 + 7); });\n",
        ],
    ),
    (
        &["src/fee.rs", "src/fee/mod.rs"],
        &[
            "pub fn fee(n: u32) -> u32 { n * 3 + 7 }\n",
            "pub fn fee(n: u32) -> u32 { n + 3 * 7 }\n",
        ],
    ),
    (
        &["src/lib.rs"],
        &["mod fee;\n#[test]\nfn a() { let n = 2; assert_eq!(fee::fee(n), n * 3 + 7); }\n"],
    ),
    (&["Cargo.toml"], &["[package]\nname = \"shop\"\n"]),
    (
        &["mirror-audit.toml"],
        &[
            "min-flags = 2\n",
            "min-flags = 1\n",
            "ignore = [\"happy-path\"]\n",
        ],
    ),
];

/// Every file gets the same time, so only its content can tell of an edit.
fn write(project: &Project, path: &str, text: &str) {
    project.write(path, text);
    let file = fs::File::options()
        .append(true)
        .open(project.root.join(path));
    file.unwrap().set_modified(UNIX_EPOCH).unwrap();
}

fn output(run: Run) -> (i32, String, String) {
    (run.code, run.stdout, run.stderr)
}

fn cache_files(project: &Project) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(&project.home).into_iter();
    let paths = entries.map(|it| it.unwrap().into_path());
    paths
        .filter(|it| it.extension().is_some_and(|it| it == "mirror-audit-cache"))
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 6,
        max_shrink_iters: 20,
        rng_seed: RngSeed::Fixed(13),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn cached_and_uncached_output_are_the_same_bytes_after_any_changes(
        steps in prop::collection::vec((0..GROUPS.len(), 0..5_u8, 0..12_usize, 0..12_usize), 12..20),
    ) {
        let project = Project::new();
        GROUPS.iter().for_each(|(paths, texts)| write(&project, paths[0], texts[0]));
        project.git("init");
        project.commit();
        project.audit("");
        for (group, action, one, other) in steps {
            let (paths, texts) = GROUPS[group];
            let present = paths.iter().find(|it| project.root.join(it).exists());
            let (path, text) = (paths[one % paths.len()], texts[other % texts.len()]);
            match (action, present) {
                (0, Some(present)) => fs::remove_file(project.root.join(present)).unwrap(),
                (1, Some(&present)) if present != path => project.rename(present, path),
                (2, Some(present)) => write(&project, present, text),
                // A file that is refused, whose warning must come back from the cache too.
                (3, Some(present)) if other < 4 => write(&project, present, &"\0".repeat(99)),
                _ => write(&project, path, text),
            }
            // Each command leaves answers for the others.
            let gate = ["--since HEAD", "", "functions", "cases"][one / 3];
            let uncached = output(project.audit(&format!("{gate} --no-cache")));
            prop_assert_eq!(output(project.audit(gate)), uncached);
        }
    }
}

#[test]
fn a_damaged_foreign_or_unwritable_cache_changes_no_result() {
    let project = Project::with_history();
    project.audit("--min-flags 1");
    let foreign = cache_files(&project).remove(0);
    let expected = output(project.audit(""));
    let own = cache_files(&project)
        .into_iter()
        .find(|it| *it != foreign)
        .unwrap();
    let sound = fs::read(&own).unwrap();
    let renamed = bstr::ByteSlice::replace(&sound[..], "test_old", "test_new");
    assert_ne!(renamed, sound);
    let cut = sound[..sound.len() / 2].to_vec();
    for bytes in [Vec::new(), cut, renamed, fs::read(foreign).unwrap()] {
        fs::write(&own, bytes).unwrap();
        assert_eq!(output(project.audit("")), expected);
    }
    assert_eq!(
        output(project.audit("--cache-dir pyproject.toml/cache")),
        expected
    );
}

#[test]
fn runs_at_the_same_time_agree_and_leave_one_file() {
    let project = Project::with_history();
    let expected = project.run("--no-cache").stdout;
    let start = |_| project.binary("").stdout(Stdio::piped()).spawn().unwrap();
    for run in Vec::from_iter((0..6).map(start)) {
        assert_eq!(Run::from(run.wait_with_output().unwrap()).stdout, expected);
    }
    assert_eq!(project.run("").stdout, expected);
    assert_eq!(cache_files(&project).len(), 1);
}

#[cfg(unix)]
#[test]
fn a_rerun_learns_nothing_new_until_a_file_changes() {
    use std::os::unix::fs::MetadataExt;
    let project = Project::with_history();
    let written = || {
        project.run("");
        cache_files(&project)[0].metadata().unwrap().ino()
    };
    let first = written();
    assert_eq!(written(), first);
    project.append(TESTS, &mirror("test_new", 10));
    assert_ne!(written(), first);
}

#[cfg(unix)]
#[test]
fn it_lies_where_it_is_told_to_and_by_default_never_in_the_repository() {
    const FOLDER: &str = "MIRROR_AUDIT_CACHE_DIR";
    let folders = |arguments, variable, value: &str| {
        let project = Project::with_history();
        let value = value.replace('~', project.home.to_str().unwrap());
        let mut command = project.binary(arguments);
        command.env_remove(FOLDER).env_remove("XDG_CACHE_HOME");
        assert_eq!(
            command.env(variable, value).output().unwrap().status.code(),
            Some(1)
        );
        let files = cache_files(&project);
        let folders = files
            .iter()
            .map(|it| it.parent().unwrap().strip_prefix(&project.home));
        Vec::from_iter(folders.map(|it| it.unwrap().display().to_string()))
    };
    assert_eq!(folders("", "HOME", "~"), [".cache/mirror-audit"]);
    assert_eq!(folders("", "XDG_CACHE_HOME", "~/my shop/.cache"), [""; 0]);
    assert_eq!(folders("", FOLDER, "~/named"), ["named"]);
    assert_eq!(
        folders("--cache-dir ../typed", FOLDER, "~/named"),
        ["typed"]
    );
    assert_eq!(folders("--no-cache", FOLDER, "~/named"), [""; 0]);
    assert_eq!(folders("", "MIRROR_AUDIT_NO_CACHE", "1"), [""; 0]);
}
