//! Reading and writing files, and spelling their paths.

use std::ffi::OsString;
use std::fs::{self, FileType};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, anyhow, bail};

use super::limits;

/// As many as Linux follows in one path.
pub const MOST_LINKS: u32 = 40;

/// Where sources come from, so that a git revision or an in-memory tree can replace the disk.
/// Every path is absolute.
pub trait Files: Sync {
    /// Reads at most one byte more than [`limits::FILE_BYTES`].
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;
    fn is_file(&self, path: &Path) -> bool;
    fn is_dir(&self, path: &Path) -> bool;
    /// The entries of a folder, sorted; none if it cannot be read.
    fn list(&self, folder: &Path) -> Vec<PathBuf>;
    /// The same entries by name and in any order, each with its type where that costs nothing.
    fn names(&self, folder: &Path) -> Vec<(OsString, Option<FileType>)> {
        untyped(&self.list(folder))
    }
    /// Where a path leads once its symbolic links are followed.
    fn real(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }
}

pub fn untyped(entries: &[PathBuf]) -> Vec<(OsString, Option<FileType>)> {
    let names = entries.iter().filter_map(|it| it.file_name());
    names.map(|it| (it.to_owned(), None)).collect()
}

pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        // Opening a FIFO would block for ever.
        let file = fs::metadata(path)?;
        if !file.is_file() {
            return Err(io::Error::other("not a regular file"));
        }
        let most = limits::FILE_BYTES as u64 + 1;
        let mut bytes = Vec::with_capacity(most.min(file.len() + 1) as usize);
        fs::File::open(path)?.take(most).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }

    fn is_dir(&self, path: &Path) -> bool {
        path.is_dir()
    }

    fn real(&self, path: &Path) -> PathBuf {
        dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let mut names = self.names(folder);
        names.sort_unstable_by(|one, other| one.0.cmp(&other.0));
        names.into_iter().map(|it| folder.join(it.0)).collect()
    }

    fn names(&self, folder: &Path) -> Vec<(OsString, Option<FileType>)> {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        entries
            .map(|it| (it.file_name(), it.file_type().ok()))
            .collect()
    }
}

/// Removes `.` and `..` without touching the disk.
pub fn normalise(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => {
                clean.pop();
            }
            other => clean.push(other),
        }
    }
    clean
}

/// Editors spell a Windows path as a URI does, with a slash before the drive: `/c:/Users`.
pub fn from_uri_path(path: &Path) -> &Path {
    let rest = path.to_str().and_then(|it| it.strip_prefix('/'));
    let on_drive = rest.filter(|it| cfg!(windows) && it.get(1..2) == Some(":"));
    on_drive.map_or(path, Path::new)
}

/// An absolute `path` as reports show it: relative to `base`, with `/`.
pub fn display_path(path: &Path, base: &Path) -> String {
    let shared = path
        .components()
        .zip(base.components())
        .take_while(|(left, right)| left == right)
        .count();
    let up = base.components().skip(shared).map(|_| "..".into());
    let down = path
        .components()
        .skip(shared)
        .map(|part| part.as_os_str().to_string_lossy());
    let parts: Vec<_> = up.chain(down).collect();
    if parts.is_empty() {
        ".".to_owned()
    } else {
        parts.join("/")
    }
}

/// The root of the working tree that holds `path`.
pub fn repository_root(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// The file that a write would replace. Nothing for a pipe or a device, such as /dev/stderr.
pub fn destination(file: &Path) -> Option<PathBuf> {
    let is_stream = fs::metadata(file).is_ok_and(|it| !it.is_file())
        || file.starts_with("/dev/fd")
        || is_standard_stream(file);
    // A link may lead to a file that is yet to be made.
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let links = std::iter::successors(std::path::absolute(file).ok(), follow);
    let target = links
        .take(MOST_LINKS as usize)
        .find(|it| !it.is_symlink())?;
    let in_real_folder = || Some(Disk.real(target.parent()?).join(target.file_name()?));
    (!is_stream).then(|| in_real_folder().unwrap_or(target.clone()))
}

/// Replaces a file whole or not at all, and keeps its mode, owner and links.
pub fn write_file(file: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let bytes = contents.as_ref();
    let Some(file) = destination(file) else {
        let mut stream = fs::OpenOptions::new().append(true).open(file)?;
        return Ok(unless_closed(stream.write_all(bytes))?);
    };
    let mut draft = draft(&file, bytes)?;
    if let Ok(present) = fs::metadata(&file) {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // A new file could have neither, so the old one is written over, with the draft as a spare.
            let (owner, group) = (Some(present.uid()), Some(present.gid()));
            if present.nlink() > 1 || fchown(&draft, owner, group).is_err() {
                let mut same = fs::OpenOptions::new().write(true).open(&file)?;
                let written =
                    (same.write_all(bytes)).and_then(|()| same.set_len(bytes.len() as u64));
                draft.disable_cleanup(written.is_err());
                return written.map_err(|it| anyhow!("{it}; see {}", draft.path().display()));
            }
        }
        draft.as_file_mut().set_permissions(present.permissions())?;
    }
    draft.persist(&file).map_err(|failure| failure.error)?;
    Ok(())
}

/// Makes a file and its folder, and replaces nothing.
pub fn create_file(file: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    fs::create_dir_all(file.parent().unwrap_or(file))?;
    match draft(file, contents.as_ref())?.persist_noclobber(file) {
        Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => {
            bail!("it already exists; choose another name")
        }
        made => Ok(made.map(drop).map_err(|failure| failure.error)?),
    }
}

/// A finished file beside `file`, ready to take its place. That of a file which exists is private.
fn draft(file: &Path, bytes: &[u8]) -> Result<tempfile::NamedTempFile> {
    let folder = file.parent().unwrap_or(file);
    if !folder.is_dir() {
        bail!("its folder does not exist; create it first");
    }
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    if !file.exists() {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    // The library's own message would name the draft, which means nothing to a user.
    let draft = builder.prefix(".mirror-audit-draft-").tempfile_in(folder);
    let mut draft =
        draft.map_err(|error| anyhow!("no file can be made in its folder: {}", error.kind()))?;
    draft.as_file_mut().write_all(bytes)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

/// A reader that has gone, such as `head`, is no error and leaves the exit status as it was.
pub fn unless_closed(written: io::Result<()>) -> io::Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

fn is_standard_stream(file: &Path) -> bool {
    file == Path::new("/dev/stdout") || file == Path::new("/dev/stderr")
}
