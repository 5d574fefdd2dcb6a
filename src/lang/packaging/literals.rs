//! Reads settings that are code, as far as they are written out. What is not is `null`.

use std::cell::Cell;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use crate::base::files::normalise;
use crate::base::limits;
use crate::base::source::Source;
use crate::lang::ir::{Call, DEFAULT_EXPORT, Expr, Kind, Module, Operator, Space};
use crate::lang::layout::{Layout, with_deep_stack};
use crate::lang::{self, lower};

/// The key that marks a table with further entries that could not be read.
pub const OPEN: &str = "...";
/// The key of the text of a regular expression.
pub const PATTERN: &str = "/pattern/";

const ADDERS: [&str; 4] = ["push", "unshift", "append", "extend"];
const DEPTH: usize = 48;
/// Expressions and characters for one reader.
const WORK: usize = 200_000;
/// The work that reading another file counts as.
const IMPORT_WORK: usize = 10_000;

/// `text` as code in the language of `path`.
pub fn module(path: &Path, text: String) -> Option<Module> {
    let language = lang::of_path(path).filter(|_| text.len() <= limits::FILE_BYTES)?;
    let source = Source::new(path.to_owned(), String::new(), text);
    with_deep_stack(|| lower::lower(language, source).ok())
}

pub struct Literals<'l> {
    layout: &'l Layout<'l>,
    work: Cell<usize>,
    depth: Cell<usize>,
}

impl<'l> Literals<'l> {
    pub fn new(layout: &'l Layout<'l>) -> Self {
        Literals {
            layout,
            work: Cell::new(WORK),
            depth: Cell::new(0),
        }
    }

    /// What a file of data holds, or a file of code exports.
    pub fn file(&self, path: &Path) -> Value {
        if lang::of_path(path).is_none() {
            return self.layout.manifest(path).cloned().unwrap_or_default();
        }
        let module = self.layout.text(path).and_then(|text| module(path, text));
        let Some(module) = module.filter(|module| module.errors.is_empty()) else {
            return Value::Null;
        };
        if (module.root.definition(Space::Values, DEFAULT_EXPORT)).is_some() {
            return self.name(&module, DEFAULT_EXPORT);
        }
        // The entries of a CommonJS export are lowered as definitions.
        let spread = module.root.globs().map(|glob| self.value(&module, glob));
        let mut table = spread.fold(Map::new(), spread_into);
        for bind in module.root.binds() {
            match (&bind.target.kind, bind.value.as_ref().map(|it| &it.kind)) {
                (_, Some(Kind::Import(_))) => {}
                (Kind::Name(name), _) => {
                    drop(table.insert(name.to_string(), self.name(&module, name)))
                }
                _ => {}
            }
        }
        table.into()
    }

    /// The value of a name at the top of a module.
    pub fn name(&self, module: &Module, name: &str) -> Value {
        let path = module.source.path.as_path();
        let bind = module.root.definition(Space::Values, name);
        match (
            name,
            bind.and_then(|bind| Some((&bind.target.kind, bind.value.as_ref()?))),
        ) {
            ("__file__" | "__filename", _) => text(path),
            ("__dirname", _) => path.parent().map(text).unwrap_or_default(),
            _ if module.root.is_rebound(name) => Value::Null,
            (_, Some((Kind::Name(_), value))) => {
                self.edited(module, name, self.value(module, value))
            }
            (_, Some((Kind::Record(_), value))) => self.value(module, value)[name].clone(),
            _ => Value::Null,
        }
    }

    /// A value after statements such as `config.roots = [...]` and `config.testMatch.push(...)`.
    /// One that may not run leaves its part in doubt.
    fn edited(&self, module: &Module, name: &str, mut whole: Value) -> Value {
        let is_mutable = whole.is_object() || whole.is_array();
        for statement in module.root.statements.iter().take_while(|_| is_mutable) {
            if !self.spend(1) {
                return merged(whole, Value::Null);
            }
            statement.walk(&mut |part| {
                let (target, added) = match &part.kind {
                    Kind::Bind(bind) if !matches!(bind.target.kind, Kind::Name(_)) => {
                        (&bind.target, None)
                    }
                    Kind::Call(call)
                        if let Kind::Member(method) = &call.callee.kind
                            && ADDERS.contains(&&*method.1) =>
                    {
                        (&method.0, Some(&call.arguments))
                    }
                    _ => return true,
                };
                let is_certain =
                    statement.span.start == part.span.start && !module.is_indented(part.span);
                let value = |it| {
                    if is_certain {
                        self.value(module, it)
                    } else {
                        Value::Null
                    }
                };
                if target.root_name() == Some(name) {
                    match (part_of(&mut whole, target), added, &part.kind) {
                        (Some(Value::Array(items)), Some(added), _) => {
                            for each in added {
                                match value(&each.value) {
                                    Value::Array(more) => items.extend(more),
                                    one => items.push(one),
                                }
                            }
                        }
                        (Some(slot), None, Kind::Bind(bind)) => {
                            *slot = bind.value.as_ref().map(value).unwrap_or_default()
                        }
                        _ => whole = merged(whole.take(), Value::Null),
                    }
                }
                true
            });
        }
        whole
    }

    /// The value of an expression whose names are those at the top of `module`.
    pub fn value(&self, module: &Module, expr: &Expr) -> Value {
        if self.depth.get() >= DEPTH || !self.spend(1) {
            return Value::Null;
        }
        self.depth.update(|depth| depth + 1);
        let value = self.evaluate(module, expr).unwrap_or_default();
        self.depth.update(|depth| depth - 1);
        value
    }

    fn spend(&self, work: usize) -> bool {
        self.work.update(|left| left.saturating_sub(work));
        self.work.get() > 0
    }

    fn evaluate(&self, module: &Module, expr: &Expr) -> Option<Value> {
        let value = |expr| self.value(module, expr);
        let texts = |parts: &[Expr]| -> Option<Vec<String>> {
            let text = |part| Some(self.value(module, part).as_str()?.to_owned());
            parts.iter().map(text).collect()
        };
        Some(match &expr.kind {
            Kind::Bool(truth) => json!(truth),
            Kind::Text(text) => self.spend(text.len()).then(|| json!(text.as_str()))?,
            Kind::Name(name) => self.name(module, name),
            Kind::Await(inner) | Kind::Return(inner) => value(inner),
            Kind::Function(function) => value(&function.body),
            Kind::Block(block) => {
                let (last, earlier) = block.statements.split_last()?;
                let returns = |it: &Expr| it.any(|part| matches!(part.kind, Kind::Return(_)));
                (!earlier.iter().any(returns)).then(|| value(last))?
            }
            Kind::List(items) => (items.iter())
                .flat_map(|item| match &item.kind {
                    Kind::Spread(inner) => match value(inner) {
                        Value::Array(items) => items,
                        _ => vec![Value::Null],
                    },
                    _ => vec![value(item)],
                })
                .collect(),
            Kind::Record(record) => {
                let mut table = Map::new();
                for (key, entry) in &record.entries {
                    match key.as_ref().map(value) {
                        Some(Value::String(key)) => drop(table.insert(key, value(entry))),
                        Some(_) => table = spread_into(table, Value::Null),
                        None => table = spread_into(table, value(entry)),
                    }
                }
                table.into()
            }
            Kind::Member(member) => self.member(module, &member.0, &member.1)?,
            Kind::Index(parts) => match (&parts[0].kind, &parts[1].kind) {
                (Kind::Member(member), Kind::Number(up)) if member.1 == "parents" => {
                    let path = PathBuf::from(value(&member.0).as_str()?);
                    text(path.parent()?.ancestors().nth(*up as usize)?)
                }
                _ => return None,
            },
            Kind::Op(Operator::Cast, parts) => value(parts.first()?),
            Kind::Op(Operator::Add | Operator::Format, parts) => json!(texts(parts)?.concat()),
            Kind::Op(Operator::Divide, parts) => text(&texts(parts)?.iter().collect::<PathBuf>()),
            Kind::Op(Operator::Combine, parts) => {
                let spelling = texts(parts)?.concat();
                json!({ PATTERN: spelling.strip_prefix('/')?.rsplit_once('/')?.0 })
            }
            Kind::Call(call) => self.call(module, call)?,
            Kind::Import(specifier) if specifier.starts_with('.') && self.spend(IMPORT_WORK) => {
                let spelt = normalise(&module.source.path.with_file_name(specifier.as_str()));
                let found =
                    lang::of(module.language).resolve_in_settings(self.layout, module, specifier);
                self.file(&found.unwrap_or(spelt))
            }
            _ => return None,
        })
    }

    fn member(&self, module: &Module, owner: &Expr, name: &str) -> Option<Value> {
        let path = &module.source.path;
        let is_about_file = module.source.slice(owner.span) == "import.meta";
        Some(match (self.value(module, owner), name) {
            (_, "url" | "filename") if is_about_file => text(path),
            (_, "dirname") if is_about_file => text(path.parent()?),
            (Value::String(path), "parent") => text(Path::new(&path).parent()?),
            (path @ Value::String(_), "pathname") | (path, DEFAULT_EXPORT) => path,
            // Vitest's own list names only folders that no search enters.
            (_, "exclude") if owner.last_name() == Some("configDefaults") => json!([]),
            (table, _) => table.get(name)?.clone(),
        })
    }

    fn call(&self, module: &Module, call: &Call) -> Option<Value> {
        let folder = module.source.path.parent()?;
        let arguments = call
            .arguments
            .iter()
            .map(|it| self.value(module, &it.value));
        let mut values: Vec<_> = arguments.collect();
        // A method of a path.
        if let Kind::Member(member) = &call.callee.kind
            && let path @ Value::String(_) = self.value(module, &member.0)
        {
            values.insert(0, path);
        }
        let paths = || values.iter().map(Value::as_str).collect::<Option<Vec<_>>>();
        Some(match call.callee.last_name().unwrap_or_default() {
            "cwd" | "getcwd" => text(folder),
            "resolve" | "abspath" | "realpath" | "absolute" => {
                let inside: PathBuf = paths()?.iter().collect();
                text(&normalise(&folder.join(inside)))
            }
            "join" | "joinpath" | "Path" | "str" | "fspath" | "normpath" | "as_posix"
            | "fileURLToPath" => json!(paths()?.join("/")),
            "dirname" => text(normalise(&folder.join(paths()?.first()?)).parent()?),
            "URL" => text(&normalise(&folder.join(paths()?.first()?))),
            "defineConfig" | "defineProject" | "defineWorkspace" => values.into_iter().next()?,
            "mergeConfig" => values.into_iter().take(2).reduce(merged)?,
            // A framework's wrapper keeps what it is given, and adds who knows what.
            _ => match values.into_iter().find(Value::is_object)? {
                Value::Object(table) => spread_into(table, Value::Null).into(),
                _ => return None,
            },
        })
    }
}

/// What `config.a.b` names in the value of `config`.
fn part_of<'v>(whole: &'v mut Value, target: &Expr) -> Option<&'v mut Value> {
    match &target.kind {
        Kind::Name(_) => Some(whole),
        Kind::Member(member) => {
            let table = part_of(whole, &member.0)?.as_object_mut()?;
            Some(table.entry(member.1.as_str()).or_insert(Value::Null))
        }
        _ => None,
    }
}

fn text(path: &Path) -> Value {
    json!(path.to_str())
}

fn spread_into(mut table: Map<String, Value>, more: Value) -> Map<String, Value> {
    match more {
        Value::Object(more) => table.extend(more),
        _ => drop(table.insert(OPEN.to_owned(), Value::Null)),
    }
    table
}

/// As Vite merges settings: tables at every depth, and lists end to end.
pub fn merged(base: Value, more: Value) -> Value {
    match (base, more) {
        (Value::Object(mut table), Value::Object(more)) => {
            for (key, value) in more {
                let value = match table.get_mut(&key) {
                    Some(earlier) => merged(earlier.take(), value),
                    None => value,
                };
                table.insert(key, value);
            }
            table.into()
        }
        (Value::Object(table), Value::Null) | (Value::Null, Value::Object(table)) => {
            spread_into(table, Value::Null).into()
        }
        (Value::Array(items), Value::Array(more)) => items.into_iter().chain(more).collect(),
        (Value::Null, Value::Array(items)) => items.into_iter().chain([Value::Null]).collect(),
        (_, more) => more,
    }
}
