//! The open files laid over the disk, and which of them need an audit.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;
use gen_lsp_types::{
    PublishDiagnosticsParams, TextDocumentItem, Uri, VersionedTextDocumentIdentifier,
};

use super::buffer::Buffer;
use super::uri;
use crate::app::cli::{GateArgs, ScopeArgs, VerdictArgs};
use crate::app::{config, queries, settings};
use crate::base::files::{Disk, Files};
use crate::base::memo::{Fact, Record};
use crate::gate;
use crate::lang::layout::Layout;
use crate::project;
use crate::report::editor::{self, Remark};

#[derive(Default)]
pub struct Workspace {
    buffers: BTreeMap<PathBuf, Buffer>,
    /// Edited, and not yet parsed.
    unsettled: Vec<PathBuf>,
    /// The file that the user last worked in, which is served first.
    latest: PathBuf,
}

impl Workspace {
    pub fn open(&mut self, document: TextDocumentItem) {
        if let Some(path) = uri::path(&document.uri)
            && let Some(mut buffer) = Buffer::open(&path, &document.text)
        {
            let earlier = self.buffers.remove(&path).into_iter();
            buffer.versions.extend(earlier.flat_map(|it| it.versions));
            buffer.versions.insert(document.uri, document.version);
            self.buffers.insert(path.clone(), buffer);
            self.latest.clone_from(&path);
            self.notice(&[path]);
        }
    }

    pub fn edit(&mut self, document: VersionedTextDocumentIdentifier, text: String) {
        let uri = document.text_document_identifier.uri;
        if let Some(path) = uri::path(&uri)
            && let Some(buffer) = self.buffers.get_mut(&path)
        {
            buffer.versions.insert(uri, document.version);
            buffer.edit(&text);
            self.latest.clone_from(&path);
            self.unsettled.push(path);
            self.unsettled.dedup();
        }
    }

    /// Not every editor watches the disk, so this is also when other programs' changes are seen.
    pub fn save(&mut self, uri: &Uri) {
        let Some(path) = uri::path(uri) else { return };
        if let Some(buffer) = self.buffers.get_mut(&path) {
            buffer.settle(&path, true);
            buffer.needs_audit = true;
        }
        self.outdate(holds_settings(&path), |_| true);
    }

    /// Gives what clears the file's findings.
    pub fn close(&mut self, uri: Uri) -> Option<PublishDiagnosticsParams> {
        let path = uri::path(&uri)?;
        let versions = &mut self.buffers.get_mut(&path)?.versions;
        versions.remove(&uri)?;
        if versions.is_empty() {
            self.buffers.remove(&path);
            self.notice(&[path]);
        }
        Some(PublishDiagnosticsParams::new(uri, None, Vec::new()))
    }

    /// Outdates what rested on these files or folders, which may have changed, come or gone.
    pub fn notice(&mut self, paths: &[PathBuf]) {
        let is_near = |fact: &Fact| {
            (paths.iter()).any(|path| path.starts_with(&fact.path) || fact.path.starts_with(path))
        };
        self.outdate(paths.iter().any(|it| holds_settings(it)), is_near);
    }

    fn outdate(&mut self, all: bool, may_differ: impl Fn(&Fact) -> bool) {
        let mut is_outdated = Record::any(|fact| may_differ(fact) && !fact.holds(self));
        let records = self.buffers.values().map(|it| &it.records);
        let outdated: Vec<_> = records
            .map(|it| all || it.is_empty() || it.iter().any(&mut is_outdated))
            .collect();
        drop(is_outdated);
        for (buffer, is_outdated) in self.buffers.values_mut().zip(outdated) {
            buffer.needs_audit |= is_outdated;
        }
    }

    pub fn has_work(&self) -> bool {
        !self.unsettled.is_empty() || self.next().is_some()
    }

    fn next(&self) -> Option<&PathBuf> {
        let latest = self.buffers.get_key_value(&self.latest);
        let mut buffers = latest.into_iter().chain(&self.buffers);
        Some(
            buffers
                .find(|(_, it)| it.needs_audit || it.needs_showing)?
                .0,
        )
    }

    /// Audits one file, or else gives the findings of one.
    pub fn step(&mut self) -> Vec<PublishDiagnosticsParams> {
        self.settle();
        let audited = self.next().cloned().filter(|path| !self.refresh(path));
        let Some(buffer) = audited.and_then(|path| self.buffers.get_mut(&path)) else {
            return Vec::new();
        };
        buffer.needs_showing = false;
        buffer.diagnostics()
    }

    /// An open file with its findings up to date.
    pub fn audited(&mut self, uri: &Uri) -> Option<&Buffer> {
        let path = uri::path(uri)?;
        self.settle();
        self.refresh(&path);
        self.buffers.get(&path)
    }

    fn settle(&mut self) {
        let mut changed = std::mem::take(&mut self.unsettled);
        changed
            .retain(|path| (self.buffers.get_mut(path)).is_some_and(|it| it.settle(path, false)));
        if !changed.is_empty() {
            self.notice(&changed);
        }
    }

    /// Says whether the file needed an audit.
    fn refresh(&mut self, path: &Path) -> bool {
        let needs_audit = self.buffers.get(path).is_some_and(|it| it.needs_audit);
        if needs_audit {
            let failure = |error| (vec![Remark::failure(&error)], Vec::new());
            let found = self.audit(path).unwrap_or_else(failure);
            if let Some(buffer) = self.buffers.get_mut(path) {
                (buffer.remarks, buffer.records) = found;
                (buffer.needs_audit, buffer.needs_showing) = (false, true);
            }
        }
        needs_audit
    }

    /// Has the settings of a plain run in the folder of the file's nearest configuration.
    fn audit(&self, path: &Path) -> Result<(Vec<Remark>, Vec<Record>)> {
        let folder = path.ancestors().find(|it| it.is_dir()).unwrap_or(path);
        let project = project::project_root(&Disk, folder);
        let top = config::home(folder)
            .or(project.as_deref())
            .unwrap_or(folder);
        let (mut scope, gate, verdict) = <(ScopeArgs, GateArgs, VerdictArgs)>::default();
        // What is typed would push out what is on disk.
        scope.cache.no_cache = true;
        let settings = settings::resolve(top, &scope, &gate, &verdict)?;
        let layout = Layout::new(self, &settings.options);
        let scope = &settings.scope;
        let (is_audited, why) =
            Record::of(|| scope.reaches(&layout, path) && scope.audits(&layout, path));
        if !is_audited {
            return Ok((Vec::new(), vec![why]));
        }
        let (outcome, mut records) = gate::judge_file(&settings, self, path);
        records.push(why);
        let uri_of = |shown: &str| {
            let path = settings.absolute(shown);
            let open = self.buffers.get(&path).into_iter();
            let first = open
                .flat_map(|it| it.versions.keys())
                .min_by_key(|it| &it.0);
            first.cloned().unwrap_or_else(|| uri::of(&path))
        };
        let remarks = editor::remarks(&outcome, &settings.shown(path), uri_of);
        Ok((remarks, records))
    }

    /// The open files at any depth in a folder, relative to it.
    fn open_in<'w>(&'w self, folder: &'w Path) -> impl Iterator<Item = &'w Path> {
        let inner = self
            .buffers
            .keys()
            .filter_map(move |it| it.strip_prefix(folder).ok());
        inner.filter(|it| !it.as_os_str().is_empty())
    }
}

/// Settings are read outside any record, and bear on every file.
fn holds_settings(file: &Path) -> bool {
    config::is_named_as_one(file) || queries::is_named_as_one(file)
}

impl Files for Workspace {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let buffer = self.buffers.get(path);
        buffer.map_or_else(|| Disk.read(path), |it| Ok(it.settled.clone().into()))
    }

    fn is_file(&self, path: &Path) -> bool {
        self.buffers.contains_key(path) || Disk.is_file(path)
    }

    fn is_dir(&self, path: &Path) -> bool {
        Disk.is_dir(path) || self.open_in(path).next().is_some()
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let open = self
            .open_in(folder)
            .filter_map(|it| Some(folder.join(it.iter().next()?)));
        let mut entries: Vec<_> = Disk.list(folder).into_iter().chain(open).collect();
        entries.sort();
        entries.dedup();
        entries
    }

    fn real(&self, path: &Path) -> PathBuf {
        Disk.real(path)
    }
}
