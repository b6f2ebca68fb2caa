//! Shell completions and the manual, both made from the help.

use std::process::ExitCode;

use clap::CommandFactory;

use super::{Cli, print, reference};
use crate::base::error::{Error, Result};
use crate::base::messages::FileFault;
use crate::base::spelling::listed;

/// Print a script that completes commands and flags in your shell
///
/// Example:
///   mirrortest completions bash > ~/.local/share/bash-completion/completions/mirrortest
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Completions {
    /// The shell
    shell: clap_complete::Shell,
}

/// Print the manual page
///
/// Example:
///   mirrortest manual > ~/.local/share/man/man1/mirrortest.1
#[derive(clap::Args)]
#[command(verbatim_doc_comment, alias = "man")]
pub struct Manual {
    /// Print a reference page in Markdown instead
    #[arg(long, value_name = "PAGE")]
    markdown: Option<Page>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Page {
    Commands,
    Tables,
    Codes,
    Statistics,
    Glossary,
}

pub fn completions(arguments: Completions) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(
        arguments.shell,
        &mut Cli::command(),
        "mirrortest",
        &mut script,
    );
    print::out(&String::from_utf8_lossy(&script)).map(|()| ExitCode::SUCCESS)
}

pub fn manual(arguments: Manual) -> Result<ExitCode> {
    let mut program = Cli::command().disable_help_subcommand(true);
    program.build();
    let commands = program
        .get_subcommands()
        .filter(|command| !command.is_hide_set())
        .cloned();
    let page = match arguments.markdown {
        None => man_page(&program, commands).map_err(|cause| {
            let cause = cause.to_string();
            Error::new(FileFault::ManualNotWritten { cause })
        })?,
        Some(Page::Commands) => commands_page(commands),
        Some(Page::Tables) => reference::tables_page(),
        Some(Page::Glossary) => reference::glossary_page(),
        Some(Page::Codes) => reference::codes_page(),
        Some(Page::Statistics) => reference::statistics_page(),
    };
    print::out(&page).map(|()| ExitCode::SUCCESS)
}

/// One page for all the commands.
fn man_page(
    program: &clap::Command,
    commands: impl Iterator<Item = clap::Command>,
) -> std::io::Result<String> {
    let mut page = Vec::new();
    let overview = clap_mangen::Man::new(program.clone());
    overview.render_title(&mut page)?;
    overview.render_name_section(&mut page)?;
    overview.render_synopsis_section(&mut page)?;
    let mut page = String::from_utf8_lossy(&page).into_owned();
    page += &verbatim_section("DESCRIPTION", &long_about(program));
    for command in commands {
        let title = command.get_name().to_uppercase();
        let help = command.term_width(72).render_long_help();
        page += &verbatim_section(&title, &help.to_string());
    }
    Ok(page)
}

/// A section of a man page that keeps the text's own lines.
fn verbatim_section(title: &str, text: &str) -> String {
    let lines: String = text
        .lines()
        .map(|line| format!("\\&{}\n", line.replace('\\', "\\e").replace('-', "\\-")))
        .collect();
    format!(".SH {title}\n.nf\n{lines}.fi\n")
}

/// Empty for a command whose help is one line.
fn long_about(command: &clap::Command) -> String {
    command
        .get_long_about()
        .map_or_else(String::new, ToString::to_string)
}

fn argument_row(argument: &clap::Arg) -> String {
    let mut name = argument
        .get_long()
        .map_or_else(String::new, |long| format!("--{long}"));
    let mut meaning = argument
        .get_help()
        .map_or_else(String::new, ToString::to_string);
    if argument.get_action().takes_values() {
        if let Some([value, ..]) = argument.get_value_names() {
            name += &format!(" {value}");
        }
        let choices: Vec<String> = argument
            .get_possible_values()
            .iter()
            .map(|choice| format!("`{}`", choice.get_name()))
            .collect();
        if !choices.is_empty() {
            meaning += &format!(": {}", choices.join(", "));
        }
        if let Some(default) = argument.get_default_values().first() {
            meaning += &format!(" (default: {})", default.to_string_lossy());
        }
    }
    format!("| `{}` | {meaning} |\n", name.trim())
}

/// Empty where the command has no argument under this heading.
fn argument_rows(command: &clap::Command, heading: Option<&str>) -> String {
    command
        .get_arguments()
        .filter(|argument| argument.get_help_heading() == heading && argument.get_id() != "help")
        .map(argument_row)
        .collect()
}

fn arguments_table(command: &clap::Command, heading: Option<&str>) -> String {
    let rows = argument_rows(command, heading);
    format!("| Argument | Meaning |\n|---|---|\n{rows}\n")
}

/// The headings of flags that several commands take, and that are listed once.
const SHARED: [&str; 3] = ["Input", "Analysis", "Output"];

fn command_section(command: &clap::Command) -> String {
    let about = long_about(command)
        .replace("Example:\n", "")
        .replace("\n  mirrortest", "\n    mirrortest");
    let mut section = format!("## {}\n\n{about}\n\n", command.get_name());
    section += &arguments_table(command, None);
    let links: Vec<String> = SHARED
        .into_iter()
        .filter(|heading| !argument_rows(command, Some(heading)).is_empty())
        .map(|heading| format!("[{0} flags](#{0}-flags)", heading.to_lowercase()))
        .collect();
    if !links.is_empty() {
        section += &format!("It also takes the {}.\n\n", listed(links));
    }
    section
}

fn commands_page(commands: impl Iterator<Item = clap::Command>) -> String {
    let mut page = "# Commands\n\nGenerated from the help by `just docs`.\n\n".to_owned();
    let mut shared = String::new();
    for command in commands {
        page += &command_section(&command);
        if command.get_name() == "analyze" {
            for heading in SHARED {
                shared += &format!("## {heading} flags\n\n");
                shared += &arguments_table(&command, Some(heading));
            }
        }
    }
    (page + &shared).trim_end().to_owned() + "\n"
}
