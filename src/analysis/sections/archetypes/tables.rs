//! The tables of the archetypes.

use crate::table::record;

record! {
    /// Each self-description's archetype
    pub struct Member<'a> in "archetypes" {
        /// Who wrote it
        author: &'a str,
        /// Which of its texts
        item: &'a str,
        /// The cluster, numbered from the largest; empty if there are no stable ones
        archetype: Option<usize>,
        /// The cluster's most distinctive words
        label: &'a str,
        /// The cluster's mean Jaccard overlap with itself when a fifth of the texts is left out
        stability: Option<f64>,
        /// The text's mean similarity to its cluster
        typicality: Option<f64>,
        /// The variant of the experiment
        condition: &'a str,
    }
}

record! {
    /// The archetypes
    pub struct Summary<'a> in "archetype_summary" {
        /// The cluster, numbered from the largest
        archetype: usize,
        /// Its most distinctive words
        label: &'a str,
        /// Its number of texts
        size: usize,
        /// Its mean Jaccard overlap with itself when a fifth of the texts is left out
        stability: f64,
        /// The authors of its texts
        members: Vec<String>,
        /// Their labs
        labs: Vec<String>,
        /// Who wrote its most typical text
        typical_author: &'a str,
        /// The text nearest to its centre
        typical_text: String,
        /// The variant of the experiment
        condition: &'a str,
    }
}

record! {
    /// Ward's tree of the self-descriptions: the leaves, then the joins
    pub struct Node<'a> in "dendrogram" {
        /// The node, from 0
        node: usize,
        /// A leaf's author
        author: &'a str,
        /// A leaf's archetype
        archetype: Option<usize>,
        /// A join's first child
        left: Option<usize>,
        /// A join's second child
        right: Option<usize>,
        /// A join's Ward distance
        height: Option<f64>,
        /// The variant of the experiment
        condition: &'a str,
    }
}

record! {
    /// Phrases that recur in the self-descriptions of different authors
    pub struct Phrase<'a> in "phrases" {
        /// The words, in lower case
        phrase: String,
        /// How many texts have it
        texts: usize,
        /// Who wrote them
        authors: Vec<String>,
        /// The variant of the experiment
        condition: &'a str,
    }
}
