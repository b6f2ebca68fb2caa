//! The report as Markdown.

use super::{Block, Document, Span, badge};
use crate::base::escape::{markdown as text, plain};

pub fn page(document: &Document<'_>) -> String {
    let span = |span: &Span<'_>| match span {
        Span::Text(words) => text(words),
        Span::Strong(words) => format!("**{}**", text(words)),
        Span::Number(estimate) => text(&document.results.with_uncertainty(estimate, None)),
    };
    let block = |block: &Block<'_>| match block {
        Block::Heading(level, title) => format!("{} {}\n", "#".repeat(*level), text(title)),
        Block::Paragraph(words) => format!("{}\n", text(words)),
        Block::Notice(words) => format!("> **{}**\n", text(words)),
        Block::List(items) => items
            .iter()
            .map(|item| format!("- {}\n", text(item)))
            .collect(),
        Block::Findings(findings) => findings
            .iter()
            .map(|(verdict, spans)| {
                format!(
                    "- *{}.* {}\n",
                    badge(*verdict),
                    spans.iter().map(span).collect::<String>()
                )
            })
            .collect(),
        Block::Table { view, .. } => view.markdown(),
        Block::Figure(figure) => format!(
            "![{}](figures/{}.svg)\n",
            text(&figure.description()),
            figure.name
        ),
        // Indented rather than fenced, since a name may hold backticks.
        Block::Command(command) => format!("    {}\n", plain(command)),
    };
    [format!("# {}\n", text(&document.title))]
        .into_iter()
        .chain(document.blocks.iter().map(block))
        .collect::<Vec<_>>()
        .join("\n")
}
