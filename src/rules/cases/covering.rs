//! Covering arrays: few calls that between them pass every pair or triple of parameter values.
//!
//! Rows are built greedily. Then one row after another is dropped, for as long as a tabu search can
//! make the others cover what it covered. Work is counted in steps, never timed, so the same input
//! always gives the same rows.

mod tally;

use tally::{Space, Tally};

/// Steps to build a first answer.
const BUILD_STEPS: usize = 20_000_000;
/// Steps to make that answer smaller.
const SHRINK_STEPS: usize = 3_000_000;
/// Moves to make up for one dropped row.
const MOVES_PER_ROW: usize = 1_000;
/// Moves for which a changed cell keeps its value, so that the search does not undo itself.
const TABU_MOVES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strength {
    Pairs,
    /// Pairs, for a function with only two parameters.
    Triples,
}

/// For each parameter, the index of its value.
pub type Row = Vec<usize>;
/// A call that a test makes; `None` is an argument that could not be read.
pub type KnownRow = Vec<Option<usize>>;
/// Two or three `(parameter, value)`, in the order of the parameters.
pub type Tuple = Vec<(usize, usize)>;

/// The parameters have too many combinations to work through.
#[derive(Debug, PartialEq, Eq)]
pub struct TooLarge;

/// The tuples that no row of `passed` covers, ordered by parameters and then by values.
/// `sizes` holds the number of values of each parameter.
pub fn uncovered(
    sizes: &[usize],
    strength: Strength,
    passed: &[KnownRow],
) -> Result<Vec<Tuple>, TooLarge> {
    let space = Space::new(sizes, strength)?;
    let mut open = Tally::new(&space, passed).open;
    open.sort_unstable();
    Ok(open.into_iter().map(|tuple| space.cells(tuple)).collect())
}

/// Few rows, sorted, that cover every tuple that `passed` leaves uncovered.
pub fn further_rows(
    sizes: &[usize],
    strength: Strength,
    passed: &[KnownRow],
) -> Result<Vec<Row>, TooLarge> {
    let space = Space::new(sizes, strength)?;
    let mut search = Search {
        space: &space,
        tally: Tally::new(&space, passed),
        rows: Vec::new(),
        steps: 0,
        random: 1,
    };
    let fewest = search.lower_bound();
    while !search.tally.open.is_empty() {
        if search.steps > BUILD_STEPS {
            return Err(TooLarge);
        }
        search.add_row();
    }
    let mut rows = search.shrink(fewest);
    rows.sort_unstable();
    Ok(rows)
}

struct Search<'a> {
    space: &'a Space,
    tally: Tally,
    rows: Vec<Row>,
    steps: usize,
    random: u64,
}

impl Search<'_> {
    /// A row covers one tuple of each group, so no answer is smaller than this.
    fn lower_bound(&self) -> usize {
        (self.space.groups.iter())
            .map(|group| &self.tally.counts[group.tuples.clone()])
            .map(|counts| counts.iter().filter(|&&count| count == 0).count())
            .max()
            .unwrap_or(0)
    }

    /// A fixed linear congruential sequence: a library's generator may change between releases.
    fn random_below(&mut self, bound: usize) -> usize {
        self.random = (self.random.wrapping_mul(6_364_136_223_846_793_005)).wrapping_add(1);
        (self.random >> 33) as usize % bound
    }

    fn random_open_tuple(&mut self) -> Tuple {
        let position = self.random_below(self.tally.open.len());
        self.space.cells(self.tally.open[position])
    }

    /// Starts from an open tuple and gives each other parameter the value that covers most.
    fn add_row(&mut self) {
        let width = self.space.sizes.len();
        let mut cells: KnownRow = vec![None; width];
        for (parameter, value) in self.random_open_tuple() {
            cells[parameter] = Some(value);
        }
        let first = self.random_below(width);
        for parameter in (first..width).chain(0..first) {
            if cells[parameter].is_none() {
                cells[parameter] = Some(self.best_value(&cells, parameter));
            }
        }
        let row: Row = cells.into_iter().flatten().collect();
        for group in &self.space.groups {
            self.tally.cover(group.tuple_in(&row));
        }
        self.steps += self.space.groups.len();
        self.rows.push(row);
    }

    fn best_value(&mut self, cells: &KnownRow, parameter: usize) -> usize {
        let size = self.space.sizes[parameter];
        let mut gains = vec![0_usize; size];
        for group in self.space.groups_of(parameter) {
            self.steps += size;
            let Some(first) = group.tuple(|at| if at == parameter { Some(0) } else { cells[at] })
            else {
                continue;
            };
            for (gain, tuple) in gains.iter_mut().zip(group.along(parameter, first)) {
                *gain += usize::from(self.tally.counts[tuple] == 0);
            }
        }
        let first = self.random_below(size);
        let values = (first..size).chain(0..first);
        values.max_by_key(|&value| gains[value]).unwrap_or(0)
    }

    fn shrink(mut self, fewest: usize) -> Vec<Row> {
        self.steps = 0;
        let mut best = self.rows.clone();
        while best.len() > fewest && self.steps < SHRINK_STEPS {
            self.drop_weakest_row();
            if !self.repair() {
                break;
            }
            best.clone_from(&self.rows);
        }
        best
    }

    /// Drops the row that is the only cover of the fewest tuples.
    fn drop_weakest_row(&mut self) {
        let groups = &self.space.groups;
        self.steps += self.rows.len() * groups.len();
        let sole_covers = |&index: &usize| {
            let tuples = groups.iter().map(|it| it.tuple_in(&self.rows[index]));
            tuples.filter(|&it| self.tally.counts[it] == 1).count()
        };
        if let Some(weakest) = (0..self.rows.len()).min_by_key(sole_covers) {
            let row = self.rows.swap_remove(weakest);
            for group in groups {
                self.tally.uncover(group.tuple_in(&row));
            }
        }
    }

    /// Writes open tuples into the rows where they do least harm, until none is open.
    fn repair(&mut self) -> bool {
        let mut frozen_until = vec![vec![0; self.space.sizes.len()]; self.rows.len()];
        for turn in 0..MOVES_PER_ROW {
            if self.tally.open.is_empty() || self.steps > SHRINK_STEPS {
                break;
            }
            let tuple = self.random_open_tuple();
            let index = self.best_row(&tuple, |index, at| frozen_until[index][at] <= turn);
            for (parameter, value) in tuple {
                if self.rows[index][parameter] != value {
                    self.set(index, parameter, value);
                    frozen_until[index][parameter] = turn + 1 + TABU_MOVES;
                }
            }
        }
        self.tally.open.is_empty()
    }

    /// The best of the rows that lack only one free cell of `tuple`, or else any row.
    fn best_row(&mut self, tuple: &Tuple, is_free: impl Fn(usize, usize) -> bool) -> usize {
        let count = self.rows.len();
        let first = self.random_below(count);
        let mut best = (isize::MIN, first);
        self.steps += count;
        for index in (first..count).chain(0..first) {
            let row = &self.rows[index];
            let mut lacking = tuple.iter().filter(|&&(at, value)| row[at] != value);
            if let (Some(&(parameter, value)), None) = (lacking.next(), lacking.next())
                && is_free(index, parameter)
            {
                let gain = self.gain(index, parameter, value);
                if gain > best.0 {
                    best = (gain, index);
                }
            }
        }
        best.1
    }

    /// How many more tuples would be covered with this one cell changed.
    fn gain(&mut self, index: usize, parameter: usize, value: usize) -> isize {
        let old = &self.rows[index];
        let mut new = old.clone();
        new[parameter] = value;
        let mut gain = 0;
        for group in self.space.groups_of(parameter) {
            gain += isize::from(self.tally.counts[group.tuple_in(&new)] == 0);
            gain -= isize::from(self.tally.counts[group.tuple_in(old)] == 1);
            self.steps += 2;
        }
        gain
    }

    fn set(&mut self, index: usize, parameter: usize, value: usize) {
        let old = self.rows[index].clone();
        self.rows[index][parameter] = value;
        for group in self.space.groups_of(parameter) {
            self.tally.uncover(group.tuple_in(&old));
            self.tally.cover(group.tuple_in(&self.rows[index]));
            self.steps += 2;
        }
    }
}

#[cfg(test)]
mod tests;
