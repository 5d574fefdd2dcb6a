//! What must hold for any input. The seed is fixed; `PROPTEST_RNG_SEED` picks another.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::project::{
    Go, Java, LANGUAGES, Language, Project, Python, Report, Rust, TypeScript, audit_each,
};

pub fn seeded(cases: u32) -> ProptestConfig {
    let default = ProptestConfig::default();
    ProptestConfig {
        cases,
        rng_seed: match default.rng_seed {
            RngSeed::Random => RngSeed::Fixed(1),
            chosen => chosen,
        },
        max_shrink_iters: 50,
        failure_persistence: None,
        ..default
    }
}

const SPLINTERS: [&str; 16] = [
    "", "(", ")", "[", "{", "}", "\"", "'", "`", "\\", "\n", "\t", "\0", "é", "#", "/*",
];

/// Replaces a short stretch with a splinter, or with a stretch from elsewhere.
type Edit = (Index, usize, Result<&'static str, Index>);

fn edit() -> impl Strategy<Value = Edit> {
    let replacement = prop::result::maybe_ok(select(&SPLINTERS[..]), any::<Index>());
    (any::<Index>(), 0..12_usize, replacement)
}

fn mangle(mut bytes: Vec<u8>, (at, length, replacement): &Edit) -> Vec<u8> {
    let stretch = |at: &Index, length: usize| {
        let start = at.index(bytes.len() + 1);
        start..bytes.len().min(start + length)
    };
    let new = match replacement {
        Ok(splinter) => splinter.as_bytes().to_vec(),
        Err(elsewhere) => bytes[stretch(elsewhere, 40)].to_vec(),
    };
    bytes.splice(stretch(at, *length), new);
    bytes
}

/// What a local holds, what it is then compared with, and the verdict.
const SHAPES: [(&str, &str, &str); 5] = [
    ("f(20)", "41", "scored"),
    ("f(20)", "f(20)", "mirror"),
    ("f(20)", "20 * 2 + 1", "mirror"),
    ("f(20)", "f(19) + 2", "scored"),
    ("7", "7", "mirror"),
];

#[derive(Debug)]
struct Style {
    indentation: &'static str,
    /// What follows each opening bracket.
    padding: &'static str,
    line_break: &'static str,
}

fn style() -> impl Strategy<Value = Style> {
    let indentation = select(&[" ", "  ", "\t", "        "][..]);
    let padding = select(&["", " ", "\n            "][..]);
    let line_break = select(&["\n", "  \n", "\n\n", "\r\n"][..]);
    (indentation, padding, line_break).prop_map(|(indentation, padding, line_break)| Style {
        indentation,
        padding,
        line_break,
    })
}

fn suite(language: Language, order: &[usize], local: &str, style: &Style) -> String {
    let tests = order.iter().map(|&index| {
        let (held, expected, _) = SHAPES[index];
        let keyword = match language {
            Python => "",
            TypeScript => "const ",
            Rust => "let ",
            Go | Java => "var ",
        };
        let check = language.equal(local, expected);
        let body = format!("{keyword}{local} = {held};\n    {check}");
        language.test(&format!("test_{index}"), &body)
    });
    language
        .holding(&tests.collect::<String>())
        .replace('(', &format!("({}", style.padding))
        .replace("    ", style.indentation)
        .replace('\n', style.line_break)
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn mangled_sources_cause_no_panic(edits in prop::collection::vec(edit(), 300)) {
        let mut edits = edits.iter().cycle();
        let mangled = |bytes| edits.by_ref().take(3).fold(bytes, mangle);
        let report = Project::from_fixtures("flags", mangled).audit();
        let refused = report.warnings.iter().find(|it| it.kind == "refused");
        prop_assert_eq!(refused, None);
        prop_assert!(report.tests.len() > 100);
    }

    #[test]
    fn layout_names_of_locals_and_order_change_no_verdict(
        order in Just(Vec::from_iter(0..SHAPES.len())).prop_shuffle(),
        local in "expected|actual|result|mock|[a-zé]{1,6}_[a-z0-9]{1,6}",
        style in style(),
    ) {
        let sources = LANGUAGES.map(|language| (language, suite(language, &order, &local, &style)));
        let (report, paths) = audit_each(&sources);
        let verdict = |&index: &usize| format!("test_{index} {}", SHAPES[index].2);
        for path in paths {
            prop_assert_eq!(report.verdicts(&path), Vec::from_iter(order.iter().map(verdict)));
        }
    }
}

proptest! {
    #![proptest_config(seeded(2))]

    #[test]
    fn threads_and_other_files_change_no_verdict(
        threads in 2..9_u8,
        picks in prop::collection::vec(any::<Index>(), 12),
    ) {
        let project = Project::from_fixtures("flags", |bytes| bytes);
        let whole = Report::of(project.command().env("RAYON_NUM_THREADS", "1"));
        let parallel = Report::of(project.command().env("RAYON_NUM_THREADS", threads.to_string()));
        prop_assert_eq!(&parallel, &whole);

        let path = |pick: &Index| pick.get(&whole.tests)["path"].as_str().unwrap();
        let paths: BTreeSet<_> = picks.iter().map(path).collect();
        let some = Report::of(project.command().args(&paths));
        for path in paths {
            prop_assert_eq!(Vec::from_iter(some.tests_in(path)), Vec::from_iter(whole.tests_in(path)));
        }
    }
}
