//! Bradley and Terry's (1952) strengths, by Newman's (2023) iteration.

/// Log strengths with mean zero, from `wins[a][b]`, the number of times that a beat b.
///
/// They are all NaN unless every player can be reached from every other through wins, since otherwise some
/// strength is infinite.
pub fn strengths(wins: &[Vec<f64>]) -> Vec<f64> {
    let size = wins.len();
    let reaches_all = |beats: &dyn Fn(usize, usize) -> bool| {
        let (mut is_reached, mut pending) = (vec![false; size], vec![0]);
        while let Some(player) = pending.pop() {
            if !std::mem::replace(&mut is_reached[player], true) {
                pending
                    .extend((0..size).filter(|&other| !is_reached[other] && beats(player, other)));
            }
        }
        !is_reached.contains(&false)
    };
    if size < 2 || !reaches_all(&|a, b| wins[a][b] > 0.0) || !reaches_all(&|a, b| wins[b][a] > 0.0)
    {
        return vec![f64::NAN; size];
    }
    let mut strengths = vec![1.0; size];
    for _ in 0..10_000 {
        let mut largest_change = 0.0_f64;
        for a in 0..size {
            let (mut won, mut lost) = (0.0, 0.0);
            for b in (0..size).filter(|&b| b != a) {
                let together = strengths[a] + strengths[b];
                won += wins[a][b] * strengths[b] / together;
                lost += wins[b][a] / together;
            }
            largest_change = largest_change.max((won / lost / strengths[a] - 1.0).abs());
            strengths[a] = won / lost;
        }
        if largest_change < 1e-11 {
            break;
        }
    }
    let centre = super::describe::mean(strengths.iter().map(|strength| strength.ln()));
    strengths
        .iter()
        .map(|strength| strength.ln() - centre)
        .collect()
}
