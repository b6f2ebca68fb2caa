//! Labelled requests that share their draws.
//!
//! Each draw gives one fit, of any type. A request reads its number from that fit, and its answer comes back with its
//! label, so nothing is matched by position.

use super::engine::Member;
use super::{Engine, Factor, Inference, Request, Weights};

/// Gives one fit for each set of weights in a batch. Batches let linear statistics share a matrix product.
pub type Fits<'a, Fit> = dyn Fn(&[Weights]) -> Vec<Fit> + Sync + 'a;

/// Fits from a function of one set of weights.
pub fn each_draw<Fit>(
    fit: impl Fn(&Weights) -> Fit + Sync,
) -> impl Fn(&[Weights]) -> Vec<Fit> + Sync {
    move |batch| batch.iter().map(&fit).collect()
}

/// Appends a quantity's value in each fit of a batch.
type Reader<'a, Fit> = Box<dyn Fn(&[Fit], &mut Vec<f64>) + Sync + 'a>;

/// A number that every fit has, and whose replicates the engine keeps.
#[derive(Debug, Clone, Copy)]
pub struct Quantity(usize);

pub struct Family<'a, Label, Fit> {
    readers: Vec<Reader<'a, Fit>>,
    labels: Vec<Label>,
    members: Vec<Member>,
}

impl<Label, Fit> Default for Family<'_, Label, Fit> {
    fn default() -> Self {
        Self {
            readers: Vec::new(),
            labels: Vec::new(),
            members: Vec::new(),
        }
    }
}

impl<'a, Label, Fit> Family<'a, Label, Fit> {
    pub fn quantity(&mut self, read: impl Fn(&Fit) -> f64 + Sync + 'a) -> Quantity {
        self.readers.push(Box::new(move |fits, values| {
            values.extend(fits.iter().map(&read))
        }));
        Quantity(self.readers.len() - 1)
    }

    /// Asks for a weighted sum of quantities. It is taken draw by draw, so a difference is paired.
    pub fn contrast(
        &mut self,
        label: Label,
        request: Request,
        terms: impl IntoIterator<Item = (Quantity, f64)>,
    ) {
        let terms = terms
            .into_iter()
            .map(|(Quantity(index), weight)| (index, weight))
            .collect();
        self.labels.push(label);
        self.members.push(Member { request, terms });
    }

    /// Asks for one quantity.
    pub fn add(&mut self, label: Label, request: Request, read: impl Fn(&Fit) -> f64 + Sync + 'a) {
        let quantity = self.quantity(read);
        self.contrast(label, request, [(quantity, 1.0)]);
    }

    pub fn infer(
        self,
        engine: &Engine,
        factors: &[Factor],
        fits: &Fits<'_, Fit>,
    ) -> Vec<(Label, Inference)> {
        let inferences = engine.infer(factors, &self.members, &|batch, wanted| {
            read(&self.readers, &fits(batch), wanted)
        });
        self.labels.into_iter().zip(inferences).collect()
    }

    /// Student's intervals for observations that are cross-classified by the first two factors. The third has a level
    /// per observation.
    pub fn infer_two_way(
        self,
        engine: &Engine,
        factors: &[Factor; 3],
        fits: &Fits<'_, Fit>,
    ) -> Vec<(Label, Inference)> {
        let inferences = engine.two_way(factors, &self.members, &|batch, wanted| {
            read(&self.readers, &fits(batch), wanted)
        });
        self.labels.into_iter().zip(inferences).collect()
    }
}

fn read<Fit>(readers: &[Reader<'_, Fit>], fits: &[Fit], wanted: &[usize]) -> Vec<f64> {
    let mut values = Vec::with_capacity(fits.len() * wanted.len());
    for &quantity in wanted {
        readers[quantity](fits, &mut values);
    }
    values
}

impl Engine {
    /// For a statistic that shares its draws with no other.
    pub fn infer_one(
        &self,
        factor: Factor,
        request: Request,
        statistic: impl Fn(&[f64]) -> f64 + Sync,
    ) -> Inference {
        let mut family = Family::default();
        family.add((), request, |&value: &f64| value);
        let fits = each_draw(|weights| statistic(&weights[0]));
        family.infer(self, &[factor], &fits).remove(0).1
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::Method;
    use crate::stats::passes::weighted_mean;

    #[test]
    fn a_contrast_is_paired() {
        // R: t.test(sleep$extra[11:20], sleep$extra[1:10], paired = TRUE).
        let before = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0];
        let after = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4];
        let mut family = Family::default();
        let first = family.quantity(|weights: &Vec<f64>| weighted_mean(&before, weights));
        let second = family.quantity(|weights| weighted_mean(&after, weights));
        family.contrast(
            "gain",
            Request::new(Method::T),
            [(second, 1.0), (first, -1.0)],
        );
        let engine = Engine {
            resamples: 2,
            level: 0.95,
            seed: 1,
            keep_draws: false,
            skips_intervals: false,
        };
        let answers = family.infer(
            &engine,
            &[Factor::new("patients", 10)],
            &each_draw(|weights| weights[0].clone()),
        );
        let [low, high] = answers[0].1.interval.unwrap();
        assert!((low - 0.700_114_2).abs() < 1e-6 && (high - 2.459_885_8).abs() < 1e-6);
    }
}
