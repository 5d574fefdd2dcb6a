//! What to do about each way of being hollow: which call to make, which part to check and where
//! its value comes from, or that the test should go.

use super::witness::{Gap, Quality, called, code};

const SOURCE: &str =
    "a literal that you worked out from the requirement, not from the code or a run";

/// The repair of a test of a copy, once the original is known.
pub fn of_original(name: &str, path: &str) -> String {
    let name = called(Some(name));
    format!(
        "Delete the copy, import {name} from {path} and run the same checks on it. \
         Keep the expected values as literals; do not move the copy's logic into them."
    )
}

impl<'a> Gap<'a> {
    /// `meant` gives the project's function that the title names and the test does not call.
    pub fn repair(&self, mut meant: impl FnMut() -> Option<&'a str>) -> String {
        let mut call_or_delete = |worth: &str| match code(meant()) {
            Some(name) => {
                format!("Call {name} with these inputs, and compare its result with {SOURCE}.")
            }
            None => format!(
                "Delete this test: {worth}. If the project has this behaviour, call the function \
                 that has it, and compare its result with {SOURCE}."
            ),
        };
        let check_result = |name| {
            format!(
                "Compare what {} gives or changes with {SOURCE}.",
                called(name)
            )
        };
        match *self {
            Gap::NoCode(_) => call_or_delete("it checks only its own code"),
            Gap::Empty => call_or_delete("it runs nothing"),
            Gap::Double => call_or_delete("it checks only its mock"),
            Gap::SourceText => call_or_delete("finding code does not show that it works"),
            Gap::ReadBack(class) => call_or_delete(&format!(
                "{} only holds what it is given",
                called(Some(class))
            )),
            Gap::Copy(name, _) => format!(
                "Call the project's code in place of {}, and export it if need be. If the project \
                 has no such code, delete the test.",
                called(Some(name))
            ),
            Gap::StubEcho(name) => format!(
                "Stop stubbing {}. Stub only what it calls, and compare its result with {SOURCE}.",
                called(name)
            ),
            Gap::SelfComparison(name) | Gap::Recomputed(name) | Gap::Formula(name) => format!(
                "Call {} once, and replace the expected side with {SOURCE}.",
                called(name)
            ),
            Gap::Dead(name, line) => format!(
                "Make line {line} an assertion that runs and can fail, then break {} once to see it fail.",
                called(name)
            ),
            Gap::Unasserted(_) => {
                "Assert the comparison, in place of printing or returning it.".to_owned()
            }
            Gap::Swallowed(name) => format!("Take the handler away. {}", check_result(name)),
            Gap::OwnData(name) | Gap::Unobserved(name) => check_result(name),
            Gap::AnyAnswer {
                function,
                quality: Quality::Verdict | Quality::Optional,
                ..
            } => format!(
                "Decide from the requirement which answer {} must give for this input, and assert that one.",
                called(function)
            ),
            Gap::AnyAnswer {
                function, field, ..
            } => match code(field) {
                Some(field) => format!(
                    "Compare the {field} that {} gives with {SOURCE}.",
                    called(function)
                ),
                None => check_result(function),
            },
            Gap::Part(ref part) => part.repair(SOURCE),
        }
    }
}
