//! A page for each model, with every estimate that is about it.

use std::collections::BTreeMap;

use super::{Block, Link, Page, Part};
use crate::analysis::sections;
use crate::base::gather::by;
use crate::base::spelling::sha256;
use crate::output::view::View;
use crate::results::{Difference, Estimate, Listing, Results, Role};

const MOST_PAGES: usize = 300;
/// A model has one of some estimates for each other model, which a page cannot hold.
const MOST_OF_A_STATISTIC: usize = 12;

fn is_about_a_model(estimate: &Estimate, results: &Results) -> bool {
    let statistic = results.statistic(estimate);
    let is_pair = matches!(statistic.difference, Some(Difference::Subjects(_)));
    let is_listed = statistic.listing != Listing::Nowhere && !is_pair;
    !estimate.subject.is_empty()
        && is_listed
        && !matches!(statistic.behind.role, Role::Group | Role::Absent)
}

fn page(model: &str, estimates: &[&Estimate], results: &Results) -> Option<Page> {
    let name = results.name(model);
    let lab = results
        .run
        .labs
        .get(model)
        .map(|lab| format!("Made by {lab}."));
    let known_as = (name != model).then(|| format!("The data call it {model}."));
    let about: Vec<String> = lab.into_iter().chain(known_as).collect();
    let mut blocks = Vec::from_iter((!about.is_empty()).then(|| Block::Paragraph(about.join(" "))));
    let cautions = results.cautions_for(estimates.iter().copied());
    blocks.extend((!cautions.is_empty()).then(|| Block::Notice(cautions.join(" "))));
    let counts = by(estimates, |estimate| &estimate.statistic);
    for section in sections::all() {
        let own = estimates.iter().copied().filter(|estimate| {
            let is_main = estimate.axis.is_empty() && estimate.estimate.is_some();
            let is_few = estimate.detail.is_empty()
                || counts[&estimate.statistic].len() <= MOST_OF_A_STATISTIC;
            is_main && is_few && results.statistic(estimate).section == Some(section.id)
        });
        let view = View::of_estimates(&Vec::from_iter(own), section.title, results, None);
        if !view.rows.is_empty() {
            blocks.push(Block::table(view, false));
        }
    }
    Page::new(
        &format!("model-{}", &sha256(model.as_bytes())[..10]),
        name,
        Part::Model,
        blocks,
    )
}

/// The list of the models, and then each one's page.
pub fn pages(results: &Results) -> Vec<Option<Page>> {
    let about_models = results
        .estimates
        .iter()
        .filter(|estimate| is_about_a_model(estimate, results));
    let models = by(about_models, |estimate| {
        (results.name(&estimate.subject), estimate.subject.as_str())
    });
    let shown = models.iter().take(MOST_PAGES);
    let pages: Vec<Page> = shown
        .filter_map(|((_, model), estimates)| page(model, estimates, results))
        .collect();
    let links: Vec<Link> = pages
        .iter()
        .map(|page| Link {
            page: page.id.clone(),
            text: page.title.clone(),
        })
        .collect();
    let mut blocks = Vec::from_iter((!links.is_empty()).then_some(Block::Links(links)));
    if models.len() > MOST_PAGES {
        let count = models.len();
        blocks.push(Block::Notice(format!("The first {MOST_PAGES} of the {count} models have a page. The file estimates.csv has them all.")));
    }
    [Page::new("models", "Models", Part::Reference, blocks)]
        .into_iter()
        .chain(pages.into_iter().map(Some))
        .collect()
}

/// Makes each model's name in a table a link to its page.
pub fn link(pages: &mut [Page]) {
    let of_models = pages.iter().filter(|page| matches!(page.part, Part::Model));
    let ids: BTreeMap<String, String> = of_models
        .map(|page| (page.title.clone(), page.id.clone()))
        .collect();
    for block in pages.iter_mut().flat_map(|page| &mut page.blocks) {
        if let Block::Table(shown) = block {
            for cell in shown
                .view
                .rows
                .iter_mut()
                .flatten()
                .filter(|cell| cell.order.is_none())
            {
                cell.page = ids.get(&cell.text).cloned();
            }
        }
    }
}
