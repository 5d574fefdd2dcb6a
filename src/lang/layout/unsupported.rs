//! Recognises test files in languages that cannot be audited.

use std::path::Path;

use crate::base::naming;

const LANGUAGES: [(&str, &[&str]); 22] = [
    ("C", &["c"]),
    ("C#", &["cs"]),
    ("C++", &["cc", "cpp", "cxx"]),
    ("Clojure", &["clj", "cljs"]),
    ("CoffeeScript", &["coffee"]),
    ("Dart", &["dart"]),
    ("Elixir", &["exs"]),
    ("Erlang", &["erl"]),
    ("F#", &["fs"]),
    ("Groovy", &["groovy"]),
    ("Haskell", &["hs"]),
    ("Julia", &["jl"]),
    ("Kotlin", &["kt"]),
    ("Lua", &["lua"]),
    ("Objective-C", &["m", "mm"]),
    ("PHP", &["php"]),
    ("PowerShell", &["ps1"]),
    ("R", &["R", "r"]),
    ("Ruby", &["rb"]),
    ("Scala", &["scala"]),
    ("Shell", &["bats"]),
    ("Swift", &["swift"]),
];

/// The language of a file that is named as a test, if it is one that is not read.
pub fn unsupported_language(path: &Path) -> Option<&'static str> {
    let ending = path.extension()?.to_str()?;
    let (language, _) = LANGUAGES.iter().find(|it| it.1.contains(&ending))?;
    let words: Vec<_> = naming::words(path.file_stem()?.to_str()?).collect();
    let is_test = ending == "bats"
        || words.first()? == "test"
        || ["test", "tests", "spec", "unittest"].contains(&words.last()?.as_str());
    is_test.then_some(language)
}
