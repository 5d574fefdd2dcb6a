//! Covering arrays cover everything, in few rows.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::Strength::{Pairs, Triples};
use super::*;

/// The uncovered tuples by brute force, sharing nothing with the generator.
fn missing(sizes: &[usize], width: usize, rows: &[KnownRow]) -> BTreeSet<Tuple> {
    let mut tuples: Vec<Tuple> = vec![Vec::new()];
    for _ in 0..width {
        let mut longer = Vec::new();
        for tuple in &tuples {
            let after = tuple.last().map_or(0, |last| last.0 + 1);
            for (parameter, &size) in sizes.iter().enumerate().skip(after) {
                longer.extend((0..size).map(|value| [tuple, &[(parameter, value)][..]].concat()));
            }
        }
        tuples = longer;
    }
    let holds = |row: &KnownRow, tuple: &Tuple| tuple.iter().all(|&(at, it)| row[at] == Some(it));
    tuples.retain(|tuple| !rows.iter().any(|row| holds(row, tuple)));
    tuples.into_iter().collect()
}

fn known(rows: &[Row]) -> Vec<KnownRow> {
    let cells = |row: &Row| row.iter().copied().map(Some).collect();
    rows.iter().map(cells).collect()
}

#[test]
fn needs_no_more_rows_than_pict() {
    for (values, parameters, published) in [(3, 4, 9), (3, 13, 18), (2, 100, 15), (10, 20, 210)] {
        let sizes = vec![values; parameters];
        let rows = further_rows(&sizes, Pairs, &[]).unwrap();
        assert!(rows.len() <= published, "{sizes:?}: {} rows", rows.len());
        assert_eq!(missing(&sizes, 2, &known(&rows)), BTreeSet::new());
    }
}

#[test]
fn four_flags_need_five_rows_for_pairs_and_eight_for_triples() {
    assert_eq!(further_rows(&[2; 4], Pairs, &[]).unwrap().len(), 5);
    assert_eq!(further_rows(&[2; 4], Triples, &[]).unwrap().len(), 8);
}

#[test]
fn proposes_only_what_the_tests_leave_out() {
    let passed = known(&[vec![0, 0], vec![0, 1], vec![1, 1]]);
    assert_eq!(further_rows(&[2, 2], Pairs, &passed), Ok(vec![vec![1, 0]]));
}

#[test]
fn an_unknown_cell_covers_nothing() {
    let passed = [vec![Some(0), None, Some(0)]];
    assert_eq!(
        uncovered(&[1, 1, 2], Pairs, &passed),
        Ok(vec![
            vec![(0, 0), (1, 0)],
            vec![(0, 0), (2, 1)],
            vec![(1, 0), (2, 0)],
            vec![(1, 0), (2, 1)],
        ])
    );
}

#[test]
fn short_rows_and_values_out_of_range_are_unknown() {
    let passed = [vec![Some(0)], vec![Some(0), Some(7)]];
    assert_eq!(further_rows(&[1, 1], Pairs, &passed), Ok(vec![vec![0, 0]]));
}

#[test]
fn without_a_pair_there_is_nothing_to_cover() {
    for sizes in [&[][..], &[3], &[2, 0, 2]] {
        assert_eq!(further_rows(sizes, Triples, &[]), Ok(Vec::new()));
    }
}

#[test]
fn huge_inputs_are_refused() {
    assert_eq!(uncovered(&[2; 5_000], Triples, &[]), Err(TooLarge));
    assert_eq!(uncovered(&[usize::MAX; 2], Pairs, &[]), Err(TooLarge));
    // Few enough pairs to list, but they need 90,000 rows of 102 cells.
    let lopsided = [&[300, 300][..], &[2; 100]].concat();
    assert_eq!(further_rows(&lopsided, Pairs, &[]), Err(TooLarge));
}

fn function() -> impl Strategy<Value = (Vec<usize>, Vec<KnownRow>)> {
    prop::collection::vec(1..5_usize, 2..7).prop_flat_map(|sizes| {
        let cell = |&size: &usize| prop::option::weighted(0.8, 0..size);
        let row: Vec<_> = sizes.iter().map(cell).collect();
        (Just(sizes), prop::collection::vec(row, 0..8))
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_tuple_ends_up_covered((sizes, passed) in function(), triples: bool) {
        let (strength, width) = if triples { (Triples, sizes.len().min(3)) } else { (Pairs, 2) };
        let before = missing(&sizes, width, &passed);
        let listed = uncovered(&sizes, strength, &passed).unwrap();
        prop_assert_eq!(listed.len(), before.len());
        prop_assert_eq!(&BTreeSet::from_iter(listed), &before);

        let rows = further_rows(&sizes, strength, &passed).unwrap();
        prop_assert!(rows.len() <= before.len());
        let after = missing(&sizes, width, &[passed, known(&rows)].concat());
        prop_assert_eq!(after, BTreeSet::new());
    }
}
