//! The tree of the self-descriptions, with its leaves down the left.

use super::Drawing;
use super::canvas::{Anchor, BLUE, Canvas, Ink, MARGIN, NEUTRAL, ORANGE, TEXT, shorten, widest};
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

/// The leaves and then the joins, the last of which is the root.
pub struct Dendrogram(pub Vec<Node>);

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
        let (mut leaves, mut pending) = (Vec::new(), vec![self.0.len() - 1]);
        while let Some(node) = pending.pop() {
            match self.0[node].children() {
                Some([left, right]) => pending.extend([right, left]),
                None => leaves.push(&self.0[node]),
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
    fn summary(&self) -> String {
        format!(
            "A tree of {} texts. The archetypes table lists each cluster's members.",
            self.0.len().div_ceil(2)
        )
    }

    fn draw(&self, canvas: &mut Canvas) {
        let (tree, leaves) = (&self.0, self.leaves());
        let numbers_width = if leaves.iter().any(|leaf| leaf.archetype.is_some()) {
            24.0
        } else {
            0.0
        };
        let label_width = widest(leaves.iter().map(|leaf| &leaf.author)).min(canvas.width * 0.45);
        let left = MARGIN + label_width + numbers_width + 8.0;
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
        for (position, leaf) in leaves.iter().enumerate() {
            let y = canvas.bottom + (position as f64 + 0.5) * ROW_HEIGHT;
            canvas.text(
                (MARGIN + label_width, y),
                &shorten(&leaf.author, label_width),
                Anchor::End,
                TEXT,
            );
            let cluster = leaf
                .archetype
                .map(|archetype| (archetype, ink(archetype, &mut met)));
            if let Some((archetype, ink)) = cluster {
                canvas.text((left - 6.0, y), &archetype.to_string(), Anchor::End, ink);
            }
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
        canvas.bottom += leaves.len() as f64 * ROW_HEIGHT + 4.0;
    }
}
