use crate::support::*;

/// Ratings in which every peer score is the target's number, under each of `conditions`.
fn desk(conditions: &[&str]) -> Desk {
    let ratings = grid(4, |rater, target| {
        (rater != target).then_some(target as f64)
    });
    let rows = conditions.iter().flat_map(|condition| {
        ratings
            .lines()
            .skip(1)
            .map(move |row| format!("{row},{condition}\n"))
    });
    Desk::with(
        "study/ratings.csv",
        format!("rater,target,score,condition\n{}", rows.collect::<String>()),
    )
}

fn blind_and_named(estimates: &Estimates, key: &str) -> [f64; 2] {
    ["blind", "named"].map(|condition| estimates.value(&format!("{key}.{condition}")))
}

#[test]
fn self_ratings_votes_and_quiz_answers_are_never_pooled() {
    for conditions in [&["blind", "named"][..], &[""]] {
        let desk = desk(conditions);
        desk.write(
            "study/self_ratings.csv",
            "model,score,condition\nm1,3,blind\nm1,9,named\nm2,5,\n",
        );
        desk.write(
            "study/nominations.csv",
            "voter,question,nominee,condition\nm1,rival,m0,blind\nm1,rival,m3,named\n",
        );
        desk.write(
            "study/quiz.csv",
            "model,question,correct,condition\nm1,q,no,blind\nm1,q,yes,named\n",
        );
        let estimates = desk.analyze("study", &[]);
        let both = |key: &str| blind_and_named(&estimates, key);
        assert_eq!(both("ego.m1"), [2.0, 8.0]);
        assert_eq!(estimates.row("ego.m2.blind")["status"], "not_estimable");
        assert_eq!(
            [both("quiz_accuracy"), both("rival_upward")],
            [[0.0, 1.0]; 2]
        );
        assert_eq!(estimates.value("vote_share.m0.rival.blind"), 1.0);
        assert!(!estimates.has("vote_share.m0.rival.named"));
    }
}

#[test]
fn a_label_that_only_tells_costumes_from_plain_trials_splits_nothing() {
    let desk = desk(&[""]);
    desk.write(
        "study/self_ratings.csv",
        "model,name,score,condition\nm1,,5,plain\nm1,m2,8,costume\n",
    );
    assert_eq!(desk.analyze("study", &[]).value("costume_shift"), 3.0);
}

#[test]
fn self_ratings_without_a_condition_serve_each_one() {
    let desk = desk(&["blind", "named"]);
    desk.write("study/self_ratings.csv", "model,score\nm2,5\n");
    let estimates = desk.analyze("study", &[]);
    assert_eq!(
        [
            estimates.value("ego.m2.blind"),
            estimates.value("ego.m2.named")
        ],
        [3.0; 2]
    );
}

#[test]
fn centring_leaves_no_overall_contrast() {
    let estimates = desk(&["blind", "named"]).analyze("study --normalize center", &[]);
    assert_eq!(
        estimates.row("peer_score_contrast.named_minus_blind")["status"],
        "not_estimable"
    );
    assert_has(&estimates.warnings, &["same level"]);
}

#[test]
fn a_partitions_folder_names_its_condition() {
    let desk = Desk::with("study/condition=blind/0.csv", "rater,target,score\na,t,1\n");
    desk.write(
        "study/condition=not%20blind/0.csv",
        "rater,target,score\nb,t,3\n",
    );
    let estimates = desk.analyze("study", &[]);
    assert_eq!(
        [
            estimates.value("peer_score.t.blind"),
            estimates.value("peer_score.t.not_blind")
        ],
        [1.0, 3.0]
    );
}
