//! The entry for `fuzz/`: audits a project that is packed into one input.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use crate::base::files::{Files, normalise};
use crate::base::options::Options;
use crate::lang::layout::Layout;
use crate::project::Project;
use crate::rules::audit;

struct Memory<'m>(BTreeMap<PathBuf, &'m [u8]>);

impl Files for Memory<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let bytes = self.0.get(path).ok_or(io::ErrorKind::NotFound)?;
        Ok(bytes.to_vec())
    }

    fn is_file(&self, path: &Path) -> bool {
        self.0.contains_key(path)
    }

    fn is_dir(&self, path: &Path) -> bool {
        !self.list(path).is_empty()
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let entry =
            |path: &PathBuf| Some(folder.join(path.strip_prefix(folder).ok()?.iter().next()?));
        let mut entries: Vec<_> = self.0.keys().filter_map(entry).collect();
        entries.dedup();
        entries
    }
}

/// Each file is a form feed, its path, a line break and its text. The first file is audited.
pub fn audit_packed(input: &[u8]) {
    let root = Path::new("/project");
    let files: Vec<_> = (input.split_str("\x0c"))
        .filter_map(|file| file.split_once_str("\n"))
        .map(|(path, text)| (normalise(&root.join(&*path.to_str_lossy())), text))
        .collect();
    let Some(first) = files.first().map(|(path, _)| path.clone()) else {
        return;
    };
    let options = Options {
        current_dir: root.to_owned(),
        min_flags: 2,
        ..Options::default()
    };
    let memory = Memory(files.into_iter().collect());
    let project = Project::new(Layout::new(&memory, &options));
    let (audit, _) = audit::audit(&project, &[first], &Default::default(), &|| {});
    for test in audit.tests {
        assert!(test.place.line <= test.end_line, "{test:?}");
    }
}
