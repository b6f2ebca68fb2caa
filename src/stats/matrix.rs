//! Weighted sums of a matrix's rows: the inner loop of the bootstrap.
//!
//! No kernel fuses or reorders floating-point operations, so every processor gives the same bits.

use multiversion::multiversion;

use super::passes;

/// Columns per tile. A tile's running sums stay in registers while the rows stream past.
const WHOLE_TILE: usize = 128;
const REAL_TILE: usize = 32;
const LANES: usize = 16;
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

/// A place that differs from the matrix's base value.
struct Exception {
    row: u32,
    column: u32,
    difference: f64,
}

impl Exception {
    fn new(row: usize, column: usize, difference: f64) -> Self {
        Self {
            row: row as u32,
            column: column as u32,
            difference,
        }
    }
}

/// A row that has some weight in a draw.
#[derive(Clone, Copy, Default)]
struct Pick {
    row: u32,
    weight: u32,
}

enum Storage {
    /// `base` everywhere, with a few exceptions.
    Sparse {
        base: f64,
        exceptions: Vec<Exception>,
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

/// Row, column and value.
type Entry = (usize, usize, f64);

fn is_nearly_whole(positive: f64) -> bool {
    (positive - (positive + 0.5) as i64 as f64).abs() < 1e-12
}

impl Storage {
    /// The fastest storage that can hold the entries.
    fn choose(rows: usize, columns: usize, entries: impl Iterator<Item = Entry> + Clone) -> Self {
        let places = rows * columns;
        let values = entries.clone().map(|(_, _, value)| value);
        let first = values.clone().next().unwrap_or(0.0);
        let (mut count, mut like_first) = (0, 0);
        let (mut lowest, mut highest) = (0.0_f64, 0.0_f64);
        for value in values.clone() {
            count += 1;
            like_first += usize::from(value == first);
            lowest = lowest.min(value);
            highest = highest.max(value);
        }
        if count * 16 <= places {
            let exceptions = entries.map(|(row, column, value)| Exception::new(row, column, value));
            return Storage::Sparse {
                base: 0.0,
                exceptions: exceptions.collect(),
            };
        }
        if (places - like_first) * 64 <= places {
            return Self::nearly_constant(rows, columns, entries, first);
        }
        for multiplier in MULTIPLIERS {
            let fits = (highest - lowest) * multiplier <= LARGEST_WHOLE;
            if fits
                && values
                    .clone()
                    .all(|value| is_nearly_whole(value.abs() * multiplier))
            {
                return Self::whole(rows, columns, entries, multiplier, [lowest, highest]);
            }
        }
        Storage::Real {
            tiles: tiled(rows, columns, entries, |value| value),
        }
    }

    fn nearly_constant(
        rows: usize,
        columns: usize,
        entries: impl Iterator<Item = Entry>,
        base: f64,
    ) -> Self {
        let mut filled = vec![false; rows * columns];
        let mut exceptions = Vec::new();
        for (row, column, value) in entries {
            filled[row * columns + column] = true;
            if value != base {
                exceptions.push(Exception::new(row, column, value - base));
            }
        }
        for gap in (0..filled.len()).filter(|&place| !filled[place]) {
            exceptions.push(Exception::new(gap / columns, gap % columns, -base));
        }
        Storage::Sparse { base, exceptions }
    }

    fn whole(
        rows: usize,
        columns: usize,
        entries: impl Iterator<Item = Entry>,
        multiplier: f64,
        [lowest, highest]: [f64; 2],
    ) -> Self {
        let offset = (lowest * multiplier).round();
        let stored = |value: f64| (value * multiplier - offset + 0.5) as u16;
        Storage::Whole {
            tiles: tiled(rows, columns, entries, stored),
            largest: stored(highest).max(1),
            offset,
            multiplier,
        }
    }
}

/// Every row of the first `WIDTH` columns, then of the next. A place without an entry holds zero.
fn tiled<T: Copy, const WIDTH: usize>(
    rows: usize,
    columns: usize,
    entries: impl Iterator<Item = Entry>,
    stored: impl Fn(f64) -> T,
) -> Vec<Aligned<[T; WIDTH]>> {
    let mut tiles = vec![Aligned([stored(0.0); WIDTH]); columns.div_ceil(WIDTH) * rows];
    // Callers chain and flatten their entries, which `for_each` runs faster than a `for` loop does.
    entries.for_each(|(row, column, value)| {
        tiles[column / WIDTH * rows + row].0[column % WIDTH] = stored(value);
    });
    tiles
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
        Self {
            rows,
            columns,
            storage: Storage::choose(rows, columns, entries),
        }
    }

    /// For each set of whole-number weights on the rows, the weighted sum of every column.
    pub fn weighted_sums(&self, batch: &[&[f64]]) -> Vec<Vec<f64>> {
        match &self.storage {
            Storage::Sparse { base, exceptions }
                if batch.len() > 4 && exceptions.len() > 2 * self.columns =>
            {
                batch
                    .chunks(LANES)
                    .flat_map(|batch| self.sparse_sums_together(*base, exceptions, batch))
                    .collect()
            }
            Storage::Sparse { base, exceptions } => batch
                .iter()
                .map(|weights| self.sparse_sums(*base, exceptions, weights))
                .collect(),
            Storage::Whole {
                tiles,
                largest,
                offset,
                multiplier,
            } => {
                let capacity = u32::from(u16::MAX / largest);
                let runs = |weights: &[f64]| split(picks(weights), capacity);
                let mut sums = self.by_block(tiles, WHOLE_TILE, batch, runs, |rows, runs, sums| {
                    for run in runs {
                        add_whole(rows, run, sums);
                    }
                });
                if *offset != 0.0 || *multiplier != 1.0 {
                    for (sums, weights) in sums.iter_mut().zip(batch) {
                        let shift = offset * passes::total(weights);
                        for sum in sums {
                            *sum = (*sum + shift) / multiplier;
                        }
                    }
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

    fn sparse_sums(&self, base: f64, exceptions: &[Exception], weights: &[f64]) -> Vec<f64> {
        let mut sums = vec![base * passes::total(weights); self.columns];
        for place in exceptions {
            sums[place.column as usize] += weights[place.row as usize] * place.difference;
        }
        sums
    }

    /// The same sums for several draws in one pass, each in a lane of its own.
    fn sparse_sums_together(
        &self,
        base: f64,
        exceptions: &[Exception],
        batch: &[&[f64]],
    ) -> Vec<Vec<f64>> {
        // Weights are whole and small, so 32 bits hold them exactly, and a row's fill one line of the cache.
        let mut weights = vec![Aligned([0.0_f32; LANES]); self.rows];
        for (row, lanes) in weights.iter_mut().enumerate() {
            for (lane, own) in lanes.0.iter_mut().zip(batch) {
                *lane = own[row] as f32;
            }
        }
        let starts: [f64; LANES] = std::array::from_fn(|lane| {
            batch.get(lane).map_or(0.0, |own| base * passes::total(own))
        });
        let mut sums = vec![starts; self.columns];
        add_sparse(exceptions, &weights, &mut sums);
        (0..batch.len())
            .map(|lane| sums.iter().map(|lanes| lanes[lane]).collect())
            .collect()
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
        for sums in &mut sums {
            sums.truncate(self.columns);
        }
        sums
    }
}

/// The rows with any weight: a bootstrap draw leaves a third of the rows out.
fn picks(weights: &[f64]) -> Vec<Pick> {
    let mut picks = vec![Pick::default(); weights.len() + 1];
    let mut found = 0;
    for (row, &weight) in weights.iter().enumerate() {
        // Adding 2^52 leaves a whole number in the low bits, several times faster than a cast.
        let weight = (weight + (1_u64 << 52) as f64).to_bits() as u32;
        picks[found] = Pick {
            row: row as u32,
            weight,
        };
        found += usize::from(weight > 0);
    }
    picks.truncate(found);
    picks
}

/// Runs of picks whose weights add up to at most `capacity`, so that 16 bits cannot overflow.
fn split(picks: Vec<Pick>, capacity: u32) -> Vec<Vec<Pick>> {
    let total: u64 = picks.iter().map(|pick| u64::from(pick.weight)).sum();
    if total <= u64::from(capacity) {
        return vec![picks];
    }
    let mut runs = Vec::new();
    let mut run = Vec::new();
    let mut room = capacity;
    for Pick { row, mut weight } in picks {
        while weight > 0 {
            let part = weight.min(room);
            run.push(Pick { row, weight: part });
            weight -= part;
            room -= part;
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
fn add_whole(tile: &[Aligned<[u16; WHOLE_TILE]>], picks: &[Pick], sums: &mut [f64]) {
    let mut running = [0_u16; WHOLE_TILE];
    for &Pick { row, weight } in picks {
        for (sum, value) in running.iter_mut().zip(&tile[row as usize].0) {
            *sum = sum.wrapping_add(value.wrapping_mul(weight as u16));
        }
    }
    for (sum, &part) in sums.iter_mut().zip(&running) {
        *sum += f64::from(part);
    }
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
fn add_real(tile: &[Aligned<[f64; REAL_TILE]>], picks: &[Pick], sums: &mut [f64]) {
    let mut running = [0.0; REAL_TILE];
    for &Pick { row, weight } in picks {
        for (sum, value) in running.iter_mut().zip(&tile[row as usize].0) {
            *sum += value * f64::from(weight);
        }
    }
    for (sum, part) in sums.iter_mut().zip(&running) {
        *sum += part;
    }
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
fn add_sparse(
    exceptions: &[Exception],
    weights: &[Aligned<[f32; LANES]>],
    sums: &mut [[f64; LANES]],
) {
    for run in exceptions.chunk_by(|a, b| a.column == b.column) {
        let mut running = sums[run[0].column as usize];
        for place in run {
            for (sum, &weight) in running.iter_mut().zip(&weights[place.row as usize].0) {
                *sum += f64::from(weight) * place.difference;
            }
        }
        sums[run[0].column as usize] = running;
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use proptest::prelude::*;

    use super::*;
    use crate::stats::random::{below, stream};

    /// Values from a row, a column and a random number, which between them call for every storage.
    const SHAPES: [fn(usize, usize, usize) -> f64; 6] = [
        |_, _, random| (random % 10 + 1) as f64,
        |_, _, random| (random % 28) as f64 / 3.0 - 4.0,
        |_, _, random| (random % 1000) as f64,
        |_, _, random| (random as f64).sqrt(),
        |row, column, _| f64::from(row != column),
        |_, _, random| if random % 50 == 0 { 2.5 } else { 0.0 },
    ];

    fn assert_sums_are_naive(rows: usize, columns: usize, seed: u64) {
        let mut generator = stream(seed, 0);
        for shape in SHAPES {
            let values = Array2::from_shape_fn((rows, columns), |(row, column)| {
                shape(row, column, below(&mut generator, 100_000))
            });
            let entries = values
                .indexed_iter()
                .map(|((row, column), &value)| (row, column, value));
            let matrix = Matrix::new(rows, columns, entries.filter(|&(.., value)| value != 0.0));
            let mut weights: Vec<f64> =
                (0..rows).map(|_| below(&mut generator, 4) as f64).collect();
            // Heavy enough to overflow 16 bits.
            weights[rows / 2] = 500.0;
            let sums = &matrix.weighted_sums(&[&weights])[0];
            assert_eq!(sums.len(), columns);
            assert_eq!(
                &matrix.weighted_sums(&[&weights[..]; LANES + 5])[LANES + 1],
                sums
            );
            for (sum, column) in sums.iter().zip(values.columns()) {
                let naive: f64 = column.iter().zip(&weights).map(|(a, b)| a * b).sum();
                assert!((sum - naive).abs() < 1e-8, "{sum} against {naive}");
            }
        }
    }

    #[test]
    fn every_storage_agrees_with_a_naive_sum() {
        assert_sums_are_naive(170, 150, 1);
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(32))]

        #[test]
        fn weighted_sums_equal_the_naive_sums_at_any_size(
            rows in 1..2 * BLOCK + 2,
            columns in 1..2 * WHOLE_TILE + 2,
            seed: u64,
        ) {
            assert_sums_are_naive(rows, columns, seed);
        }
    }
}
