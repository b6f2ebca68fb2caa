//! The tree of the self-descriptions, with its leaves down the left.

use std::collections::BTreeMap;

use super::canvas::{
    Anchor, BLUE, Canvas, Ink, MARGIN, NEUTRAL, ORANGE, TEXT, rectangle, shorten, widest,
};
use super::{Drawing, exact, headings};
use crate::output::view::Lead;
use crate::table::record;

record! {
    pub struct Node {
        node: usize,
        author: String,
        archetype: Option<usize>,
        left: Option<usize>,
        right: Option<usize>,
        height: Option<f64>,
    }
}

pub struct Dendrogram {
    /// The leaves and then the joins, the last of which is the root.
    pub nodes: Vec<Node>,
    /// Each archetype's most distinctive words.
    pub names: BTreeMap<usize, String>,
    /// The texts of each leaf's author.
    pub leads: BTreeMap<usize, Lead>,
}

const ROW_HEIGHT: f64 = 17.0;

impl Node {
    fn children(&self) -> Option<[usize; 2]> {
        Some([self.left?, self.right?])
    }
}

/// Where a node is drawn.
#[derive(Clone, Copy)]
struct Place {
    x: f64,
    y: f64,
    /// Its archetype and colour, where all its leaves share one.
    cluster: Option<(usize, Ink)>,
}

impl Dendrogram {
    /// From the top down.
    fn leaves(&self) -> Vec<&Node> {
        let (mut leaves, mut pending) = (Vec::new(), vec![self.nodes.len() - 1]);
        while let Some(node) = pending.pop() {
            match self.nodes[node].children() {
                Some([left, right]) => pending.extend([right, left]),
                None => leaves.push(&self.nodes[node]),
            }
        }
        leaves
    }
}

/// Archetypes alternate in colour, in the order in which they are met.
fn ink(archetype: usize, met: &mut Vec<usize>) -> Ink {
    let place = met
        .iter()
        .position(|&other| other == archetype)
        .unwrap_or(met.len());
    if place == met.len() {
        met.push(archetype);
    }
    [BLUE, ORANGE][place % 2]
}

impl Drawing for Dendrogram {
    fn data(&self) -> Vec<Vec<String>> {
        let mut rows = headings(["node", "author", "archetype", "left", "right", "height"]);
        for node in &self.nodes {
            let name = node
                .archetype
                .and_then(|archetype| self.names.get(&archetype))
                .cloned();
            let [left, right] =
                [node.left, node.right].map(|child| exact(child.map(|child| child as f64)));
            rows.push(vec![
                node.node.to_string(),
                node.author.clone(),
                name.unwrap_or_default(),
                left,
                right,
                exact(node.height),
            ]);
        }
        rows
    }

    fn names(&self) -> Vec<&str> {
        self.nodes.iter().map(|node| node.author.as_str()).collect()
    }

    fn summary(&self) -> String {
        format!(
            "A tree of {} texts. The archetypes table lists each cluster's members.",
            self.nodes.len().div_ceil(2)
        )
    }

    fn draw(&self, canvas: &mut Canvas) {
        let (tree, leaves) = (&self.nodes, self.leaves());
        let label_width = widest(leaves.iter().map(|leaf| &leaf.author)).min(canvas.width * 0.45);
        let left = MARGIN + label_width + 8.0;
        let tallest = tree[tree.len() - 1].height.unwrap_or(0.0).max(1e-9);

        let mut places = vec![
            Place {
                x: left,
                y: 0.0,
                cluster: None
            };
            tree.len()
        ];
        let mut met = Vec::new();
        for leaf in &leaves {
            let known = met.len();
            let cluster = leaf
                .archetype
                .map(|archetype| (archetype, ink(archetype, &mut met)));
            let name = leaf
                .archetype
                .and_then(|archetype| self.names.get(&archetype));
            if let (Some(name), Some((_, ink))) = (name.filter(|_| met.len() > known), cluster) {
                let name = shorten(name, canvas.width * 0.6);
                canvas.text(
                    (MARGIN, canvas.bottom + ROW_HEIGHT),
                    &name,
                    Anchor::Start,
                    ink,
                );
                canvas.bottom += 1.6 * ROW_HEIGHT;
            }
            let (top, y) = (canvas.bottom, canvas.bottom + ROW_HEIGHT / 2.0);
            let words = name.map_or(leaf.author.clone(), |name| {
                format!("{}: {name}", leaf.author)
            });
            canvas.mark(&words, self.leads.get(&leaf.node), |canvas| {
                canvas.target(&rectangle((MARGIN, top), label_width + 8.0, ROW_HEIGHT));
                let ink = canvas.accents.get(&leaf.author).copied().unwrap_or(TEXT);
                canvas.text(
                    (MARGIN + label_width, y),
                    &shorten(&leaf.author, label_width),
                    Anchor::End,
                    ink,
                );
            });
            canvas.bottom += ROW_HEIGHT;
            places[leaf.node] = Place {
                x: left,
                y,
                cluster,
            };
        }
        for node in tree {
            let (Some(children), Some(height)) = (node.children(), node.height) else {
                continue;
            };
            let [one, other] = children.map(|child| places[child]);
            let x = left + height / tallest * (canvas.width - MARGIN - left);
            let cluster = if one.cluster == other.cluster {
                one.cluster
            } else {
                None
            };
            let path = format!(
                "M{:.1} {:.1}H{x:.1}V{:.1}H{:.1}",
                one.x, one.y, other.y, other.x
            );
            canvas.stroke(&path, cluster.map_or(NEUTRAL, |(_, ink)| ink), 1.5, false);
            places[node.node] = Place {
                x,
                y: (one.y + other.y) / 2.0,
                cluster,
            };
        }
        canvas.bottom += 4.0;
    }
}
