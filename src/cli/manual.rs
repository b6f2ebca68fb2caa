//! Shell completions and the manual, both made from the help.

use std::process::ExitCode;

use clap::CommandFactory;

use super::{Cli, print};
use crate::base::error::{Error, Result};
use crate::study::schema::{ORIGIN, SCHEMAS};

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
        None => man_page(&program, commands).map_err(|cause| Error::new(cause.to_string()))?,
        Some(Page::Commands) => commands_page(commands),
        Some(Page::Tables) => tables_page(),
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
    let verbatim = |title: &str, text: String| {
        let lines: String = text
            .lines()
            .map(|line| format!("\\&{}\n", line.replace('\\', "\\e").replace('-', "\\-")))
            .collect();
        format!(".SH {title}\n.nf\n{lines}.fi\n")
    };
    let about = verbatim(
        "DESCRIPTION",
        program
            .get_long_about()
            .map(ToString::to_string)
            .unwrap_or_default(),
    );
    let sections = commands.map(|command| {
        verbatim(
            &command.get_name().to_uppercase(),
            command
                .clone()
                .term_width(72)
                .render_long_help()
                .to_string(),
        )
    });
    Ok(String::from_utf8_lossy(&page).into_owned() + &about + &sections.collect::<String>())
}

fn commands_page(commands: impl Iterator<Item = clap::Command>) -> String {
    const SHARED: [&str; 3] = ["Input", "Analysis", "Output"];
    let row = |argument: &clap::Arg| {
        let value = argument
            .get_value_names()
            .filter(|_| argument.get_action().takes_values())
            .map(|names| names[0].to_string())
            .unwrap_or_default();
        let name = argument
            .get_long()
            .map_or_else(|| value.clone(), |long| format!("--{long} {value}"));
        let choices: Vec<String> = argument
            .get_possible_values()
            .iter()
            .filter(|_| argument.get_action().takes_values())
            .map(|choice| format!("`{}`", choice.get_name()))
            .collect();
        let choices = if choices.is_empty() {
            String::new()
        } else {
            format!(": {}", choices.join(", "))
        };
        let default = argument
            .get_default_values()
            .first()
            .filter(|_| argument.get_action().takes_values())
            .map(|default| format!(" (default: {})", default.to_string_lossy()));
        format!(
            "| `{}` | {}{choices}{} |\n",
            name.trim(),
            argument
                .get_help()
                .map(ToString::to_string)
                .unwrap_or_default(),
            default.unwrap_or_default()
        )
    };
    let table = |command: &clap::Command, heading: Option<&str>| {
        let arguments = command.get_arguments().filter(|argument| {
            argument.get_help_heading() == heading && argument.get_id() != "help"
        });
        format!(
            "| Argument | Meaning |\n|---|---|\n{}\n",
            arguments.map(row).collect::<String>()
        )
    };
    let mut page = "# Commands\n\nGenerated from the help by `just docs`.\n\n".to_owned();
    let mut shared = String::new();
    for command in commands {
        let about = command
            .get_long_about()
            .map(ToString::to_string)
            .unwrap_or_default()
            .replace("Example:\n", "")
            .replace("\n  mirrortest", "\n    mirrortest");
        let takes = SHARED.iter().filter(|heading| {
            command
                .get_arguments()
                .any(|argument| argument.get_help_heading() == Some(heading))
        });
        let links: Vec<String> = takes
            .map(|heading| format!("[{0} flags](#{0}-flags)", heading.to_lowercase()))
            .collect();
        let also = if links.is_empty() {
            String::new()
        } else {
            format!(
                "It also takes the {}.\n\n",
                crate::base::spelling::listed(links)
            )
        };
        page += &format!(
            "## {}\n\n{about}\n\n{}{also}",
            command.get_name(),
            table(&command, None)
        );
        if command.get_name() == "analyze" {
            shared = SHARED
                .iter()
                .map(|heading| format!("## {heading} flags\n\n{}", table(&command, Some(heading))))
                .collect();
        }
    }
    (page + &shared).trim_end().to_owned() + "\n"
}

fn tables_page() -> String {
    let rows = |fields: &[crate::table::Field], required: &[&str]| -> String {
        let row = |field: &crate::table::Field| {
            let name = if required.contains(&&*field.name) {
                format!("**{}**", field.name)
            } else {
                field.name.to_string()
            };
            format!(
                "| {name} | {} | {} |\n",
                format!("{:?}", field.kind).to_lowercase(),
                field.description
            )
        };
        format!(
            "| Column | Type | Meaning |\n|---|---|---|\n{}",
            fields.iter().map(row).collect::<String>()
        )
    };
    let mut page =
        "# Tables\n\nGenerated by `just docs`. A study is any subset of these tables. Required columns are bold.\n"
            .to_owned();
    let mut schemas = SCHEMAS;
    schemas.sort_by_key(|schema| schema.name);
    for schema in schemas {
        let sets: Vec<String> = schema.one_of.iter().map(|set| set.join(" and ")).collect();
        let also = if sets.is_empty() {
            String::new()
        } else {
            format!(" It also needs {}.", sets.join(", or "))
        };
        page += &format!(
            "\n## {}\n\n{}.{also}\n\n{}",
            schema.name,
            schema.description,
            rows(schema.fields, schema.required)
        );
    }
    let responses = crate::study::schema::responses_table();
    page + &format!(
        "\n## In a store\n\nEach table also has these columns.\n\n{}\n`responses.parquet` holds the raw replies.\n\n{}",
        rows(&ORIGIN, &[]),
        rows(&responses.fields()[..8], &[])
    )
}
