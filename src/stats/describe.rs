//! Descriptive statistics. Each is NaN where it is undefined.

use super::TOLERANCE;

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    weighted_mean(values.into_iter().map(|value| (value, 1.0)))
}

/// The mean of (value, weight) pairs. Undefined values are passed over.
pub fn weighted_mean(pairs: impl IntoIterator<Item = (f64, f64)>) -> f64 {
    let (mut sum, mut total) = (0.0, 0.0);
    for (value, weight) in pairs {
        if !value.is_nan() {
            sum += value * weight;
            total += weight;
        }
    }
    sum / total
}

/// The sample variance, over n − 1.
pub fn variance(values: &[f64]) -> f64 {
    let count = values.len() as f64;
    let centre = values.iter().sum::<f64>() / count;
    let squares: f64 = values.iter().map(|value| (value - centre).powi(2)).sum();
    if values.len() < 2 {
        f64::NAN
    } else {
        squares / (count - 1.0)
    }
}

pub fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.into_iter().filter(|value| !value.is_nan()).collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// The linearly interpolated quantile of sorted values, as in numpy and R.
pub fn quantile(sorted: &[f64], probability: f64) -> f64 {
    order_statistic(sorted, probability * (sorted.len() as f64 - 1.0))
}

/// The value at a fractional position among sorted values.
pub fn order_statistic(sorted: &[f64], position: f64) -> f64 {
    if sorted.is_empty() || position.is_nan() {
        return f64::NAN;
    }
    let position = position.clamp(0.0, sorted.len() as f64 - 1.0);
    let below = sorted[position.floor() as usize];
    let above = sorted[position.ceil() as usize];
    if below == above {
        below
    } else {
        below + (above - below) * position.fract()
    }
}

/// 1 + the number of values that are higher.
pub fn rank_from_top(value: f64, among: impl IntoIterator<Item = f64>) -> f64 {
    if value.is_nan() {
        return f64::NAN;
    }
    let higher = among.into_iter().filter(|&other| other > value + TOLERANCE);
    1.0 + higher.count() as f64
}

/// Equal scores can differ in their last bits, and that is no spread to divide by.
fn real_spread(squares: f64) -> f64 {
    if squares > TOLERANCE * TOLERANCE {
        squares
    } else {
        f64::NAN
    }
}

/// Weighted sums of squares and products of two variables, about their means.
pub struct Scatter {
    pub xx: f64,
    pub xy: f64,
    pub yy: f64,
}

impl Scatter {
    /// From (x, y, weight) triples. Triples with an undefined value are passed over.
    pub fn new(points: impl Iterator<Item = (f64, f64, f64)> + Clone) -> Self {
        let points = points.filter(|&(x, y, weight)| weight > 0.0 && !(x + y).is_nan());
        let centre_x = weighted_mean(points.clone().map(|(x, _, weight)| (x, weight)));
        let centre_y = weighted_mean(points.clone().map(|(_, y, weight)| (y, weight)));
        let (mut xx, mut xy, mut yy) = (0.0, 0.0, 0.0);
        for (x, y, weight) in points {
            let (x, y) = (x - centre_x, y - centre_y);
            xx += weight * x * x;
            xy += weight * x * y;
            yy += weight * y * y;
        }
        Self {
            xx: real_spread(xx),
            xy,
            yy: real_spread(yy),
        }
    }

    pub fn of(x: &[f64], y: &[f64]) -> Self {
        Self::new(x.iter().zip(y).map(|(&x, &y)| (x, y, 1.0)))
    }

    pub fn weighted(x: &[f64], y: &[f64], weights: &[f64]) -> Self {
        Self::new(
            x.iter()
                .zip(y)
                .zip(weights)
                .map(|((&x, &y), &weight)| (x, y, weight)),
        )
    }

    /// Pearson's r.
    pub fn correlation(&self) -> f64 {
        (self.xy / (self.xx * self.yy).sqrt()).clamp(-1.0, 1.0)
    }

    /// The least-squares slope of y on x.
    pub fn slope(&self) -> f64 {
        self.xy / self.xx
    }
}

/// Labels each node with the lowest node that `links` connect it to.
pub fn connected_parts(
    nodes: usize,
    links: impl IntoIterator<Item = (usize, usize)>,
) -> Vec<usize> {
    fn root(parents: &mut [usize], mut node: usize) -> usize {
        while parents[node] != node {
            parents[node] = parents[parents[node]];
            node = parents[node];
        }
        node
    }
    let mut parents: Vec<usize> = (0..nodes).collect();
    for (a, b) in links {
        let (a, b) = (root(&mut parents, a), root(&mut parents, b));
        parents[a.max(b)] = a.min(b);
    }
    (0..nodes).map(|node| root(&mut parents, node)).collect()
}
