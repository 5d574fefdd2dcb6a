//! Which bugs are planned, and which never are. A dry run needs no toolchain.

use super::prove;
use crate::project::{Project, Run};

fn python(code: &str) -> Project {
    let project = Project::new();
    project.write("src/price.py", code);
    project.write(
        "tests/test_price.py",
        "import price\n\ndef test_loads():\n    assert price.f(1) == 2\n",
    );
    project
}

fn plan(project: &Project, arguments: &str) -> Run {
    prove(project, &format!("--dry-run --format json {arguments}"))
}

/// Each bug but the emptying, as "kind: before => after".
fn edits(code: &str) -> Vec<String> {
    let run = plan(&python(code), "");
    let [kinds, before, after] = ["bug", "before", "after"].map(|it| run.each("bugs", it));
    let others = (0..kinds.len()).filter(|&at| kinds[at] != "emptied");
    let mut edits: Vec<_> = others
        .map(|at| format!("{}: {} => {}", kinds[at], before[at], after[at]))
        .collect();
    edits.sort();
    edits
}

#[test]
fn plans_each_kind_once() {
    let code = "\
def f(order, store, rush):
    if order.kilos > 30000:
        raise ValueError(f'{order.kilos - 30000} too many')
    store.save(order)
    store.mark()
    return order.code.strip()

def g(given, usual):
    return given or usual
";
    let expected = [
        "boundary: order.kilos > 30000 => order.kilos > 20000",
        "lost-effect: store.mark() => pass",
        "lost-guard: order.kilos > 30000 => (order.kilos > 30000) and False",
        "swapped: given or usual => usual or given",
        "wrong-part: order => None",
    ];
    assert_eq!(edits(code), expected);
}

#[test]
fn leaves_logging_caches_and_clamps_alone() {
    let code = "\
def f(self, n, items):
    logger.info('%d', n * 2)
    waited = n - 3
    if n > 7:
        logger.debug(waited)
    time.sleep(n / 10)
    if n in self._cache:
        return self._cache[n]
    if len(items) == 0:
        return []
    return n if n < MOST else MOST
";
    let expected = [
        "swapped: n < MOST => not (n < MOST)",
        "wrong-part: return n if n < MOST else MOST => return n if n < MOST else None",
    ];
    assert_eq!(edits(code), expected);
}

#[test]
fn empties_a_body_that_opens_with_an_import_and_spares_a_fast_path() {
    let code = "def f(text):\n    'Decodes.'\n    from a import b\n    if '%' not in text:\n        return text\n    return b(text)\n";
    let run = plan(&python(code), "");
    assert_eq!(
        run.each("bugs", "bug"),
        ["emptied", "swapped", "wrong-part"]
    );
    assert!(run.each("bugs", "before")[0].starts_with("from a import b\n"));
}

#[test]
fn never_changes_what_is_deleted_or_whether_it_is() {
    let code = "\
import shutil

def is_ours(folder):
    return folder.depth > 2

def f(folder, force):
    if not is_ours(folder):
        raise ValueError(folder)
    if force:
        shutil.rmtree(folder.name.strip())
";
    let run = plan(&python(code), "");
    assert_eq!(
        (run.each("bugs", "function"), run.each("bugs", "bug")),
        (vec!["f".to_owned()], vec!["emptied".to_owned()])
    );
}

#[test]
fn every_bug_is_a_piece_of_its_line_and_the_shards_make_up_the_plan() {
    for name in [
        "python/hostel-bill",
        "typescript/courier-quote",
        "rust/brew-batch",
        "go/solar-meter",
        "java/payroll-slip",
    ] {
        let project = Project::from_fixture(&format!("observed/{name}"));
        let bugs = |arguments| {
            plan(&project, arguments).json()["bugs"]
                .as_array()
                .unwrap()
                .clone()
        };
        let all = bugs("");
        assert!(all.len() > 15, "{name}");
        for bug in &all {
            let (text, line) = (
                project.read(bug["path"].as_str().unwrap()),
                bug["line"].as_u64().unwrap() as usize,
            );
            let rest: String = text.split_inclusive('\n').skip(line - 1).collect();
            assert!(
                rest.find(bug["before"].as_str().unwrap())
                    .is_some_and(|at| Some(at) < rest.find('\n')),
                "{bug}"
            );
        }
        let shares = [bugs("--shard 1/2"), bugs("--shard 2/2")].concat();
        assert!(
            shares.len() == all.len() && all.iter().all(|it| shares.contains(it)),
            "{name}"
        );
    }
}

#[test]
fn since_takes_the_changed_functions_and_their_changed_lines() {
    let project = python(
        "def f(n):\n    return n * 2\n\ndef g(a, b):\n    first = a - 5\n    last = b - 7\n    return first, last\n",
    );
    project.git("init");
    project.commit();
    project.replace("src/price.py", "a - 5", "a - 6");
    assert_eq!(
        plan(&project, "--since HEAD").each("bugs", "after"),
        ["return None", "a + 6"]
    );
}

/// The kinds of bug that are planned in the body of `f`, but for those that are always there.
fn subtle_kinds(body: &str) -> Vec<String> {
    let mut kinds = plan(&python(&format!("def f(n, s):\n{body}\n")), "").each("bugs", "bug");
    kinds.retain(|it| it == "boundary" || it == "lost-guard");
    kinds
}

#[test]
fn spares_the_limits_and_guards_that_decide_nothing() {
    let bodies = [
        "    return len(s) > 2 and s[2] != n",
        "    if n > 0:\n        s.total += n",
        "    if len(s) > 1:\n        s.shuffle()",
        "    return n & BOLD > 0",
        "    if s == '':\n        return []\n    return s.split()",
        "    if sys.platform == 'win32':\n        return 3\n    return n",
        "    if s is None:\n        return n\n    return n * s",
        "    if not isinstance(s, str):\n        raise TypeError(s)\n    return s.split()",
        "    if n == 3:\n        raise KeyError(n)\n    raise LookupError(s)",
        "    # A fast path.\n    if n == 1:\n        return s.first\n    return s.pick(n)",
        "    if n == 1:\n        return first_of(s)\n    return s.pick(n)",
        "    if not s:\n        return False\n    return s in CODES",
        "    if s is None:\n        raise ValueError(n)\n    return s.year",
        "    if len(s) < n.max_length:\n        return s\n    return s[:n]",
        "    if n and s != '':\n        n.add(s)",
        "    hours = n // 60\n    return s.wide if hours > 99 else s.narrow",
    ];
    let spoilt = bodies.iter().filter(|it| !subtle_kinds(it).is_empty());
    assert_eq!(Vec::from_iter(spoilt), Vec::<&&str>::new());
}

#[test]
fn keeps_the_limits_that_refuse_divide_or_close_a_range() {
    let bodies = [
        "    if n <= 0:\n        raise ValueError(n)\n    return n",
        "    return s / n if n > 0 else 7",
        "    return n >= 2 and n < 9",
        "    total = n * s\n    return 0 if total >= 300 else 5",
        "    if n >= 60:\n        n -= 60\n    return n",
    ];
    let has_boundary = bodies.map(|it| subtle_kinds(it).contains(&"boundary".to_owned()));
    assert_eq!(has_boundary, [true; 5]);
}

#[test]
fn leaves_what_only_words_a_message_alone() {
    let code = "\
class PriceError(Exception):
    def __str__(self):
        return self.code.strip()

def list_of_features(n):
    return [n * 2]

def read_error_code(n):
    return n

def announce(n):
    logger.info(n)

def f(n):
    announce(n)
    logger.info('starting with %s', list_of_features(n))
    return read_error_code(n)
";
    assert_eq!(
        plan(&python(code), "").each("bugs", "function"),
        ["read_error_code", "f"]
    );
}

#[test]
fn loses_a_step_a_callback_a_field_or_an_alternative() {
    let cases = [
        (
            "def f(n):\n    n = scaled(n)\n    return n\n",
            "lost-effect: n = scaled(n) => pass",
        ),
        (
            "def f(n):\n    return lambda: n.save()\n",
            "lost-effect: n.save() => None",
        ),
        (
            "class Cart:\n    def __init__(self, owner):\n        self.buyer = owner\n",
            "wrong-part: owner => None",
        ),
        (
            "def f(n):\n    return n == 3 or n == 7\n",
            "lost-guard: n == 3 or n == 7 => n == 3 or ((n == 7) and False)",
        ),
    ];
    for (code, edit) in cases {
        assert_eq!(edits(code), [edit]);
    }
}

#[test]
fn a_filter_lets_everything_through() {
    for code in [
        "n if n in KNOWN else None",
        "[it for it in n.all if n in KNOWN]",
    ] {
        let edits = edits(&format!("def f(n):\n    return {code}\n"));
        assert_eq!(edits[0], "lost-guard: n in KNOWN => (n in KNOWN) or True");
    }
}

#[test]
fn a_helper_gets_subtle_bugs_only_when_it_has_changed() {
    let project = python("def f(n):\n    return g(n)\n\ndef g(n):\n    return n >= 20\n");
    project.git("init");
    project.commit();
    project.replace("src/price.py", "20", "30");
    let has_boundary = |arguments| {
        plan(&project, arguments)
            .each("bugs", "bug")
            .contains(&"boundary".to_owned())
    };
    assert_eq!(["", "--since HEAD"].map(has_boundary), [false, true]);
}

#[test]
fn empties_a_go_function_whose_results_have_names() {
    let project = Project::empty();
    project.write("go.mod", "module shop\n");
    project.write("shop.go", "package shop\n\nfunc Split(code string) (name string, tags Tags) {\n\tif code == \"\" {\n\t\treturn\n\t}\n\tname = code\n\treturn\n}\n");
    project.write(
        "shop_test.go",
        "package shop\n\nimport \"testing\"\n\nfunc TestSplit(t *testing.T) {\n\tSplit(\"a\")\n}\n",
    );
    assert_eq!(
        plan(&project, "").each("bugs", "after"),
        ["{ return \"\", *new(Tags);", "!(code == \"\")"]
    );
}

#[test]
fn a_java_constructor_still_sets_its_final_fields() {
    let project = Project::from_fixture("observed/java/payroll-slip");
    let run = plan(&project, "--impl src/main/java/payroll/Employee.java");
    let bugs = std::iter::zip(run.each("bugs", "function"), run.each("bugs", "bug"));
    let own = bugs.filter(|it| it.0 == "Employee.<init>").map(|it| it.1);
    assert_eq!(Vec::from_iter(own), ["wrong-part"]);
}

#[test]
fn a_bug_stays_inside_the_braces_of_a_template_or_of_jsx() {
    let project = Project::empty();
    project.write("due.jsx", "export const due = (a, b) => `owes ${a - b}`;\nexport const Due = (a, b) => <b>{a / b}</b>;\n");
    project.write(
        "due.test.js",
        "import { due } from './due';\ntest('due', () => { expect(due(3, 1)).toBe('owes 2'); });\n",
    );
    let mut edits = plan(&project, "").each("bugs", "after");
    edits.retain(|it| it != "undefined");
    assert_eq!(edits, ["a + b", "a * b"]);
}

#[test]
fn leaves_no_go_variable_unused_though_a_comment_or_another_block_has_its_name() {
    let project = Project::empty();
    project.write("go.mod", "module shop\n");
    project.write("shop.go", "package shop\n\nfunc Fee(far bool) int {\n\tif far {\n\t\t// The fee by air.\n\t\tfee := air()\n\t\treturn fee\n\t}\n\tfee := road()\n\tbook(fee)\n\treturn fee\n}\n");
    project.write(
        "shop_test.go",
        "package shop\n\nimport \"testing\"\n\nfunc TestFee(t *testing.T) {\n\tFee(true)\n}\n",
    );
    let run = plan(&project, "").json();
    let mut bugs = run["bugs"].as_array().unwrap().iter();
    let wrong = bugs.find(|it| it["bug"] == "wrong-part").unwrap();
    assert_eq!(wrong["line"], 11);
}
