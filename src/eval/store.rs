//! Everything that changes while a test is traced.
//!
//! ```python
//! cart = {}          # Variable(frame, "cart") -> the record
//! cart["tea"] = 2    # Version(the record) -> a new record with that entry
//! checkout(cart)     # Escaped(the new record): whoever reads `cart` now gets it as `Changed`
//! ```

use rustc_hash::FxHashMap;

use super::value::V;

/// Each number is the address of a frame or the identity of a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key<'a> {
    Variable(usize, &'a str),
    /// A variable that a callback changes, at a time that cannot be known.
    Volatile(usize, &'a str),
    Attribute(usize, &'a str),
    /// What a collection has become.
    Version(usize),
    /// What a later version of a collection began as.
    FirstVersion(usize),
    /// A value that project code has had in hand.
    Escaped(usize),
}

/// What the file's top level set up lies below; each test writes on a layer of its own, so that
/// no verdict depends on the order of the tests.
#[derive(Default)]
pub struct Store<'a> {
    shared: FxHashMap<Key<'a>, V<'a>>,
    current: FxHashMap<Key<'a>, Option<V<'a>>>,
    /// The names of the attributes that the running test has set on each object, in order.
    attribute_names: FxHashMap<usize, Vec<&'a str>>,
}

impl<'a> Store<'a> {
    pub fn get(&self, key: Key<'a>) -> Option<V<'a>> {
        self.current
            .get(&key)
            .copied()
            .unwrap_or_else(|| self.shared.get(&key).copied())
    }

    pub fn has(&self, key: Key<'a>) -> bool {
        self.get(key).is_some()
    }

    pub fn has_escaped(&self, value: V<'a>) -> bool {
        self.has(Key::Escaped(value.identity()))
    }

    pub fn mark_escaped(&mut self, value: V<'a>) {
        self.set(Key::Escaped(value.identity()), value);
    }

    /// Whether the running test has set it.
    pub fn is_fresh(&self, key: Key<'a>) -> bool {
        self.current.contains_key(&key)
    }

    /// Whether the running test has set nothing.
    pub fn is_untouched(&self) -> bool {
        self.current.is_empty()
    }

    /// Whether the file's top level has set it.
    pub fn was_shared(&self, key: Key<'a>) -> bool {
        self.shared.contains_key(&key)
    }

    pub fn set(&mut self, key: Key<'a>, value: V<'a>) {
        if let (None, Key::Attribute(owner, name)) = (self.current.insert(key, Some(value)), key) {
            self.attribute_names.entry(owner).or_default().push(name);
        }
    }

    pub fn attributes_of(&self, owner: usize) -> Vec<V<'a>> {
        let names = self.attribute_names.get(&owner).into_iter().flatten();
        names
            .filter_map(|name| self.get(Key::Attribute(owner, name)))
            .collect()
    }

    pub fn remove(&mut self, key: Key<'a>) {
        self.current.insert(key, None);
    }

    /// Keeps what was written so far for every test.
    pub fn share(&mut self) {
        self.shared.extend(
            self.current
                .drain()
                .filter_map(|(key, value)| Some((key, value?))),
        );
    }

    /// Leaves only what every test sees, until [`Store::resume_test`] is given the result.
    pub fn set_test_aside(&mut self) -> Self {
        let mut layer = Store::default();
        self.swap_test(&mut layer);
        layer
    }

    pub fn resume_test(&mut self, mut layer: Self) {
        self.swap_test(&mut layer);
    }

    fn swap_test(&mut self, other: &mut Self) {
        std::mem::swap(&mut self.current, &mut other.current);
        std::mem::swap(&mut self.attribute_names, &mut other.attribute_names);
    }

    pub fn forget_test(&mut self) {
        // Clearing costs the capacity, which one large test would leave to all later ones.
        self.current.clear();
        self.current.shrink_to(800);
        self.attribute_names = FxHashMap::default();
    }
}
