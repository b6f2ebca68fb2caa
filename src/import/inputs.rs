//! From the paths on the command line to the files to read.

use std::path::{Path, PathBuf};

use bytes::Bytes;

use super::recipe::{Recipe, RecipeSource};
use super::{ImportOptions, files};
use crate::base::error::{Error, Result};
use crate::base::folder;
use crate::base::folder::last_part;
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
    /// Found in a folder rather than named, so it may be something else altogether.
    pub is_incidental: bool,
}

#[derive(Default)]
pub struct Inputs {
    pub about: About,
    pub options: ImportOptions,
    pub sources: Vec<InputSource>,
    pub stores: Vec<Study>,
}

/// The data files below a folder, leaving out hidden files and earlier output.
fn data_files(root: &Path) -> Result<Vec<PathBuf>> {
    let is_wanted = |path: &PathBuf| {
        let name = folder::relative(path, root);
        let is_hidden = name
            .split('/')
            .any(|part| part.starts_with(['.', '~']) || part == "__MACOSX");
        let mut folders = path
            .ancestors()
            .skip(1)
            .take_while(|folder| *folder != root);
        let is_output = folders
            .any(|folder| folder::kind(folder).is_some_and(|kind| kind != QUESTIONNAIRE_KIND));
        files::is_data_file(&name) && !is_hidden && !is_output
    };
    Ok(folder::files_below(root)?
        .into_iter()
        .filter(is_wanted)
        .collect())
}

/// What `pattern` names below `root`: itself if it exists, else its matches as a glob.
fn expand(root: &Path, pattern: &str) -> Result<Vec<PathBuf>> {
    let literal = root.join(pattern);
    if literal.exists() {
        return Ok(vec![literal]);
    }
    let full = Path::new(&glob::Pattern::escape(&root.to_string_lossy())).join(pattern);
    let matches = glob::glob(&full.to_string_lossy())
        .map(|paths| paths.flatten().collect::<Vec<_>>())
        .unwrap_or_default();
    if matches.is_empty() {
        Err(Error::new("there is no such file or folder").at(literal.display()))
    } else {
        Ok(matches)
    }
}

impl Inputs {
    pub fn gather(paths: &[&Path], options: &ImportOptions) -> Result<Self> {
        let mut inputs = Self {
            options: options.clone(),
            ..Self::default()
        };
        let mut has_recipe = false;
        for path in paths {
            let found = if path.exists() {
                vec![path.to_path_buf()]
            } else {
                expand(Path::new(""), &path.to_string_lossy())?
            };
            for path in found {
                let recipe = if path.is_dir() {
                    path.join(RECIPE_NAME)
                } else {
                    path.clone()
                };
                if is_store(&path) {
                    inputs.stores.push(Study::open(&path)?);
                } else if recipe.is_file()
                    && recipe
                        .extension()
                        .is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
                {
                    if std::mem::replace(&mut has_recipe, true) {
                        return Err(Error::new("two recipes were given")
                            .at(recipe.display())
                            .help("list all sources in one"));
                    }
                    inputs.add_recipe(Recipe::read(&recipe)?, options)?;
                } else if folder::kind(&path).is_some_and(|kind| kind == crate::results::KIND) {
                    return Err(Error::new("this is a results folder, not a study")
                        .at(path.display())
                        .help("read it with show, get or check"));
                } else {
                    inputs.add_path(
                        &path,
                        if path.is_dir() {
                            &path
                        } else {
                            path.parent().unwrap_or(&path)
                        },
                        options,
                        None,
                    )?;
                }
            }
        }
        if options.data.is_some() && !has_recipe {
            return Err(
                Error::new("--data points a recipe at its data, but no recipe was given")
                    .help("name the folder as an input instead"),
            );
        }
        inputs.about.arguments = paths
            .iter()
            .map(|path| last_part(path))
            .chain(options.arguments())
            .collect();
        inputs.distinguish_names();
        Ok(inputs)
    }

    fn add_recipe(&mut self, recipe: Recipe, flags: &ImportOptions) -> Result<()> {
        let Recipe {
            about,
            download,
            options,
            mut sources,
        } = recipe;
        (self.about, self.options) = (about, flags.or(&options));
        let root = self
            .options
            .data
            .clone()
            .filter(|root| *root != Path::new(""))
            .unwrap_or_else(|| ".".into());
        if sources.is_empty() {
            sources.push(RecipeSource {
                paths: vec![String::new()],
                from_path: None,
                jq: None,
                options: ImportOptions::default(),
            });
        }
        let how_to_get = download
            .map(|download| format!(" To get it: {}", download.trim()))
            .unwrap_or_default();
        for source in &sources {
            for pattern in &source.paths {
                let found = expand(&root, pattern).map_err(|error| {
                    error.help(format!(
                        "say where the data is with --data DIR.{how_to_get}"
                    ))
                })?;
                found.iter().try_for_each(|path| {
                    self.add_path(
                        path,
                        &root,
                        &flags.or(&source.options).or(&options),
                        Some(source),
                    )
                })?;
            }
        }
        Ok(())
    }

    fn add_path(
        &mut self,
        path: &Path,
        root: &Path,
        options: &ImportOptions,
        recipe: Option<&RecipeSource>,
    ) -> Result<()> {
        let found = if path.is_dir() {
            data_files(path)?
        } else {
            vec![path.to_owned()]
        };
        if found.is_empty() {
            return Err(Error::new("the folder holds no data files")
                .at(path.display())
                .help("it may hold CSV, TSV, xlsx, JSON, JSON Lines, Parquet or Arrow"));
        }
        for file in found {
            // A glob drops a leading "./" from its matches.
            let name = if file.starts_with(root) || file.is_relative() {
                folder::relative(&file, root)
            } else {
                last_part(&file)
            };
            let mut options = options.clone();
            if let Some(pattern) = recipe.and_then(|recipe| recipe.from_path.as_ref()) {
                let unmatched = || {
                    Error::new(format!(
                        "the path does not match the recipe's from_path, {pattern}"
                    ))
                    .at(&name)
                };
                let parts = pattern.captures(&name).ok_or_else(unmatched)?;
                let groups = pattern.capture_names().flatten();
                options.set.extend(groups.filter_map(|group| {
                    Some((group.to_owned(), parts.name(group)?.as_str().to_owned()))
                }));
            }
            options.validate()?;
            let jq = recipe.and_then(|recipe| recipe.jq.clone());
            self.sources.push(InputSource {
                name,
                is_incidental: path.is_dir(),
                path: file,
                embedded: None,
                options,
                jq,
            });
        }
        Ok(())
    }

    /// Files of the same name get as many of their folders as it takes to tell them apart.
    fn distinguish_names(&mut self) {
        for source in &mut self.sources {
            source.path = source
                .path
                .canonicalize()
                .unwrap_or_else(|_| source.path.clone());
        }
        // A file named twice, say directly and through its folder, must not count twice.
        let mut seen = foldhash::HashSet::default();
        self.sources.retain(|source| {
            seen.insert((
                source.path.clone(),
                source.jq.clone(),
                format!("{:?}", source.options),
            ))
        });
        let mut namesakes: foldhash::HashMap<String, Vec<PathBuf>> = foldhash::HashMap::default();
        self.sources.iter().for_each(|source| {
            namesakes
                .entry(source.name.clone())
                .or_default()
                .push(source.path.clone())
        });
        for source in &mut self.sources {
            let others: Vec<&PathBuf> = namesakes[&source.name]
                .iter()
                .filter(|path| **path != source.path)
                .collect();
            let is_distinct = |name: &String| !others.iter().any(|other| other.ends_with(name));
            if !others.is_empty() {
                let mut endings = source
                    .path
                    .ancestors()
                    .skip(1)
                    .map(|root| folder::relative(&source.path, root));
                source.name = endings
                    .find(is_distinct)
                    .unwrap_or_else(|| source.name.clone());
            }
        }
    }
}
