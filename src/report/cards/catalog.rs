//! The manual entry of each problem that a card can have.

use crate::report::catalog::{Entry, Example};
use crate::rules::cards::problem::ProblemId;

pub fn entry(id: ProblemId) -> Entry {
    let (title, why, fix, before, after) = match id {
        ProblemId::Blank => (
            "has a cell that nobody has judged",
            "A case that nobody thought about looks the same as one that is fine. A card makes \
             that silence visible.",
            "Write `covered(O1)`, `impossible: reason` or `needs-decision: question`; for a \
             contract, say what a user can observe.",
            "| P1: not applied | |",
            "| P1: not applied | covered(O1) |",
        ),
        ProblemId::BadDisposition => (
            "has a disposition that decides nothing",
            "A judgement can be reviewed only if it names its contract or gives its reason.",
            "Write `covered(O1, O2)`, `impossible: reason` or `needs-decision: question`.",
            "| idle gets loaded | n/a |",
            "| idle gets loaded | impossible: no request is open |",
        ),
        ProblemId::NeedsDecision => (
            "has an open question",
            "Whoever writes the code will otherwise answer it alone, and the tests will pin \
             that answer.",
            "Get the answer, write it down as a contract, and name that contract here.",
            "| loading gets next page | needs-decision: queue it? |",
            "\
| O3 | A request made while loading is dropped |
...
| loading gets next page | covered(O3) |",
        ),
        ProblemId::MissingCase => (
            "lacks rows that its declarations imply",
            "A policy, value or transition was added, and nobody has been asked about it.",
            "Run `mirror-audit card fill` on the card, and judge the new rows.",
            "\
| Data | rows | 0, 1 |
...
| rows=0 | covered(O1) |",
            "\
| Data | rows | 0, 1 |
...
| rows=0 | covered(O1) |
| rows=1 | covered(O2) |",
        ),
        ProblemId::ObsoleteCase => (
            "has a row that no longer applies",
            "Its judgement was about something that the card no longer declares. `card fill` \
             never deletes a judgement.",
            "Run `mirror-audit card fill`, move any judgement that still holds to its new row, \
             and delete this one.",
            "\
| Data | rows | 0, many |
...
| rows=2 | covered(O1) |",
            "\
| Data | rows | 0, many |
...
| rows=many | covered(O1) |",
        ),
        ProblemId::UnknownContract => (
            "is asked for a contract that cannot be found",
            "A name that leads to no contract, or to several, covers nothing.",
            "Correct the id or add the contract; where cards share an id, a test names its \
             card, as in `covers scroll/O1`.",
            "| rows=0 | covered(01) |",
            "| rows=0 | covered(O1) |",
        ),
        ProblemId::MissingFamily => (
            "leaves a family of cases unanswered",
            "Bugs gather in the kind of variation that nobody listed. Every card answers for \
             the same families, and for those in `card-families`.",
            "Give the family a dimension with its values, or write `excluded: reason`.",
            "| Platform | | |",
            "| Platform | - | excluded: one browser is supported |",
        ),
        ProblemId::UnsweptLibrary => (
            "uses a library whose traps nobody looked up",
            "A library's documentation and issues already list the ways in which it surprises \
             its users.",
            "Add a row under Landmines for each known trap, or one that says where you looked \
             and found none.",
            "\
| library | landmine | source | disposition |
|---|---|---|---|",
            "\
| library | landmine | source | disposition |
|---|---|---|---|
| list | Resets | https://example.com/a | covered(O1) |",
        ),
        ProblemId::MissingSource => (
            "has a landmine without a link",
            "A trap that is recalled and not read may be invented, or belong to another \
             version.",
            "Link the page or issue that describes it.",
            "| list | Resets | well known | covered(O1) |",
            "| list | Resets | https://example.com/a | covered(O1) |",
        ),
        ProblemId::ChangedSinceLock => (
            "has changed since it was locked",
            "A card that follows the code, unreviewed, no longer says what was required. Layout \
             and prose do not count.",
            "Undo the change, or have it reviewed and run `mirror-audit card lock` again.",
            "| O1 | The end may load the next page |",
            "| O1 | The end loads the next page |",
        ),
        ProblemId::StaleSweep => (
            "was swept against another version of a library",
            "A new version brings new traps and retires old ones.",
            "Read what changed, bring the landmines up to date, and run `mirror-audit card \
             lock` again.",
            "<!-- mirror-audit: lock {...\"list\":[\"1.4.0\"]}} -->",
            "<!-- mirror-audit: lock {...\"list\":[\"2.0.0\"]}} -->",
        ),
        ProblemId::UntestedContract => (
            "has a contract that no real test covers",
            "`covered` means something only if it leads to a test that runs and is no mirror.",
            "Write a test that checks the contract against an independent answer, and comment \
             it with `mirror-audit: covers <id>`.",
            "\
# mirror-audit: covers O1
def test_next_page():
    assert page(2) is not None",
            "\
# mirror-audit: covers O1
def test_next_page():
    assert page(2) == [\"c\", \"d\"]",
        ),
        ProblemId::SharedPathTest => (
            "has a path without a test of its own",
            "One test takes one way through the states, so it cannot stand for two.",
            "Add a test that takes this path and claims one of the path's contracts.",
            "\
# mirror-audit: covers O1
def test_loading(): ...",
            "\
# mirror-audit: covers O1
def test_loading_succeeds(): ...

# mirror-audit: covers O1
def test_loading_fails(): ...",
        ),
        ProblemId::OrderNotShuffled => (
            "varies order, but no test of it generates its inputs",
            "An author writes down the orders that the code was written for.",
            "Let a property test draw the order, and have it claim a contract of this card.",
            "\
# mirror-audit: covers O2
def test_any_order():
    assert merge([2, 1, 3]) == [1, 2, 3]",
            "\
# mirror-audit: covers O2
@given(st.permutations([1, 2, 3]))
def test_any_order(pages):
    assert merge(pages) == [1, 2, 3]",
        ),
    };
    let example = Example {
        implementation: "",
        before,
        after,
    };
    Entry {
        title,
        why,
        fix,
        example,
    }
}
