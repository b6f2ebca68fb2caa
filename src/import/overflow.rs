//! Ratings that are too many to hold. They go to a temporary file, and what the checks on whole tables need stays.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashSet;
use foldhash::quality::FixedState;
use polars::prelude::{BooleanChunked, NewChunkedArray};
use rayon::prelude::*;

use super::builder::Log;
use super::frames::Tables;
use super::{checks, spellings};
use crate::base::error::{Error, Result};
use crate::base::folder::Staging;
use crate::study::schema::RATINGS;
use crate::table::parquet::{StoredTable, Writer};
use crate::table::{Table, query};

/// So many ratings take about 25 MB.
pub const MOST_HELD: usize = 1 << 19;
/// Prime, so that it does not keep step with the design.
const SAMPLE_STEP: usize = 101;
/// Each grows and is sorted by itself, which takes less memory and less time than one list.
const BUCKETS: usize = 256;

pub struct Overflow {
    scratch: Staging,
    writer: Writer,
    /// A hash of each row's key.
    keys: Vec<Vec<u64>>,
    /// For each column of the key, whether each code has been met.
    seen: Vec<Vec<bool>>,
    /// The codes of each rater and target, with that of its group.
    memberships: HashSet<[u32; 2]>,
    /// The first row with each name, label and membership. A check that looks only at those can be run on it.
    digest: Table,
    sample: Vec<f64>,
    extremes: [f64; 2],
}

/// The same once all the rows are in.
pub struct Overflowed {
    pub stored: StoredTable,
    sample: Vec<f64>,
    extremes: [f64; 2],
}

const NULL: u32 = u32::MAX;

/// Empty for a blank column.
fn codes(rows: &Table, name: &str) -> Result<Vec<u32>> {
    if !rows.is_filled(name) {
        return Ok(Vec::new());
    }
    let codes = rows.frame().column(name)?.cat32()?.physical();
    Ok(match codes.cont_slice() {
        Ok(codes) => codes.to_vec(),
        Err(_) => codes.iter().map(|code| code.unwrap_or(NULL)).collect(),
    })
}

impl Overflow {
    pub fn new(like: &Table) -> Result<Self> {
        let place = std::env::temp_dir().join(format!("{}.parquet", RATINGS.name));
        let scratch = Staging::beside(&place)
            .map_err(|cause| Error::cannot("create a temporary file", &place, cause))?;
        Ok(Self {
            writer: Writer::new(like, &scratch.output(), &[])?,
            scratch,
            keys: vec![Vec::new(); BUCKETS],
            seen: vec![Vec::new(); RATINGS.key.len()],
            memberships: HashSet::default(),
            digest: like.head(0),
            sample: Vec::new(),
            extremes: [f64::INFINITY, f64::NEG_INFINITY],
        })
    }

    pub fn push(&mut self, rows: Table) -> Result<()> {
        self.note(&rows)?;
        self.writer.push(rows)
    }

    fn note(&mut self, rows: &Table) -> Result<()> {
        let (mut keys, mut is_first) = (vec![0_u64; rows.len()], vec![false; rows.len()]);
        let groups = codes(rows, "group")?;
        for (place, name) in RATINGS.key.iter().enumerate() {
            let (seen, hasher) = (&mut self.seen[place], FixedState::with_seed(place as u64));
            for (row, code) in codes(rows, name)?
                .into_iter()
                .enumerate()
                .filter(|&(_, code)| code != NULL)
            {
                keys[row] = keys[row].wrapping_add(hasher.hash_one(code));
                if seen.len() <= code as usize {
                    seen.resize(code as usize + 1, false);
                }
                is_first[row] |= !std::mem::replace(&mut seen[code as usize], true);
            }
        }
        for name in RATINGS.names {
            for (row, (model, &group)) in codes(rows, name)?.into_iter().zip(&groups).enumerate() {
                is_first[row] |= self.memberships.insert([model, group]);
            }
        }
        for key in keys {
            self.keys[key as usize % BUCKETS].push(key);
        }
        if is_first.contains(&true) {
            let firsts = rows
                .frame()
                .filter(&BooleanChunked::from_slice("".into(), &is_first))?;
            self.digest = self.digest.append(&rows.with_frame(&firsts)?)?;
        }
        let scores = rows.frame().column("score")?.f64()?;
        self.sample
            .extend(scores.data_views().flatten().step_by(SAMPLE_STEP));
        self.extremes = scores
            .data_views()
            .flatten()
            .fold(self.extremes, |[low, high], &score| {
                [low.min(score), high.max(score)]
            });
        Ok(())
    }

    /// Takes the last ratings out of `tables`, and puts the digest in their place.
    ///
    /// Where rows have to be merged or respelt, it puts them all back instead, and gives `None`.
    pub fn finish(mut self, tables: &mut Tables) -> Result<Option<Overflowed>> {
        let last = tables
            .remove(RATINGS.name)
            .unwrap_or_else(|| self.digest.head(0));
        self.note(&last)?;
        self.writer.close(&last)?;
        let has_repeats = self.keys.into_par_iter().any(|mut keys| {
            keys.sort_unstable();
            keys.windows(2).any(|pair| pair[0] == pair[1])
        });
        let mut stored =
            StoredTable::open(&self.scratch.output())?.expect("it has just been written");
        stored.scratch = Some(Arc::new(self.scratch));
        let digest = query::stack(self.digest.fields(), vec![self.digest.frame().clone()])?;
        tables.insert(RATINGS.name, self.digest.with_frame(&digest)?);
        if has_repeats || spellings::would_change_ratings(tables)? {
            tables.insert(RATINGS.name, stored.read_as(&RATINGS.stored_fields())?);
            return Ok(None);
        }
        Ok(Some(Overflowed {
            stored,
            sample: self.sample,
            extremes: self.extremes,
        }))
    }
}

impl Overflowed {
    pub fn warn_of_outliers(&self, log: &mut Log) -> Result<()> {
        let usual = checks::usual_scores(self.sample.iter().copied());
        let Some(usual) =
            usual.filter(|usual| !self.extremes.iter().all(|score| usual.contains(score)))
        else {
            return Ok(());
        };
        let fields = RATINGS.stored_fields();
        let groups =
            (0..self.stored.row_groups()).map(|group| self.stored.read_group(group, &fields));
        checks::warn_of_scores_beyond(&usual, groups, log)
    }
}
