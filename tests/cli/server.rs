//! `mirror-audit server`, spoken to as an editor does.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::project::{IMPORT, Project, TESTS, honest, mirror};

const CODE: &str = "src/price.py";
const HELPER: &str = "tests/checks.py";
const RETYPED: &str = "from price import discount\r\n\r\nclass TestPrice:\r\n    def test_rule(self):\r\n        \
                       price, percent = 80, 25\r\n        \
                       '😀'; assert discount(price, percent) == round(price * (1 - percent / 100), 2)\r\n";

struct Editor<'p> {
    project: &'p Project,
    server: Child,
    heard: Receiver<Value>,
    version: i32,
}

fn read(output: &mut impl BufRead) -> Option<Value> {
    let header = output.lines().next()?.ok()?;
    let mut body = vec![
        0;
        header
            .strip_prefix("Content-Length: ")?
            .parse::<usize>()
            .ok()?
            + 2
    ];
    output.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}

impl<'p> Editor<'p> {
    fn start(project: &'p Project) -> Self {
        let mut command = project.binary("server --stdio --clientProcessId=1");
        let command = command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.current_dir(&project.home).spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, heard) = mpsc::channel();
        std::thread::spawn(move || {
            while let Some(message) = read(&mut output) {
                let _ = sender.send(message);
            }
        });
        let mut editor = Editor {
            project,
            server,
            heard,
            version: 0,
        };
        let abilities = editor.ask("initialize", json!({"capabilities": {}}));
        assert_eq!(
            abilities["result"]["capabilities"]["textDocumentSync"]["change"],
            1
        );
        editor.tell("initialized", json!({}));
        editor
    }

    fn uri(&self, path: &str) -> String {
        const ESCAPED: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC
            .remove(b'/')
            .remove(b':')
            .remove(b'.')
            .remove(b'_')
            .remove(b'-');
        let path = self
            .project
            .root
            .join(path)
            .to_str()
            .unwrap()
            .replace('\\', "/");
        format!(
            "file:///{}",
            utf8_percent_encode(path.trim_start_matches('/'), ESCAPED)
        )
    }

    fn send(&mut self, message: impl ToString) {
        let text = message.to_string();
        self.write(&format!("Content-Length: {}\r\n\r\n{text}", text.len()));
    }

    fn write(&mut self, text: &str) {
        let input = self.server.stdin.as_mut().unwrap();
        input.write_all(text.as_bytes()).unwrap();
    }

    fn tell(&mut self, method: &str, params: Value) {
        self.send(json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    fn next(&self) -> Value {
        self.heard.recv_timeout(Duration::from_secs(120)).unwrap()
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        loop {
            let message = self.next();
            if message["id"] == 1 {
                return message;
            }
        }
    }

    fn open(&mut self, path: &str, text: &str) {
        let document =
            json!({"uri": self.uri(path), "languageId": "", "version": self.version, "text": text});
        self.tell("textDocument/didOpen", json!({"textDocument": document}));
    }

    fn edit(&mut self, path: &str, text: &str) {
        self.version += 1;
        let document = json!({"uri": self.uri(path), "version": self.version});
        let params = json!({"textDocument": document, "contentChanges": [{"text": text}]});
        self.tell("textDocument/didChange", params);
    }

    /// `didSave` or `didClose`.
    fn did(&mut self, event: &str, path: &str) {
        let params = json!({"textDocument": {"uri": self.uri(path)}});
        self.tell(&format!("textDocument/{event}"), params);
    }

    /// The next that is published for this file.
    fn published(&self, path: &str) -> Value {
        loop {
            let mut message = self.next();
            if message["params"]["uri"] == self.uri(path) {
                return message["params"].take();
            }
        }
    }

    /// Each diagnostic as `line code`, with lines from 1.
    fn findings(&self, path: &str) -> Vec<String> {
        let short = |it: &Value| {
            let line = it["range"]["start"]["line"].as_u64().unwrap() + 1;
            format!("{line} {}", it["code"].as_str().unwrap_or("warning"))
        };
        let published = self.published(path);
        published["diagnostics"]
            .as_array()
            .unwrap()
            .iter()
            .map(short)
            .collect()
    }

    fn actions(&mut self, path: &str, line: u32) -> Value {
        let at = json!({"line": line, "character": 0});
        let params = json!({
            "textDocument": {"uri": self.uri(path)},
            "range": {"start": at, "end": at},
            "context": {"diagnostics": []},
        });
        self.ask("textDocument/codeAction", params)["result"].take()
    }
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        let _ = self.server.wait();
    }
}

#[test]
fn a_buffer_that_was_never_saved_is_audited_until_it_is_closed() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.open(TESTS, &(IMPORT.to_owned() + &mirror("test_half", 80)));
    assert_eq!(editor.findings(TESTS), ["5 existence-only"]);
    editor.edit(TESTS, &(IMPORT.to_owned() + &honest("test_half", 80)));
    assert_eq!(editor.findings(TESTS), [""; 0]);
    editor.edit(TESTS, RETYPED);
    assert_eq!(editor.findings(TESTS), ["6 retyped-formula"]);
    editor.did("didClose", TESTS);
    assert_eq!(editor.findings(TESTS), [""; 0]);
}

#[test]
fn a_finding_has_its_columns_its_implementation_its_explanation_and_a_waiver() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.open(TESTS, RETYPED);
    let found = editor.published(TESTS)["diagnostics"][0].take();
    let line: Vec<_> = RETYPED.lines().nth(5).unwrap().encode_utf16().collect();
    assert_eq!(found["range"]["end"]["character"], line.len());
    assert_eq!(found["severity"], 1);
    let related = &found["relatedInformation"][0]["location"];
    assert_eq!(related["uri"], editor.uri(CODE));
    assert_eq!(related["range"]["start"]["line"], 1);

    let at =
        json!({"textDocument": {"uri": editor.uri(TESTS)}, "position": found["range"]["start"]});
    let hover = editor.ask("textDocument/hover", at);
    let page = hover["result"]["contents"]["value"].as_str().unwrap();
    assert!(
        page.contains(&project.run("explain retyped-formula").stdout),
        "{page}"
    );

    assert_eq!(editor.actions(TESTS, 0), json!([]));
    let edit = editor.actions(TESTS, 5)[0]["edit"]["changes"][editor.uri(TESTS)][0].take();
    assert_eq!(edit["range"]["start"], json!({"line": 3, "character": 0}));
    assert_eq!(edit["newText"], "    # mirror-audit: allow \r\n");
    let waived = |reason| {
        RETYPED.replace(
            "    def",
            &format!("    # mirror-audit: allow {reason}\r\n    def"),
        )
    };
    editor.edit(TESTS, &waived(""));
    assert_eq!(editor.findings(TESTS), ["7 retyped-formula", "4 warning"]);
    editor.edit(TESTS, &waived("the law gives this formula"));
    assert_eq!(editor.findings(TESTS), [""; 0]);
}

#[test]
fn a_smoke_test_is_a_warning_and_its_waiver_is_in_its_own_language() {
    let project = Project::new();
    project.write("package.json", "{}");
    project.write(
        "src/cart.ts",
        "export function total(n: number) { return n * 2; }\n",
    );
    let mut editor = Editor::start(&project);
    let test = "import { total } from './cart';\ntest('runs', () => {\n  total(1);\n});\n";
    editor.open("src/cart.test.ts", test);
    let found = editor.published("src/cart.test.ts")["diagnostics"][0].take();
    assert_eq!(
        (&found["code"], &found["severity"]),
        (&json!("no-check"), &json!(2))
    );
    let changes = &editor.actions("src/cart.test.ts", 1)[0]["edit"]["changes"];
    assert_eq!(
        changes[editor.uri("src/cart.test.ts")][0]["newText"],
        "// mirror-audit: allow \n"
    );
}

#[test]
fn an_edit_of_a_helper_or_the_implementation_refreshes_the_tests_that_rest_on_it() {
    let project = Project::new();
    let helper = |check| format!("def verify(result):\n    assert result {check}\n");
    project.write(HELPER, helper("== 40"));
    let test = "from checks import verify\ndef test_half():\n    verify(discount(80, 50))\n";
    let mut editor = Editor::start(&project);
    editor.open(TESTS, &(IMPORT.to_owned() + test));
    assert_eq!(editor.findings(TESTS), [""; 0]);
    editor.open(HELPER, &helper("is not None"));
    assert_eq!(editor.findings(TESTS), ["4 existence-only"]);
    editor.did("didClose", HELPER);
    assert_eq!(editor.findings(TESTS), [""; 0]);

    editor.edit(TESTS, RETYPED);
    assert_eq!(editor.findings(TESTS), ["6 retyped-formula"]);
    editor.open(CODE, &project.read(CODE));
    editor.edit(
        CODE,
        "def discount(price, percent):\n    return PRICES[price][percent]\n",
    );
    assert_eq!(editor.findings(TESTS), [""; 0]);
}

#[test]
fn changes_on_disk_and_in_the_configuration_are_seen() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.open(TESTS, RETYPED);
    assert_eq!(editor.findings(TESTS), ["6 retyped-formula"]);
    let code = project.read(CODE);
    for (path, text, expected) in [
        (
            CODE,
            "def discount(*all):\n    return PRICES[all]\n",
            &[][..],
        ),
        (CODE, &code, &["6 retyped-formula"]),
        ("mirror-audit.toml", "min-flag = 1", &["1 warning"]),
        ("mirror-audit.toml", "exclude = ['tests']", &[]),
    ] {
        project.write(path, text);
        let changes = json!({"changes": [{"uri": editor.uri(path), "type": 2}]});
        editor.tell("workspace/didChangeWatchedFiles", changes);
        assert_eq!(editor.findings(TESTS), expected, "{text}");
    }
}

#[test]
fn half_typed_code_moves_findings_and_changes_none_until_it_is_saved() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    let above = |typed: &str| format!("{IMPORT}{typed}{}", mirror("test_old", 60));
    editor.open(TESTS, &above(""));
    assert_eq!(editor.findings(TESTS), ["5 existence-only"]);
    let typing = "PRICES = [\n    (80, \"\"\"half\n\"\"\"),\n]\n";
    for end in 1..=typing.len() {
        editor.edit(TESTS, &above(&typing[..end]));
        let line = 5 + typing[..end].matches('\n').count();
        assert_eq!(
            editor.findings(TESTS),
            [format!("{line} existence-only")],
            "{end}"
        );
    }
    editor.edit(TESTS, &above("").replace("is not None", "== = 1"));
    assert_eq!(editor.findings(TESTS), ["5 existence-only"]);
    editor.did("didSave", TESTS);
    assert_eq!(editor.findings(TESTS), ["4 warning"]);
}

#[test]
fn whatever_is_published_in_a_burst_of_edits_fits_its_version() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    let text = |blanks| IMPORT.to_owned() + &"\n".repeat(blanks) + &mirror("test_old", 60);
    editor.open(TESTS, &text(0));
    (1..=200).for_each(|blanks| editor.edit(TESTS, &text(blanks)));
    let mut version = 0;
    while version < 200 {
        let published = editor.published(TESTS);
        version = published["version"].as_u64().unwrap();
        assert_eq!(
            published["diagnostics"][0]["range"]["start"]["line"],
            version + 4
        );
    }
}

#[test]
fn a_wrong_message_gets_an_error_and_the_session_ends_as_the_protocol_says() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.tell("textDocument/didOpen", json!({"textDocument": 1}));
    assert_eq!(
        editor.ask("textDocument/rename", json!({}))["error"]["code"],
        -32601
    );
    assert_eq!(
        editor.ask("textDocument/hover", json!({}))["error"]["code"],
        -32602
    );
    assert_eq!(
        editor.ask("shutdown", Value::Null),
        json!({"jsonrpc": "2.0", "id": 1, "result": null})
    );
    assert_eq!(
        editor.ask("textDocument/hover", json!({}))["error"]["code"],
        -32600
    );
    editor.tell("exit", Value::Null);
    assert_eq!(editor.server.wait().unwrap().code(), Some(0));

    let mut abrupt = Editor::start(&project);
    abrupt.tell("exit", Value::Null);
    assert_eq!(abrupt.server.wait().unwrap().code(), Some(1));
}

#[test]
fn the_session_outlives_any_message_that_cannot_be_read() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    for framed in [
        "Content-Length: 5\r\n\r\n{oops",
        "Content-Length: 99999999999999\r\n\r\n{}",
        "Content-Length: many\r\n\r\n{}",
        "Content-Length: 1\r\n\r\n{\"a\": 1}",
    ] {
        editor.write(framed);
        assert_eq!(editor.next()["error"]["code"], -32700, "{framed}");
    }
    editor.send(json!({"id": null, "error": {"code": -32700, "message": "no"}}));
    let text = format!("{IMPORT}# HALF \\ud83d{}", mirror("test_old", 60));
    let document = json!({"uri": editor.uri(TESTS), "languageId": "", "version": 0, "text": text});
    let opening = json!({"method": "textDocument/didOpen", "params": {"textDocument": document}});
    editor.send(
        opening
            .to_string()
            .replace("HALF", r"\ud83d \uDE00 \ud83d\ude00"),
    );
    assert_eq!(editor.findings(TESTS), ["5 existence-only"]);
}

#[test]
fn exit_before_initialize_is_status_1() {
    let exit = "Content-Length: 17\r\n\r\n{\"method\":\"exit\"}";
    assert_eq!(Project::new().run_in(".", "server", exit).code, 1);
}

#[test]
fn a_file_is_served_under_every_spelling_of_its_uri_until_the_last_is_closed() {
    let (project, path) = (Project::new(), "tests/[id]/test_é.py");
    let mut editor = Editor::start(&project);
    let bare = editor.uri(path).replace("%5B", "[").replace("%5D", "]");
    let text = IMPORT.to_owned() + &mirror("test_old", 60);
    for uri in [bare.replace("%C3%A9", "é"), bare.replace("///", "/")] {
        let document = json!({"uri": uri, "languageId": "", "version": 0, "text": text});
        editor.tell("textDocument/didOpen", json!({"textDocument": document}));
        let mut published = std::iter::repeat_with(|| editor.next()["params"].take());
        let own = published.find(|it| it["uri"] == uri).unwrap();
        assert_eq!(own["diagnostics"][0]["code"], "existence-only");
    }
    editor.open(path, &text);
    assert_eq!(editor.findings(path), ["5 existence-only"]);
    let other = json!({"textDocument": {"uri": bare.replace("///", "/")}});
    editor.tell("textDocument/didClose", other);
    editor.edit(path, &format!("\n{text}"));
    assert_eq!(editor.findings(path), ["6 existence-only"]);
}

#[test]
fn a_file_that_was_left_out_or_failed_is_audited_once_the_cause_is_gone() {
    let project = Project::new();
    project.write(
        "pytest.ini",
        format!("[pytest]\naddopts = --ignore={TESTS}\n"),
    );
    project.write("own.scm", "(");
    let mut editor = Editor::start(&project);
    editor.open(TESTS, RETYPED);
    assert_eq!(editor.findings(TESTS), [""; 0]);
    for (path, text, expected) in [
        ("pytest.ini", "", "6 retyped-formula"),
        ("mirror-audit.toml", "queries = ['own.scm']", "1 warning"),
        ("own.scm", "", "6 retyped-formula"),
    ] {
        project.write(path, text);
        let changes = json!({"changes": [{"uri": editor.uri(path), "type": 2}]});
        editor.tell("workspace/didChangeWatchedFiles", changes);
        assert_eq!(editor.findings(TESTS), [expected], "{path}");
    }
}
