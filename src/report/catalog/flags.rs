//! Entries for the four flags and their reasons.

use super::{Entry, Example};
use crate::base::ids::{Flag, Reason};

pub(super) const DISCOUNT: &str = "\
def discount(price, percent):
    if percent < 0:
        raise ValueError(\"negative discount\")
    return round(price * (1 - percent / 100), 2)";

pub(super) const KNOWN_PRICE: &str = "\
def test_discount():
    assert discount(200, 10) == 180";

pub(super) const INVOICE: &str = "\
def invoice(name, net):
    return {\"name\": name, \"tax\": net // 5, \"points\": net // 10, \"status\": \"open\"}";

pub(super) const KNOWN_TAX: &str = "\
def test_invoice_adds_tax():
    assert invoice(\"Ann\", 200)[\"tax\"] == 40";

/// A flag borrows the example of its most typical reason.
pub(super) fn flag(flag: Flag) -> Entry {
    match flag {
        Flag::NoNegativeCase => Entry {
            title: "never expects a failure, a refusal or a bound",
            ..reason(Reason::HappyPath)
        },
        Flag::AssertMirrorsImpl => Entry {
            title: "takes its expected value from the implementation",
            why: "When both sides of a check come from the same logic, a bug changes both \
                  alike and the check still holds. One independent check clears the flag.",
            fix: "Compare with a value that you worked out from the requirement.",
            example: reason(Reason::RetypedFormula).example,
        },
        Flag::NoRealAssert => Entry {
            title: "has no check that a wrong answer would fail",
            why: "The test adds coverage, yet nearly any wrong answer passes it. Checks in \
                  helpers, fixtures and macros count, and one that can fail for a real reason \
                  clears the flag.",
            fix: "Assert the value or the effect that the caller relies on.",
            example: reason(Reason::ExistenceOnly).example,
        },
        Flag::SelfGrading => Entry {
            title: "lets the code supply its own right answer",
            why: "An expected value that was copied from the code or from a run says that \
                  nothing has changed. If the code was wrong at the time, the test defends the \
                  bug.",
            fix: "Take the expected value from the requirement, never from the code or its output.",
            example: reason(Reason::CopiedLiteral).example,
        },
    }
}

pub(super) fn reason(reason: Reason) -> Entry {
    match reason {
        Reason::HappyPath => Entry {
            title: "tries only the happy path",
            why: "Code that accepts everything passes a test that only feeds it good input. \
                  Many sound tests carry this flag, so by default it takes a second one to \
                  make a mirror.",
            fix: "Also check an input that must be refused, or a bound that the result must keep.",
            example: Example {
                implementation: DISCOUNT,
                before: KNOWN_PRICE,
                after: "\
def test_discount():
    assert discount(200, 10) == 180
    with pytest.raises(ValueError):
        discount(200, -10)",
            },
        },
        Reason::SelfComparison => Entry {
            title: "compares a call with itself",
            why: "Both sides run the same code on the same input, so they agree whatever that \
                  code returns.",
            fix: "Replace one side with the value that the call should return.",
            example: Example {
                implementation: DISCOUNT,
                before: "\
def test_discount():
    expected = discount(200, 10)
    assert discount(200, 10) == expected",
                after: KNOWN_PRICE,
            },
        },
        Reason::Recomputed => Entry {
            title: "computes its expected value with the code under test",
            why: "The function only forwards to another, and the test calls that other one for \
                  its expected value. A bug there appears on both sides.",
            fix: "Write out the expected value, so that the shared code stands on one side only.",
            example: Example {
                implementation: "\
def slugify(text):
    return text.lower().replace(\" \", \"-\")

def page_name(title):
    return slugify(title)",
                before: "\
def test_page_name():
    assert page_name(\"Our Team\") == slugify(\"Our Team\")",
                after: "\
def test_page_name():
    assert page_name(\"Our Team\") == \"our-team\"",
            },
        },
        Reason::RetypedFormula => Entry {
            title: "retypes the implementation's formula",
            why: "The expected side repeats the function's operations and constants. If the \
                  formula is wrong, it is wrong twice and the test passes.",
            fix: "Replace the formula with a value that you worked out from the requirement.",
            example: Example {
                implementation: DISCOUNT,
                before: "\
def test_discount():
    assert discount(200, 10) == round(200 * (1 - 10 / 100), 2)",
                after: KNOWN_PRICE,
            },
        },
        Reason::StubEcho => Entry {
            title: "checks what its own stub returns",
            why: "The function under test is replaced before it is called, so the real one \
                  never runs. The test would pass with its body deleted.",
            fix: "Call the real function, and stub only what it depends on.",
            example: Example {
                implementation: DISCOUNT,
                before: "\
def test_discount():
    with patch(\"shop.discount\", return_value=180):
        assert shop.discount(200, 10) == 180",
                after: KNOWN_PRICE,
            },
        },
        Reason::NoCheck => Entry {
            title: "checks nothing",
            why: "The test fails only if the code crashes. Any answer passes, right or wrong.",
            fix: "Assert the result or effect that the requirement gives for this input.",
            example: Example {
                implementation: DISCOUNT,
                before: "\
def test_discount():
    discount(200, 10)",
                after: KNOWN_PRICE,
            },
        },
        Reason::ExistenceOnly => Entry {
            title: "checks only that there is a result",
            why: "A wrong answer is also present, of the right type and not empty.",
            fix: "Assert the value that the requirement gives for this input. Do not copy it from the code, or merely rule one value out.",
            example: Example {
                implementation: DISCOUNT,
                before: "\
def test_discount():
    assert discount(200, 10) is not None",
                after: KNOWN_PRICE,
            },
        },
        Reason::CannotFail => Entry {
            title: "has only checks that cannot fail",
            why: "The check is true by its form, is never reached, or has its failure \
                  swallowed. It reads as protection and gives none.",
            fix: "Rewrite the check so that a wrong result fails the test.",
            example: Example {
                implementation: DISCOUNT,
                before: "\
def test_discount():
    assert (discount(200, 10) == 180, \"ten percent off\")",
                after: "\
def test_discount():
    assert discount(200, 10) == 180, \"ten percent off\"",
            },
        },
        Reason::ShapeOnly => Entry {
            title: "checks only the shape of a result",
            why: "The key is always there, the list is as long as its input, or the amount \
                  is positive, whatever the function computes.",
            fix: "Assert the value of the part that the title names, worked out from the \
                  requirement.",
            example: Example {
                implementation: INVOICE,
                before: "\
def test_invoice_adds_tax():
    assert \"tax\" in invoice(\"Ann\", 200)",
                after: KNOWN_TAX,
            },
        },
        Reason::PassedThrough => Entry {
            title: "checks only a value that it put in",
            why: "The function hands this value on untouched, and no check looks at what it \
                  computes.",
            fix: "Assert a part that the function computes, worked out from the requirement.",
            example: Example {
                implementation: INVOICE,
                before: "\
def test_invoice_adds_tax():
    assert invoice(\"Ann\", 200)[\"name\"] == \"Ann\"",
                after: KNOWN_TAX,
            },
        },
        Reason::AlreadyTrue => Entry {
            title: "checks what held before the call",
            why: "The field had this value already, so the test passes if the call does \
                  nothing.",
            fix: "Give the field another value before the call.",
            example: Example {
                implementation: "\
class Cart:
    def __init__(self):
        self.total = 0

    def reset(self):
        self.total = 0",
                before: "\
def test_reset_clears_the_total():
    cart = Cart()
    cart.reset()
    assert cart.total == 0",
                after: "\
def test_reset_clears_the_total():
    cart = Cart()
    cart.total = 40
    cart.reset()
    assert cart.total == 0",
            },
        },
        Reason::NoImplementation => Entry {
            title: "checks only its own data",
            why: "No project code lies between the test's data and its check, so no bug in the \
                  project can fail it.",
            fix: "Pass the data through the project's code and check what comes out.",
            example: Example {
                implementation: DISCOUNT,
                before: "\
def test_discount():
    order = {\"price\": 200, \"total\": 180}
    assert order[\"total\"] == 180",
                after: KNOWN_PRICE,
            },
        },
        Reason::Stamp => Entry {
            title: "is marked as generated",
            why: "A generator that reads the code tends to write down what the code does, bugs \
                  included. The comment is the sign that nobody has checked it since.",
            fix: "Check the expected values against the requirement, then remove the comment.",
            example: Example {
                implementation: DISCOUNT,
                before: "\
# auto-generated
def test_discount():
    assert discount(200, 10) == 180",
                after: KNOWN_PRICE,
            },
        },
        Reason::CopiedLiteral => Entry {
            title: "expects a literal copied from the implementation",
            why: "The same literal stands in the code and in the test. That notices an edit, \
                  but a literal that was wrong from the start is wrong in both.",
            fix: "Check a result that depends on the value, worked out from the requirement.",
            example: Example {
                implementation: "\
TAX_RATE = 0.0825

def with_tax(price):
    return round(price * (1 + TAX_RATE), 2)",
                before: "\
def test_tax():
    assert TAX_RATE == 0.0825",
                after: "\
def test_tax():
    assert with_tax(200) == 216.5",
            },
        },
        Reason::FixedAnswer => Entry {
            title: "checks only a part that never varies",
            why: "The function gives this literal, or these words, whatever its inputs. No \
                  check looks at what it computes.",
            fix: "Assert a part that depends on the inputs, worked out from the requirement.",
            example: Example {
                implementation: INVOICE,
                before: "\
def test_invoice_adds_tax():
    assert invoice(\"Ann\", 200)[\"status\"] == \"open\"",
                after: KNOWN_TAX,
            },
        },
        Reason::SourceText => Entry {
            title: "searches the source code",
            why: "Finding a piece of code does not show that it runs, or that it is right. \
                  The test fails on a harmless rewrite, and passes on most bugs.",
            fix: "Call the code and assert its result. If it cannot be called, delete the \
                  test.",
            example: Example {
                implementation: INVOICE,
                before: "\
def test_invoice_adds_tax():
    import inspect
    assert \"net // 5\" in inspect.getsource(invoice)",
                after: KNOWN_TAX,
            },
        },
        Reason::Snapshot => Entry {
            title: "relies on a recording of its own output",
            why: "The tooling writes the expected value from a run and rewrites it on request, \
                  out of the test's sight. A team that reviews its snapshots can ignore this \
                  reason in its configuration.",
            fix: "Also assert the values that matter, or move the snapshot inline.",
            example: Example {
                implementation: DISCOUNT,
                before: "\
def test_discount(snapshot):
    assert discount(200, 10) == snapshot",
                after: KNOWN_PRICE,
            },
        },
    }
}
