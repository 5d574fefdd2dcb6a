//! When a result is worked out again, and what the folder keeps.

use std::fs;

use super::*;
use crate::base::files::Disk;
use crate::base::memo::Recorded;

/// Runs once on `a` and `b` in `root`, of which `a` also looks for `extra`. Names what it read.
fn read_anew(root: &Path, settings: u8, also: fn()) -> Vec<String> {
    let mut read = Vec::new();
    let paths = ["a", "b"].map(|name| root.join(name));
    let text = |path: &PathBuf| {
        read.push(path.file_name().unwrap().to_str().unwrap().to_owned());
        if path.ends_with("a") {
            Recorded(&Disk).entry(&root.join("extra"), &Default::default());
            also();
        }
        Recorded(&Disk).read(path).unwrap()
    };
    let cache = Cache::in_folder(root.join("cache"));
    let (texts, _) = cache.each(settings, (&Disk, &Default::default()), &paths, |paths| {
        let mut text = text;
        paths.iter().map(|it| Record::of(|| text(it))).unzip()
    });
    assert_eq!(texts, paths.map(|path| fs::read(path).unwrap()));
    read
}

fn two_files() -> tempfile::TempDir {
    let root = tempfile::tempdir().unwrap();
    fs::write(root.path().join("a"), "1").unwrap();
    fs::write(root.path().join("b"), "2").unwrap();
    root
}

#[test]
fn only_what_rests_on_a_change_is_worked_out_again() {
    let folder = two_files();
    let root = folder.path();
    assert_eq!(read_anew(root, 0, || ()), ["a", "b"]);
    assert_eq!(read_anew(root, 0, || ()), [""; 0]);
    fs::write(root.join("b"), "3").unwrap();
    assert_eq!(read_anew(root, 0, || ()), ["b"]);
    fs::write(root.join("b"), "2").unwrap();
    assert_eq!(read_anew(root, 0, || ()), [""; 0]);
    fs::write(root.join("extra"), "").unwrap();
    assert_eq!(read_anew(root, 0, || ()), ["a"]);
    assert_eq!(read_anew(root, 1, || ()), ["a", "b"]);
}

#[test]
fn what_chance_decided_is_not_kept() {
    let root = two_files();
    read_anew(root.path(), 0, Record::note_chance);
    assert_eq!(read_anew(root.path(), 0, || ()), ["a"]);
}

#[test]
fn eviction_takes_the_least_recently_used_and_nothing_foreign() {
    let root = two_files();
    let folder = Folder(root.path().to_owned());
    (1..=3).for_each(|key| folder.write(key, &[0; 100]).unwrap());
    for file in Disk.list(root.path()) {
        let file = fs::File::options().append(true).open(file).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    assert_eq!(folder.read(1), Some(vec![0; 100]));
    folder.evict(u64::MAX, 2).unwrap();
    assert_eq!(Disk.list(root.path()).len(), 4);
    folder.evict(200, 2).unwrap();
    assert_eq!(
        [1, 2, 3].map(|key| folder.read(key).is_some()),
        [true, false, false]
    );
    assert_eq!(fs::read(root.path().join("a")).unwrap(), b"1");
}
