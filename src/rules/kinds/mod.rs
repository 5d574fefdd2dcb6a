//! Gives each mirror its kind, and a hollow one its witness.

use crate::base::ids::{MirrorKind, Reason};
use crate::eval::Reader;
use crate::rules::flags::raise::Judged;
use crate::rules::verdict::Verdict;
use crate::runners::Traced;

/// Fills in what a verdict says of a mirror. `file` holds every test of the file, `test` among them.
pub fn assign<'a>(
    _reader: &mut Reader<'a>,
    _file: &[Traced<'a>],
    _test: &Traced<'a>,
    judged: &Judged<'_, 'a>,
    verdict: &mut Verdict,
) {
    let subject = (judged.checks.iter())
        .find_map(|(_, judgement)| judgement.weakness?.subject)
        .map_or("the code under test".to_owned(), |name| format!("`{name}`"));
    let has = |reason| verdict.flags.iter().any(|flag| flag.reason == reason);
    let fault = if has(Reason::NoImplementation) || has(Reason::StubEcho) {
        Some(format!("{subject} always fails"))
    } else if has(Reason::SelfComparison) {
        Some(format!("{subject} gives the same wrong answer each time"))
    } else if has(Reason::Recomputed) || has(Reason::RetypedFormula) {
        Some(format!("the formula in {subject} is wrong in the same way"))
    } else {
        None
    };
    verdict.kind = Some(match fault {
        Some(_) => MirrorKind::Hollow,
        None if judged.checks.iter().all(|(_, each)| each.is_vacuous()) => MirrorKind::Smoke,
        None => MirrorKind::Pin,
    });
    verdict.witness = fault.map(|fault| format!("It still passes if {fault}."));
}
