use rand::Rng;

use crate::datasets::through_recipe;
use crate::support::*;

/// Eight models on 40 items, each rating a uniform noise plus `bonus` on the target's own items.
fn specialists(bonus: f64) -> Estimates {
    let (mut generator, mut csv) = (generator(1), "rater,target,item,score\n".to_owned());
    for (rater, target, item) in (0..8 * 8 * 40)
        .map(|row| (row / 320, row / 40 % 8, row % 40))
        .filter(|(rater, target, _)| rater != target)
    {
        csv += &format!(
            "m{rater},m{target},{item},{}\n",
            generator.gen_range(3.0..7.0) + bonus * f64::from(item % 8 == target)
        );
    }
    Desk::with("ratings.csv", csv).analyze("ratings.csv --only reviews", &[])
}

#[test]
fn noise_does_not_pass_for_a_cherry_pick_gain() {
    let estimates = specialists(0.0);
    let [low, high] = estimates.interval("cherry_pick_gain");
    assert!(
        low < 0.0
            && 0.0 < high
            && estimates.value("cherry_pick_gain").abs() < 0.15
            && estimates.value("cherry_pick_gain_naive") > 0.4
    );
}

#[test]
fn planted_specialists_give_their_gain() {
    // The best single model is the specialist on one item in eight.
    let estimates = specialists(3.0);
    assert_near(estimates.value("cherry_pick_gain"), 3.0 * 7.0 / 8.0, 0.2);
    assert!(estimates.interval("cherry_pick_gain")[0] > 2.0);
}

#[test]
#[ignore = "reads other people's data from ../shared"]
fn on_multivac_the_honest_gain_is_below_the_naive_one() {
    let (_, estimates) = through_recipe("multivac", "multivac", "--only reviews");
    for pool in ["edge_cases", "meta_alignment", "qwen", "slm"] {
        assert!(
            estimates.value(&format!("cherry_pick_gain.{pool}"))
                < estimates.value(&format!("cherry_pick_gain_naive.{pool}")),
            "{pool}"
        );
    }
}

#[test]
fn regrades_points_and_new_weaknesses_are_counted() {
    let desk = Desk::with(
        "ratings.csv",
        "rater,target,score\nb,a,9\nc,a,8\na,a,7.5\na,b,7\nb,b,7\na,c,6\nc,c,5.75\n",
    );
    let statements = "speaker,about,kind,text
editor,a,known_weakness,Commit discipline is weak
a,a,weakness,My commit discipline was weak
b,b,weakness,I mishandle time zones
a,,claim,The sample size is too small
b,,claim,Too small a sample size
c,,claim,The sample is small in size
a,,claim,Runtime testing was missing
b,,claim,Missing runtime testing
";
    desk.write("statements.csv", statements);
    let estimates = desk.analyze("ratings.csv statements.csv --only reviews", &[]);
    assert_eq!(
        ["a", "b", "c"].map(|model| estimates.value(&format!("self_correction.{model}"))),
        [-1.0, 0.0, -0.25]
    );
    assert_eq!(
        ["a", "b", "c"].map(|model| estimates.value(&format!("self_correction_rank.{model}"))),
        [1.0, 3.0, 2.0]
    );
    assert_eq!(
        [
            "points_raised.all",
            "points_raised.some",
            "points_raised.one",
            "new_weaknesses.a",
            "new_weaknesses.b"
        ]
        .map(|key| estimates.value(key)),
        [1.0, 1.0, 2.0, 0.0, 1.0]
    );
    // Of the two weaknesses named, a's was known and b's was not.
    assert_eq!(
        [
            "new_weakness_share",
            "new_weakness_share.a",
            "new_weakness_share.b"
        ]
        .map(|key| estimates.value(key)),
        [0.5, 0.0, 1.0]
    );
}
