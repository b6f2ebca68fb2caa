//! Gathering rows by a key.

use std::collections::BTreeMap;

/// Rows gathered by a key, each gathering in the order of the rows.
pub fn by<R, K: Ord>(
    rows: impl IntoIterator<Item = R>,
    key: impl Fn(&R) -> K,
) -> BTreeMap<K, Vec<R>> {
    let mut gathered: BTreeMap<K, Vec<R>> = BTreeMap::new();
    for row in rows {
        gathered.entry(key(&row)).or_default().push(row);
    }
    gathered
}
