//! The tree of the self-descriptions, with its leaves down the left.

use super::Drawing;
use super::canvas::{Anchor, BLUE, Canvas, MARGIN, NEUTRAL, ORANGE, TEXT, shorten, widest};
use crate::table::old::{Row, Table};

/// The `dendrogram` table.
pub struct Dendrogram<'a>(pub &'a Table);

const ROW_HEIGHT: f64 = 17.0;

fn children(node: Row<'_>) -> Option<[usize; 2]> {
    Some([node.count("left")?, node.count("right")?])
}

impl Drawing for Dendrogram<'_> {
    fn summary(&self) -> String {
        format!(
            "A tree of {} texts. The archetypes table lists each cluster's members.",
            self.0.len().div_ceil(2)
        )
    }

    fn draw(&self, canvas: &mut Canvas) {
        let tree = self.0;
        let (mut leaves, mut pending) = (Vec::new(), vec![tree.len() - 1]);
        while let Some(node) = pending.pop() {
            match children(tree.row(node)) {
                Some([left, right]) => pending.extend([right, left]),
                None => leaves.push(tree.row(node)),
            }
        }
        let numbers_width = if leaves.iter().any(|leaf| leaf.count("archetype").is_some()) {
            24.0
        } else {
            0.0
        };
        let label_width =
            widest(leaves.iter().map(|leaf| leaf.text("author"))).min(canvas.width * 0.45);
        let left = MARGIN + label_width + numbers_width + 8.0;
        let tallest = tree
            .row(tree.len() - 1)
            .number("height")
            .unwrap_or(0.0)
            .max(1e-9);

        // Each node's place, and its archetype and colour where all its leaves share one. Neighbours alternate in colour.
        let mut nodes = vec![((left, 0.0), None); tree.len()];
        let mut order: Vec<usize> = Vec::new();
        for (position, leaf) in leaves.iter().enumerate() {
            let y = canvas.bottom + (position as f64 + 0.5) * ROW_HEIGHT;
            canvas.text(
                (MARGIN + label_width, y),
                &shorten(leaf.text("author"), label_width),
                Anchor::End,
                TEXT,
            );
            let cluster = leaf.count("archetype").map(|archetype| {
                order.extend((!order.contains(&archetype)).then_some(archetype));
                let ink = [BLUE, ORANGE][order
                    .iter()
                    .position(|&other| other == archetype)
                    .unwrap_or(0)
                    % 2];
                canvas.text((left - 6.0, y), &archetype.to_string(), Anchor::End, ink);
                (archetype, ink)
            });
            nodes[leaf.index] = ((left, y), cluster);
        }
        for (node, [first, second]) in tree.rows().filter_map(|node| Some((node, children(node)?)))
        {
            let (((x1, y1), one), ((x2, y2), other)) = (nodes[first], nodes[second]);
            let x = left
                + node.number("height").unwrap_or(0.0) / tallest * (canvas.width - MARGIN - left);
            let shared = one.filter(|_| one == other);
            canvas.stroke(
                &format!("M{x1:.1} {y1:.1}H{x:.1}V{y2:.1}H{x2:.1}"),
                shared.map_or(NEUTRAL, |(_, ink)| ink),
                1.5,
                false,
            );
            nodes[node.index] = ((x, (y1 + y2) / 2.0), shared);
        }
        canvas.bottom += leaves.len() as f64 * ROW_HEIGHT + 4.0;
    }
}
