//! Finds the problems of a card: in its rows, against its lock, and against its tests.

use std::collections::BTreeSet;

use anyhow::Result;

use super::card::{Card, Part};
use super::claims::{Claimant, Claims};
use super::declared::Answer;
use super::disposition::Disposition;
use super::lock::{self, Versions};
use super::problem::{Problem, ProblemId};
use super::sweeps::{self, Case, Standing, Sweep, Swept};
use super::words::{key, says_something};

const FAMILIES: [&str; 8] = [
    "Data",
    "Async",
    "Order",
    "Entry",
    "Environment",
    "Platform",
    "Interfaces",
    "Operations",
];

pub struct Checked {
    pub path: String,
    pub is_locked: bool,
    pub sweeps: Vec<Swept>,
    /// The card's own in line order, then those of tests.
    pub problems: Vec<Problem>,
}

/// The families that every card answers for, then those that a project adds.
pub fn families(added: &[String]) -> Vec<String> {
    let all = FAMILIES.into_iter().chain(added.iter().map(String::as_str));
    let tidy = all.map(|name| name.split_whitespace().collect::<Vec<_>>().join(" "));
    let mut seen = BTreeSet::new();
    tidy.filter(|name| !name.is_empty() && seen.insert(key(name)))
        .collect()
}

/// `versions` are today's, and matter only to a locked card.
pub fn check(
    card: &Card,
    families: &[String],
    versions: &Versions,
    claims: &Claims,
) -> Result<Checked> {
    let sweeps = sweeps::sweep_all(card)?;
    let mut checker = Checker {
        card,
        problems: Vec::new(),
    };
    checker.contracts();
    checker.families(families);
    checker.landmines();
    sweeps.iter().for_each(|swept| checker.sweep(swept));
    if let Some((line, lock)) = &card.lock {
        if lock.sha256 != lock::digest(card) {
            let message = "the tables have changed since the card was locked".to_owned();
            checker.report(ProblemId::ChangedSinceLock, *line, message);
        }
        checker.drift(&lock.libraries, versions);
        checker.tests(&claims.tests, &sweeps);
    }
    let mut problems = checker.problems;
    problems.sort_by_key(|problem| problem.place.line);
    problems.extend(claims.problems.iter().cloned());
    Ok(Checked {
        path: card.source.shown.clone(),
        is_locked: card.lock.is_some(),
        sweeps,
        problems,
    })
}

struct Checker<'c> {
    card: &'c Card,
    problems: Vec<Problem>,
}

impl Checker<'_> {
    fn report(&mut self, id: ProblemId, line: usize, message: String) {
        self.problems.push(self.card.problem(id, line, message));
    }

    fn contracts(&mut self) {
        let card = self.card;
        if card.declared.contracts.is_empty() {
            let line = card.heading_line(Part::Contracts);
            self.report(
                ProblemId::Blank,
                line,
                "the card has no contract".to_owned(),
            );
        }
        for record in card.records(Part::Contracts) {
            if !says_something(record.get("contract")) {
                let message = format!("the contract `{}` says nothing", record.get("id"));
                self.report(ProblemId::Blank, record.row.line, message);
            }
        }
    }

    fn families(&mut self, families: &[String]) {
        let card = self.card;
        for aspect in &card.declared.aspects {
            if let Answer::Open(lack) = aspect.answer {
                let message = format!("the family {} {lack}", aspect.family);
                self.report(ProblemId::MissingFamily, aspect.line, message);
            }
        }
        for family in families {
            if !(card.declared.aspects.iter()).any(|it| key(&it.family) == key(family)) {
                let message = format!("the family {family} has no row in the case space");
                self.report(
                    ProblemId::MissingFamily,
                    card.heading_line(Part::CaseSpace),
                    message,
                );
            }
        }
    }

    fn landmines(&mut self) {
        let card = self.card;
        let mut swept = BTreeSet::new();
        for record in card.records(Part::Landmines) {
            swept.insert(key(record.get("library")));
            if !record.has_link("source") {
                let message = format!("this landmine of `{}` has no link", record.get("library"));
                self.report(ProblemId::MissingSource, record.row.line, message);
            }
        }
        for library in &card.declared.libraries {
            if !swept.contains(&key(&library.name)) {
                let message = format!("`{}` has no row under Landmines", library.name);
                self.report(ProblemId::UnsweptLibrary, library.line, message);
            }
        }
    }

    fn sweep(
        &mut self,
        Swept {
            sweep,
            cases,
            missing,
        }: &Swept,
    ) {
        let card = self.card;
        if let Some(first) = missing.first() {
            let section = card.section(sweep.part());
            let line = section.map_or(card.heading_line(sweep.origin()), |it| it.line);
            let more = match missing.len() - 1 {
                0 => String::new(),
                more => format!(" and {more} more"),
            };
            let message = format!("{} has no row for `{first}`{more}", sweep.part().title());
            self.report(ProblemId::MissingCase, line, message);
        }
        for case in cases {
            let fault = match case.standing {
                Standing::Applies => {
                    self.disposition(case);
                    continue;
                }
                Standing::Obsolete => format!("does not follow from {}", sweep.origin().title()),
                Standing::Repeats(line) => format!("repeats line {line}"),
            };
            self.report(
                ProblemId::ObsoleteCase,
                case.line,
                format!("`{}` {fault}", case.text),
            );
        }
    }

    fn disposition(&mut self, case: &Case) {
        let card = self.card;
        let mut report =
            |id, fault: String| self.report(id, case.line, format!("`{}` {fault}", case.text));
        match &case.disposition {
            Disposition::Blank => report(ProblemId::Blank, "is not judged".to_owned()),
            Disposition::Bad(remedy) => report(
                ProblemId::BadDisposition,
                format!("is not judged: {remedy}"),
            ),
            Disposition::NeedsDecision(question) => {
                report(
                    ProblemId::NeedsDecision,
                    format!("waits for a decision: {question}"),
                );
            }
            Disposition::Covered(names) => {
                for name in names
                    .iter()
                    .filter(|it| card.declared.contract(it).is_none())
                {
                    report(
                        ProblemId::UnknownContract,
                        format!("names `{name}`, which is no contract of this card"),
                    );
                }
            }
            Disposition::Impossible => {}
        }
    }

    fn drift(&mut self, locked: &Versions, today: &Versions) {
        let spell = |versions: &BTreeSet<String>| match Vec::from_iter(versions.iter().cloned()) {
            none if none.is_empty() => "no version".to_owned(),
            some => some.join(" and "),
        };
        for library in &self.card.declared.libraries {
            if let (Some(then), Some(now)) = (locked.get(&library.name), today.get(&library.name))
                && !is_swept(then, now)
            {
                let (name, then, now) = (&library.name, spell(then), spell(now));
                let message =
                    format!("`{name}` was swept at {then}, and the lockfile now has {now}");
                self.report(ProblemId::StaleSweep, library.line, message);
            }
        }
    }

    fn tests(&mut self, claimants: &[Claimant], sweeps: &[Swept]) {
        let declared = &self.card.declared;
        let real: Vec<_> = claimants.iter().filter(|it| it.counts()).collect();
        for (index, contract) in declared.contracts.iter().enumerate() {
            let claims = |claimant: &&Claimant| claimant.contracts.contains(&index);
            if !real.iter().any(claims) {
                let message = untested(&contract.name, claimants.iter().find(claims));
                self.report(ProblemId::UntestedContract, contract.line, message);
            }
        }
        for swept in sweeps.iter().filter(|it| it.sweep == Sweep::Path) {
            self.paths(&swept.cases, &real);
        }
        let mut aspects = declared.aspects.iter();
        if let Some(order) =
            aspects.find(|it| key(&it.family) == "order" && it.dimension().is_some())
            && !real.iter().any(|claimant| claimant.test.generated)
        {
            let message = "order matters here, but no test of this card uses generated inputs";
            self.report(ProblemId::OrderNotShuffled, order.line, message.to_owned());
        }
    }

    /// Gives as many covered paths as possible a test each, and reports the rest.
    fn paths(&mut self, cases: &[Case], tests: &[&Claimant]) {
        let declared = &self.card.declared;
        let mut candidates = Vec::new();
        let mut path_of_test = vec![None; tests.len()];
        for case in cases.iter().filter(|it| it.standing == Standing::Applies) {
            let names = case.disposition.contracts();
            let contracts: Vec<_> = names
                .iter()
                .filter_map(|it| declared.contract(it))
                .collect();
            if contracts.is_empty() {
                continue;
            }
            let fits = |&at: &usize| contracts.iter().any(|it| tests[at].contracts.contains(it));
            candidates.push((0..tests.len()).filter(fits).collect());
            let tried = &mut vec![false; tests.len()];
            if !assign(candidates.len() - 1, &candidates, &mut path_of_test, tried) {
                let message = format!(
                    "`{}` has no test of its own that covers {}",
                    case.text,
                    names.join(" or ")
                );
                self.report(ProblemId::SharedPathTest, case.line, message);
            }
        }
    }
}

fn untested(id: &str, claimant: Option<&Claimant>) -> String {
    let Some(Claimant { test, .. }) = claimant else {
        return format!("no test says `mirror-audit: covers {id}`");
    };
    let state = if test.mirror {
        "a mirror".to_owned()
    } else {
        test.status.to_string()
    };
    let (name, path, line) = (&test.name, &test.place.path, test.place.line);
    format!("no real test covers `{id}`: `{name}` ({path}:{line}) is {state}")
}

/// One step of bipartite matching: finds `path` a test, moving other paths on if need be.
fn assign(
    path: usize,
    candidates: &[Vec<usize>],
    path_of_test: &mut [Option<usize>],
    tried: &mut [bool],
) -> bool {
    let free = candidates[path]
        .iter()
        .find(|&&test| path_of_test[test].is_none());
    let found = free.or_else(|| {
        candidates[path].iter().find(|&&test| {
            !std::mem::replace(&mut tried[test], true)
                && path_of_test[test]
                    .is_some_and(|other| assign(other, candidates, path_of_test, tried))
        })
    });
    found.map(|&test| path_of_test[test] = Some(path)).is_some()
}

/// Whether every version in use was swept. A lock that names no commit holds for any.
fn is_swept(then: &BTreeSet<String>, now: &BTreeSet<String>) -> bool {
    let is_locked = |version: &String| {
        then.contains(version) || (version.split_once('#')).is_some_and(|it| then.contains(it.0))
    };
    now.iter().all(is_locked) && now.is_empty() == then.is_empty()
}
