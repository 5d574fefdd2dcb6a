//! Users' text stays text in every format.

use clap::ValueEnum;
use proptest::prelude::*;

use super::*;
use crate::base::escape::{self, plain};
use crate::gate::outcome::{Departure, DepartureKind};

const HOSTILE: &str = "::error::a\n::stop-commands::b\r##[error]c ##vso[d] \x1b[2J\u{9b}\u{202e}\
                       \0\u{ffff}</details><script>alert(1)</script>]]>\"'``` [x](y) {0} @team";

/// An outcome with `text` wherever a user's text can stand.
fn soaked(text: &str, column: usize, end_column: usize) -> Outcome {
    let at = Place {
        column,
        end_column,
        ..place(text, 2, text)
    };
    let mut outcome = mixed();
    for test in &mut outcome.audit.tests {
        (test.name, test.place) = (text.to_owned(), at.clone());
        for finding in &mut test.flags {
            (finding.message, finding.place) = (text.to_owned(), at.clone());
            finding.helper = Some(at.clone());
            finding.implementation = Some(Place {
                line: 9,
                ..at.clone()
            });
        }
        for note in &mut test.advisories {
            (note.message, note.place) = (text.to_owned(), at.clone());
        }
        if let Some(waiver) = &mut test.waiver {
            (waiver.reason, waiver.place) = (text.to_owned(), at.clone());
        }
    }
    let warning = &mut outcome.audit.warnings[0];
    (warning.path, warning.message) = (text.to_owned(), text.to_owned());
    outcome.implementation = vec![text.to_owned()];
    outcome.rule = Rule::Since {
        reference: text.to_owned(),
    };
    outcome.departures.push(Departure {
        kind: DepartureKind::Skipped,
        test: outcome.audit.tests[0].clone(),
    });
    outcome
}

fn assert_harmless_in_a_log(outcome: &Outcome) {
    for &format in Format::value_variants() {
        let text = render(
            format,
            outcome,
            Style {
                colour: false,
                verbose: true,
            },
        )
        .unwrap();
        for active in [
            "##[", "##vso[", "\x1b", "\r", "\0", "\u{9b}", "\u{202e}", "\u{ffff}",
        ] {
            assert!(!text.contains(active), "{active:?} in {format:?}");
        }
        let commands = text
            .lines()
            .filter(|line| line.trim_start().starts_with("::"));
        // A snippet's `:::` is harmless: no command is named `:`.
        let commands = commands.filter(|line| !line.trim_start().starts_with("::: "));
        let ours = if format == Format::Github { 6 } else { 0 };
        assert_eq!(commands.count(), ours, "{format:?}");
    }
}

#[test]
fn no_format_lets_users_text_act_on_a_log() {
    assert_harmless_in_a_log(&soaked(HOSTILE, 1, 30));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_and_columns_render(
        text in "(##|::|[\\[\t\n\r\x1b `<é漢\u{301}\u{200d}\u{202e}]|[a-z ]{40}){0,14}",
        column in 1..300usize,
        width in 1..300usize,
    ) {
        assert_harmless_in_a_log(&soaked(&text, column, column + width));
    }
}

#[test]
fn json_keeps_the_exact_text() {
    let report = parsed(Format::Json, &soaked(HOSTILE, 1, 2));
    assert_eq!(report["tests"][0]["name"], HOSTILE);
}

#[test]
fn markup_in_names_stays_text() {
    let outcome = soaked(HOSTILE, 1, 2);
    assert!(!report(Format::Html, &outcome).contains("<script>alert"));
    assert!(!report(Format::Junit, &outcome).contains("<script>"));
    let markdown = report(Format::Markdown, &outcome);
    assert!(markdown.contains("&lt;script&gt;"));
    assert!(markdown.contains("\n````text\n"));
    let sarif = parsed(Format::Sarif, &outcome);
    let message = sarif["runs"][0]["results"][0]["message"]["text"]
        .as_str()
        .unwrap();
    assert!(message.contains(r"\[x\](y) {{0}}"));
}

#[test]
fn plain_spells_out_only_what_acts() {
    assert_eq!(plain("Cart::größe[0] 漢"), "Cart::größe[0] 漢");
    assert_eq!(plain(" ::error::x"), r" \::error::x");
    assert_eq!(
        plain("a\n\x1b[1m\u{202e}##[group]"),
        r"a\n\u{1b}[1m\u{202e}##\[group]"
    );
}

#[test]
fn markdown_escapes_markup_links_and_mentions() {
    assert_eq!(
        escape::markdown("<b>_a_ [x](http://y) @team #1"),
        r"\<b\>\_a\_ \[x\](http\://y) @&#8288;team \#1"
    );
    assert_eq!(escape::markdown_code("a"), "`a`");
    assert_eq!(escape::markdown_code("`a`` b"), "``` `a`` b ```");
}
