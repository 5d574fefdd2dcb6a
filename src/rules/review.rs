//! Takes one file from its tests to their verdicts.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use crate::base::ids::{Ground, Status};
use crate::base::naming;
use crate::base::place::{Warning, WarningKind};
use crate::base::source::{Span, legible};
use crate::eval::value::Site;
use crate::eval::{Reader, Trace};
use crate::lang::comments::{self, Comments};
use crate::lang::digest;
use crate::lang::ir::Module;
use crate::lang::vocabulary::Position;
use crate::model::checks::Checks;
use crate::model::functions::FlowMemo;
use crate::project::unread;
use crate::rules::advisories::Adviser;
use crate::rules::flags::raise::{self, Judged};
use crate::rules::flags::{Classifier, Validators};
use crate::rules::verdict::{Absence, Audit, Verdict, Waiver};
use crate::rules::{kinds, observed};
use crate::runners::Traced;

/// The tests of one file, traced and ready to be judged.
pub struct Review<'a> {
    pub tests: &'a [Traced<'a>],
    /// What each of them asserts.
    pub checks: Vec<Checks<'a>>,
    pub validators: Validators<'a>,
    fields_set: FlowMemo<&'a [&'a str]>,
    /// Of the functions in the file, by address.
    pub(super) function_names: OnceCell<FxHashMap<usize, &'a str>>,
}

impl<'a> Review<'a> {
    pub fn new(tests: &'a [Traced<'a>], reader: &mut Reader<'a>) -> Self {
        let mut validators = Validators::default();
        for trace in tests.iter().flat_map(|test| &test.traces) {
            validators.learn(trace);
        }
        Review {
            tests,
            checks: Checks::of_each(reader, tests),
            validators,
            fields_set: FlowMemo::default(),
            function_names: OnceCell::new(),
        }
    }

    /// Judges the form of each check.
    pub fn judge<'j>(&self, reader: &mut Reader<'a>, model: &'j Checks<'a>) -> Judged<'j, 'a> {
        let mut checks = Vec::new();
        for run in &model.runs {
            reader.begin_reading();
            let mut classifier = Classifier {
                reader,
                is_cleared: false,
                test: model,
                trace: run.trace,
                validators: &self.validators,
                fields_set: &self.fields_set,
            };
            checks.extend(run.checks().map(|it| (it[0].check, classifier.judge(it))));
        }
        let mut judged = Judged {
            site: model.test.site,
            model,
            checks,
            misses: Vec::new(),
            silent_check: None,
        };
        self.find_silent_check(reader, &mut judged);
        judged
    }

    fn find_silent_check(&self, reader: &mut Reader<'a>, judged: &mut Judged<'_, 'a>) {
        let (test, mut traces) = (judged.model.test, judged.model.traces());
        let is_known = |it| reader.vocabulary.word(Position::Comment, it).is_some();
        let is_for_compiler =
            (Comments::of_test(reader.file, test.site.span, test.start).pragmas()).any(is_known)
                || reader.language.is_type_test(&reader.file.source.path);
        if !judged.has_independent_check() {
            let unread = judged
                .model
                .has_unread_assertion()
                .then_some(Ground::Unfollowed);
            judged.silent_check =
                unread.or_else(|| traces.find_map(|it| self.silent_check(reader, it)));
        }
        judged.silent_check =
            (judged.silent_check).or(is_for_compiler.then_some(Ground::TypeLevel));
    }

    fn silent_check(&self, reader: &mut Reader<'a>, trace: &Trace<'a>) -> Option<Ground> {
        let mut calls = trace
            .calls
            .iter()
            .rev()
            .filter(|each| !each.in_setup)
            .enumerate()
            .peekable();
        let last_call = trace.calls.iter().rposition(|each| !each.in_setup);
        let ends_with_a_call = trace
            .checks
            .iter()
            .all(|check| Some(check.calls_before) <= last_call);
        let path = &reader.file.source.path;
        let says_so = || {
            path.file_name()
                .is_some_and(|name| naming::is_about_types(&name.to_string_lossy()))
        };
        let only_compiles = trace.declares_types && calls.peek().is_none()
            || (trace.checks.is_empty() || trace.declares_types)
                && reader.language.is_type_checked(path)
                && says_so();
        if only_compiles {
            return Some(Ground::TypeLevel);
        }
        let is_accepted = calls.any(|(from_end, each)| {
            // An error that is a result counts only through a check of it.
            !reader.may_return_its_error(each.call)
                && (self.validators).accepts(reader, each.call, from_end == 0 && ends_with_a_call)
        });
        is_accepted.then_some(Ground::Acceptance)
    }

    /// The verdict on each test, in the order of `tests`.
    pub fn verdicts(&self, reader: &mut Reader<'a>) -> Audit {
        let module = reader.file;
        let options = reader.project.layout.options;
        let mut audit = Audit::default();
        if self.tests.is_empty() && unread::may_declare_tests(module) {
            audit.unread.unrecognised.push(module.source.shown.clone());
        }
        let mut used_comments = Vec::new();
        let mut adviser = Adviser::new(self.tests, &self.checks);
        let part_names = observed::PartNames::default();
        for (index, traced) in self.tests.iter().enumerate() {
            let Traced { test, status, .. } = traced;
            let mut verdict = unjudged(
                module,
                test.names.join("::"),
                test.site.span,
                test.body,
                *status,
            );
            let comments = Comments::of_test(module, test.site.span, test.start);
            used_comments.extend(comments.waivers().map(|(comment, _)| comment));
            for (comment, name) in comments.contracts() {
                used_comments.push(comment);
                (verdict.covers).push((name.to_owned(), module.source.place(comment)));
            }
            verdict.opt_out = test
                .opt_out
                .as_ref()
                .filter(|it| !it.is_up_to_machine)
                .map(|it| {
                    let place = module.source.place(it.span.unwrap_or(test.site.span));
                    Box::new(Absence {
                        cause: it.cause.to_string(),
                        place,
                        request: it.request.clone(),
                    })
                });
            verdict.generated = traced.traces.iter().any(|trace| trace.generated);
            if *status == Status::Scored {
                let mut judged = self.judge(reader, &self.checks[index]);
                observed::weaken(reader, &mut judged);
                if !judged.misses.is_empty() {
                    self.find_silent_check(reader, &mut judged);
                }
                verdict.flags = raise::flags(
                    &judged,
                    &verdict.place,
                    comments.stamp().map(|stamp| module.source.place(stamp)),
                );
                verdict
                    .flags
                    .retain(|finding| !options.ignored_reasons.contains(&finding.reason));
                verdict.rulings = judged.rulings();
                verdict.mirror = verdict.flags.len() >= options.min_flags;
                let mut independent = judged
                    .checks
                    .iter()
                    .filter(|(_, judgement)| judgement.weakness.is_none())
                    .peekable();
                verdict.unfollowed =
                    independent.peek().is_some() && independent.all(|(check, _)| check.unfollowed);
                if verdict.mirror {
                    kinds::assign(reader, self, &judged, &mut verdict);
                } else {
                    verdict.advisories = adviser.notes(reader, index, &judged);
                    observed::note_claim(reader, &judged, &part_names, &mut verdict);
                }
                if let Some((comment, reason)) =
                    comments.waivers().find(|(_, reason)| !reason.is_empty())
                {
                    waive(
                        &mut verdict,
                        reason,
                        Site {
                            module,
                            span: comment,
                        },
                    );
                }
            }
            audit.tests.push(verdict);
        }
        used_comments.sort_unstable();
        audit.warnings = warnings(module, &audit.tests, &used_comments);
        let passed = reader.exceeded_limits();
        audit.warnings.extend(passed.map(|(start, limit)| Warning {
            path: module.source.shown.clone(),
            line: module.source.line(*start),
            message: format!("the code here was followed only in part: {limit}"),
            kind: WarningKind::Limit,
        }));
        audit
    }
}

fn unjudged(module: &Module, name: String, span: Span, body: Span, status: Status) -> Verdict {
    Verdict {
        name: legible(&name).into_owned(),
        language: module.language,
        place: module.source.place(span),
        end_line: module.source.line(span.end),
        status,
        opt_out: None,
        mirror: false,
        kind: None,
        witness: None,
        repair: None,
        copy: None,
        unobserved: None,
        fault: None,
        flags: Vec::new(),
        advisories: Vec::new(),
        waiver: None,
        unfollowed: false,
        rulings: Vec::new(),
        body_digest: digest::body_digest(module, body),
        covers: Vec::new(),
        generated: false,
    }
}

fn waive(verdict: &mut Verdict, reason: &str, comment: Site) {
    let stale = !verdict.mirror && verdict.advisories.is_empty();
    verdict.waiver = Some(Box::new(Waiver {
        reason: reason.to_owned(),
        place: comment.module.source.place(comment.span),
        stale,
        kind: verdict.kind,
    }));
    verdict.advisories.clear();
    verdict.unobserved = None;
    if std::mem::take(&mut verdict.mirror) {
        verdict.status = Status::Allowed;
        (verdict.kind, verdict.witness, verdict.repair, verdict.copy) = (None, None, None, None);
    }
}

fn warnings(module: &Module, tests: &[Verdict], used_comments: &[Span]) -> Vec<Warning> {
    let source = &module.source;
    let warning = |line, kind, message: &str| Warning {
        path: source.shown.clone(),
        line,
        message: message.to_owned(),
        kind,
    };
    let unparsed: Vec<_> = tests
        .iter()
        .filter(|test| test.status == Status::Unparsed)
        .collect();
    let mut warnings: Vec<_> = (unparsed.iter())
        .map(|test| {
            warning(
                test.place.line,
                WarningKind::Unparsed,
                "this test does not parse, so it is not scored; if its syntax is valid, it is newer than the grammar",
            )
        })
        .collect();
    let mut error_lines = module.errors.iter().map(|error| source.line(error.start));
    if let Some(line) = error_lines.find(|line| {
        !unparsed
            .iter()
            .any(|test| (test.place.line..=test.end_line).contains(line))
    }) {
        warnings.push(warning(
            line,
            WarningKind::Unparsed,
            "the code here does not parse; the rest of the file is audited",
        ));
    }
    for &comment in &module.comments {
        let message = match comments::directive(module, comment, "allow") {
            Some("") => {
                "this waiver is ignored because it gives no reason; write `mirror-audit: allow <reason>`"
            }
            Some(_) if used_comments.binary_search(&comment).is_err() => {
                "this waiver stands on no test; put it directly above or inside one"
            }
            _ if comments::covers(module, comment).is_some()
                && used_comments.binary_search(&comment).is_err() =>
            {
                "this comment claims nothing; put `mirror-audit: covers <id>` directly above or inside a test"
            }
            _ => continue,
        };
        warnings.push(warning(
            source.line(comment.start),
            WarningKind::Comment,
            message,
        ));
    }
    warnings
}
