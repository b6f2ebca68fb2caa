"""An import as a statistician would script it: python import_peer.py RATINGS OUT."""

import sys

import polars as pl

source, out = sys.argv[1:]
ratings = pl.read_csv(source) if source.endswith(".csv") else pl.read_parquet(source)
key = [name for name in ["rater", "target", "axis", "item"] if name in ratings.columns]
assert ratings.n_unique(key) == ratings.height
ratings.write_parquet(out, compression="snappy")
