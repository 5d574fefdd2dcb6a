//! Macros: those of the vocabulary, and the project's own, which are expanded.

use crate::base::source::{Source, Span, decode};
use crate::base::{limits, naming};
use crate::eval::value::{Form, Frame, Site, V, address};
use crate::eval::{Evaluator, Phase};
use crate::lang::ir::{Call, Kind, Module, Space};
use crate::lang::layout::Side;
use crate::lang::lower;
use crate::lang::vocabulary::{LibraryRole, Position, Role, RunnerRole};

impl<'a> Evaluator<'a> {
    pub(in crate::eval) fn invoke_macro(
        &mut self,
        call: &'a Call,
        input: Span,
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> V<'a> {
        let name = call.callee.last_name().unwrap_or_default();
        let word = self.vocabulary.word(Position::Macro, name);
        // A project's own `assert_ok!` says more than the vocabulary's; `assert_eq!` is never worth a search.
        let definition = match word {
            Some(_) => frame.chain().find_map(|scope| {
                let is_imported = scope
                    .namespace
                    .is_some_and(|namespace| namespace.definition(Space::Values, name).is_some());
                let imported = is_imported
                    .then(|| self.global(scope, name, Space::Values))
                    .flatten();
                imported
                    .filter(|value| matches!(value.form, Form::Macro { .. }))
                    .or_else(|| self.local_macro(scope, name))
            }),
            None => self.find_macro(call, frame),
        };
        if let Some(definition) = definition
            && let Some(result) = self.run_expansion(call, definition, input, frame, site)
        {
            return result;
        }
        let arguments = self.eval_arguments(&call.arguments, frame);
        let callee = self.external(name, site);
        match word {
            Some(word)
                if definition.is_none()
                    && !matches!(
                        word.role,
                        Role::Runner(RunnerRole::Definitions | RunnerRole::Properties)
                    ) =>
            {
                let callee = if word.role == LibraryRole::Run {
                    callee
                } else {
                    self.own(callee.form, site)
                };
                self.apply(word, callee, None, &arguments, site)
            }
            _ => {
                if self.control.statement == site.span || naming::may_assert(name) {
                    self.check_unfollowed(site);
                }
                self.run_project_code(callee, &arguments, None, site)
            }
        }
    }

    fn run_expansion(
        &mut self,
        call: &'a Call,
        definition: V<'a>,
        input: Span,
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> Option<V<'a>> {
        let is_followed =
            self.control.stack.len() < limits::HELPER_DEPTH && self.phase != Phase::Reading;
        let expansion = self.expand(
            call,
            Some(definition).filter(|_| is_followed)?,
            input,
            frame,
            true,
        )?;
        let scope = self.keep(Frame {
            module: expansion,
            ..*self.frame(frame)
        });
        let body = expansion.root.statements.first()?;
        let result = self.activate(None, None, site, |ev| ev.eval_unused(body, scope));
        if self.side_of(definition) == Side::Test {
            return Some(result);
        }
        let called = self.run_project_code(self.unknown(site), &[], None, site);
        Some(self.mixed_by_project(&[called, result], site))
    }

    /// The code of one invocation, as a module that stands in no file.
    pub fn expand(
        &mut self,
        call: &'a Call,
        definition: V<'a>,
        input: Span,
        frame: &'a Frame<'a>,
        as_block: bool,
    ) -> Option<&'a Module> {
        if let Some(known) = self.names.expansions.get(&address(call)) {
            return *known;
        }
        let Form::Macro { rules, frame: home } = definition.form else {
            return None;
        };
        let (rules, input) = (home.site(rules).text(), frame.site(input).text());
        if self.budget.expanded_bytes > limits::EXPANSION_BYTES {
            self.exceed(limits::Limit::Expansion);
            return None;
        }
        // Even the smallest expansion takes three parses.
        self.budget.expanded_bytes += 128 + (rules.len() + input.len()) / 8;
        let module = self.language.expand(rules, input).and_then(|code| {
            self.budget.expanded_bytes += code.len();
            self.budget.steps += code.len() as u32 / 8;
            let code = if as_block {
                format!("{{{code}}}")
            } else {
                code
            };
            let source = Source::new(frame.module.source.path.clone(), String::new(), code);
            lower::lower(self.language, source)
                .ok()
                .filter(|module| module.errors.is_empty())
        });
        let module = module.map(|module| &*self.arenas.expansions.alloc(module));
        self.names.expansions.insert(address(call), module);
        module
    }

    fn local_macro(&mut self, scope: &'a Frame<'a>, name: &'a str) -> Option<V<'a>> {
        let is_macro = |value: &V| matches!(value.form, Form::Macro { .. });
        let defined = scope
            .namespace
            .and_then(|namespace| namespace.definition(Space::Macros, name));
        self.variable(scope, name)
            .filter(is_macro)
            .or_else(|| defined.and_then(|_| self.global(scope, name, Space::Macros)))
    }

    /// Looks in the scopes around the call, then in the modules above, then all through the crate.
    pub fn find_macro(&mut self, call: &'a Call, frame: &'a Frame<'a>) -> Option<V<'a>> {
        let name = call.callee.last_name()?;
        let named = frame
            .chain()
            .find_map(|scope| self.local_macro(scope, name))
            .unwrap_or_else(|| self.eval(&call.callee, frame));
        if matches!(named.form, Form::Macro { .. }) {
            return Some(named);
        }
        let mut module = frame.chain().last();
        for _ in 0..limits::HELPER_DEPTH {
            let scope = module?;
            if let Some(found) = self
                .global(scope, name, Space::Macros)
                .or_else(|| self.exported_macro(scope, name))
            {
                return Some(found);
            }
            module = self.parent_frame(scope);
        }
        None
    }

    /// A macro of a module below this one, as `#[macro_use]` and `#[macro_export]` make visible.
    pub(in crate::eval) fn exported_macro(
        &mut self,
        scope: &'a Frame<'a>,
        name: &'a str,
    ) -> Option<V<'a>> {
        let key = (
            address(scope),
            Space::Macros,
            self.keep_text(&format!("{name}!")),
        );
        let found = match self.names.definitions.get(&key) {
            Some(known) => *known,
            None => {
                let found = self
                    .macro_below(scope, name, 0)
                    .and_then(|home| self.definition(home, name, Space::Macros));
                self.names.definitions.insert(key, found);
                found
            }
        };
        self.global(found?.frame, name, Space::Macros)
    }

    fn macro_below(
        &mut self,
        scope: &'a Frame<'a>,
        name: &'a str,
        depth: usize,
    ) -> Option<&'a Frame<'a>> {
        let modules = scope
            .namespace?
            .binds()
            .filter(|bind| bind.mode == crate::lang::ir::BindMode::Module && depth < 3);
        for bind in modules {
            let is_shared = bind
                .decorators
                .iter()
                .any(|each| each.last_name() == Some("macro_use"))
                || bind
                    .target
                    .last_name()
                    .is_some_and(|name| name.contains("macro"));
            // Parsing every module of a crate would cost far more than reading it.
            let may_hold = match &bind.value.as_ref()?.kind {
                Kind::Import(specifier) if !is_shared => self
                    .project
                    .resolve(scope.module, specifier)
                    .is_some_and(|path| {
                        let text = self
                            .project
                            .layout
                            .files
                            .read(path)
                            .map(|bytes| decode(&bytes));
                        text.is_ok_and(|text| text.contains(&format!("macro_rules! {name}")))
                    }),
                _ => true,
            };
            if may_hold
                && let Some(Form::Namespace(inner)) = self
                    .global(scope, bind.target.last_name()?, Space::Modules)
                    .map(|inner| inner.form)
            {
                let holds = inner.namespace?.definition(Space::Macros, name).is_some();
                if let Some(home) = holds
                    .then_some(inner)
                    .or_else(|| self.macro_below(inner, name, depth + 1))
                {
                    return Some(home);
                }
            }
        }
        None
    }
}
