//! The code that must never have a bug, since a test would then do harm outside the copy.

use std::path::PathBuf;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::relevance::has_word;
use crate::base::source::Span;
use crate::eval::value::Site;
use crate::lang::ir::Module;
use crate::lang::vocabulary::Position;
use crate::lang::vocabulary::terms::{Term, term};
use crate::model::functions::{Flow, Options};
use crate::model::graph::locate::with_reader;
use crate::project::Project;
use crate::rules::functions::Watched;

/// Whether a name is that of a path or an address. A wrong one could lead out of the scratch copy.
pub fn is_place(name: &str) -> bool {
    const PLACES: &str =
        "path paths dir directory folder root home cwd file filename url host endpoint port";
    has_word(name, PLACES)
}

/// The code that decides what is deleted, killed or started, and whether it is.
#[derive(Default)]
pub struct Hazards(FxHashMap<PathBuf, Vec<Span>>);

impl Hazards {
    /// That of every function which names such a call, through the functions that it calls in turn.
    pub fn of(project: &Project, functions: &[Watched]) -> Self {
        let files: Vec<_> = functions
            .chunk_by(|one, next| one.file == next.file)
            .collect();
        let each = files.par_iter().filter_map(|functions| {
            let (file, module) = (&functions[0].file, project.module(&functions[0].file)?);
            let words = |span| module.words(span).collect::<FxHashSet<_>>();
            let mut signs = words(Span {
                start: 0,
                end: module.source.text.len() as u32,
            });
            signs.retain(|it| {
                matches!(
                    term(module.language, Position::Planting, it),
                    Some(Term::Destroy | Term::Spawn | Term::MayDestroy)
                )
            });
            (!signs.is_empty()).then_some(())?;
            Some(with_reader(project, file, module.language, |reader| {
                let mut found = Hazards::default();
                for function in functions
                    .iter()
                    .filter(|it| !words(it.span).is_disjoint(&signs))
                {
                    if let Some(callee) = super::callee(reader, file, function.span) {
                        found.add(&mut Flow::new(reader, callee));
                    }
                }
                found
            }))
        });
        let mut all = Hazards::default();
        for (file, spans) in each.flat_map_iter(|it| it.0).collect::<Vec<_>>() {
            all.0.entry(file).or_default().extend(spans);
        }
        all
    }

    /// Says whether the function deletes or kills.
    pub fn add(&mut self, flow: &mut Flow) -> bool {
        let (mut roots, mut destroys) = (Options::default(), false);
        for effect in flow.effects() {
            let call = flow.called(effect.value).unwrap_or_default();
            let spelt = effect
                .site
                .module
                .callee_spelling(effect.site.span)
                .replace("::", ".");
            let owner = spelt.rsplit('.').nth(1).unwrap_or_default();
            let ask = |name: &str| term(effect.site.module.language, Position::Planting, name);
            match ask(&format!("{owner}.{call}")).or_else(|| ask(call)) {
                Some(Term::Destroy) => {
                    destroys = true;
                    roots
                        .conditions
                        .extend(effect.guards.into_iter().chain(flow.refusals()));
                }
                Some(Term::Spawn) => {}
                _ => continue,
            }
            roots.values.extend(flow.given_to(effect.value));
        }
        for value in flow.inputs(&roots).values {
            let Site { module, span } = flow.site(value);
            self.0
                .entry(module.source.path.clone())
                .or_default()
                .push(span);
        }
        destroys
    }

    /// Whether a change of this code could change what is deleted, killed or started.
    pub fn touch(&self, module: &Module, code: Span) -> bool {
        let mut spans = self.0.get(&module.source.path).into_iter().flatten();
        spans.any(|it| code.contains(*it))
    }
}
