//! `mirror-audit card`: writes, fills, checks and locks the cards on disk.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::cli::{CardCheckArgs, CardCommand, GateArgs, ScopeArgs, VerdictArgs};
use super::{output, settings};
use crate::base::files::{
    Disk, Files, create_file, display_path, normalise, repository_root, write_file,
};
use crate::base::limits::{self, Limit};
use crate::base::place::Warning;
use crate::base::{console, escape};
use crate::gate;
use crate::gate::settings::Settings;
use crate::project;
use crate::report::cards::Cards;
use crate::report::words::counted;
use crate::report::{self, Format, Style};
use crate::rules::cards::card::{Card, ENDING, is_card};
use crate::rules::cards::check::{self, Checked};
use crate::rules::cards::claims::{self, Held};
use crate::rules::cards::lock::{self, Versions};
use crate::rules::cards::{fill, lockfiles};

/// Runs a `card` command, and says whether it met no problem.
pub fn run(command: &CardCommand) -> Result<bool> {
    let desk = Desk {
        current_dir: settings::current_dir()?,
        scope: match command {
            CardCommand::Check(CardCheckArgs { scope, .. }) => scope.clone(),
            _ => ScopeArgs::default(),
        },
    };
    match command {
        CardCommand::New { file } => desk.create(file).map(|()| true),
        CardCommand::Fill(named) => desk.fill(&named.files).map(|()| true),
        CardCommand::Check(args) => desk.check(args),
        CardCommand::Lock(named) => desk.lock(&named.files),
    }
}

struct Desk {
    current_dir: PathBuf,
    scope: ScopeArgs,
}

impl Desk {
    fn create(&self, file: &Path) -> Result<()> {
        let shown = file.display();
        ensure!(
            is_card(file),
            "a card's name ends in {ENDING}; try `mirror-audit card new {}{ENDING}`",
            file.with_extension("").display()
        );
        let path = normalise(&self.current_dir.join(file));
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let settings = self.settings(&self.root(&path))?;
        let text = fill::template(
            &name[..name.len() - ENDING.len()],
            &check::families(&settings.card_families),
        );
        create_file(&path, text).with_context(|| format!("cannot create {shown}"))?;
        console::say(&format!(
            "{shown}: created; fill in its tables, then run `mirror-audit card fill {shown}`"
        ));
        Ok(())
    }

    /// Writes nothing unless every card can be filled.
    fn fill(&self, files: &[PathBuf]) -> Result<()> {
        let cards = self.read_named(files)?;
        let filled = cards.iter().map(fill::fill).collect::<Result<Vec<_>>>()?;
        for (card, filled) in cards.iter().zip(filled) {
            let shown = &card.source.shown;
            save(card, &filled.bytes)?;
            let mut news = format!("{shown}: {} added", counted(filled.added, "row"));
            if filled.removed > 0 {
                news += &format!(", {} removed", counted(filled.removed, "blank row"));
            }
            console::say(&news);
            for line in filled.obsolete {
                console::say(&format!(
                    "warning: {shown}:{line}: this row no longer applies; move its judgement, or delete it"
                ));
            }
        }
        Ok(())
    }

    fn check(&self, args: &CardCheckArgs) -> Result<bool> {
        let (gate, verdict) = <(GateArgs, VerdictArgs)>::default();
        let mut paths = self.scope.clone();
        // The key `paths` says where the tests are, and cards may lie anywhere.
        if paths.paths.is_empty() {
            paths.paths.push(".".into());
        }
        let scope = settings::resolve(&self.current_dir, &paths, &gate, &verdict)?.scope;
        let mut files = scope.files(is_card);
        files.extend(scope.paths.iter().filter(|it| !it.is_dir()).cloned());
        if files.is_empty() {
            let paths = Vec::from_iter(scope.paths.iter().map(|path| self.shown(path)));
            bail!(
                "no card found in {}\n\
                 A card is a file named *{ENDING}; `mirror-audit card new NAME{ENDING}` writes one.",
                paths.join(", ")
            );
        }
        let (cards, warnings) = self.examine(&self.read_named(&files)?)?;
        let report = self.report(&cards, &warnings);
        console::warn(&warnings);
        output::deliver(&args.output, |format, style| {
            report::render(format, &report, style)
        })?;
        Ok(report.passed())
    }

    fn lock(&self, files: &[PathBuf]) -> Result<bool> {
        let cards = self.read_named(files)?;
        let (checked, warnings) = self.examine(&cards)?;
        console::warn(&warnings);
        let mut refused = Vec::new();
        for (card, mut checked) in cards.iter().zip(checked) {
            let shown = &card.source.shown;
            checked.problems.retain(|it| it.id.holds_back_lock());
            if !checked.problems.is_empty() {
                console::say(&format!("{shown}: not locked, since it has problems"));
                refused.push(checked);
                continue;
            }
            let versions = self.versions(card)?;
            for (library, _) in versions.iter().filter(|(_, found)| found.is_empty()) {
                console::say(&format!(
                    "warning: {shown}: no lockfile lists `{}`, so it is locked without a version",
                    escape::plain(library)
                ));
            }
            save(card, &lock::write(card, versions)?)?;
            console::say(&format!("{shown}: locked"));
        }
        if !refused.is_empty() {
            let report = self.report(&refused, &[]);
            console::print(&report::render(Format::Text, &report, Style::default())?)?;
        }
        Ok(refused.is_empty())
    }

    fn report<'c>(&self, cards: &'c [Checked], warnings: &'c [Warning]) -> Cards<'c> {
        Cards {
            cards,
            warnings,
            repository_prefix: gate::repository_prefix(&self.current_dir),
        }
    }

    /// Checks each card against the tests of the project that holds it.
    fn examine(&self, cards: &[Card]) -> Result<(Vec<Checked>, Vec<Warning>)> {
        let (others, all_read) = self.neighbours(cards)?;
        let hold = |card| Held {
            card,
            root: self.root(&card.source.path),
        };
        let held: Vec<_> = cards.iter().chain(&others).map(hold).collect();
        let own = &held[..cards.len()];
        let (mut checked, mut warnings) = (Vec::new(), BTreeSet::new());
        for root in BTreeSet::from_iter(own.iter().map(|it| &it.root)) {
            let settings = self.settings(root)?;
            let families = check::families(&settings.card_families);
            let audit = gate::audit_scope(&settings);
            let claims = claims::resolve(&held, &audit.tests, &self.current_dir, all_read);
            for (at, Held { card, .. }) in own.iter().enumerate() {
                if own[at].root == *root {
                    let versions = card.lock.as_ref().map(|_| self.versions(card));
                    let versions = versions.transpose()?.unwrap_or_default();
                    checked.push((at, check::check(card, &families, &versions, &claims[at])?));
                }
            }
            warnings.extend(audit.warnings);
        }
        checked.sort_by_key(|&(at, _)| at);
        let checked = checked.into_iter().map(|(_, it)| it).collect();
        Ok((checked, warnings.into_iter().collect()))
    }

    /// The other cards that the same tests may claim, and whether all of them could be read.
    fn neighbours(&self, cards: &[Card]) -> Result<(Vec<Card>, bool)> {
        let top = |card: &Card| {
            let path = &card.source.path;
            repository_root(path).map_or_else(|| self.root(path), Path::to_owned)
        };
        let mut files = BTreeSet::new();
        for top in BTreeSet::from_iter(cards.iter().map(top)) {
            let mut scope = self.settings(&top)?.scope;
            scope.paths = vec![top];
            files.extend(scope.files(is_card).iter().map(|file| Disk.real(file)));
        }
        files.retain(|file| cards.iter().all(|card| card.source.path != *file));
        let others: Vec<_> = files.iter().flat_map(|file| self.read(file)).collect();
        let all_read = others.len() == files.len();
        Ok((others, all_read))
    }

    /// From the lockfiles between the card and the top of its repository, nearest first.
    fn versions(&self, card: &Card) -> Result<Versions> {
        let path = &card.source.path;
        let root = self.root(path);
        let top = repository_root(path).unwrap_or(&root);
        let folders = path.ancestors().skip(1);
        let folders: Vec<_> = folders.take_while(|it| it.starts_with(top)).collect();
        let names = Vec::from_iter(card.declared.libraries.iter().map(|it| it.name.as_str()));
        lockfiles::versions(&names, &folders, &self.current_dir)
    }

    /// Before there is a manifest or a repository, the project is where the user stands.
    fn root(&self, card: &Path) -> PathBuf {
        project::project_root(&Disk, card).unwrap_or_else(|| {
            let mut folders = card.ancestors().skip(1);
            let here = Some(&*self.current_dir).filter(|it| card.starts_with(it));
            let root = here.or_else(|| folders.find(|it| it.is_dir()));
            root.unwrap_or(card).to_owned()
        })
    }

    /// Those of a plain run at `root`.
    fn settings(&self, root: &Path) -> Result<Settings> {
        let absolute = |path: &PathBuf| self.current_dir.join(path);
        let scope = ScopeArgs {
            paths: Vec::new(),
            implementation: self.scope.implementation.iter().map(absolute).collect(),
            config: self.scope.config.as_ref().map(absolute),
            ..self.scope.clone()
        };
        let (gate, verdict) = <(GateArgs, VerdictArgs)>::default();
        let mut settings = settings::resolve(root, &scope, &gate, &verdict)?;
        settings.options.current_dir.clone_from(&self.current_dir);
        Ok(settings)
    }

    /// Each card once, in path order.
    fn read_named(&self, files: &[PathBuf]) -> Result<Vec<Card>> {
        let real = |file: &PathBuf| {
            let remedy = "check the path, or write the card with `mirror-audit card new`";
            settings::real_path(file, &self.current_dir, remedy)
        };
        let files = files.iter().map(real).collect::<Result<BTreeSet<_>>>()?;
        files.iter().map(|file| self.read(file)).collect()
    }

    fn read(&self, file: &Path) -> Result<Card> {
        let shown = self.shown(file);
        let bytes = (Disk.read(file)).with_context(|| format!("cannot read the card {shown}"))?;
        ensure!(
            bytes.len() <= limits::FILE_BYTES,
            "cannot read the card {shown}: {}",
            Limit::FileSize
        );
        Card::read(file.to_owned(), shown, bytes)
    }

    fn shown(&self, path: &Path) -> String {
        display_path(path, &self.current_dir)
    }
}

fn save(card: &Card, bytes: &[u8]) -> Result<()> {
    let (path, shown) = (&card.source.path, &card.source.shown);
    if bytes == card.bytes {
        return Ok(());
    }
    ensure!(
        Disk.read(path).is_ok_and(|now| now == card.bytes),
        "{shown} changed while it was being read, so it was left alone; run this again"
    );
    write_file(path, bytes).with_context(|| format!("cannot write the card {shown}"))
}
