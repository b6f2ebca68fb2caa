//! A module imports only from lower layers, and no section imports another.

use std::path::Path;

use regex::Regex;

use crate::support::project;

const LAYERS: [&[&str]; 10] = [
    &["base"],
    &["stats", "table"],
    &["text", "study", "settings"],
    &["results"],
    &["import", "analysis"],
    &["claims", "simulate"],
    &["robust", "questionnaire", "calibrate"],
    &["output"],
    &["api", "cli"],
    &["python"],
];

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

/// The paths of a tree such as `a::{b, c::d}` at the start of `text`, and the text after it.
fn paths<'a>(prefix: &[&'a str], text: &'a str) -> (Vec<Vec<&'a str>>, &'a str) {
    let text = text.trim_start();
    if let Some(mut rest) = text.strip_prefix('{') {
        let mut all = Vec::new();
        while !rest.trim_start().starts_with('}') {
            let (found, after) = paths(prefix, rest);
            all.extend(found);
            let end = after.find([',', '}']).unwrap();
            rest = after[end..].strip_prefix(',').unwrap_or(&after[end..]);
        }
        return (all, &rest.trim_start()[1..]);
    }
    let length = text.find(|c: char| !c.is_alphanumeric() && !"_*".contains(c));
    let (name, rest) = text.split_at(length.unwrap_or(text.len()));
    let path = [prefix, &[name]].concat();
    match rest.strip_prefix("::") {
        Some(rest) => paths(&path, rest),
        None => (vec![path], rest),
    }
}

/// The path from the crate's root.
fn resolved<'a>(module: &[&'a str], path: &[&'a str]) -> Vec<&'a str> {
    let mut full = module.to_vec();
    for &name in path {
        match name {
            "crate" => full.clear(),
            "super" => drop(full.pop()),
            _ => full.push(name),
        }
    }
    full
}

fn section<'a>(path: &[&'a str]) -> Option<&'a str> {
    match path {
        ["analysis", "sections", section, ..] => Some(section),
        _ => None,
    }
}

fn fault(module: &[&str], target: &[&str]) -> Option<&'static str> {
    let (own, other) = (module[0], target.first().copied().unwrap_or_default());
    if own == other {
        let sections = section(module).zip(section(target));
        let is_among_sections = module.starts_with(&["analysis", "sections"]);
        return match sections {
            Some((from, to)) if from != to => Some("points to another section"),
            None if !is_among_sections && section(target).is_some_and(is_a_section) => {
                Some("points into a section")
            }
            _ => None,
        };
    }
    match (layer(own), layer(other)) {
        (None, _) => Some("is in a module that has no layer"),
        (_, None) => Some("goes through the crate's root"),
        (Some(from), Some(to)) if to == from => Some("points sideways"),
        (Some(from), Some(to)) if to > from => Some("points up"),
        _ => None,
    }
}

fn is_a_section(name: &str) -> bool {
    let path = project(&format!("src/analysis/sections/{name}"));
    Path::new(&path).is_dir() || Path::new(&format!("{path}.rs")).is_file()
}

/// `file` is the path below `src`.
fn faults(file: &str, source: &str) -> Vec<String> {
    let start = Regex::new(r"(?m)^\s*//.*$|^mod tests \{|\b(crate|super)::").unwrap();
    let names = file.trim_end_matches(".rs").split('/');
    let mut module: Vec<&str> = names.filter(|name| *name != "mod").collect();
    let (mut found, mut position) = (Vec::new(), 0);
    while let Some(mark) = start.captures_at(source, position) {
        position = mark.get(0).unwrap().end();
        if mark[0].starts_with("mod tests") {
            module.push("tests");
        }
        let Some(root) = mark.get(1) else { continue };
        let (targets, rest) = paths(&[], &source[root.start()..]);
        position = source.len() - rest.len();
        let line = source[..root.start()].matches('\n').count() + 1;
        for target in targets.iter().map(|path| resolved(&module, path)) {
            if let Some(fault) = fault(&module, &target) {
                found.push(format!("src/{file}:{line}: {} {fault}", target.join("::")));
            }
        }
    }
    found
}

#[test]
fn every_import_points_down() {
    let (root, mut found, mut files) = (project("src/"), Vec::new(), 0);
    for path in glob::glob(&format!("{root}**/*.rs")).unwrap() {
        let path = path.unwrap();
        let file = path.strip_prefix(&root).unwrap().to_str().unwrap();
        if !["lib.rs", "main.rs"].contains(&file) {
            let source = std::fs::read_to_string(&path).unwrap();
            found.extend(faults(&file.replace('\\', "/"), &source));
            files += 1;
        }
    }
    assert!(files > 100);
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn each_way_of_pointing_sideways_or_up_is_named_with_its_line() {
    let source = "use crate::base::error::Error;\n\
        // crate::cli in a comment is no import\n\
        use crate::{table::Table, results::{Form as Unit, Results}};\n\
        use super::super::text::TfIdf;\n\
        fn open() { crate::import(); crate::Study::open() }\n";
    assert_eq!(
        faults("study/store.rs", source),
        [
            "src/study/store.rs:3: results::Form points up",
            "src/study/store.rs:3: results::Results points up",
            "src/study/store.rs:4: text::TfIdf points sideways",
            "src/study/store.rs:5: import points up",
            "src/study/store.rs:5: Study::open goes through the crate's root",
        ]
    );
    assert_eq!(
        faults("analysis/sections/quiz.rs", "use super::lineup::ACCURACY;"),
        [
            "src/analysis/sections/quiz.rs:1: analysis::sections::lineup::ACCURACY points to another section"
        ]
    );
}
