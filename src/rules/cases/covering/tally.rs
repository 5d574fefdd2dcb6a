//! Numbers every pair or triple of values, and counts the rows that cover each.

use std::ops::Range;

use super::{KnownRow, Strength, TooLarge, Tuple};

const MAX_TUPLES: usize = 250_000;

/// Two or three parameters. The tuples of their values are numbered consecutively.
pub struct Group {
    /// Each parameter with the distance between the numbers of its successive values.
    members: Vec<(usize, usize)>,
    pub tuples: Range<usize>,
}

impl Group {
    /// The number of the tuple that these cells make, unless one of them is unknown.
    pub fn tuple(&self, cell: impl Fn(usize) -> Option<usize>) -> Option<usize> {
        let mut number = self.tuples.start;
        for &(parameter, stride) in &self.members {
            number += cell(parameter)? * stride;
        }
        Some(number)
    }

    pub fn tuple_in(&self, row: &[usize]) -> usize {
        let mut number = self.tuples.start;
        for &(parameter, stride) in &self.members {
            number += row[parameter] * stride;
        }
        number
    }

    /// The numbers that `tuple`, which has value 0 for `parameter`, takes as that value grows.
    pub fn along(&self, parameter: usize, tuple: usize) -> impl Iterator<Item = usize> {
        let member = self.members.iter().find(|member| member.0 == parameter);
        (tuple..).step_by(member.map_or(1, |member| member.1))
    }
}

/// Every tuple of a function's parameters.
pub struct Space {
    pub sizes: Vec<usize>,
    pub groups: Vec<Group>,
    /// For each parameter, the indexes of the groups that it belongs to.
    memberships: Vec<Vec<usize>>,
}

impl Space {
    pub fn new(sizes: &[usize], strength: Strength) -> Result<Self, TooLarge> {
        let mut space = Space {
            sizes: sizes.to_vec(),
            groups: Vec::new(),
            memberships: vec![Vec::new(); sizes.len()],
        };
        // With a parameter that has no value there is no call to make.
        if !sizes.contains(&0) {
            let triples = strength == Strength::Triples && sizes.len() > 2;
            space.add_groups(&mut Vec::new(), if triples { 3 } else { 2 })?;
        }
        Ok(space)
    }

    fn add_groups(&mut self, chosen: &mut Vec<usize>, width: usize) -> Result<(), TooLarge> {
        if chosen.len() == width {
            return self.add_group(chosen);
        }
        for parameter in chosen.last().map_or(0, |last| last + 1)..self.sizes.len() {
            chosen.push(parameter);
            self.add_groups(chosen, width)?;
            chosen.pop();
        }
        Ok(())
    }

    fn add_group(&mut self, parameters: &[usize]) -> Result<(), TooLarge> {
        let mut members = Vec::new();
        let mut count: usize = 1;
        for &parameter in parameters.iter().rev() {
            members.insert(0, (parameter, count));
            count = count.saturating_mul(self.sizes[parameter]);
            self.memberships[parameter].push(self.groups.len());
        }
        let start = self.tuple_count();
        if count > MAX_TUPLES - start {
            return Err(TooLarge);
        }
        let tuples = start..start + count;
        self.groups.push(Group { members, tuples });
        Ok(())
    }

    pub fn tuple_count(&self) -> usize {
        self.groups.last().map_or(0, |group| group.tuples.end)
    }

    pub fn groups_of(&self, parameter: usize) -> impl Iterator<Item = &Group> {
        (self.memberships[parameter].iter()).map(|&index| &self.groups[index])
    }

    pub fn cells(&self, tuple: usize) -> Tuple {
        let group = &self.groups[self.groups.partition_point(|it| it.tuples.end <= tuple)];
        let offset = tuple - group.tuples.start;
        (group.members.iter())
            .map(|&(parameter, stride)| (parameter, offset / stride % self.sizes[parameter]))
            .collect()
    }
}

/// How many rows cover each tuple.
pub struct Tally {
    pub counts: Vec<u32>,
    /// The tuples that no row covers, in no particular order.
    pub open: Vec<usize>,
    /// Where each open tuple stands in `open`.
    positions: Vec<usize>,
}

impl Tally {
    pub fn new(space: &Space, passed: &[KnownRow]) -> Self {
        let mut tally = Tally {
            counts: vec![0; space.tuple_count()],
            open: (0..space.tuple_count()).collect(),
            positions: (0..space.tuple_count()).collect(),
        };
        for row in passed {
            let cell = |at: usize| (*row.get(at)?).filter(|&value| value < space.sizes[at]);
            for tuple in space.groups.iter().filter_map(|group| group.tuple(cell)) {
                tally.cover(tuple);
            }
        }
        tally
    }

    pub fn cover(&mut self, tuple: usize) {
        if self.counts[tuple] == 0 {
            let position = self.positions[tuple];
            self.open.swap_remove(position);
            if let Some(&moved) = self.open.get(position) {
                self.positions[moved] = position;
            }
        }
        self.counts[tuple] += 1;
    }

    pub fn uncover(&mut self, tuple: usize) {
        self.counts[tuple] -= 1;
        if self.counts[tuple] == 0 {
            self.positions[tuple] = self.open.len();
            self.open.push(tuple);
        }
    }
}
