use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use arrow::util::display::array_value_to_string;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use rand::{Rng, SeedableRng};

pub type Row = BTreeMap<String, String>;

pub fn project(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

pub fn survey(path: &str) -> String {
    project(&format!("tests/fixtures/survey/{path}"))
}

/// A path in the folder of other people's data, which is not part of the project. A test that calls
/// this is `#[ignore]`d, so that a run without the data reports it and does not count it as passed.
#[track_caller]
pub fn shared(path: &str) -> String {
    let folder = std::env::var("MIRRORTEST_SHARED").unwrap_or_else(|_| project("../shared"));
    let path = format!("{folder}/{path}");
    assert!(
        Path::new(&path).exists(),
        "{path} is absent. This test reads other people's data: get it as data/README.md says, \
         and put it in ../shared or name its folder in MIRRORTEST_SHARED"
    );
    path
}

pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

/// A scratch folder to run the command in.
pub struct Desk(tempfile::TempDir);

impl Desk {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn with(name: &str, content: impl AsRef<[u8]>) -> Self {
        let desk = Self::new();
        desk.write(name, content);
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// `words` are split at spaces; each of `whole` is one further argument.
    pub fn attempt(&self, words: &str, whole: &[&str]) -> Output {
        let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_mirrortest"));
        let output = command
            .current_dir(self.0.path())
            .args(words.split_whitespace())
            .args(whole)
            .output()
            .unwrap();
        let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
        Output {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn run(&self, words: &str, whole: &[&str]) -> Output {
        let output = self.attempt(words, whole);
        assert_eq!(output.status, 0, "{}", output.stderr);
        output
    }

    /// The message of a command that must refuse its input.
    #[track_caller]
    pub fn refusal(&self, words: &str, whole: &[&str]) -> String {
        let output = self.attempt(words, whole);
        assert_eq!(output.status, 2, "{}", output.stderr);
        assert!(!output.stderr.contains("panicked"), "{}", output.stderr);
        output.stderr
    }

    /// Analyses into `out`, without the report.
    #[track_caller]
    pub fn analyze(&self, words: &str, whole: &[&str]) -> Estimates {
        let warnings = self
            .run(&format!("analyze --out out --no-report {words}"), whole)
            .stderr;
        Estimates {
            rows: self.csv("out/estimates.csv"),
            warnings,
        }
    }

    pub fn csv(&self, name: &str) -> Vec<Row> {
        read_csv(self.path(name))
    }

    /// Empty if there is no such file.
    pub fn parquet(&self, name: &str) -> Vec<Row> {
        let Ok(file) = std::fs::File::open(self.path(name)) else {
            return Vec::new();
        };
        let mut rows = Vec::new();
        for batch in ParquetRecordBatchReaderBuilder::try_new(file)
            .unwrap()
            .build()
            .unwrap()
            .map(Result::unwrap)
        {
            let names: Vec<String> = batch
                .schema()
                .fields()
                .iter()
                .map(|field| field.name().clone())
                .collect();
            for row in 0..batch.num_rows() {
                let cells = batch
                    .columns()
                    .iter()
                    .map(|column| array_value_to_string(column, row).unwrap());
                rows.push(names.iter().cloned().zip(cells).collect());
            }
        }
        rows
    }

    /// Every file below a folder, with its content.
    pub fn files(&self, folder: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let all = glob::glob(&format!("{}/**/*", self.path(folder).display()))
            .unwrap()
            .map(Result::unwrap);
        all.filter(|path| path.is_file())
            .map(|path| {
                (
                    path.strip_prefix(self.path(folder)).unwrap().to_owned(),
                    std::fs::read(path).unwrap(),
                )
            })
            .collect()
    }
}

pub fn read_csv(path: impl AsRef<Path>) -> Vec<Row> {
    csv::Reader::from_path(path)
        .unwrap()
        .deserialize()
        .map(Result::unwrap)
        .collect()
}

pub fn read_json(path: &str) -> serde_json::Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

#[track_caller]
pub fn number(row: &Row, column: &str) -> f64 {
    row[column]
        .parse()
        .unwrap_or_else(|_| panic!("no {column} in {row:?}"))
}

pub fn column<'a>(rows: &'a [Row], name: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[name].as_str()).collect()
}

pub struct Estimates {
    pub rows: Vec<Row>,
    pub warnings: String,
}

impl Estimates {
    #[track_caller]
    pub fn row(&self, key: &str) -> &Row {
        self.rows
            .iter()
            .find(|row| row["key"] == key)
            .unwrap_or_else(|| panic!("no key {key}"))
    }

    #[track_caller]
    pub fn value(&self, key: &str) -> f64 {
        number(self.row(key), "estimate")
    }

    #[track_caller]
    pub fn interval(&self, key: &str) -> [f64; 2] {
        [
            number(self.row(key), "conf_low"),
            number(self.row(key), "conf_high"),
        ]
    }

    pub fn has(&self, key: &str) -> bool {
        self.rows.iter().any(|row| row["key"] == key)
    }
}

#[track_caller]
pub fn assert_near(got: f64, expected: f64, tolerance: f64) {
    assert!(
        (got - expected).abs() <= tolerance,
        "got {got}, expected {expected} ± {tolerance}"
    );
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

/// Ratings of `m0`, `m1`, ... by each other. `None` leaves a cell out.
pub fn grid(size: usize, mut score: impl FnMut(usize, usize) -> Option<f64>) -> String {
    let cells = (0..size).flat_map(|rater| (0..size).map(move |target| (rater, target)));
    let rows = cells.filter_map(|(rater, target)| {
        Some(format!("m{rater},m{target},{}\n", score(rater, target)?))
    });
    ["rater,target,score\n".to_owned()]
        .into_iter()
        .chain(rows)
        .collect()
}

pub fn generator(seed: u64) -> impl Rng {
    rand_chacha::ChaCha8Rng::seed_from_u64(seed)
}

/// A complete grid of whole numbers, in which later models are better.
pub fn noisy_scores(size: usize, seed: u64) -> Vec<Vec<f64>> {
    let mut generator = generator(seed);
    (0..size)
        .map(|_| {
            (0..size)
                .map(|target| (generator.gen_range(1..=7) + 3 * target / size) as f64)
                .collect()
        })
        .collect()
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.into_iter().collect();
    values.iter().sum::<f64>() / values.len() as f64
}
