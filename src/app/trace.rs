//! The hidden option `--trace`: prints what each test was seen to call and assert.

use anyhow::{Result, ensure};

use crate::base::files::Disk;
use crate::base::{console, escape};
use crate::gate::settings::Settings;
use crate::lang::layout::Layout;
use crate::model::checks;
use crate::project::Project;
use crate::rules::audit;

pub fn run(settings: &Settings, name: &str) -> Result<()> {
    let found = settings.scope.discover(&settings.options.current_dir);
    let project = Project::new(Layout::new(&Disk, &settings.options));
    let files = audit::for_each_file(&project, &found.files, |review, reader| {
        let tests = review.checks.iter();
        let named = tests.filter(|it| it.test.names.join("::").contains(name));
        named
            .map(|it| checks::print(reader, it))
            .collect::<String>()
    });
    console::warn(&project.take_refusals());
    let text = files.concat();
    ensure!(!text.is_empty(), "found no test whose name holds {name:?}");
    console::print(
        &text
            .lines()
            .map(|it| escape::plain(it) + "\n")
            .collect::<String>(),
    )
}
