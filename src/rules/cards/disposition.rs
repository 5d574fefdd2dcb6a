//! The judgement in the last cell of a row.

use super::words::{after, bare, list, reason, says_something};

#[derive(Debug, PartialEq, Eq)]
pub enum Disposition {
    Blank,
    /// The contracts that say what must happen in this case.
    Covered(Vec<String>),
    Impossible,
    NeedsDecision(String),
    /// None of the others, and what is wrong with it.
    Bad(&'static str),
}

impl Disposition {
    pub fn parse(cell: &str) -> Self {
        let open = after(cell, "needs-decision").or_else(|| after(cell, "needs decision"));
        if cell.is_empty() {
            Self::Blank
        } else if let Some(rest) = after(cell, "covered") {
            let fault = Self::Bad("`covered` needs its contracts, as in `covered(O1, O2)`");
            contracts(rest).map_or(fault, Self::Covered)
        } else if let Some(rest) = after(cell, "impossible") {
            let fault = Self::Bad("`impossible` needs its reason, as in `impossible: why`");
            reason(rest).map_or(fault, |_| Self::Impossible)
        } else if let Some(rest) = open {
            let fault = Self::Bad("`needs-decision` needs its question after a colon");
            reason(rest).map_or(fault, |question| Self::NeedsDecision(question.to_owned()))
        } else {
            Self::Bad("write `covered(O1)`, `impossible: reason` or `needs-decision: question`")
        }
    }

    pub fn id(&self) -> &'static str {
        match self {
            Self::Blank => "blank",
            Self::Covered(_) => "covered",
            Self::Impossible => "impossible",
            Self::NeedsDecision(_) => "needs-decision",
            Self::Bad(_) => "bad-disposition",
        }
    }

    pub fn contracts(&self) -> &[String] {
        match self {
            Self::Covered(contracts) => contracts,
            _ => &[],
        }
    }
}

fn contracts(rest: &str) -> Option<Vec<String>> {
    let (inner, after) = rest.strip_prefix(['(', '（'])?.split_once([')', '）'])?;
    let names = list(inner).into_iter().flat_map(str::split_whitespace);
    let names: Vec<_> = names.map(bare).collect();
    (!names.is_empty() && !says_something(after)).then_some(names)
}
