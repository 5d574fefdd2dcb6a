//! The suites that the tests of every format share.

use serde_json::Value;

use crate::project::{Project, TESTS, honest, mirror};

/// One of everything: four scored tests, of which the first is a mirror.
pub fn mixed() -> Project {
    let project = Project::new();
    project.append(
        "src/price.py",
        "\n\ndef net(price):\n    return price * 0.9\n",
    );
    project.write(
        TESTS,
        "\
import pytest
from price import discount, net

def test_net():
    assert net(8) == 8 * 0.9

def test_happy():
    assert discount(80, 50) == 40

def test_dead():
    discount(10, 50) == 5
    assert discount(30, 50) == 15

# mirror-audit: allow smoke test
def test_smoke():
    discount(20, 50)

# mirror-audit: allow no longer needed
def test_repaired():
    assert discount(60, 50) == 30

@pytest.mark.skip
def test_later():
    assert discount(90, 50) == 45
",
    );
    project.write("tests/test_stray.py", "# mirror-audit: allow nothing\n");
    project
}

/// So many mirrors among so many tests, in files of a thousand.
pub fn sized(mirrors: u32, tests: u32) -> Project {
    let project = Project::new();
    let test = |at| match at < mirrors {
        true => mirror(&format!("test_weak_{at}"), 2 * at),
        false => honest(&format!("test_half_{at}"), 2 * at),
    };
    let tests: Vec<_> = (0..tests).map(test).collect();
    for (index, file) in tests.chunks(1000).enumerate() {
        project.write_tests(&format!("tests/test_{index}.py"), file);
    }
    project
}

/// The mildest finding there is: a real test with an advisory.
pub fn advised() -> String {
    honest("test_dead", 30) + "    discount(10, 50) == 5\n"
}

/// One field of each row.
pub fn column(rows: &Value, pointer: &str) -> Value {
    let rows = rows.as_array().unwrap().iter();
    rows.map(|row| row.pointer(pointer).cloned()).collect()
}
