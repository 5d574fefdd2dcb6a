//! `ambient-state`: a checked result comes straight from the machine's time zone or locale.
//!
//! Most tests of such code pass everywhere. So a note needs a check that spells the reading out, as
//! `day(noon) == "2024-03-01"` and `"12,500" in label` do.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::pins::Pins;
use super::{Advice, Row, quoted, role, word};
use crate::eval::value::{Argument, Form, Site, V, address};
use crate::eval::{Reader, fold};
use crate::lang::ir::Operator;
use crate::lang::vocabulary::{AdvisoryRole, Relation, Role};
use crate::model::checks::{Assertion, Observation, Source, Step};
use crate::model::functions::Callee;
use crate::runners::Test;

#[derive(Default)]
pub(super) struct Readers {
    /// By function, whether it is worth reading: that costs far more than a look at its names.
    candidates: FxHashMap<usize, bool>,
    pins: Pins,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Setting {
    Zone,
    Locale,
}

/// A call that reads a setting of the machine.
#[derive(Clone, Copy)]
pub(super) struct Reading<'a> {
    pub setting: Setting,
    /// The full name of a function, or that of a method.
    pub name: &'a str,
    call: V<'a>,
}

impl Readers {
    pub(super) fn advise<'a>(
        &mut self,
        reader: &mut Reader<'a>,
        test: &Test<'a>,
        rows: &[Row<'_, 'a>],
    ) -> Option<Advice<'a>> {
        for row in rows {
            for assertion in row.independent() {
                let is_written =
                    |it: &V| it.is_own() && !assertion.negated && assertion.truth().is_none();
                if !assertion.value().iter().any(is_written) {
                    continue;
                }
                let mut observations = assertion.own_observations(reader).into_iter();
                let Some((call, reading)) =
                    observations.find_map(|it| self.behind(reader, assertion, &it))
                else {
                    continue;
                };
                if self.pins.hold(reader, test, row.run.trace, reading) {
                    return None;
                }
                let setting = match reading.setting {
                    Setting::Zone => "time zone",
                    Setting::Locale => "locale",
                };
                let message = format!(
                    "{} reads the machine's {setting}, which the test does not pin",
                    quoted(call.name(), "the code")
                );
                return Some(Advice {
                    related: Some(reading.call.site),
                    ..Advice::at(assertion.check.anchor, message)
                });
            }
        }
        None
    }

    /// The call of the implementation whose observed part is such a reading.
    fn behind<'a>(
        &mut self,
        reader: &mut Reader<'a>,
        assertion: &Assertion<'a>,
        observation: &Observation<'a>,
    ) -> Option<(V<'a>, Reading<'a>)> {
        let Source::Result(call) = observation.source else {
            return None;
        };
        let (callee, field) = match (call.form, &observation.path[..]) {
            (_, [.., Step::Length]) => return None,
            (Form::Call { callee, .. }, [Step::Field(name), ..]) => (callee, Some(*name)),
            (Form::Call { callee, .. }, _) => (callee, None),
            _ => return None,
        };
        let callee @ Callee {
            function, frame, ..
        } = Callee::of(reader, callee)?;
        let is_candidate = (self.candidates.entry(address(function)))
            .or_insert_with(|| callee.may_name(|it| may_read(reader, it)));
        let (result, _) = reader.unfold(is_candidate.then_some(call)?)?;
        let flow = Flow {
            reader,
            function: frame.site(function.span),
            claim: assertion.claim,
        };
        let reading = flow.reading(result, field)?;
        spells_out(assertion, observation, call, reading.setting).then_some((call, reading))
    }
}

/// Whether what is expected would be another in another zone or locale.
fn spells_out(assertion: &Assertion, observation: &Observation, call: V, setting: Setting) -> bool {
    static DATE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\d[-/:]\d\d|\d/\d").expect("is valid"));
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\d[,./]\d").expect("is valid"));
    let Some(expected) = assertion.value() else {
        return false;
    };
    let has_text =
        |test: &dyn Fn(&str) -> bool| expected.any(&mut |it| it.text().is_some_and(test));
    let is_given = |text: &str| call.any(&mut |it| it.text().is_some_and(|it| it.contains(text)));
    match (assertion.relation, setting) {
        (Relation::Equal | Relation::Identical, Setting::Zone) => {
            observation.is_direct || has_text(&|it| DATE.is_match(it))
        }
        (Relation::Contains, Setting::Zone) => has_text(&|it| DATE.is_match(it) && !is_given(it)),
        (Relation::Equal | Relation::Identical | Relation::Contains, Setting::Locale) => {
            has_text(&|it| NUMBER.is_match(it) && !is_given(it))
        }
        _ => false,
    }
}

pub(super) fn may_read(reader: &Reader, name: &str) -> bool {
    matches!(
        role(reader, name),
        Some(Role::Advisory(
            AdvisoryRole::MaybeLocal
                | AdvisoryRole::LocalZone
                | AdvisoryRole::LocalLocale
                | AdvisoryRole::LocalFormat
        ))
    )
}

/// Follows what a function gives back to where it came from.
struct Flow<'m, 'a> {
    reader: &'m Reader<'a>,
    function: Site<'a>,
    /// What the test claims of the result.
    claim: V<'a>,
}

impl<'a> Flow<'_, 'a> {
    fn reading(&self, value: V<'a>, field: Option<&str>) -> Option<Reading<'a>> {
        let whole = |part: V<'a>| self.reading(part, None);
        let value = value.peeled();
        match value.form {
            Form::Record { entries, .. } => match field {
                Some(name) => whole(value.entry(name)?),
                None => (entries.iter())
                    .filter(|(key, _)| key.is_some_and(|key| self.is_in_claim(key)))
                    .find_map(|(_, part)| whole(part)),
            },
            // `now or datetime.now()`: the test may have passed its own clock.
            Form::Op(Operator::Or | Operator::Coalesce, [given, ..])
                if !matches!(given.peeled().form, Form::Null) =>
            {
                None
            }
            Form::Op(_, parts) | Form::Claim(_, parts) | Form::List(parts) => {
                parts.iter().copied().find_map(whole)
            }
            Form::Variant(_, inner) => self.reading(inner, field),
            Form::Member { owner, name } => self.reading(owner, Some(name)),
            Form::Index { owner, key } => whole(key).or_else(|| self.reading(owner, key.text())),
            Form::Either {
                options,
                conditions,
            } => (conditions
                .iter()
                .copied()
                .filter(|each| is_comparison(each))
                .find_map(whole))
            .or_else(|| self.on_every_path(options, field)),
            Form::Call {
                callee, arguments, ..
            } if self.function.contains(value.site) => self.call(value, callee, arguments, field),
            _ => None,
        }
    }

    fn is_in_claim(&self, literal: V) -> bool {
        (self.claim).any(&mut |part| fold::equal(part, literal) == Some(true))
    }

    /// A path that gives a literal is not the one taken, unless the test expects that literal.
    fn on_every_path(&self, options: &[V<'a>], field: Option<&str>) -> Option<Reading<'a>> {
        let is_expected = |literal: V| {
            self.is_in_claim(literal)
                || literal.text().is_none()
                    && literal.number().is_none()
                    && !matches!(self.claim.form, Form::Claim(_, [_, _, ..]))
        };
        let mut readings = (options.iter())
            .filter(|option| !option.is_scalar() || is_expected(option))
            .map(|option| self.reading(option, field));
        let first = readings.next()?;
        first.filter(|_| readings.all(|other| other.is_some()))
    }

    fn call(
        &self,
        call: V<'a>,
        callee: V<'a>,
        arguments: &[Argument<'a>],
        field: Option<&str>,
    ) -> Option<Reading<'a>> {
        let (name, receiver) = match callee.peeled().form {
            Form::External(name) => (name, None),
            Form::Member { owner, name } => (name, Some(owner)),
            Form::Class { .. } => {
                let is_checked = |each: &&Argument| field.is_none() || each.name == field;
                let mut checked = arguments.iter().filter(is_checked);
                return checked.find_map(|each| self.reading(each.value, None));
            }
            _ => return None,
        };
        if let Some(setting) = self.setting_read(name, receiver, arguments) {
            return Some(Reading {
                setting,
                name,
                call,
            });
        }
        // A reader that is given a zone converts to it.
        if matches!(
            role(self.reader, name),
            Some(Role::Advisory(
                AdvisoryRole::Instant | AdvisoryRole::LocalZone
            ))
        ) || arguments
            .iter()
            .any(|each| each.value.name() == Some("Utc"))
        {
            return None;
        }
        // What other code of the project makes of an argument is not known.
        let only_computes =
            receiver.is_none() || matches!(call.form, Form::Call { role: Some(_), .. });
        let passed = (arguments.iter().map(|each| each.value)).filter(|_| only_computes);
        (receiver.into_iter().chain(passed)).find_map(|part| self.reading(part, None))
    }

    fn setting_read(
        &self,
        name: &str,
        receiver: Option<V<'a>>,
        arguments: &[Argument<'a>],
    ) -> Option<Setting> {
        // `with_timezone(&Local)`
        let is_local = |each: &Argument| {
            let zone = match each.value.form {
                Form::Call {
                    callee,
                    arguments: [],
                    ..
                } => callee,
                _ => each.value,
            };
            zone.external_name()
                .and_then(|name| role(self.reader, name))
                == AdvisoryRole::LocalZone
        };
        if arguments.iter().any(is_local) {
            return Some(Setting::Zone);
        }
        let word = word(self.reader, name)?;
        let given = |place: usize| {
            let is_blank = |value: V| matches!(value.form, Form::Null | Form::List([]));
            let is_default = |value: V| value.text() == Some("default");
            (arguments.get(place).map(|each| each.value))
                .filter(|value| !is_blank(value) && !is_default(value))
        };
        let alias = word.alias.as_deref();
        let is_open = alias.and_then(|place| given(place.parse().ok()?)).is_none();
        let lacks_zone = given(1).is_none_or(|options| {
            matches!(options.form, Form::Record { entries, .. } if entries.iter().all(|(key, _)| {
                key.is_some_and(|key| key.text() != alias)
            }))
        });
        let reads_back =
            receiver.is_some_and(|date| date.any(&mut |part| is_local_date(self.reader, part)));
        match word.role {
            Role::Advisory(AdvisoryRole::LocalZone) if is_open && !reads_back => {
                Some(Setting::Zone)
            }
            Role::Advisory(AdvisoryRole::LocalLocale) if is_open => Some(Setting::Locale),
            Role::Advisory(AdvisoryRole::LocalFormat) if lacks_zone && !reads_back => {
                Some(Setting::Zone)
            }
            Role::Advisory(AdvisoryRole::LocalFormat) if given(0).is_none() => {
                Some(Setting::Locale)
            }
            _ => None,
        }
    }
}

/// `hour < 12` turns on the zone. `today - due > 5` hardly ever does.
fn is_comparison(condition: V) -> bool {
    match condition.form {
        Form::Op(Operator::Not, [inner]) => is_comparison(inner),
        Form::Op(Operator::And | Operator::Or, parts) => parts.iter().all(|it| is_comparison(it)),
        Form::Claim(_, [one, other]) => {
            other.is_scalar() && !one.any(&mut |it| matches!(it.form, Form::Op(..)))
        }
        _ => false,
    }
}

/// `new Date(2024, 2, 7)` or `new Date("2024-03-07T12:00")` has the same parts in every zone.
fn is_local_date(reader: &Reader, value: V) -> bool {
    let Form::Call {
        callee, arguments, ..
    } = value.form
    else {
        return false;
    };
    matches!(callee.form, Form::External(name) if role(reader, name) == AdvisoryRole::LocalDate)
        && match arguments {
            [only] => only.value.text().is_some_and(is_local_time),
            _ => arguments.len() > 1,
        }
}

pub(super) fn is_local_time(text: &str) -> bool {
    text.split_once(['T', ' '])
        .is_some_and(|(_, time)| time.contains(':') && !time.contains(['Z', '+', '-', 'G', 'U']))
}
