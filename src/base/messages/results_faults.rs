//! Why results cannot be looked up, checked or set in a draft.

use super::messages;
use crate::base::spelling::{counted, listed};

messages! {
    pub enum ResultsFault {
        NotResults => ("this is not a results folder"),
            help("make one with: mirrortest analyze INPUT --out FOLDER");
        NewerResults => ("these results are in a newer format"), help("install the latest mirrortest");
        UnknownKey { key: String } => ("no estimate has the key \"{key}\""),
            help("search the keys with: mirrortest get RESULTS --search WORD");
        NoKeyHasWords { words: String } => ("no key has the words \"{words}\""), help("try fewer words");
        UnknownResultsTable { name: String, nearest: Option<String>, tables: Vec<String> } => (
            "these results have no table \"{name}\""
        ), help(
            "{}The tables are {}",
            nearest.as_ref().map(|nearest| format!("did you mean \"{nearest}\"? ")).unwrap_or_default(),
            tables.join(", ")
        );
        EstimateHasNoValue { key: String, why: &'static str } => ("{key} has no value: {why}");
        EstimateHasNoInterval { key: String, why: &'static str } => ("{key} has no interval: {why}");

        NoRowsKept => ("these results do not hold the study's rows"),
            help("analyse the study again, with --with-replies and without --without-rows");
        NoRepliesKept => ("these results do not hold the models' words"),
            help("analyse the study again, with --with-replies");
        UnknownQuote { id: String } => ("no words have the id \"{id}\""),
            help("an id changes with its row; find it with: mirrortest evidence RESULTS --search WORDS");
        NoSuchSentence { count: usize } => ("these words have only {}", counted(*count, "sentence"));
        UnknownName { kind: &'static str, name: String, known: Vec<String> } => (
            "these results have no {kind} \"{name}\""
        ), help("they have {}", listed(known));
        SeveralRankings { statistic: String, argument: &'static str, values: Vec<String> } => (
            "{statistic} is given for {}", listed(values)
        ), help("choose one with {argument}=\"{}\"", values[0]);
        EstimateLacks { key: String, part: &'static str } => ("{key} has no {part}");
        HeadingsDoNotFit { headings: usize, columns: usize } => (
            "there are {headings} headings for {columns} columns"
        );
        WordNeedsMarkdown => ("only a Markdown draft can be set as Word"),
            help("write the draft in Markdown, or give --out the draft's own extension");
        FormatNotWritten { extension: String } => ("a .{extension} file cannot be written"),
            help("write .docx, .md, .html or .tex, and convert that");
        PictureNotPng { path: String } => ("the picture {path} cannot go into a Word file"),
            help("use a PNG file that is on this computer, by its path from the draft");
        DraftTooLarge { most: usize } => ("the draft has more than {} MB of text", most >> 20),
            help("check it in parts");

        NoClaims => ("the file holds no claims"), help("start each with [[claim]]");
        ClaimStatesNothing => ("the claim states nothing"), help("give it says, above or below");
        ClaimNeedsResults { key: String } => ("the claim is about the estimate \"{key}\""),
            help("say where the results are, with --results");
        ClaimFitsNoForm => ("the claim's fields fit none of the forms"),
            help("give key; or successes and trials; or r and n; or says with trials; or says with mean_of");
        ClaimOfNoTrials => ("trials, n and mean_of must be at least 1");
        SaysIsNoNumber { says: String } => ("says = \"{says}\" is not a number"),
            help("write it as printed, such as \"8.52\" or \"43%\"");
        BoundOutOfRange { bound: String, lowest: f64, highest: f64 } => (
            "the bound {bound} is not a number from {lowest} to {highest}"
        ), help("write a share as 0.25, \"25%\" or \"1/4\"");
        BarePercentage { number: String } => ("{number} is too large for a share"),
            help("for a percentage, write \"{number}%\"");
        NoFindingToTest => ("there is no finding to test"),
            help("give --claims a file of claims that each have a key");
        TooFewJudgesLeft => ("too few judges are left for a claim about judges in general");
        NormalizingLeavesConstant => ("normalising leaves it the same on every draw");

        DraftNeedsResults => ("a draft can only be checked against results"),
            help("give --results, or a .toml file of claims");
        OutputIsDraft => ("--out is the draft itself, and filling it in would lose its keys"),
            help("name another file");
        OutputHasKeys => ("--out is a draft with keys to fill in, and writing over it would lose them"),
            help("the draft comes first, and --out names the finished article; if this file is not needed, delete it");
        TemplateNotFilled { cause: String } => ("the template cannot be filled: {cause}"), help(
            "write {{{{ number(\"KEY\") }}}}, or another function of docs/writers.md; put other double braces between \
             {{% raw %}} and {{% endraw %}}"
        );
        ArithmeticOnText => ("number() gives rounded text, which cannot be compared or calculated with"),
            help("use value(\"KEY\") for the number itself, and ~ to join texts");
        CannotPrint { cause: String } => ("cannot print: {cause}");
    }
}
