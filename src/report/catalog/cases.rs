//! Entries for the kinds of case.

use super::{Entry, Example};
use crate::base::ids::CaseKind;

pub(super) fn case(kind: CaseKind) -> Entry {
    match kind {
        CaseKind::ErrorExit => Entry {
            title: "has an error exit that no test expects",
            why: "The guard could be deleted and every test would still pass.",
            fix: "Add a test that expects this failure, or comment the line with \
                  `mirror-audit: impossible <reason>`.",
            example: Example {
                implementation: "\
def total(seats):
    if not seats:
        raise ValueError(\"no seats\")
    return 15 * len(seats)",
                before: "\
def test_total():
    assert total([\"A1\", \"A2\"]) == 30",
                after: "\
def test_an_empty_order_is_refused():
    with pytest.raises(ValueError, match=\"no seats\"):
        total([])",
            },
        },
        CaseKind::Boundary => Entry {
            title: "has a boundary that no test stands on",
            why: "`>=` and `>` differ for one value only. Unless a test passes that value, \
                  either one passes the suite.",
            fix: "Add a test that passes exactly this value and checks what happens, or comment \
                  the line with `mirror-audit: impossible <reason>`.",
            example: Example {
                implementation: "\
def shipping(total):
    return 0 if total >= 300 else 5",
                before: "\
def test_large_orders_ship_free():
    assert shipping(1000) == 0",
                after: "\
def test_free_shipping_starts_at_300():
    assert shipping(299) == 5
    assert shipping(300) == 0",
            },
        },
        CaseKind::Field => Entry {
            title: "has a constrained field that no test gives a bad value",
            why: "The constraint could be dropped and every test would still pass. An input \
                  with two bad fields proves neither, since each hides the other.",
            fix: "Add a test in which only this field is bad and the input is rejected, or \
                  comment the line with `mirror-audit: impossible <reason>`.",
            example: Example {
                implementation: "\
class Booking(BaseModel):
    holder: str = Field(min_length=2)
    seats: int = Field(gt=0)",
                before: "\
def test_a_bad_booking_is_refused():
    with pytest.raises(ValidationError):
        Booking(holder=\"\", seats=0)",
                after: "\
def test_a_booking_needs_a_seat():
    with pytest.raises(ValidationError):
        Booking(holder=\"Ada\", seats=0)",
            },
        },
        CaseKind::Pair => Entry {
            title: "has a pair of values that no test passes together",
            why: "Options that each work alone can fail in combination. A few calls are \
                  enough to cover every pair.",
            fix: "Add tests for the proposed calls, or comment the signature with \
                  `mirror-audit: impossible <reason>`.",
            example: Example {
                implementation: "\
def fee(gift: bool, express: bool):
    return 9 if express else 2 * gift",
                before: "\
def test_fees():
    assert fee(False, False) == 0
    assert fee(True, False) == 2
    assert fee(False, True) == 9",
                after: "\
def test_an_express_gift_is_wrapped_free():
    assert fee(True, True) == 9",
            },
        },
    }
}
