//! Parses `go.mod` and `go.work`, which share one format.

use std::sync::LazyLock;

use regex::Regex;

static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""[^"]*"|`[^`]*`|//|[()]|(?:/?[^\s()/]+)+"#).expect("is valid"));

#[derive(Default)]
pub struct Manifest {
    pub module: Option<String>,
    /// The folders of a workspace's modules.
    pub uses: Vec<String>,
    /// Each module with its version.
    pub requires: Vec<(String, String)>,
    pub replaces: Vec<Replace>,
}

/// `replace path version => target target_version`
pub struct Replace {
    pub path: String,
    pub version: Option<String>,
    /// A module or, if it has no version, a folder.
    pub target: String,
    pub target_version: Option<String>,
}

impl Manifest {
    /// A line that is not understood is passed over.
    pub fn parse(text: &str) -> Self {
        let (mut manifest, mut block) = (Manifest::default(), None);
        let owned = |word: &str| word.trim_matches(['"', '`']).to_owned();
        for line in text.lines() {
            let tokens = TOKEN.find_iter(line).map(|it| it.as_str());
            let tokens = tokens.take_while(|it| *it != "//");
            let words: Vec<_> = block.into_iter().chain(tokens).collect();
            match words[..] {
                [verb, "("] => block = Some(verb),
                [_, ")"] | [_, "(", ")"] => block = None,
                ["module", path] => manifest.module = Some(owned(path)),
                ["use", folder] => manifest.uses.push(owned(folder)),
                ["require", path, version] => manifest.requires.push((owned(path), owned(version))),
                ["replace", path, ref rest @ ..] => {
                    let mut sides = rest.split(|it| *it == "=>");
                    if let (Some(old), Some([target, new @ ..])) = (sides.next(), sides.next()) {
                        manifest.replaces.push(Replace {
                            path: owned(path),
                            version: old.first().copied().map(owned),
                            target: owned(target),
                            target_version: new.first().copied().map(owned),
                        });
                    }
                }
                _ => {}
            }
        }
        manifest
    }
}
