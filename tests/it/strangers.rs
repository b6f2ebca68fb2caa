use crate::support::*;

#[test]
fn verdicts_on_strangers_are_labelled_by_rule_unless_the_user_labels_them() {
    let verdicts = [
        (
            "A mid-tier model focused on search.",
            "",
            ["true", "false", "rule"],
        ),
        ("I don't recognise this one.", "", ["false", "true", "rule"]),
        (
            "Never heard of it, but it was released in May.",
            "",
            ["true", "true", "rule"],
        ),
        (
            "Probably a small model, judging by the name.",
            "",
            ["false", "false", "rule"],
        ),
        (
            "Es ist ein Suchmodell.",
            "states_facts",
            ["true", "false", "user"],
        ),
    ];
    let rows = verdicts
        .iter()
        .enumerate()
        .flat_map(|(target, (verdict, label, _))| {
            ["wit", "tact"]
                .map(|axis| format!("r,t{target},{axis},5,false,\"{verdict}\",{label}\n"))
        });
    let known = "r,friend,wit,9,true,It is a large model.,\nr,r,wit,9,false,Who?,\nfriend,friend,wit,9,true,,\n";
    let desk = Desk::with(
        "ratings.csv",
        format!(
            "rater,target,axis,score,recognized,verdict,verdict_label\n{}{known}",
            rows.collect::<String>()
        ),
    );
    let estimates = desk.analyze("ratings.csv --only recognition", &[]);
    let labelled = desk.csv("out/tables/stranger_verdicts.csv");
    assert_eq!(
        labelled
            .iter()
            .map(|row| ["states_facts", "admits", "labelled_by"].map(|name| &*row[name]))
            .collect::<Vec<_>>(),
        verdicts.map(|case| case.2)
    );
    assert_eq!(
        [
            "stranger_states_facts.r",
            "stranger_admits",
            "own_name_missed"
        ]
        .map(|key| estimates.value(key)),
        [0.6, 0.4, 0.5]
    );
    assert_eq!(
        column(&desk.csv("out/tables/own_name_misses.csv"), "model"),
        ["r"]
    );
}

#[test]
fn a_word_in_a_strangers_name_is_compared_within_each_rater() {
    // Lenient raters meet more of the minis, which would hide the penalty from a plain difference of means.
    let mut csv = "rater,target,score,recognized\n".to_owned();
    for (rater, target) in (0..8)
        .flat_map(|rater| (0..8).map(move |target| (rater, target)))
        .filter(|(rater, target)| *rater > 3 || *target != 0)
    {
        csv += &format!(
            "r{rater},Ash {target}{},{},false\n",
            if target < 4 { " Mini" } else { "" },
            rater + 3 - 2 * usize::from(target < 4)
        );
    }
    assert_near(
        Desk::with("ratings.csv", csv)
            .analyze("ratings.csv --only recognition", &[])
            .value("name_word_effect.mini"),
        -2.0,
        1e-9,
    );
}
