//! Files as people save them.

use crate::project::{Go, INTACT, Java, LANGUAGES, Project, Python, Rust, TypeScript};

fn utf16(text: &str, bytes_of: fn(u16) -> [u8; 2]) -> Vec<u8> {
    let units = [0xfeff].into_iter().chain(text.encode_utf16());
    units.flat_map(bytes_of).collect()
}

#[test]
fn marks_encodings_and_line_endings_change_nothing() {
    let ways: [fn(&str) -> Vec<u8>; 6] = [
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| text.replace('\n', " \n").into(),
        |text| utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes),
        |text| utf16(text, u16::to_be_bytes),
    ];
    let clean = Project::from_fixtures("example", |bytes| bytes).audit();
    assert_eq!(clean.tests.len(), LANGUAGES.len() * (8 + 5));
    for (index, save) in ways.iter().enumerate() {
        let edit = |bytes: Vec<u8>| save(str::from_utf8(&bytes).unwrap());
        let saved = Project::from_fixtures("example", edit).audit();
        assert_eq!(saved, clean, "way {index}");
    }
}

#[test]
fn a_stray_byte_in_a_comment_or_string_costs_nothing() {
    let project = Project::new();
    for (language, comment) in [
        (Python, "# caf?"),
        (TypeScript, "// caf?"),
        (Rust, "// caf?"),
        (Go, "// caf?"),
        (Java, "// caf?"),
    ] {
        let text = language.file(comment, "\"caf?\";");
        let latin1 = text
            .bytes()
            .map(|byte| if byte == b'?' { 0xe9 } else { byte });
        project.write(language.path("a"), latin1.collect::<Vec<_>>());
    }
    let report = project.audit();
    assert_eq!(report.warnings, []);
    for language in LANGUAGES {
        assert_eq!(report.verdicts(&language.path("a")), INTACT);
    }
}

#[test]
fn columns_count_characters_and_names_stay_as_written() {
    let project = Project::new();
    for (language, line) in [(Python, 3), (TypeScript, 3), (Rust, 4), (Go, 3), (Java, 4)] {
        let body = format!("\"é😀\"; {}", language.equal("f(3)", "f(3)"));
        let test = language.test("test_größe_値", &body).replace("    ", "\t");
        let path = language.path("größe der Ware");
        project.write(&path, language.holding(&test));
        let report = project.audit();
        assert_eq!(report.verdicts(&path), ["test_größe_値 mirror"]);
        let flags = report.tests_in(&path).next().unwrap()["flags"].as_array();
        let flag = (flags.unwrap().iter()).find(|flag| flag["reason"] == "self-comparison");
        let flag = flag.unwrap();
        // Go's check is the call that reports.
        let column = if matches!(language, Go) { 26 } else { 8 };
        assert_eq!(
            (&flag["line"], &flag["column"]),
            (&line.into(), &column.into())
        );
    }
}
