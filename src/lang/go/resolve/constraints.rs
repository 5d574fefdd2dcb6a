//! What a `//go:build` line says of the tests in its file.

use crate::lang::packaging::{OptOut, conditions};

const SYSTEMS: &str = "linux darwin windows freebsd netbsd openbsd dragonfly solaris illumos aix \
    android ios js wasip1 plan9 zos hurd";
/// Tags that the machine or the toolchain sets, besides its system.
const MACHINES: &str = "unix cgo gc gccgo race msan asan amd64 386 arm arm64 loong64 mips mipsle \
    mips64 mips64le ppc64 ppc64le riscv64 s390x wasm";

/// By convention nobody sets `ignore`.
pub fn opt_out(text: &str) -> Option<OptOut> {
    let mut header = text
        .lines()
        .map(str::trim)
        .take_while(|it| !it.starts_with("package "));
    let expression = match header.clone().find_map(|it| it.strip_prefix("//go:build")) {
        Some(expression) => expression.to_owned(),
        // In the older form a space is "or", and a comma "and".
        None => {
            let line =
                header.find_map(|it| it.strip_prefix("//")?.trim().strip_prefix("+build "))?;
            Vec::from_iter(line.split_whitespace())
                .join("||")
                .replace(',', "&&")
        }
    };
    let is_among = |tags: &str, tag: &str| tags.split(' ').any(|it| it == tag);
    let is_never_built = |others: Option<bool>| {
        SYSTEMS.split(' ').all(|system| {
            let truth = |tag: &str| match tag {
                "ignore" => Some(false),
                _ if is_among(SYSTEMS, tag) => Some(tag == system),
                _ if is_among(MACHINES, tag) || tag.starts_with("go1.") => None,
                _ => others,
            };
            conditions::holds(&expression, &truth) == Some(false)
        })
    };
    Some(if is_never_built(None) {
        OptOut::certain("no platform meets its file's build constraint")
    } else if is_never_built(Some(false)) {
        let tags = expression.split(|it: char| !it.is_alphanumeric() && it != '_');
        OptOut::conditional("its file is built only with a tag").unless_given(r"-tags\b.*\b", tags)
    } else {
        let mut tags = expression.split(|it: char| !it.is_alphanumeric());
        tags.any(|tag| is_among(SYSTEMS, tag) || is_among(MACHINES, tag))
            .then(OptOut::on_some_machines)?
    })
}
