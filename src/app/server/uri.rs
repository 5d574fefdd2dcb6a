//! Files as the protocol names them.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

use crate::base::files::{Disk, Files, normalise};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b':')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

/// The real path of a local file, which need not exist yet.
pub fn path(uri: &Uri) -> Option<PathBuf> {
    let local = uri.as_str().strip_prefix("file://")?;
    let local = local.strip_prefix("localhost").unwrap_or(local);
    // On Windows a slash stands before the drive.
    let local = local.get(usize::from(cfg!(windows))..)?;
    let bytes: Vec<_> = percent_decode_str(local).collect();
    let path = normalise(&bytes.to_path_lossy());
    let existing = path
        .ancestors()
        .find(|it| it.is_absolute() && it.exists())?;
    let mut real = Disk.real(existing);
    real.extend(path.strip_prefix(existing).ok()?);
    Some(real)
}

pub fn of(path: &Path) -> Option<Uri> {
    let bytes = path.as_os_str().as_encoded_bytes();
    let bytes = bytes.replace(std::path::MAIN_SEPARATOR_STR, "/");
    let rooted = bytes.strip_prefix(b"/").unwrap_or(&bytes);
    let uri = format!("file:///{}", percent_encode(rooted, RESERVED));
    uri.parse().ok()
}
