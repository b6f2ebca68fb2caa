//! From the paths on the command line to the files to read.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use regex::Regex;

use super::join::Join;
use super::partitions::{self, Partition};
use super::recipe::{Recipe, RecipeSource};
use super::{ImportOptions, files};
use crate::base::error::{Error, Result};
use crate::base::folder;
use crate::base::folder::last_part;
use crate::base::messages::ImportFault;
use crate::study::{About, Study, is_store};

pub const RECIPE_NAME: &str = "study.toml";
/// The only kind of our own output that is read as input when found inside a folder.
pub const QUESTIONNAIRE_KIND: &str = "questionnaire";

#[derive(Clone, Default)]
pub struct InputSource {
    /// Short and relative, because results hold no absolute path.
    pub name: String,
    pub path: PathBuf,
    /// Content that is embedded in the program rather than on disk.
    pub embedded: Option<Bytes>,
    pub options: ImportOptions,
    pub jq: Option<String>,
    pub joins: Vec<Arc<Join>>,
    /// The column that takes the file's whole text.
    pub whole_file: Option<String>,
    /// Found in a folder rather than named, so it may be something else altogether.
    pub is_incidental: bool,
    pub partitions: Vec<Partition>,
}

#[derive(Default)]
pub struct Inputs {
    pub about: About,
    pub options: ImportOptions,
    pub sources: Vec<InputSource>,
    pub stores: Vec<Study>,
}

/// Whether a file below `root` is neither hidden nor earlier output.
fn is_input(path: &Path, root: &Path) -> bool {
    let name = folder::relative(path, root);
    let is_hidden = name
        .split('/')
        .any(|part| part.starts_with(['.', '~']) || part == "__MACOSX");
    let mut folders = path
        .ancestors()
        .skip(1)
        .take_while(|folder| *folder != root);
    let is_output =
        folders.any(|folder| folder::kind(folder).is_some_and(|kind| kind != QUESTIONNAIRE_KIND));
    !is_hidden && !is_output
}

/// The file itself, or the data files below the folder.
fn data_files(path: &Path, is_any_text: bool) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut found = folder::files_below(path)?;
    found.retain(|file| {
        is_input(file, path) && (is_any_text || files::is_data_file(&last_part(file)))
    });
    if found.is_empty() {
        return Err(Error::new(ImportFault::NoDataFiles).at(path.display()));
    }
    Ok(found)
}

/// What `pattern` names below `root`: itself if it exists, else its matches as a glob. With none, `fault` is the error.
fn expand(root: &Path, pattern: &Path, fault: ImportFault) -> Result<Vec<PathBuf>> {
    let literal = root.join(pattern);
    if literal.exists() {
        return Ok(vec![literal]);
    }
    let full = Path::new(&glob::Pattern::escape(&root.to_string_lossy())).join(pattern);
    let matches: Vec<PathBuf> = match glob::glob(&full.to_string_lossy()) {
        Ok(paths) => paths
            .map(|path| path.map_err(|fault| Error::cannot("read", fault.path(), fault.error())))
            .collect::<Result<_>>()?,
        // It is no glob, so it was meant as a plain name.
        Err(_) => Vec::new(),
    };
    if matches.is_empty() {
        return Err(Error::new(fault).at(literal.display()));
    }
    Ok(matches)
}

/// The path itself, or the folder in which a glob starts to search.
fn literal_start(pattern: &Path) -> &Path {
    let start = pattern.ancestors().find(|start| start.exists());
    start.unwrap_or(Path::new(""))
}

fn name_below(file: &Path, root: &Path) -> String {
    // A glob drops a leading "./" from its matches.
    if file.starts_with(root) || file.is_relative() {
        folder::relative(file, root)
    } else {
        last_part(file)
    }
}

/// The recipe that a path is, or that a folder holds.
fn recipe_at(path: &Path) -> Option<PathBuf> {
    let recipe = if path.is_dir() {
        path.join(RECIPE_NAME)
    } else {
        path.to_owned()
    };
    let is_toml = recipe.extension()?.eq_ignore_ascii_case("toml");
    (is_toml && recipe.is_file()).then_some(recipe)
}

/// The columns that a recipe's `from_path` reads from a file's name, with their values.
fn columns_from_path(pattern: &Regex, name: &str) -> Result<Vec<(String, String)>> {
    let Some(parts) = pattern.captures(name) else {
        let pattern = pattern.to_string();
        return Err(Error::new(ImportFault::PathPatternUnmatched { pattern }).at(name));
    };
    let mut columns = Vec::new();
    for group in pattern.capture_names().flatten() {
        if let Some(part) = parts.name(group) {
            columns.push((group.to_owned(), part.as_str().to_owned()));
        }
    }
    Ok(columns)
}

impl Inputs {
    pub fn gather(paths: &[&Path], options: &ImportOptions) -> Result<Self> {
        let mut inputs = Self {
            options: options.clone(),
            ..Self::default()
        };
        let mut has_recipe = false;
        for pattern in paths {
            let input = literal_start(pattern);
            for path in expand(Path::new(""), pattern, ImportFault::InputNotFound)? {
                if is_store(&path) {
                    inputs.stores.push(Study::open(&path)?);
                } else if let Some(recipe) = recipe_at(&path) {
                    if has_recipe {
                        return Err(Error::new(ImportFault::TwoRecipes).at(recipe.display()));
                    }
                    has_recipe = true;
                    inputs.add_recipe(Recipe::read(&recipe)?, options)?;
                } else if folder::kind(&path).is_some_and(|kind| kind == crate::results::KIND) {
                    return Err(Error::new(ImportFault::ResultsGivenAsInput).at(path.display()));
                } else if path.is_dir() {
                    inputs.add_path(&path, &path, input, options, None)?;
                } else {
                    inputs.add_path(&path, path.parent().unwrap_or(&path), input, options, None)?;
                }
            }
        }
        if options.data.is_some() && !has_recipe {
            return Err(Error::new(ImportFault::DataWithoutRecipe));
        }
        let in_flags = [&options.data, &options.registry, &options.catalogue]
            .into_iter()
            .flatten();
        let home = folder::Home::of(paths.iter().copied().chain(in_flags.map(PathBuf::as_path)));
        inputs.about.arguments = paths
            .iter()
            .map(|path| home.argument(path))
            .chain(options.arguments(&home))
            .collect();
        inputs.drop_repeated_sources();
        inputs.distinguish_names();
        let files = inputs.sources.iter_mut();
        partitions::keep_those_of_the_data(files.map(|file| &mut file.partitions).collect());
        Ok(inputs)
    }

    pub fn add_bytes(
        &mut self,
        name: String,
        content: Vec<u8>,
        options: &ImportOptions,
    ) -> Result<()> {
        options.validate()?;
        self.about.arguments.insert(0, name.clone());
        let embedded = Some(content.into());
        self.sources.push(InputSource {
            name,
            embedded,
            options: options.clone(),
            ..InputSource::default()
        });
        Ok(())
    }

    /// The user's own columns: those that any source keeps, and those that a store has.
    pub fn kept(&self) -> Vec<String> {
        let mut kept = self.options.kept();
        kept.extend(self.sources.iter().flat_map(|source| source.options.kept()));
        kept.extend(self.stores.iter().flat_map(Study::kept_columns));
        kept
    }

    fn add_recipe(&mut self, recipe: Recipe, flags: &ImportOptions) -> Result<()> {
        let Recipe {
            about,
            download,
            options,
            mut sources,
        } = recipe;
        self.about = about;
        self.options = flags.or(&options);
        let root = self
            .options
            .data
            .clone()
            .filter(|root| *root != Path::new(""))
            .unwrap_or_else(|| ".".into());
        if sources.is_empty() {
            sources.push(RecipeSource {
                paths: vec![String::new()],
                ..RecipeSource::default()
            });
        }
        let not_found = ImportFault::RecipeDataNotFound { download };
        for source in &sources {
            let options = flags.or(&source.options).or(&options);
            let mut joins = Vec::new();
            for join in &source.joins {
                let paths = expand(&root, Path::new(&join.path), not_found.clone())?;
                let files: Vec<_> = paths
                    .into_iter()
                    .map(|path| (name_below(&path, &root), path))
                    .collect();
                joins.push(Arc::new(Join::read(join, &files, &mut self.about)?));
            }
            let first = self.sources.len();
            for pattern in &source.paths {
                let pattern = Path::new(pattern);
                let input = if pattern.is_absolute() {
                    literal_start(pattern)
                } else {
                    &root
                };
                for path in expand(&root, pattern, not_found.clone())? {
                    self.add_path(&path, &root, input, &options, Some(source))?;
                }
            }
            for added in &mut self.sources[first..] {
                added.joins.clone_from(&joins);
            }
        }
        Ok(())
    }

    /// Files are named from `root`, and `input` is what the user pointed at.
    fn add_path(
        &mut self,
        path: &Path,
        root: &Path,
        input: &Path,
        options: &ImportOptions,
        recipe: Option<&RecipeSource>,
    ) -> Result<()> {
        let whole_file = recipe.and_then(|recipe| recipe.whole_file.clone());
        for file in data_files(path, whole_file.is_some())? {
            let name = name_below(&file, root);
            let mut options = options.clone();
            if let Some(pattern) = recipe.and_then(|recipe| recipe.from_path.as_ref()) {
                options.set.extend(columns_from_path(pattern, &name)?);
            }
            options.validate()?;
            self.sources.push(InputSource {
                name,
                is_incidental: path.is_dir(),
                partitions: partitions::of(&file, input),
                // A pipe has no canonical path.
                path: file.canonicalize().unwrap_or(file),
                embedded: None,
                options,
                jq: recipe.and_then(|recipe| recipe.jq.clone()),
                joins: Vec::new(),
                whole_file: whole_file.clone(),
            });
        }
        Ok(())
    }

    /// A file named twice, say directly and through its folder, must not count twice.
    fn drop_repeated_sources(&mut self) {
        let mut seen = foldhash::HashSet::default();
        self.sources.retain(|source| {
            let options = format!("{:?}", source.options);
            let joins: Vec<_> = source.joins.iter().map(Arc::as_ptr).collect();
            seen.insert((source.path.clone(), source.jq.clone(), joins, options))
        });
    }

    /// Files of the same name get as many of their folders as it takes to tell them apart.
    fn distinguish_names(&mut self) {
        let mut namesakes: foldhash::HashMap<String, Vec<PathBuf>> = foldhash::HashMap::default();
        for source in &self.sources {
            let paths = namesakes.entry(source.name.clone()).or_default();
            paths.push(source.path.clone());
        }
        for source in &mut self.sources {
            if let Some(name) = distinct_ending(&source.path, &namesakes[&source.name]) {
                source.name = name;
            }
        }
    }
}

/// The shortest ending of `path` that no other of `namesakes` has. `None` if there is no other, or no such ending.
fn distinct_ending(path: &Path, namesakes: &[PathBuf]) -> Option<String> {
    let others: Vec<&PathBuf> = namesakes.iter().filter(|other| *other != path).collect();
    if others.is_empty() {
        return None;
    }
    path.ancestors()
        .skip(1)
        .map(|root| folder::relative(path, root))
        .find(|ending| !others.iter().any(|other| other.ends_with(ending)))
}
