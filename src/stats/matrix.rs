//! Weighted sums of a matrix's rows: the inner loop of the bootstrap.
//!
//! No kernel fuses or reorders floating-point operations, so every processor gives the same bits.

use multiversion::multiversion;

use super::passes;

/// Columns per tile. A tile's running sums stay in registers while the rows stream past.
const WHOLE_TILE: usize = 128;
const REAL_TILE: usize = 32;
/// This many rows of a tile stay in the fastest cache while a batch of draws goes through them.
const BLOCK: usize = 128;
/// Ratings and their means over a few axes or passes become whole numbers under one of these.
const MULTIPLIERS: [f64; 12] = [
    1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0, 10.0, 12.0, 15.0, 20.0, 30.0,
];
const LARGEST_WHOLE: f64 = 1023.0;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Aligned<T>(T);

enum Storage {
    /// `base` everywhere, plus a few (row, column, difference) exceptions.
    Sparse {
        base: f64,
        exceptions: Vec<(u32, u32, f64)>,
    },
    /// Each value is (stored + offset) / multiplier. Sums of these are exact, and 32 fit one instruction.
    Whole {
        tiles: Vec<Aligned<[u16; WHOLE_TILE]>>,
        largest: u16,
        offset: f64,
        multiplier: f64,
    },
    Real {
        tiles: Vec<Aligned<[f64; REAL_TILE]>>,
    },
}

pub struct Matrix {
    rows: usize,
    columns: usize,
    storage: Storage,
}

impl Matrix {
    /// From (row, column, value) entries, each place at most once. The other places hold zero.
    pub fn new(
        rows: usize,
        columns: usize,
        entries: impl Iterator<Item = (usize, usize, f64)> + Clone,
    ) -> Self {
        let places = rows * columns;
        let first = entries.clone().next().map_or(0.0, |(_, _, value)| value);
        let (mut count, mut like_first, mut lowest, mut highest) = (0, 0, 0.0_f64, 0.0_f64);
        for (_, _, value) in entries.clone() {
            count += 1;
            like_first += usize::from(value == first);
            (lowest, highest) = (lowest.min(value), highest.max(value));
        }
        let is_whole = |&multiplier: &f64| {
            let near = |value: f64| (value - (value + 0.5) as i64 as f64).abs() < 1e-12;
            (highest - lowest) * multiplier <= LARGEST_WHOLE
                && entries
                    .clone()
                    .all(|(_, _, value)| near(value.abs() * multiplier))
        };
        let storage = if count * 16 <= places {
            Storage::Sparse {
                base: 0.0,
                exceptions: entries
                    .map(|(row, column, value)| (row as u32, column as u32, value))
                    .collect(),
            }
        } else if (places - like_first) * 64 <= places {
            let mut filled = vec![false; places];
            let mut exceptions = Vec::new();
            for (row, column, value) in entries {
                filled[row * columns + column] = true;
                if value != first {
                    exceptions.push((row as u32, column as u32, value - first));
                }
            }
            let gaps = (0..places).filter(|&place| !filled[place]);
            exceptions.extend(
                gaps.map(|place| ((place / columns) as u32, (place % columns) as u32, -first)),
            );
            Storage::Sparse {
                base: first,
                exceptions,
            }
        } else if let Some(multiplier) = MULTIPLIERS.into_iter().find(is_whole) {
            let offset = (lowest * multiplier).round();
            let stored = |value: f64| (value * multiplier - offset + 0.5) as u16;
            let mut tiles =
                vec![Aligned([stored(0.0); WHOLE_TILE]); columns.div_ceil(WHOLE_TILE) * rows];
            entries.for_each(|(row, column, value)| {
                tiles[column / WHOLE_TILE * rows + row].0[column % WHOLE_TILE] = stored(value)
            });
            Storage::Whole {
                tiles,
                largest: stored(highest).max(1),
                offset,
                multiplier,
            }
        } else {
            let mut tiles = vec![Aligned([0.0; REAL_TILE]); columns.div_ceil(REAL_TILE) * rows];
            entries.for_each(|(row, column, value)| {
                tiles[column / REAL_TILE * rows + row].0[column % REAL_TILE] = value
            });
            Storage::Real { tiles }
        };
        Self {
            rows,
            columns,
            storage,
        }
    }

    /// For each set of whole-number weights on the rows, the weighted sum of every column.
    pub fn weighted_sums(&self, batch: &[&[f64]]) -> Vec<Vec<f64>> {
        let totals = batch.iter().map(|weights| passes::total(weights));
        match &self.storage {
            Storage::Sparse { base, exceptions } => {
                let sums = |(weights, total): (&&[f64], f64)| {
                    let mut sums = vec![base * total; self.columns];
                    exceptions.iter().for_each(|&(row, column, value)| {
                        sums[column as usize] += weights[row as usize] * value
                    });
                    sums
                };
                batch.iter().zip(totals).map(sums).collect()
            }
            Storage::Whole {
                tiles,
                largest,
                offset,
                multiplier,
            } => {
                let capacity = u32::from(u16::MAX / largest);
                let runs = |weights: &[f64]| split(picks(weights), capacity);
                let mut sums = self.by_block(tiles, WHOLE_TILE, batch, runs, |rows, runs, sums| {
                    runs.iter().for_each(|run| add_whole(rows, run, sums));
                });
                for (sums, total) in sums
                    .iter_mut()
                    .zip(totals)
                    .filter(|_| (*offset, *multiplier) != (0.0, 1.0))
                {
                    sums.iter_mut()
                        .for_each(|sum| *sum = (*sum + offset * total) / multiplier);
                }
                sums
            }
            Storage::Real { tiles } => {
                self.by_block(tiles, REAL_TILE, batch, picks, |rows, picks, sums| {
                    add_real(rows, picks, sums)
                })
            }
        }
    }

    /// Takes the whole batch through one block of one tile before the next. `prepare` gets a block's weights.
    fn by_block<T, P>(
        &self,
        tiles: &[T],
        width: usize,
        batch: &[&[f64]],
        prepare: impl Fn(&[f64]) -> P,
        add: impl Fn(&[T], &P, &mut [f64]),
    ) -> Vec<Vec<f64>> {
        let prepared: Vec<Vec<P>> = batch
            .iter()
            .map(|weights| weights.chunks(BLOCK).map(&prepare).collect())
            .collect();
        let mut sums = vec![vec![0.0; self.columns.next_multiple_of(width)]; batch.len()];
        for (index, tile) in tiles.chunks(self.rows).enumerate() {
            for (block, rows) in tile.chunks(BLOCK).enumerate() {
                for (sums, prepared) in sums.iter_mut().zip(&prepared) {
                    add(rows, &prepared[block], &mut sums[index * width..][..width]);
                }
            }
        }
        sums.iter_mut().for_each(|sums| sums.truncate(self.columns));
        sums
    }
}

/// The (row, weight) pairs with any weight: a bootstrap draw leaves a third of the rows out.
fn picks(weights: &[f64]) -> Vec<(u32, u32)> {
    let mut picks = vec![(0, 0); weights.len() + 1];
    let mut found = 0;
    for (row, &weight) in weights.iter().enumerate() {
        // Adding 2^52 leaves a whole number in the low bits, several times faster than a cast.
        let weight = (weight + (1_u64 << 52) as f64).to_bits() as u32;
        picks[found] = (row as u32, weight);
        found += usize::from(weight > 0);
    }
    picks.truncate(found);
    picks
}

/// Runs of picks whose weights add up to at most `capacity`, so that 16 bits cannot overflow.
fn split(picks: Vec<(u32, u32)>, capacity: u32) -> Vec<Vec<(u32, u32)>> {
    if picks
        .iter()
        .map(|&(_, weight)| u64::from(weight))
        .sum::<u64>()
        <= u64::from(capacity)
    {
        return vec![picks];
    }
    let (mut runs, mut run, mut room) = (Vec::new(), Vec::new(), capacity);
    for (row, mut weight) in picks {
        while weight > 0 {
            let part = weight.min(room);
            run.push((row, part));
            (weight, room) = (weight - part, room - part);
            if room == 0 {
                runs.push(std::mem::take(&mut run));
                room = capacity;
            }
        }
    }
    runs.push(run);
    runs
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
fn add_whole(tile: &[Aligned<[u16; WHOLE_TILE]>], picks: &[(u32, u32)], sums: &mut [f64]) {
    let mut running = [0_u16; WHOLE_TILE];
    for &(row, weight) in picks {
        for (sum, value) in running.iter_mut().zip(&tile[row as usize].0) {
            *sum = sum.wrapping_add(value.wrapping_mul(weight as u16));
        }
    }
    sums.iter_mut()
        .zip(running)
        .for_each(|(sum, part)| *sum += f64::from(part));
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
fn add_real(tile: &[Aligned<[f64; REAL_TILE]>], picks: &[(u32, u32)], sums: &mut [f64]) {
    let mut running = [0.0; REAL_TILE];
    for &(row, weight) in picks {
        for (sum, value) in running.iter_mut().zip(&tile[row as usize].0) {
            *sum += value * f64::from(weight);
        }
    }
    sums.iter_mut()
        .zip(running)
        .for_each(|(sum, part)| *sum += part);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::random::{below, stream};

    #[test]
    fn every_storage_agrees_with_a_naive_sum() {
        let shapes: [fn(usize, usize, usize) -> f64; 6] = [
            |_, _, random| (random % 10 + 1) as f64,
            |_, _, random| (random % 28) as f64 / 3.0 - 4.0,
            |_, _, random| (random % 1000) as f64,
            |_, _, random| (random as f64).sqrt(),
            |row, column, _| f64::from(row != column),
            |_, _, random| if random % 50 == 0 { 2.5 } else { 0.0 },
        ];
        let (rows, columns) = (170, 150);
        let mut generator = stream(1, 0);
        for shape in shapes {
            let values: Vec<Vec<f64>> = (0..rows)
                .map(|row| {
                    (0..columns)
                        .map(|column| shape(row, column, below(&mut generator, 100_000)))
                        .collect()
                })
                .collect();
            let entries = (0..rows * columns).map(|place| {
                (
                    place / columns,
                    place % columns,
                    values[place / columns][place % columns],
                )
            });
            let matrix = Matrix::new(rows, columns, entries.filter(|entry| entry.2 != 0.0));
            let weights: Vec<f64> = (0..rows)
                .map(|row| {
                    if row == 3 {
                        500.0
                    } else {
                        below(&mut generator, 4) as f64
                    }
                })
                .collect();
            let sums = &matrix.weighted_sums(&[&weights])[0];
            assert_eq!(sums.len(), columns);
            for column in 0..columns {
                let naive: f64 = (0..rows)
                    .map(|row| weights[row] * values[row][column])
                    .sum();
                assert!(
                    (sums[column] - naive).abs() < 1e-8,
                    "{} against {naive}",
                    sums[column]
                );
            }
        }
    }
}
