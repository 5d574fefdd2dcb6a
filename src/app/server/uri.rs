//! Files as the protocol names them.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use gen_lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

use crate::base::files::{Disk, Files, from_uri_path, normalise};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b':')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

/// The real path of a local file, which need not exist yet.
pub fn path(uri: &Uri) -> Option<PathBuf> {
    let (scheme, rest) = uri.0.split_once(':')?;
    let local = rest.strip_prefix("//localhost").or(rest.strip_prefix("//"));
    let local = (scheme.eq_ignore_ascii_case("file")).then_some(local.unwrap_or(rest))?;
    let bytes: Vec<_> = percent_decode_str(local).collect();
    let path = normalise(from_uri_path(&bytes.to_path_lossy()));
    let existing = path
        .ancestors()
        .find(|it| it.is_absolute() && it.exists())?;
    let mut real = Disk.real(existing);
    real.extend(path.strip_prefix(existing).ok()?);
    Some(real)
}

pub fn of(path: &Path) -> Uri {
    let bytes = path.as_os_str().as_encoded_bytes();
    let bytes = bytes.replace(std::path::MAIN_SEPARATOR_STR, "/");
    let rooted = bytes.strip_prefix(b"/").unwrap_or(&bytes);
    format!("file:///{}", percent_encode(rooted, RESERVED)).into()
}
