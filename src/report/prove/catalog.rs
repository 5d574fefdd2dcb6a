//! Entries for what `prove` finds.

use crate::base::ids::Proof;
use crate::report::catalog::{Entry, Example};

const INVOICE: &str = "\
def invoice(net):
    return {\"net\": net, \"tax\": net // 5}";

const TAX_UNCHECKED: Example = Example {
    implementation: INVOICE,
    before: "\
def test_invoice_adds_tax():
    assert invoice(200)[\"net\"] == 200",
    after: "\
def test_invoice_adds_tax():
    assert invoice(200)[\"tax\"] == 40",
};

/// What the entry's title is said of.
pub fn subject(id: Proof) -> &'static str {
    match id {
        Proof::BugSurvived | Proof::BugUnreached => "Code",
        Proof::WitnessHeld | Proof::WitnessRefuted => "Test",
    }
}

pub fn entry(id: Proof) -> Entry {
    match id {
        Proof::BugSurvived => Entry {
            title: "can be broken while every test stays green",
            why: "The bug was planted in a copy of the project, and every test that runs its line passed.",
            fix: "Check what the bug changes, or comment its line with `mirror-audit: impossible <reason>`.",
            example: TAX_UNCHECKED,
        },
        Proof::BugUnreached => Entry {
            title: "has code that no test runs",
            why: "The whole suite ran and never came here, so any bug in this code goes unnoticed.",
            fix: "Add a test that runs it, or comment the line with `mirror-audit: impossible <reason>`.",
            example: Example {
                implementation: "\
def fee(weight):
    if weight > 30:
        return weight * 2
    return 5",
                before: "\
def test_fee():
    assert fee(1) == 5",
                after: "\
def test_a_heavy_parcel_is_priced_by_weight():
    assert fee(40) == 80",
            },
        },
        Proof::WitnessHeld => Entry {
            title: "passes with the bug that it claims to catch",
            why: "The audit named a bug that this test would let through. It was planted, and the test passed.",
            fix: "Check the part that the test's name promises.",
            example: TAX_UNCHECKED,
        },
        Proof::WitnessRefuted => Entry {
            title: "catches the bug that the audit said it would miss",
            why: "The audit only reads, and here it was wrong: the test failed when the bug was planted.",
            fix: "Comment the test with `mirror-audit: allow <reason>`.",
            example: Example {
                implementation: INVOICE,
                before: "\
def test_invoice_adds_tax(ledger_that_must_balance):
    assert invoice(200)[\"net\"] == 200",
                after: "\
# mirror-audit: allow the fixture's plug-in checks the tax
def test_invoice_adds_tax(ledger_that_must_balance):
    assert invoice(200)[\"net\"] == 200",
            },
        },
    }
}
