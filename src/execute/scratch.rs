//! The scratch copy of the user's tree. Installed dependencies are linked, and all else is copied.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use tempfile::TempDir;

use crate::base::files::{Disk, Files};

const PREFIX: &str = "mirror-audit-prove-";

pub struct Scratch {
    /// The user's tree.
    pub root: PathBuf,
    pub copy: PathBuf,
    /// Holds the copy, and beside it the journals, logs and plug-ins.
    pub folder: PathBuf,
    _guard: TempDir,
}

pub fn is_scratch(folder: &Path) -> bool {
    (folder.file_name().and_then(OsStr::to_str)).is_some_and(|name| name.starts_with(PREFIX))
}

impl Scratch {
    pub fn new(root: &Path) -> Result<Self> {
        let guard = tempfile::Builder::new().prefix(PREFIX).tempdir();
        let guard =
            guard.context("cannot make a scratch folder; set TMPDIR to a folder with room")?;
        let folder = Disk.real(guard.path());
        let copy = folder
            .join("copy")
            .join(root.file_name().unwrap_or("project".as_ref()));
        Ok(Scratch {
            root: root.to_owned(),
            copy,
            folder,
            _guard: guard,
        })
    }

    pub fn fill(&self) -> Result<()> {
        (self.copy_folder(&self.root))
            .context("cannot copy the project; set TMPDIR to a folder with room")
    }

    /// Where a path of the user's tree is in the copy. Any other path stays as it is.
    pub fn twin(&self, path: &Path) -> PathBuf {
        rebase(path, &self.root, &self.copy)
    }

    pub fn original(&self, path: &Path) -> PathBuf {
        rebase(path, &self.copy, &self.root)
    }

    /// Points an argument, or a list of paths such as `PYTHONPATH`, at the copy.
    pub fn relocated(&self, text: &OsStr) -> OsString {
        let (Some(text), Some(root)) = (text.to_str(), self.root.to_str()) else {
            return text.to_owned();
        };
        let is_inside_name = |it: char| it.is_alphanumeric() || "._-".contains(it);
        let (mut moved, mut done) = (String::new(), 0);
        for (at, _) in text.match_indices(root) {
            let end = at + root.len();
            if !text[..at].ends_with(is_inside_name) && !text[end..].starts_with(is_inside_name) {
                moved.extend([&text[done..at], &self.copy.to_string_lossy()]);
                done = end;
            }
        }
        (moved + &text[done..]).into()
    }

    /// Replaces the twin of a file, or removes it. A link that leads out of the copy is refused.
    pub fn write(&self, file: &Path, contents: Option<&[u8]>) -> Result<()> {
        let twin = self.twin(file);
        let existing = twin.ancestors().find(|it| it.symlink_metadata().is_ok());
        if !existing
            .and_then(|it| dunce::canonicalize(it).ok())
            .is_some_and(|it| it.starts_with(&self.copy))
        {
            bail!(
                "{} lies outside the project that is copied; leave it out with --impl",
                file.display()
            );
        }
        // Removing it first also replaces a file that is read-only.
        let mode = fs::metadata(&twin).map(|it| it.permissions());
        let _ = fs::remove_file(&twin);
        if let Some(contents) = contents {
            fs::create_dir_all(twin.parent().unwrap_or(&twin))?;
            fs::write(&twin, contents)
                .with_context(|| format!("cannot write {}", twin.display()))?;
            let _ = mode.map(|mode| fs::set_permissions(&twin, mode));
        }
        Ok(())
    }

    fn copy_folder(&self, folder: &Path) -> io::Result<()> {
        fs::create_dir_all(self.twin(folder))?;
        Disk.list(folder).par_iter().try_for_each(|path| {
            let (name, twin) = (path.file_name().unwrap_or_default(), self.twin(path));
            let kind = path.symlink_metadata()?.file_type();
            match name.to_str().unwrap_or_default() {
                _ if *path == self.folder => Ok(()),
                "node_modules" if path.is_dir() => self.link_packages(path),
                _ if kind.is_symlink() => link(&self.twin(&Disk.real(path)), &twin),
                // A worktree's `.git` is a file that leads to the user's index.
                ".git" if kind.is_file() => Ok(()),
                "objects" if folder.ends_with(".git") => {
                    fs::create_dir_all(twin.join("info"))?;
                    fs::write(
                        twin.join("info/alternates"),
                        path.as_os_str().as_encoded_bytes(),
                    )
                }
                "worktrees" | "lfs" if folder.ends_with(".git") => Ok(()),
                _ if kind.is_file() => match fs::copy(path, &twin) {
                    Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Ok(()),
                    copied => copied.map(drop),
                },
                _ if path.join("pyvenv.cfg").exists() || path.join("conda-meta").exists() => {
                    link(path, &twin)
                }
                // What was built from the original would stand in for the copy.
                "__pycache__" => Ok(()),
                _ if !kind.is_dir() || path.join("CACHEDIR.TAG").exists() => Ok(()),
                _ => self.copy_folder(path),
            }
        })
    }

    /// Links each package by itself, so that caches are written in the copy, and a package of the
    /// workspace leads to its copy.
    fn link_packages(&self, folder: &Path) -> io::Result<()> {
        fs::create_dir_all(self.twin(folder))?;
        for path in Disk.list(folder) {
            let (name, real) = (
                path.file_name().unwrap_or_default().to_string_lossy(),
                Disk.real(&path),
            );
            let inner = real.strip_prefix(&self.root).unwrap_or(&real);
            let is_installed = inner.iter().any(|part| part == "node_modules");
            match &*name {
                ".cache" | ".tmp" => {}
                _ if name.starts_with(".vite") => {}
                _ if name.starts_with('@') => self.link_packages(&path)?,
                _ if is_installed => link(&real, &self.twin(&path))?,
                _ => link(&self.twin(&real), &self.twin(&path))?,
            }
        }
        Ok(())
    }
}

fn rebase(path: &Path, from: &Path, to: &Path) -> PathBuf {
    (path.strip_prefix(from)).map_or(path.to_owned(), |inner| {
        to.components().chain(inner.components()).collect()
    })
}

#[cfg(unix)]
fn link(target: &Path, name: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, name)
}

#[cfg(windows)]
fn link(target: &Path, name: &Path) -> io::Result<()> {
    match target.is_file() {
        true => std::os::windows::fs::symlink_file(target, name),
        false => std::os::windows::fs::symlink_dir(target, name),
    }
}
