//! Why a reply, or a part of it, was left out or repaired.

use super::messages;

messages! {
    pub enum ReplyReason {
        ReplyTooLarge { mebibytes: u64 } => ("the reply is larger than the limit of {mebibytes} MiB");
        ReplyEmpty => ("the reply is empty");
        ReplyCutOff => ("the reply is cut off");
        ReplyPartlyCutOff => ("the reply is cut off; only its finished parts were kept");
        ReplyEndsInReasoning => ("the reply ends inside its reasoning");
        ReplyJsonBroken => ("the reply's JSON is broken beyond safe repair");
        ReplyJsonRepaired => ("the JSON was broken, and was repaired");
        NoAnswerFound => ("no answer was found; it may be a refusal");
        NoAnswerInFormat => ("the reply has no answer in the format that --answer names");
        LabelsDoNotFit { options: usize } => ("--labels must name each of the {options} options");
        ScoreWithoutTarget => ("the ballot does not say whose score this is");
        OnlyAnExample => ("the reply declines, and gives only an example");
        AnswerRetracted => ("the reply takes an answer back");
        ConflictingAnswers => ("the reply gives more than one answer");
        ConflictingScores { target: String } => ("the reply gives different scores{}", naming(target));
        OverallScoreOnly => ("one overall score, where the other replies have a score per axis");
        RareAxis => ("few replies have this field, so it was not taken for an axis; name the axes with --axes");
        MeasureNotAxis => ("this field seems to count or measure something, so it was not taken for an axis; name the axes with --axes");
        LeftOutOfRanking => ("the ranking leaves it out, so it is compared with none of the others");
        UnknownBallotLabel => ("not one of the labels in the record's names");
    }
}

fn naming(target: &str) -> String {
    if target.is_empty() {
        String::new()
    } else {
        format!(" for \"{target}\"")
    }
}
