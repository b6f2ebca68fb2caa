//! Self-descriptions, clustered into the few things that they say.

pub mod tables;
pub mod twins;

use tables::{Member, Node, Phrase, Summary};

use crate::analysis::context::Context;
use crate::analysis::findings::Findings;
use crate::analysis::rows::{Lineup, Text, distinct, numbered};
use crate::analysis::section::{Chart, FigureSpec, SectionSpec, TableSpec};
use crate::analysis::strata::Stratum;
use crate::base::error::Result;
use crate::base::messages::{AnalysisReason, AnalysisWarning};
use crate::base::spelling::excerpt;
use crate::results::{Form, Listing, Results, Statistic, statistics};
use crate::settings::Section;
use crate::stats::{Alternative, Inference, Test, describe, random};
use crate::study::problems::Problem;
use crate::study::schema::{LINEUPS, TEXTS, is_self_description};
use crate::text::cluster::{Clustering, adjusted_rand, cluster};
use crate::text::phrases::recurring;
use crate::text::vectors::{TfIdf, Vectors, dot};
use crate::text::words::words;

statistics! {
    COUNT = Statistic::new("archetype_count", Form::Count, "the number of stable archetypes").in_summary(),
        tables [TEXTS], choices [];
    SILHOUETTE = Statistic::new("archetype_silhouette", Form::Number, "the mean silhouette of the archetypes"),
        tables [TEXTS], choices [];
    SIZE = Statistic::new("archetype_size", Form::Count, "the number of texts in archetype {detail}")
        .listed(Listing::Nowhere),
        tables [TEXTS], choices [];
    STABILITY = Statistic::new("archetype_stability", Form::Number, "the stability of archetype {detail} under resampling")
        .listed(Listing::Nowhere),
        tables [TEXTS], choices [];
    LAB_AGREEMENT = Statistic::new(
        "archetype_lab_agreement", Form::Number, "the agreement between archetypes and labs (adjusted Rand index)",
    ).against_zero(),
        tables [TEXTS, MODELS], choices [];
}

pub static SECTION: SectionSpec = SectionSpec {
    id: Section::Archetypes,
    title: "Archetypes",
    introduction: "Self-descriptions are clustered by their similarity. A label lists a cluster's most distinctive \
        words. A stability near 1 means that the cluster comes back when a fifth of the texts is left out. A twin is \
        an author with a near-twin text or the same archetype.",
    needs: &[&TEXTS],
    statistics: &[STATISTICS, twins::STATISTICS],
    pivots: &[],
    tables: &[
        TableSpec::of::<Member<'_>>(),
        TableSpec::of::<Summary<'_>>()
            .shown()
            .without(&["labs", "typical_author"])
            .in_summary(&["condition", "archetype", "label", "size", "stability"]),
        TableSpec::of::<Node<'_>>(),
        TableSpec::of::<twins::Similarity<'_>>(),
        TableSpec::of::<twins::Twin<'_>>()
            .folded()
            .from(&TEXTS, &[("author", &["author"])]),
        TableSpec::of::<Phrase<'_>>().folded(),
    ],
    figures: &[FigureSpec {
        name: "archetypes",
        title: "How the self-descriptions cluster",
        explanation: "Texts that join further left are more alike. Each stable archetype is headed by its most \
            distinctive words.",
        chart: Chart::Tree,
    }],
    notice: Some(notice),
    run: |strata, out| strata.each(out, analyze),
};

const NONE_STABLE: &str = "No stable archetypes";
const PHRASES_LISTED: usize = 15;

fn notice(results: &Results, condition: &str) -> Option<&'static str> {
    (results.overall(&COUNT, condition)?.estimate == Some(0.0))
        .then_some("No stable archetypes: the texts are too few, all alike, or cluster no better than shuffled words do.")
}

fn has_words(text: &Text<'_>) -> bool {
    text.text.contains(char::is_alphanumeric)
}

fn analyze(stratum: Stratum<'_>, out: &mut Findings) -> Result<()> {
    let (context, described) = (stratum.context, stratum.serving(&TEXTS)?);
    let are_own = described.condition == stratum.condition;
    let lineups: Vec<Lineup<'_>> = stratum.serving(&LINEUPS)?.rows(&LINEUPS)?;
    let mut all: Vec<Text<'_>> = described.rows(&TEXTS)?;
    all.retain(|text| is_self_description(text.task));
    let (texts, wordless): (Vec<_>, Vec<_>) = all.into_iter().partition(has_words);
    if are_own {
        for text in wordless {
            out.leave_out(
                text.origin(),
                Problem::left_out("text", text.text, AnalysisReason::TextWithoutWords),
            );
        }
    }
    if texts.is_empty() {
        return Ok(());
    }
    let wordings: Vec<&str> = texts.iter().map(|text| text.text).collect();
    let tf_idf = TfIdf::new(&wordings);
    let vectors = context.vectors(&wordings, &tf_idf)?;
    let found = Archetypes::new(&texts, &vectors, stratum);
    let twins = twins::Twins::new(&found);
    // Texts that only serve this condition's line-ups are reported under their own.
    if are_own {
        found.report(&tf_idf, context, out);
        twins.report(out);
    }
    twins.in_lineups(&lineups, context.level, out);
    Ok(())
}

/// One condition's self-descriptions, sorted by author, and their clusters.
struct Archetypes<'a> {
    texts: &'a [Text<'a>],
    vectors: &'a Vectors,
    condition: &'a str,
    clustering: Clustering,
    /// Numbered from 1.
    archetype_of: Vec<Option<usize>>,
}

impl<'a> Archetypes<'a> {
    fn new(texts: &'a [Text<'a>], vectors: &'a Vectors, stratum: Stratum<'a>) -> Self {
        let clustering = cluster(vectors, stratum.context.settings.seed);
        let mut archetype_of = vec![None; texts.len()];
        for (members, archetype) in clustering.clusters.iter().zip(1..) {
            for &member in members {
                archetype_of[member] = Some(archetype);
            }
        }
        Self {
            texts,
            vectors,
            condition: stratum.condition,
            clustering,
            archetype_of,
        }
    }

    fn report(&self, tf_idf: &TfIdf, context: &Context<'_>, out: &mut Findings) {
        let Clustering {
            clusters,
            stabilities,
            silhouette,
            sampled,
            ..
        } = &self.clustering;
        if self.clustering.has_failed {
            return out.warn(AnalysisWarning::ClusteringFailed);
        }
        out.observe(COUNT.with_n(self.texts.len()), clusters.len() as f64);
        if clusters.is_empty() {
            out.list(self.texts.iter().map(|text| self.member(text, NONE_STABLE)));
        } else {
            out.observe(SILHOUETTE.with_n(sampled.len()), *silhouette);
            for ((members, &stability), archetype) in clusters.iter().zip(stabilities).zip(1..) {
                self.describe(archetype, members, stability, tf_idf, context, out);
            }
            self.against_labs(context, out);
        }
        if !sampled.is_empty() && sampled.len() < self.texts.len() {
            out.warn(AnalysisWarning::TooManyTextsToCluster {
                used: sampled.len(),
            });
        }
        self.list_tree(out);
        self.list_phrases(out);
    }

    fn member<'b>(&'b self, text: &Text<'b>, label: &'b str) -> Member<'b> {
        Member {
            author: text.author,
            item: text.item,
            label,
            condition: self.condition,
            ..Member::default()
        }
    }

    fn describe(
        &self,
        archetype: usize,
        members: &[usize],
        stability: f64,
        tf_idf: &TfIdf,
        context: &Context<'_>,
        out: &mut Findings,
    ) {
        let (label, centre) = (
            tf_idf.distinctive_words(members, 3).join(", "),
            self.vectors.mean(members),
        );
        let mut ranked: Vec<(f64, &Text<'_>)> = members
            .iter()
            .map(|&member| {
                (
                    dot(&self.vectors.rows[member], &centre),
                    &self.texts[member],
                )
            })
            .collect();
        ranked.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        out.list(ranked.iter().map(|&(typicality, text)| Member {
            archetype: Some(archetype),
            stability: Some(stability),
            typicality: Some(typicality),
            ..self.member(text, &label)
        }));
        let authors = distinct(ranked.iter().map(|(_, text)| text.author));
        let (_, typical) = ranked[0];
        out.list([Summary {
            archetype,
            label: &label,
            size: members.len(),
            stability,
            labs: distinct(
                authors
                    .iter()
                    .filter_map(|author| context.labs.get(author.as_str()).copied()),
            ),
            members: authors,
            typical_author: typical.author,
            typical_text: excerpt(typical.text, 600),
            condition: self.condition,
        }]);
        out.observe(
            SIZE.with_n(self.texts.len())
                .detail(&archetype.to_string())
                .printed_as(format!("\"{label}\"")),
            members.len() as f64,
        );
        out.observe(
            STABILITY
                .with_n(members.len())
                .detail(&archetype.to_string())
                .printed_as(format!("\"{label}\"")),
            stability,
        );
    }

    /// Labs are shuffled between authors, so that one author's several texts do not pass for a lab's style.
    fn against_labs(&self, context: &Context<'_>, out: &mut Findings) {
        const MOST_SHUFFLES: usize = 1999;
        let placed = self
            .texts
            .iter()
            .zip(&self.archetype_of)
            .filter(|(text, _)| context.labs.contains_key(text.author));
        let (writers, archetypes): (Vec<&str>, Vec<usize>) = placed
            .filter_map(|(text, archetype)| Some((text.author, (*archetype)?)))
            .unzip();
        let (author_of, authors) = numbered(writers.into_iter());
        let (lab_of, labs) = numbered(authors.iter().map(|author| context.labs[author.as_str()]));
        if labs.len() < 2 {
            return;
        }
        let agreement = |lab_of: &[usize]| lab_agreement(lab_of, &author_of, &archetypes);
        let count = context.settings.resamples.min(MOST_SHUFFLES);
        let shuffles = random::shuffled(&lab_of, count, context.settings.seed, agreement);
        let chance = describe::mean(shuffles.iter().copied());
        let p_value = random::permutation_p(agreement(&lab_of), &shuffles);
        let test = p_value.map(|p| Test::new(p, chance, Alternative::Greater));
        out.add(
            LAB_AGREEMENT.with_n(archetypes.len()),
            Inference::observed(agreement(&lab_of)).with_test(test),
        );
    }

    fn list_tree(&self, out: &mut Findings) {
        let (Clustering { sampled, tree, .. }, condition) = (&self.clustering, self.condition);
        out.list(sampled.iter().enumerate().map(|(node, &text)| Node {
            node,
            author: self.texts[text].author,
            archetype: self.archetype_of[text],
            condition,
            ..Node::default()
        }));
        out.list(tree.iter().zip(sampled.len()..).map(|(join, node)| Node {
            node,
            left: Some(join.children[0]),
            right: Some(join.children[1]),
            height: Some(join.height),
            condition,
            ..Node::default()
        }));
    }

    fn list_phrases(&self, out: &mut Findings) {
        let documents: Vec<Vec<String>> = self.texts.iter().map(|text| words(text.text)).collect();
        let phrases = recurring(&documents, 2, |_| true, 4 * PHRASES_LISTED)
            .into_iter()
            .map(|phrase| Phrase {
                authors: distinct(phrase.documents.iter().map(|&text| self.texts[text].author)),
                texts: phrase.documents.len(),
                phrase: phrase.text,
                condition: self.condition,
            });
        out.list(
            phrases
                .filter(|phrase| phrase.authors.len() > 1)
                .take(PHRASES_LISTED),
        );
    }
}

fn lab_agreement(lab_of: &[usize], author_of: &[usize], archetypes: &[usize]) -> f64 {
    adjusted_rand(
        &author_of
            .iter()
            .map(|&author| lab_of[author])
            .collect::<Vec<_>>(),
        archetypes,
    )
}
