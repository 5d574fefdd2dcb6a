//! The calls that reach one function, each with what the tests behind it would put up with.

use serde::{Deserialize, Serialize};

use super::inputs::Inputs;
use crate::rules::cases::exits::Wanted;

/// Different inputs that are kept apart for one function.
const MOST_INPUTS: usize = 48;
const MOST_FAILURES: usize = 24;

/// The failures that would not fail a test.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tolerance(pub Vec<Wanted>);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Backing {
    /// An honest test that is sure to make the call, by its place in the audit, and whether it
    /// checks what comes of it.
    pub witness: Option<(usize, bool)>,
    pub raised: Tolerance,
    pub returned: Tolerance,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Calls {
    /// In the order in which they were found.
    pub each: Vec<(Inputs, Backing)>,
    /// How far the inputs have been blurred, to keep them few.
    blur: usize,
}

impl Tolerance {
    pub fn any() -> Self {
        Tolerance(vec![Wanted::default()])
    }

    pub fn widen(&mut self, other: &Tolerance) {
        for wanted in &other.0 {
            if !self.0.contains(wanted) && !self.0.contains(&Wanted::default()) {
                self.0.push(wanted.clone());
            }
        }
        if self.0.len() > MOST_FAILURES {
            *self = Tolerance::any();
        }
    }
}

impl Backing {
    pub fn unknown() -> Self {
        Backing {
            witness: None,
            raised: Tolerance::any(),
            returned: Tolerance::any(),
        }
    }

    fn absorb(&mut self, other: Backing) {
        let rank = |it: &Backing| it.witness.map(|(_, is_checked)| is_checked);
        self.raised.widen(&other.raised);
        self.returned.widen(&other.returned);
        if rank(&other) > rank(self) {
            self.witness = other.witness;
        }
    }
}

impl Calls {
    pub fn unknown() -> Self {
        let mut calls = Calls::default();
        calls.add(Inputs::UNKNOWN, Backing::unknown());
        calls
    }

    /// Whether further inputs would only be forgotten.
    pub fn is_blind(&self) -> bool {
        self.blur > 2
    }

    /// Whether anything may be passed, and any failure go unnoticed.
    pub fn allows_all(&self) -> bool {
        let any = self.each.iter().find(|it| it.0 == Inputs::UNKNOWN);
        any.is_some_and(|it| it.1.raised.0.contains(&Wanted::default()))
    }

    pub fn add(&mut self, inputs: Inputs, backing: Backing) {
        let inputs = inputs.blurred(self.blur);
        match self.each.iter_mut().find(|it| it.0 == inputs) {
            Some(known) => known.1.absorb(backing),
            None => {
                // Most functions are called in one way.
                self.each.reserve_exact(usize::from(self.each.is_empty()));
                self.each.push((inputs, backing));
            }
        }
        if self.each.len() > MOST_INPUTS {
            let blur = self.blur + 1;
            let earlier = std::mem::replace(
                self,
                Calls {
                    blur,
                    ..Calls::default()
                },
            );
            self.absorb(earlier);
        }
    }

    pub fn absorb(&mut self, other: Calls) {
        other
            .each
            .into_iter()
            .for_each(|(inputs, backing)| self.add(inputs, backing));
    }
}
