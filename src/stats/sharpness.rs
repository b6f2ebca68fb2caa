//! Bradley and Terry's model with a sharpness for each judge: logit P(j prefers a to b) = s_j (θ_a − θ_b).

/// Pulls each θ towards 0 and each s towards 1, so that a contestant that never loses still has a finite strength.
const RIDGE: f64 = 0.001;
const MOST_SWEEPS: usize = 5000;

/// What one judge said of one pair.
#[derive(Debug, Clone, Copy)]
pub struct Record {
    pub judge: usize,
    pub contestant: usize,
    pub rival: usize,
    /// The contestant's wins, a tie counting half.
    pub wins: f64,
    pub duels: f64,
}

#[derive(Debug, Clone)]
pub struct Sharpness {
    strengths: Vec<f64>,
    sharpness: Vec<f64>,
}

/// The first and second derivatives of the penalised log-likelihood in one parameter.
struct Derivatives {
    slope: f64,
    curvature: f64,
}

impl Derivatives {
    fn of_ridge(distance: f64) -> Self {
        Self {
            slope: -RIDGE * distance,
            curvature: RIDGE,
        }
    }

    /// `leverage` is the change in the record's logit for a unit change in the parameter.
    fn add(&mut self, record: &Record, chance: f64, leverage: f64) {
        self.slope += leverage * (record.wins - record.duels * chance);
        self.curvature += leverage * leverage * record.duels * chance * (1.0 - chance);
    }

    /// Newton's step, kept short since the curvature vanishes far from the optimum.
    fn step(&self) -> f64 {
        (self.slope / self.curvature).clamp(-0.5, 0.5)
    }
}

impl Sharpness {
    pub fn neutral(contestants: usize, judges: usize) -> Self {
        Self {
            strengths: vec![0.0; contestants],
            sharpness: vec![1.0; judges],
        }
    }

    /// The chance that the record's judge prefers its contestant.
    pub fn chance(&self, record: &Record) -> f64 {
        1.0 / (1.0 + (-self.sharpness[record.judge] * self.gap(record)).exp())
    }

    fn gap(&self, record: &Record) -> f64 {
        self.strengths[record.contestant] - self.strengths[record.rival]
    }

    /// The fit to `records`, found one parameter at a time from this one. `None` if it does not converge.
    pub fn fitted(mut self, records: &[Record]) -> Option<Self> {
        let mut by_contestant = vec![Vec::new(); self.strengths.len()];
        let mut by_judge = vec![Vec::new(); self.sharpness.len()];
        for record in records {
            by_contestant[record.contestant].push((record, 1.0));
            by_contestant[record.rival].push((record, -1.0));
            by_judge[record.judge].push(record);
        }
        let mut chances = vec![f64::INFINITY; records.len()];
        for _ in 0..MOST_SWEEPS {
            for (contestant, own) in by_contestant.iter().enumerate() {
                self.improve_strength(contestant, own);
            }
            for (judge, own) in by_judge.iter().enumerate() {
                self.improve_sharpness(judge, own);
            }
            self.improve_scale();
            let mut largest_change = 0.0_f64;
            for (record, earlier) in records.iter().zip(&mut chances) {
                let chance = self.chance(record);
                largest_change = largest_change.max((chance - *earlier).abs());
                *earlier = chance;
            }
            if largest_change < 1e-7 {
                return Some(self);
            }
        }
        None
    }

    /// Each record comes with 1 where the contestant is its first, and −1 where it is the rival.
    fn improve_strength(&mut self, contestant: usize, records: &[(&Record, f64)]) {
        let mut derivatives = Derivatives::of_ridge(self.strengths[contestant]);
        for &(record, sign) in records {
            derivatives.add(
                record,
                self.chance(record),
                sign * self.sharpness[record.judge],
            );
        }
        self.strengths[contestant] += derivatives.step();
    }

    /// Only the ridge fixes the centre and the scale of θ, which single parameters would take thousands of sweeps to find.
    fn improve_scale(&mut self) {
        let centre = super::describe::mean(self.strengths.iter().copied());
        let squares: f64 = self
            .strengths
            .iter()
            .map(|strength| (strength - centre).powi(2))
            .sum();
        let derivatives = Derivatives {
            slope: self
                .sharpness
                .iter()
                .map(|own| own * (own - 1.0))
                .sum::<f64>()
                - squares,
            curvature: 2.0 * (squares + self.sharpness.iter().map(|own| own * own).sum::<f64>()),
        };
        let factor = derivatives.step().exp();
        for strength in &mut self.strengths {
            *strength = (*strength - centre) * factor;
        }
        for sharpness in &mut self.sharpness {
            *sharpness /= factor;
        }
    }

    fn improve_sharpness(&mut self, judge: usize, records: &[&Record]) {
        let mut derivatives = Derivatives::of_ridge(self.sharpness[judge] - 1.0);
        for record in records {
            derivatives.add(record, self.chance(record), self.gap(record));
        }
        self.sharpness[judge] += derivatives.step();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expected_wins_give_back_the_chances_of_pairs_that_a_judge_never_saw() {
        let (strengths, sharpness) = ([1.0, 0.3, -0.2, -0.4, -0.9], [2.0, 1.2, 1.0, 0.6, 0.3]);
        let mut all = Vec::new();
        for (judge, sharp) in sharpness.into_iter().enumerate() {
            for (contestant, rival) in (0..5).flat_map(|a| (0..a).map(move |b| (a, b))) {
                let logit: f64 = sharp * (strengths[contestant] - strengths[rival]);
                let (wins, duels) = (1000.0 / (1.0 + (-logit).exp()), 1000.0);
                all.push(Record {
                    judge,
                    contestant,
                    rival,
                    wins,
                    duels,
                });
            }
        }
        let (own, third_party): (Vec<Record>, Vec<Record>) = all
            .iter()
            .partition(|one| one.judge == one.contestant || one.judge == one.rival);
        let fit = Sharpness::neutral(5, 5).fitted(&third_party).unwrap();
        for record in own {
            assert!((fit.chance(&record) - record.wins / record.duels).abs() < 1e-4);
        }
    }
}
