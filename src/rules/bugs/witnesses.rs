//! Turns what the audit says that a test lets through into a bug, where that can be planted.

use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::finder::{Candidate, Context, Finder, Likelihood};
use super::relevance::Hazards;
use super::{Claim, Focus, PlantedBug, Prediction, callee};
use crate::base::files::normalise;
use crate::base::ids::{BugKind, MirrorKind};
use crate::base::source::Span;
use crate::lang::ir::{Expr, Kind, Operator};
use crate::lang::switch::Form;
use crate::model::graph::locate::with_reader;
use crate::project::Project;
use crate::rules::functions::{Survey, Watched};
use crate::rules::observed::{Bug, Unobserved};
use crate::rules::verdict::Verdict;

/// With a focus, those of the tests that changed or that are about a function which did.
pub fn claims(
    project: &Project,
    survey: &Survey,
    hazards: &Hazards,
    focus: Option<&dyn Focus>,
    is_wanted: &(dyn Fn(&Path, Span) -> bool + Sync),
) -> Vec<Claim> {
    let absolute = |path: &str| normalise(&project.layout.options.current_dir.join(path));
    let is_changed = |test: &Verdict| {
        let file = absolute(&test.place.path);
        let lines = |focus: &dyn Focus| {
            let text = &project.module(&file)?.source.text;
            let mut lines = text.lines().take(test.end_line).skip(test.place.line - 1);
            lines.find(|it| focus.holds_line(&file, it))
        };
        focus.is_none_or(|it| lines(it).is_some())
    };
    let tests = survey.audit.tests.par_iter().enumerate();
    let accused =
        tests.filter(|(_, it)| it.kind == Some(MirrorKind::Hollow) || it.unobserved.is_some());
    let each = accused.filter_map(|(at, test)| {
        let holds = |part: &Unobserved, it: &Watched| {
            it.place.path == part.path && it.span.contains(part.span)
        };
        let target = (test.unobserved.as_ref())
            .and_then(|part| Some((part, survey.functions.iter().rfind(|it| holds(part, it))?)));
        let is_in_scope = match target {
            Some((_, function)) => {
                is_wanted(&function.file, function.span) || focus.is_some() && is_changed(test)
            }
            None => is_changed(test),
        };
        is_in_scope.then(|| Claim {
            test: at,
            bug: target.and_then(|(part, function)| plant(project, hazards, part, function)),
        })
    });
    each.collect()
}

fn plant(
    project: &Project,
    hazards: &Hazards,
    part: &Unobserved,
    function: &Watched,
) -> Option<PlantedBug> {
    let module = project.module(&function.file)?;
    let found = with_reader(project, &function.file, module.language, |reader| {
        let (callee, words) = (
            callee(reader, &function.file, function.span)?,
            FxHashSet::default(),
        );
        let mut finder = Finder::new(reader, callee, hazards, &words);
        match part.bug {
            Bug::LostEffect => finder.lose(part.span),
            Bug::WrongPart | Bug::WrongRequest => finder.make_wrong(part.span),
            Bug::DroppedArgument => finder.ignore(part.span),
        }
    })?;
    Some(PlantedBug {
        description: part.fault(),
        prediction: Prediction::Survives,
        ..PlantedBug::new(module, &function.name, found)
    })
}

impl<'a> Finder<'_, 'a> {
    /// The expressions that hold a span, outermost first.
    fn around(&self, span: Span) -> Vec<&'a Expr> {
        let mut path = Vec::new();
        self.flow.callee().function.body.walk(&mut |part| {
            path.extend(part.span.contains(span).then_some(part));
            true
        });
        path
    }

    fn lose(&mut self, effect: Span) -> Option<Candidate> {
        let is_statement = |it: &&Expr| matches!(it.kind, Kind::Discard(_) | Kind::Bind(_));
        let statement = self.around(effect).into_iter().rfind(is_statement)?;
        let (span, module) = (statement.span, self.module);
        module.stands_apart(span).then_some(())?;
        self.add(
            BugKind::LostEffect,
            Likelihood::Likely,
            (span, module.without(span)),
            Form::Statement,
            String::new(),
        );
        self.found.pop()
    }

    /// Only a bug that keeps the value's type will do, since the test may check that much.
    fn make_wrong(&mut self, part: Span) -> Option<Candidate> {
        let path = self.around(part);
        let code = *path.iter().rfind(|it| it.span == part)?;
        let is_statement =
            |it: &&&Expr| matches!(it.kind, Kind::Return(_) | Kind::Discard(_) | Kind::Bind(_));
        let statement = path
            .iter()
            .rfind(is_statement)
            .filter(|it| !matches!(it.kind, Kind::Bind(_)) && self.module.stands_apart(it.span));
        let context = Context {
            statement: statement.map(|it| it.span),
            matters: true,
            ..Context::default()
        };
        let after = match self.definition(code).kind {
            // The variable itself changes nowhere else, so no other part goes wrong with this one.
            _ if self.is_number(code, 0) => format!("(({}) + {})", self.text(part), self.one(code)),
            Kind::Op(
                Operator::Not
                | Operator::Equal
                | Operator::NotEqual
                | Operator::Less
                | Operator::LessEqual
                | Operator::Greater
                | Operator::GreaterEqual
                | Operator::In,
                _,
            ) => self.module.negated(code),
            _ => {
                self.visit(code, context);
                let keeps_type =
                    |it: &Candidate| matches!(it.kind, BugKind::Swapped | BugKind::Boundary);
                return self.found.drain(..).find(keeps_type);
            }
        };
        // `{ total }` has to become `{ total: ... }`, which is no longer one expression.
        let is_shorthand = |it: &&Expr| matches!(&it.kind, Kind::Record(record) if record.entries.iter().any(|(key, _)| key.as_ref().is_some_and(|it| it.span == part)));
        if path.iter().any(is_shorthand) {
            self.add(
                BugKind::WrongPart,
                Likelihood::Likely,
                (part, format!("{}: {after}", self.text(part))),
                Form::Fixed,
                String::new(),
            );
        } else {
            self.add_value(
                BugKind::WrongPart,
                Likelihood::Likely,
                code,
                after,
                context,
                String::new(),
            );
        }
        self.found.pop()
    }

    /// What a variable was first given, or else the code itself.
    fn definition(&self, code: &'a Expr) -> &'a Expr {
        let mut found = None;
        self.flow.callee().function.body.any(|part| {
            if let (Kind::Bind(bind), Kind::Name(name)) = (&part.kind, &code.kind)
                && matches!(&bind.target.kind, Kind::Name(own) if own == name)
            {
                found = bind.value.as_ref();
            }
            found.is_some()
        });
        found.unwrap_or(code)
    }

    fn is_number(&self, code: &'a Expr, depth: usize) -> bool {
        let is_text = |it: &Expr| matches!(it.kind, Kind::Text(_) | Kind::List(_));
        let any = |parts: &mut dyn Iterator<Item = &'a Expr>| {
            depth < 4 && parts.filter(|it| self.is_number(it, depth + 1)).count() > 0
        };
        match &self.definition(code).kind {
            Kind::Number(_) => true,
            Kind::Op(_, sides) if sides.iter().any(is_text) => false,
            Kind::Op(
                Operator::Subtract | Operator::Multiply | Operator::Divide | Operator::FloorDivide,
                _,
            ) => true,
            Kind::Op(Operator::Add | Operator::Remainder, sides) => any(&mut sides.iter()),
            Kind::Branch(branch) => {
                any(&mut branch.arms.iter().map(|it| &it.1).chain(&branch.otherwise))
            }
            Kind::Block(block) => any(&mut block.statements.last().into_iter()),
            Kind::Call(call) => {
                let mut parts = call.arguments.iter().map(|it| &it.value);
                let name = call.callee.last_name().unwrap_or_default();
                ["len", "sum", "round", "count", "div_ceil"].contains(&name)
                    || ["max", "min"].contains(&name) && any(&mut parts)
            }
            _ => false,
        }
    }

    /// Rust adds no `1` to a fraction.
    fn one(&self, code: &'a Expr) -> &'static str {
        let definition = self.definition(code);
        let is_fraction = definition
            .any(|it| matches!(it.kind, Kind::Number(_)) && self.text(it.span).contains('.'));
        if is_fraction
            || self
                .module
                .words(definition.span)
                .any(|it| matches!(it, "f32" | "f64"))
        {
            "1.0"
        } else {
            "1"
        }
    }

    /// A parameter is given what it would hold had the test left it out.
    fn ignore(&mut self, span: Span) -> Option<Candidate> {
        let function = self.flow.callee().function;
        let parameter = function
            .parameters
            .iter()
            .find(|it| span.contains(it.pattern.span))?;
        let mut uses = Vec::new();
        function.body.walk(&mut |part| {
            uses.extend(
                matches!(&part.kind, Kind::Name(name) if parameter.name() == Some(name))
                    .then_some(part.span),
            );
            true
        });
        let default = parameter
            .default
            .as_ref()
            .map(|it| self.text(it.span).to_owned());
        let value =
            default.or_else(|| self.module.empty_value(Some(parameter.declared_type()?)))?;
        let edit = self
            .module
            .with_ignored(function, parameter.name()?, &value)?;
        uses.iter()
            .all(|&it| !self.is_hazardous(it))
            .then_some(())?;
        Some(Candidate::new(
            BugKind::WrongPart,
            Likelihood::Likely,
            edit,
            String::new(),
        ))
    }
}
