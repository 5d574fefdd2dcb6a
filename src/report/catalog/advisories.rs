//! Entries for what is reported without changing the ratio.

use super::flags::{DISCOUNT, INVOICE, KNOWN_PRICE, KNOWN_TAX};
use super::{Entry, Example};
use crate::base::ids::Advisory;

pub(super) const STALE_WAIVER: Entry = Entry {
    title: "has a waiver that waives nothing",
    why: "The test is no mirror and has no advisory. Left in place, the comment would hide a \
          later edit that weakens it.",
    fix: "Remove the comment.",
    example: Example {
        implementation: DISCOUNT,
        before: "\
# mirror-audit: allow smoke test
def test_discount():
    assert discount(200, 10) == 180",
        after: KNOWN_PRICE,
    },
};

pub(super) fn advisory(advisory: Advisory) -> Entry {
    match advisory {
        Advisory::DeadCheck => Entry {
            title: "has a check that never runs or cannot fail",
            why: "The test's other checks work, so this one looks as if it did too. What it \
                  was meant to watch is unwatched.",
            fix: "Complete the check so that it can fail, or delete it.",
            example: Example {
                implementation: DISCOUNT,
                before: "\
def test_discount():
    assert discount(200, 10) == 180
    discount(200, 25) == 150",
                after: "\
def test_discount():
    assert discount(200, 10) == 180
    assert discount(200, 25) == 150",
            },
        },
        Advisory::ConditionalCheck => Entry {
            title: "passes when its checks are never reached",
            why: "Every real check stands in a branch, a handler or a loop that the \
                  implementation's result controls. A bug that empties the result skips them all.",
            fix: "Assert the condition or the length first, or check outside the branch.",
            example: Example {
                implementation: "\
def affordable(prices, budget):
    return [price for price in prices if price <= budget]",
                before: "\
def test_affordable():
    for price in affordable([20, 80], 50):
        assert price <= 50",
                after: "\
def test_affordable():
    assert affordable([20, 80], 50) == [20]",
            },
        },
        Advisory::AbsenceOnly => Entry {
            title: "checks only that a spy was not called",
            why: "A spy on the wrong target is never called either, and no test in the file \
                  shows that this one can be.",
            fix: "Add a test in which the same spy must be called, or also check a result.",
            example: Example {
                implementation: "\
def remind(mailer, balance):
    if balance > 0:
        mailer.send(\"Please pay\")",
                before: "\
def test_no_reminder_when_paid():
    mailer = Mock()
    remind(mailer, 0)
    mailer.send.assert_not_called()",
                after: "\
def test_reminder_only_when_owing():
    mailer = Mock()
    remind(mailer, 0)
    mailer.send.assert_not_called()
    remind(mailer, 25)
    mailer.send.assert_called_once_with(\"Please pay\")",
            },
        },
        Advisory::AmbientState => Entry {
            title: "depends on the machine's time zone or locale",
            why: "The code reads a setting of the machine that the test leaves open, so the \
                  author's laptop may be supplying the right answer.",
            fix: "Pin the time zone or locale in the test, or pass it to the code.",
            example: Example {
                implementation: "\
from datetime import datetime

def order_day(timestamp):
    return datetime.fromtimestamp(timestamp).day",
                before: "\
def test_order_day():
    assert order_day(1_700_000_000) == 14",
                after: "\
def test_order_day(monkeypatch):
    monkeypatch.setenv(\"TZ\", \"Asia/Tokyo\")
    time.tzset()
    assert order_day(1_700_000_000) == 15",
            },
        },
        Advisory::CoincidentData => Entry {
            title: "uses ids that equal their positions",
            why: "With ids 0, 1 and 2 in that order, code that returns a record's position in \
                  place of its id gives the same answer.",
            fix: "Give the records ids that differ from their positions.",
            example: Example {
                implementation: "\
def unpaid(orders):
    return [order[\"id\"] for order in orders if order[\"due\"] > 0]",
                before: "\
def test_unpaid():
    orders = [{\"id\": 0, \"due\": 5}, {\"id\": 1, \"due\": 0}, {\"id\": 2, \"due\": 9}]
    assert unpaid(orders) == [0, 2]",
                after: "\
def test_unpaid():
    orders = [{\"id\": 71, \"due\": 5}, {\"id\": 34, \"due\": 0}, {\"id\": 58, \"due\": 9}]
    assert unpaid(orders) == [71, 58]",
            },
        },
        Advisory::WeakCheck => Entry {
            title: "has only checks that most wrong answers pass",
            why: "Ruling out one arbitrary value, a bound of zero on a count, a tolerance larger \
                  than the value and any exception at all can each fail, but hardly for a bug.",
            fix: "Assert the one right value, or name the failure that is expected.",
            example: Example {
                implementation: DISCOUNT,
                before: "\
def test_discount():
    assert discount(200, 10) != 999",
                after: KNOWN_PRICE,
            },
        },
        Advisory::UncheckedClaim => Entry {
            title: "does not check what its title names",
            why: "The title names a part that the function computes, or an argument that the \
                  test passes. No check looks at that part, or at anything that depends on \
                  it.",
            fix: "Assert the part that the note names, or rename the test for what it does \
                  check.",
            example: Example {
                implementation: INVOICE,
                before: "\
def test_invoice_adds_tax():
    assert invoice(\"Ann\", 200)[\"points\"] == 20",
                after: KNOWN_TAX,
            },
        },
        Advisory::DuplicateTest => Entry {
            title: "repeats an earlier test",
            why: "The same evidence is counted twice, and the case that the second name \
                  promises is probably untested.",
            fix: "Give the test the inputs that its name describes, or delete it.",
            example: Example {
                implementation: DISCOUNT,
                before: "\
def test_small_discount():
    assert discount(200, 10) == 180

def test_half_price():
    assert discount(200, 10) == 180",
                after: "\
def test_small_discount():
    assert discount(200, 10) == 180

def test_half_price():
    assert discount(300, 50) == 150",
            },
        },
    }
}
