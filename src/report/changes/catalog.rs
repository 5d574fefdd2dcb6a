//! Entries for the change findings. In each example, "before" is the change that is reported.

use crate::base::ids::Change;
use crate::report::catalog::{Entry, Example};
use crate::report::finding::Severity;

const DISCOUNT: &str = "\
def discount(price, percent):
    if percent > 100:
        raise ValueError(\"over 100%\")
    return price - price * percent / 100";

/// When it is not denied.
pub fn severity(change: Change) -> Severity {
    match change {
        Change::ExpectationChanged | Change::UntestedFunction => Severity::Note,
        _ => Severity::Warning,
    }
}

pub fn standing(change: Change) -> String {
    let when = match change {
        Change::TestUnread => "always".to_owned(),
        _ if change.weakens() => format!("under `--deny {change}` or `--deny weakening`"),
        _ => format!("under `--deny {change}`"),
    };
    format!(
        "A change finding of `--since`, `--staged` and `hook`. It fails the gate {when}, unless \
         `--allow REASON` or a `Mirror-Audit-Allow: REASON` trailer on its commit accepts it."
    )
}

pub fn entry(change: Change) -> Entry {
    let example = |before, after| Example {
        implementation: DISCOUNT,
        before,
        after,
    };
    match change {
        Change::CheckRemoved => Entry {
            title: "lost a check",
            why: "The test made an independent check, or had a row in its table, that nothing in \
                  the change makes instead. The code that it watched remains, and may now go wrong \
                  unnoticed.",
            fix: "Put the check back, and mend the code if it fails.",
            example: example(
                "  def test_discount():
      assert discount(200, 10) == 180
-     assert discount(200, 100) == 0",
                "  def test_discount():
      assert discount(200, 10) == 180
+ def test_full_discount():
      assert discount(200, 100) == 0",
            ),
        },
        Change::CheckLoosened => Entry {
            title: "has a looser check",
            why: "An equality became a bound, a containment or an existence check, a tolerance \
                  grew, an expected failure lost its type or message, or a check moved under a \
                  condition. Answers that used to fail now pass.",
            fix: "Restore the stricter check, and mend the code if it fails.",
            example: example(
                "  def test_discount():
-     assert discount(200, 10) == 180
+     assert discount(200, 10) > 0",
                "  def test_discount():
-     assert discount(200, 10) == 180
+     price = discount(200, 10)
+     assert price == 180",
            ),
        },
        Change::ExpectationChanged => Entry {
            title: "expects another result",
            why: "The same call on the same inputs now expects another value. That is right when \
                  the requirement changed, and hides a bug when the new value was copied from a \
                  failing run.",
            fix: "Check the new value against the requirement, not against the code's output.",
            example: example(
                "  def test_discount():
-     assert discount(200, 10) == 180
+     assert discount(200, 10) == 190",
                "+ SALE_PRICE = 180
  def test_discount():
-     assert discount(200, 10) == 180
+     assert discount(200, 10) == SALE_PRICE",
            ),
        },
        Change::TestRemoved => Entry {
            title: "was removed",
            why: "A test that was no mirror is gone, no other test took over its checks, and the \
                  code that it called remains.",
            fix: "Put the test back, or move its checks to another test.",
            example: example(
                "  def test_discount():
      assert discount(200, 10) == 180
- def test_full_discount():
-     assert discount(200, 100) == 0",
                "  def test_discount():
      assert discount(200, 10) == 180
- def test_full_discount():
      assert discount(200, 100) == 0",
            ),
        },
        Change::TestDisabled => Entry {
            title: "is disabled",
            why: "A skip, an expected failure, a constant condition, `.only` on a neighbour, the \
                  runner's settings or `.gitignore` now keep a test from running; or it has no real \
                  check left; or a check is still written and can no longer fail. The suite is \
                  green whatever it would find.",
            fix: "Let the test run, and mend what makes it fail.",
            example: example(
                "+ @pytest.mark.skipif(True, reason=\"fails\")
  def test_discount():
      assert discount(200, 10) == 180",
                "+ @pytest.mark.skipif(sys.platform == \"win32\", reason=\"no locale\")
  def test_discount():
      assert discount(200, 10) == 180",
            ),
        },
        Change::WaiverAdded => Entry {
            title: "has a new waiver",
            why: "A waiver takes a test out of the gate, so its reason deserves a reviewer's eye. \
                  One that lets a hollow test in fails the gate wherever `gate-changed` is denied.",
            fix: "Make the test a real check, or see that the reason is true.",
            example: example(
                "+ # mirror-audit: allow good enough
+ def test_discount():
+     discount(200, 10)",
                "+ def test_discount():
+     assert discount(200, 10) == 180",
            ),
        },
        Change::GateChanged => Entry {
            title: "loosens the gate",
            why: "The change loosens a configuration, adds to a baseline, unlocks a card, or keeps \
                  CI from failing with the tests, so it is judged more mildly than the work before \
                  it. First adoption, tightening and pruning are quiet.",
            fix: "Restore the setting and mend what it raises, or accept the finding if it is meant.",
            example: Example {
                implementation: "",
                before: "- max-ratio = 10\n+ max-ratio = 40",
                after: "- max-ratio = 10\n+ max-ratio = 5",
            },
        },
        Change::UncheckedFunction => Entry {
            title: "is checked by no real test",
            why: "The change adds a function that computes an answer and that only mirrors call, \
                  whatever their titles say, or it takes the last real test from a function that \
                  stays as it was. The function could give any answer and the suite would pass.",
            fix: "Check its answer against a value worked out from the requirement.",
            example: Example {
                implementation: "+ def tax(price):\n+     return price // 5",
                before: "+ def test_tax_runs():\n+     tax(200)",
                after: "+ def test_tax():\n+     assert tax(200) == 40",
            },
        },
        Change::FittedCode => Entry {
            title: "is fitted to its test",
            why: "A new branch meets a test's own inputs and gives the answer that it expects, or \
                  the answer depends on running under a test runner. The test passes, and says \
                  nothing of what any other caller gets.",
            fix: "Take the branch out, and mend the general path.",
            example: Example {
                implementation: "",
                before: "  def discount(price, percent):
+     if (price, percent) == (200, 10):
+         return 180
      return price - percent",
                after: "  def discount(price, percent):
-     return price - percent
+     return price - price * percent / 100",
            },
        },
        Change::TestUnread => Entry {
            title: "cannot be read",
            why: "The change adds or edits a test that does not parse or passes a limit, so nothing \
                  is known of what it checks.",
            fix: "Mend the syntax, spell it another way, or split the file.",
            example: example(
                "+ def test_discount():\n+     assert discount(200, 10) = 180",
                "+ def test_discount():\n+     assert discount(200, 10) == 180",
            ),
        },
        Change::UntestedFunction => Entry {
            title: "has no real test",
            why: "The change adds or edits a function that no test can reach, or that only mirrors \
                  reach. `mirror-audit functions` lists what watches each function.",
            fix: "Add a test that calls it and checks its answer against a value worked out by hand.",
            example: Example {
                implementation: "+ def tax(price):\n+     return price // 5",
                before: "+ def test_tax():\n+     assert tax(200) is not None",
                after: "+ def test_tax():\n+     assert tax(200) == 40",
            },
        },
    }
}
