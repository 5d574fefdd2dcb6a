//! Properties of filling, and the small readers that a card is made of.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::card::Card;
use super::disposition::Disposition;
use super::fill::fill;
use super::sweeps::{Case, Standing, Sweep, sweep_all};
use super::words::list;

/// What a generated card declares.
#[derive(Clone, Debug)]
struct Plan {
    /// For each dimension, how many ordinary values and how many error values.
    dimensions: Vec<(usize, usize)>,
    new_policies: Vec<bool>,
    transitions: Vec<(u8, u8, u8)>,
    is_high_risk: bool,
}

/// Values that hold what the cells and the frames are themselves written with.
const VALUES: [&str; 4] = ["a\\|b", "A\\|B", "(1, d0=2)", "値 >= 5"];

fn plans() -> impl Strategy<Value = Plan> {
    use prop::collection::vec;
    let parts = (
        vec((1..=4_usize, 0..=2_usize), 0..=5),
        vec(any::<bool>(), 0..=3),
        vec((0..4_u8, 0..3_u8, 0..4_u8), 0..=6),
        any::<bool>(),
    );
    parts.prop_map(
        |(dimensions, new_policies, transitions, is_high_risk)| Plan {
            dimensions,
            new_policies,
            transitions,
            is_high_risk,
        },
    )
}

fn declarations(plan: &Plan) -> String {
    let mut text = format!("Risk: {}\n", if plan.is_high_risk { "high" } else { "low" });
    text += "\n## Contracts\n| id | contract |\n|-|-|\n| O1 | It works |\n";
    text += "\n## Policies\n| id | status | policy |\n|-|-|-|\n";
    for (at, &is_new) in plan.new_policies.iter().enumerate() {
        text += &format!(
            "| P{at} | {} | Rule |\n",
            if is_new { "new" } else { "existing" }
        );
    }
    text += "\n## Case space\n| family | dimension | values |\n|-|-|-|\n";
    for (at, &(ordinary, errors)) in plan.dimensions.iter().enumerate() {
        let errors: String = (0..errors).map(|it| format!(", bad{it} [error]")).collect();
        text += &format!(
            "| Data | d{at} | {}{errors} |\n",
            VALUES[..ordinary].join(", ")
        );
    }
    text += "\n## States\n| from | event | to |\n|-|-|-|\n";
    for (from, event, to) in &plan.transitions {
        text += &format!("| s{from} | e{event} | s{to} |\n");
    }
    text
}

fn card(text: &str) -> Card {
    Card::read("/a.card.md".into(), "a.card.md".to_owned(), text.into()).unwrap()
}

fn filled(text: &str) -> String {
    String::from_utf8(fill(&card(text)).unwrap().bytes).unwrap()
}

/// A card filled for one plan, in part judged, and then declared anew by another.
fn redeclared(first: &Plan, second: &Plan, judged: &[bool]) -> String {
    let derived = filled(&declarations(first)).split_off(declarations(first).len());
    let judge = |(at, line): (usize, &str)| match line.strip_suffix("| |") {
        Some(case) if judged[at % judged.len()] => format!("{case}| impossible: note {at} |\n"),
        _ => format!("{line}\n"),
    };
    declarations(second) + &derived.lines().enumerate().map(judge).collect::<String>()
}

fn frames(text: &str) -> Vec<Vec<(String, String)>> {
    let sweeps = sweep_all(&card(text)).unwrap().into_iter();
    let cases = sweeps
        .filter(|it| it.sweep == Sweep::Frame)
        .flat_map(|it| it.cases);
    let applying = cases.filter(|case| case.standing == Standing::Applies);
    applying.filter_map(|case: Case| case.values).collect()
}

/// Every pair or triple of ordinary values, by brute force.
fn tuples(plan: &Plan) -> BTreeSet<Vec<(String, String)>> {
    let width = plan
        .dimensions
        .len()
        .min(2 + usize::from(plan.is_high_risk));
    let mut tuples = vec![Vec::new()];
    for (at, &(ordinary, _)) in plan.dimensions.iter().enumerate() {
        for tuple in tuples.clone().into_iter().filter(|it| it.len() < width) {
            let choice = |value: &&str| vec![(format!("d{at}"), value.replace('\\', ""))];
            tuples.extend(
                VALUES[..ordinary]
                    .iter()
                    .map(|it| [tuple.clone(), choice(it)].concat()),
            );
        }
    }
    tuples
        .into_iter()
        .filter(|it| width > 0 && it.len() == width)
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(12),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn frames_hold_every_tuple_and_each_error_once_and_alone(first in plans(), second in plans()) {
        for text in [declarations(&second), redeclared(&first, &second, &[true, false])] {
            let frames = frames(&filled(&text));
            let mut open = tuples(&second);
            open.retain(|tuple| !frames.iter().any(|it| tuple.iter().all(|one| it.contains(one))));
            prop_assert_eq!(open, BTreeSet::new());
            let bad = frames.iter().filter(|it| it.iter().any(|one| one.1.starts_with("bad")));
            let errors = second.dimensions.iter().map(|it| it.1).sum();
            prop_assert_eq!(bad.map(Vec::len).collect::<Vec<_>>(), vec![1; errors]);
        }
    }

    #[test]
    fn filling_twice_is_filling_once_and_keeps_every_judgement(
        first in plans(),
        second in plans(),
        judged in prop::collection::vec(any::<bool>(), 1..8),
    ) {
        let before = redeclared(&first, &second, &judged);
        let once = filled(&before);
        prop_assert!(once.starts_with(&declarations(&second)));
        let notes = |text: &str| -> Vec<String> {
            text.lines().filter(|it| it.contains("impossible")).map(str::to_owned).collect()
        };
        prop_assert_eq!(notes(&once), notes(&before));
        prop_assert_eq!(filled(&once), once);
    }

    #[test]
    fn a_damaged_card_is_refused_or_keeps_its_words(
        plan in plans(),
        damage in prop::collection::vec((any::<prop::sample::Index>(), "[|\\\\`#>\\[\n\r\t é-]{1,3}"), 1..4),
    ) {
        let mut text = redeclared(&plan, &plan, &[true]);
        for (place, insert) in damage {
            text.insert_str(text.floor_char_boundary(place.index(text.len())), &insert);
        }
        let read = Card::read("/a.card.md".into(), String::new(), text.clone().into());
        let after = read.and_then(|card| fill(&card)).map_or(text.clone().into(), |it| it.bytes);
        let after = String::from_utf8(after).unwrap();
        prop_assert_eq!(after.matches("note").count(), text.matches("note").count());
    }
}

#[test]
fn a_blank_row_that_no_longer_applies_goes_unless_its_case_holds_a_note() {
    let plan = |values, policies, event| Plan {
        dimensions: vec![(values, 2)],
        new_policies: vec![true; policies],
        transitions: vec![(0, event, 1), (1, 0, 2)],
        is_high_risk: false,
    };
    let (first, second) = (plan(2, 3, 1), plan(1, 2, 2));
    let blank = redeclared(&first, &second, &[false]).replace("A\\|B", "retired");
    assert_eq!(fill(&card(&blank)).unwrap().obsolete, [0; 0]);
    let cases = blank
        .lines()
        .filter_map(|it| it.strip_prefix("| ")?.strip_suffix(" | |"));
    for case in cases {
        for noted in [
            "CASE (ask Ann)",
            "CASE ask Ann",
            "CASE, Ann?",
            "Ann: CASE",
            "CASE Ann",
        ] {
            let noted = format!("| {} | |", noted.replace("CASE", case));
            let text = blank.replace(&format!("| {case} | |"), &noted);
            assert!(filled(&text).contains(&noted), "{noted}");
        }
    }
}

#[test]
fn a_comma_in_brackets_or_code_splits_nothing() {
    assert_eq!(list("0,1, [2, 3), `a,b`,"), ["0", "1", "[2, 3)", "`a,b`"]);
    assert_eq!(list(":(, `, 空、満"), [":(", "`", "空", "満"]);
}

#[test]
fn a_disposition_needs_its_contracts_or_its_reason() {
    for (cell, id) in [
        ("Covered (o1, `O2`).", "covered"),
        ("**impossible**: no request is open", "impossible"),
        ("impossible：要求がない", "impossible"),
        ("Needs decision: queue it?", "needs-decision"),
        ("covered", "bad-disposition"),
        ("covered()", "bad-disposition"),
        ("covered(O1) in part", "bad-disposition"),
        ("impossible: -", "bad-disposition"),
        ("needs-decision:", "bad-disposition"),
        ("n/a", "bad-disposition"),
    ] {
        assert_eq!(Disposition::parse(cell).id(), id, "{cell}");
    }
}
