//! The report as one web page that needs no network and reads in full without JavaScript.

use super::{Block, Document, Span, badge};
use crate::base::escape::html as text;
use crate::claims::Verdict;
use crate::output::figures::{NARROW, WIDE};
use crate::results::Results;

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");

/// A number that carries its key and the text to copy.
fn number(results: &Results, key: &str, content: &str) -> String {
    let simulated = if results.run.simulated {
        ", simulated data"
    } else {
        ""
    };
    let copied = results
        .get(key)
        .map(|estimate| {
            format!(
                "{} [{key}{simulated}]",
                results.with_uncertainty(estimate, None)
            )
        })
        .unwrap_or_default();
    format!(
        "<span class=\"number\" title=\"{}\" data-copy=\"{}\">{content}</span>",
        text(key),
        text(&copied)
    )
}

fn block(results: &Results, index: usize, block: &Block<'_>) -> String {
    let span = |span: &Span<'_>| match span {
        Span::Text(words) => text(words),
        Span::Strong(words) => format!("<strong>{}</strong>", text(words)),
        Span::Number(estimate) => number(
            results,
            &estimate.key,
            &text(&results.with_uncertainty(estimate, None)),
        ),
    };
    match block {
        Block::Heading(level, title) => {
            format!("<h{level} id=\"part-{index}\">{}</h{level}>\n", text(title))
        }
        Block::Paragraph(words) => format!("<p>{}</p>\n", text(words)),
        Block::Notice(words) => format!("<p class=\"notice\">{}</p>\n", text(words)),
        Block::List(items) => format!(
            "<ul>\n{}</ul>\n",
            items
                .iter()
                .map(|item| format!("<li>{}</li>\n", text(item)))
                .collect::<String>()
        ),
        Block::Findings(findings) => {
            let item = |(verdict, spans): &(Verdict, Vec<Span<'_>>)| {
                let class = if *verdict == Verdict::Holds {
                    "supported"
                } else {
                    "unsupported"
                };
                format!(
                    "<li class=\"{class}\"><span class=\"badge\">{}</span><p>{}</p></li>\n",
                    badge(*verdict),
                    spans.iter().map(span).collect::<String>()
                )
            };
            format!(
                "<ul class=\"findings\">\n{}</ul>\n",
                findings.iter().map(item).collect::<String>()
            )
        }
        Block::Table { view, is_folded } => {
            let table = format!(
                "<div class=\"table\" tabindex=\"0\">\n{}</div>\n",
                view.html(&|key, content| number(results, key, content))
            );
            if *is_folded {
                format!(
                    "<details><summary>{}</summary>\n{table}</details>\n",
                    text(&view.caption)
                )
            } else {
                table
            }
        }
        Block::Figure(figure) => format!(
            "<figure>\n<div class=\"wide\">{}</div>\n<div class=\"narrow\">{}</div>\n<figcaption>figures/{}.svg and .png</figcaption>\n</figure>\n",
            figure.svg(WIDE),
            figure.svg(NARROW),
            figure.name
        ),
        Block::Command(command) => format!("<pre><code>{}</code></pre>\n", text(command)),
    }
}

pub fn page(document: &Document<'_>) -> String {
    let blocks = || document.blocks.iter().enumerate();
    let link = |(index, block): (usize, &Block<'_>)| {
        if let Block::Heading(2, title) = block {
            Some(format!("<a href=\"#part-{index}\">{}</a>\n", text(title)))
        } else {
            None
        }
    };
    let opening = document
        .blocks
        .iter()
        .position(|block| matches!(block, Block::Heading(..)))
        .unwrap_or(0);
    let set = |(index, item): (usize, &Block<'_>)| block(document.results, index, item);
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <link rel=\"icon\" href=\"data:,\">\n<title>{title}</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n<main>\n<header>\n<h1>{title}</h1>\n{}\
         <p class=\"hint\" hidden>Click a number to copy it with its interval and key. Click a column's heading to sort by it.</p>\n\
         <nav aria-label=\"Contents\">\n{}</nav>\n</header>\n{}</main>\n<div id=\"copied\" role=\"status\"></div>\n<script>\n{SCRIPT}</script>\n</body>\n</html>\n",
        blocks().take(opening).map(set).collect::<String>(),
        blocks().filter_map(link).collect::<String>(),
        blocks().skip(opening).map(set).collect::<String>(),
        title = text(&document.title),
    )
}
