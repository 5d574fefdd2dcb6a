//! Whether a test, its set-up or its project's configuration fixes the time zone or locale.

use std::cell::OnceCell;

use super::ambient::{Reading, Setting, is_local_time, may_read};
use super::role;
use crate::base::source::{Span, decode};
use crate::eval::{Reader, Trace};
use crate::lang::ir::{Call, Expr, Function, Kind, Module};
use crate::lang::layout::is_configuration;
use crate::lang::vocabulary::{AdvisoryRole, DoubleRole, Role};
use crate::runners::Test;

#[derive(Default)]
pub(super) struct Pins {
    /// What the runner's configuration pins for every test of the file.
    configured: OnceCell<Vec<Role>>,
}

/// No word that pins a setting is longer.
const LONGEST_PIN: usize = 16;

impl Pins {
    pub(super) fn hold(
        &self,
        reader: &Reader,
        test: &Test,
        trace: &Trace,
        reading: Reading,
    ) -> bool {
        let wanted = match reading.setting {
            Setting::Zone => Role::Advisory(AdvisoryRole::PinsZone),
            Setting::Locale => Role::Advisory(AdvisoryRole::PinsLocale),
        };
        let is_pin = |name: &str| name.len() <= LONGEST_PIN && role(reader, name) == Some(wanted);
        let pins = |part: &Expr| match &part.kind {
            Kind::Text(text) => is_pin(text),
            Kind::Call(call) => {
                replaces(reader, call, reading)
                    || reads_it_too(reader, call)
                    || wanted == AdvisoryRole::PinsZone && sets_local_clock(reader, call)
                    || (call.arguments.iter()).any(|each| each.name.as_deref().is_some_and(is_pin))
            }
            _ => part.last_name().is_some_and(is_pin),
        };
        let in_function = |function: &&Function| {
            let parameters = function.parameters.iter().map(|each| &each.pattern);
            let mut parts = (function.decorators.iter().chain(parameters)).chain([&*function.body]);
            parts.any(|part| part.any(pins))
        };
        let (language, project) = (reader.language, reader.project);
        let fixture_files = language.fixture_files(&project.layout, &reader.file.source.path);
        let mut shared = fixture_files.iter().filter_map(|path| project.module(path));
        trace.entered.iter().any(in_function)
            || on_loading(reader.file, Some(test.site.span), pins)
            || shared.any(|module| on_loading(module, None, pins))
            || (self.configured.get_or_init(|| configured(reader))).contains(&wanted)
    }
}

/// Whether `pins` holds in what runs as a file loads, or in a class or suite around the test.
fn on_loading(module: &Module, test: Option<Span>, pins: impl Fn(&Expr) -> bool) -> bool {
    let mut found = false;
    let mut visit = |part: &Expr| {
        let is_entered = match &part.kind {
            Kind::Function(_) | Kind::Class(_) | Kind::Namespace(_) => {
                test.is_some_and(|test| part.span.contains(test))
            }
            // An import pins nothing.
            Kind::Bind(bind) => !(bind.value.iter()).any(|value| {
                matches!(value.kind, Kind::Path(_))
                    || value.any(|source| matches!(source.kind, Kind::Import(_)))
            }),
            _ => true,
        };
        found = found || pins(part);
        is_entered && !found
    };
    (module.root.statements.iter()).for_each(|statement| statement.walk(&mut visit));
    found
}

/// `patch("loans.datetime")` or `spyOn(Date.prototype, "getHours")`.
fn replaces(reader: &Reader, call: &Call, reading: Reading) -> bool {
    let names_reader = |target: &str| {
        let last = target.rsplit('.').next();
        reading.name.split('.').any(|part| Some(part) == last)
    };
    call.callee.last_name().and_then(|name| role(reader, name)) == DoubleRole::Patch
        && (call.arguments.iter())
            .any(|each| matches!(&each.value.kind, Kind::Text(target) if names_reader(target)))
}

/// After `due = date.today() + three_days`, the test moves with the code.
fn reads_it_too(reader: &Reader, call: &Call) -> bool {
    match &call.callee.kind {
        Kind::Path(names) => names.iter().any(|it| may_read(reader, it)),
        _ => call
            .callee
            .last_name()
            .is_some_and(|it| may_read(reader, it)),
    }
}

/// A date that is made from local parts reads back the same in every zone.
fn sets_local_clock(reader: &Reader, call: &Call) -> bool {
    call.callee.last_name().and_then(|name| role(reader, name)) == AdvisoryRole::LocalDate
        && match &call.arguments[..] {
            [only] => matches!(&only.value.kind, Kind::Text(text) if is_local_time(text)),
            parts => parts.len() > 1,
        }
}

fn configured(reader: &Reader) -> Vec<Role> {
    let layout = &reader.project.layout;
    let mut roles = Vec::new();
    for folder in layout.folders_above(&reader.file.source.path) {
        let files = layout.files.list(folder).into_iter();
        let files = files.filter(|path| {
            (path.file_name().and_then(|name| name.to_str())).is_some_and(is_configuration)
        });
        for path in files.chain([folder.join(".cargo/config.toml")]) {
            let text = decode(&layout.files.read(&path).unwrap_or_default());
            let words = text.split(|each: char| !each.is_ascii_alphabetic() && each != '_');
            let variables = words.filter(|word| {
                (2..=LONGEST_PIN).contains(&word.len()) && !word.contains(char::is_lowercase)
            });
            roles.extend(variables.filter_map(|name| role(reader, name)));
        }
    }
    roles
}
