use super::*;

#[test]
fn explains_a_reason_with_its_flag_and_an_example() {
    let page = explain("no-check").unwrap();
    assert!(page.starts_with("no-check: checks nothing\n\nA reason for the flag no-real-assert."));
    assert!(page.contains("Before:\n\n    def test_discount():\n        discount(200, 10)\n"));
    assert!(page.lines().all(|line| line.len() <= 80));
}

#[test]
fn an_unknown_id_suggests_the_nearest_and_lists_all() {
    let error = explain("Retyped_formla").unwrap_err().to_string();
    assert!(error.contains("did you mean `retyped-formula`?"));
    assert!(error.contains("\n  duplicate-test "));
    assert!(
        !explain("xyz")
            .unwrap_err()
            .to_string()
            .contains("did you mean")
    );
}
