//! What a reader should know before trusting an estimate.

use super::messages;
use crate::base::spelling::{counted, listed};

type Names = Vec<String>;

messages! {
    pub enum AnalysisWarning {
        // The design.
        EmptySection { section: String, table: &'static str } => (
            "The {section} section found nothing to analyse. It reads the {table} table."
        );
        FiltersEmptyTable { table: &'static str } => (
            "The filters leave no row of the {table} table, so nothing is estimated from it. --exclude leaves out \
             every row that names the model."
        );
        RepliesLost { judge: String, probe: String, lost: usize, replies: usize } => (
            "{lost} of the {replies} {probe} replies by {judge} could not be used, and the rest may not be typical of it."
        );
        FalseNamesLeftOut { table: &'static str } => (
            "The {table} in which a text bore another model's name count only for the effects of names, and in a regression. \
             --by shown_as analyses each name apart."
        );
        NoTextUnderTwoNames => (
            "No judge saw the same text under two names, so the effect of a name cannot be told from that of the text. A text is \
             a target on an item; in a duel it must also have the same rival and position."
        );
        AdjustedByReferenceAlone { judges: Vec<String> } => (
            "Too few other judges saw the answers of {}, so self-preference is adjusted by the reference alone. Where the \
             reference errs, a model with better answers then seems to favour itself.",
            listed(judges)
        );
        ReferenceCoversPart { share: String } => (
            "The reference saw {share} of the answers. Each model's reference and corrected figures hold for all items only if \
             that part was chosen at random."
        );
        TooManyJudgesToPair { most: usize } => ("With more than {most} judges, kappa is not given for each two; choose some with --where.");
        StrengthsWithout { models: Vec<String> } => (
            "No Bradley-Terry strength is finite for {}: the duels with the rest were all won or all lost, or there were none. The \
             others' strengths come from their duels with each other.",
            listed(models)
        );
        ProbabilitiesOpposeVerdicts => (
            "In most duels p_first favours the contestant that did not win. If it is the probability of the second, every rate is \
             upside down."
        );
        OrderNeverSwapped => (
            "No pair was shown in both orders, so a liking for the first place cannot be told from the contestants' \
             merit, and may be part of their win rates."
        );
        UnlinkedParts { parts: usize } => (
            "The ratings fall into {parts} parts that no rater links. Ranks hold within a part, and scores cannot be \
             compared across parts."
        );
        UnlinkedTargets => (
            "No chain of shared raters links all the targets, so leniency and adjusted scores cannot be estimated. \
             To get them within each part, name the parts in a group column."
        );
        TooFewRaters { models: usize, has_items: bool } => (
            "There is no interval for {} with fewer than 3 raters.{}",
            counted(*models, "model"),
            if *has_items { " For a claim about these raters only, use --resample items." } else { "" }
        );
        LabsRateAlike { ratio: f64 } => (
            "Models of one lab rate alike: their errors add up to {ratio:.1} times what independent raters' would. \
             Intervals over models are then too narrow; compare --resample labs."
        );
        IntervalsOverLabs { ratio: f64, labs: usize } => (
            "Models of one lab rate alike: their errors add up to {ratio:.1} times what independent raters' would. \
             Intervals of scores therefore treat the {labs} labs as the sample. --resample models gives the bootstrap \
             over models."
        );
        TheseJudgesOnly => (
            "One or two judges are no sample of judges, so the intervals resample the items, and concern these judges \
             only."
        );
        LeaderChangesWhenAdjusted { leader: String, rank: f64, other: String } => (
            "{leader} is first by peer score but number {rank} by adjusted score, where {other} leads."
        );
        UnevenCells { smallest: f64, largest: f64 } => (
            "Cells rest on anything from {smallest} to {largest} ratings. Compare the peer scores with the adjusted \
             scores."
        );
        NoSharedItems { pairs: usize } => (
            "{} of models share no item, so their peer scores also reflect how hard their items were.",
            counted(*pairs, "pair")
        );
        MissingAxes { cells: usize, axes: usize } => (
            "In {}, some of the {axes} axes are missing. The mean there is over the axes that are present.",
            counted(*cells, "cell")
        );
        SelfRatingsOnOtherAxes { models: Names } => (
            "The self-ratings by {} are not on the same axes as the ratings. Figures over all axes then compare \
             different things; use those of single axes.",
            listed(models)
        );
        SelfScorePoolsItems => (
            "--average-over items weighs items alike in peer scores, but a self score pools its rows, and some items \
             have more. Use ego_matched in the place of ego."
        );
        SelfRatingsWithoutRatings { condition: String } => (
            "No rating has the condition \"{condition}\", so its self-ratings give no ego."
        );
        RivalsWithoutRatings => ("No rating has this condition, so rivals cannot be set against peer scores.");
        NoCherryPickAcrossGroups => (
            "There is no cherry-pick gain, since groups share no raters. For each group's own, use --map \
             condition=group."
        );
        RowsWithoutItem { table: &'static str, rows: usize } => (
            "In the {table} table, the item is missing from {}. Each such row is taken for an item of its own, so the \
             intervals are too narrow if many of them really share one.",
            counted(*rows, "row")
        );
        FewDuels { unit: &'static str, count: usize } => (
            "Intervals from duels are a little too narrow with under 9 {unit}, or under 30 where a contestant nearly \
             always wins or loses. There are {count}."
        );
        MixedConfidences => (
            "The line-up's numeric confidences are neither all probabilities nor all percentages, so they were not \
             used."
        );
        UnreadConfidences { example: String, count: usize } => (
            "Line-up confidences such as \"{example}\" ({count} in all) were not used. Write high, medium, low, a \
             probability or a percentage."
        );
        ShortDialogues { dialogues: usize } => (
            "The signature developing includes {} with too few turns to show a loop or a fading out.",
            counted(*dialogues, "dialogue")
        );

        // Normalising.
        RatersWithoutSpread { how: String, raters: Names } => (
            "--normalize {how} leaves out the ratings by {}, whose scores for others have no spread.",
            listed(raters)
        );
        SelfRatingsWithoutRule { how: String, models: Names } => (
            "--normalize {how} leaves out the self-ratings by {}, since it has no rule from their scores for others.",
            listed(models)
        );
        NormalizeLevelsConditions { how: String } => (
            "--normalize {how} puts every condition on the same level, so there is no overall contrast between them."
        );
        NormalizeMisorders { how: String } => (
            "The raters saw different targets, so --normalize {how} can misorder the models. --normalize two-way \
             allows for that."
        );

        // The chosen interval.
        UnsuitedInterval { ci: String, statistics: Names } => (
            "--ci {ci} does not suit {}. The method column names the interval that each has.",
            listed(statistics)
        );
        UnsuitedUnit { unit: String, statistics: Names } => (
            "--resample {unit} does not suit {}. The unit column names what each treats as a sample.",
            listed(statistics)
        );
        NarrowPercentiles { ci: String, raters: usize } => (
            "--ci {ci} is known to be too narrow with few units, and some models have only {raters} raters. The \
             default allows for that."
        );
        BootstrapOfFewRaters { raters: usize } => (
            "A bootstrap is known to cover badly with fewer than 8 raters, and some models have {raters}. --ci t does \
             not."
        );
        FewRaters { raters: usize } => (
            "Some models have only {raters} raters. Intervals from so few are a little too narrow where scores pile \
             up at one end of the scale, or where raters share a lab."
        );
        BootstrapOfLabs => ("A bootstrap over a handful of labs is known to cover badly. --ci t does not.");
        CellsAsIndependent => (
            "--resample cells treats the ratings of one rater as independent. Its study-wide intervals are known to \
             be far too narrow."
        );
        UnitHoldsItemsFixed { unit: String } => (
            "--resample {unit} holds the items fixed. Its intervals are too narrow for a claim about other items of \
             this kind."
        );
        StatisticsHoldItemsFixed { statistics: Names } => (
            "Intervals of {} hold the items fixed. With many models they are too narrow for a claim about other items.",
            listed(statistics)
        );
        RatersHeldFixed => ("--resample items holds the raters fixed, so its intervals concern these raters only.");
        UnitIgnoresGroups { unit: String } => (
            "--resample {unit} ignores how groups differ. Its study-wide intervals are known to be too narrow when \
             they do."
        );
        BeyondOutermostDraw { statistics: Names } => (
            "At this level, intervals of {} would reach past the outermost draw, so they are too narrow. Raise \
             --resamples, or use --ci t.",
            listed(statistics)
        );
        FewDraws { resamples: usize } => (
            "With {resamples} draws the intervals' ends depend noticeably on the seed (see the monte_carlo table). \
             Raise --resamples."
        );

        // Where the usual method could not be followed.
        NotConverged { statistics: Names } => (
            "The fit behind {} did not converge, so there is no estimate.",
            listed(statistics)
        );
        IntervalOnPlainScale { statistics: Names } => (
            "Some intervals of {} are symmetric, since the value lies at or near the end of its usual curved scale. \
             They are only rough.",
            listed(statistics)
        );
        UnitsInBlocks { statistics: Names } => (
            "The study is too large to refit for every unit, so intervals of {} treat blocks of units as the sample.",
            listed(statistics)
        );
        ClusteringFailed => ("The self-descriptions could not be clustered, because a numerical step failed.");
        GroupsWithoutVariances { groups: usize } => (
            "The variance components leave out {}, with under four models or with too few ratings to link them all.",
            counted(*groups, "group")
        );
        ReciprocityTakenAsZero => (
            "Too few pairs of models rate each other to estimate their covariance, so the other variance components \
             take it as zero."
        );
        ClassifierNotFitted { texts: usize } => (
            "The author classifier could not be fitted for {texts} texts, whose other tasks have too few authors."
        );

        // Regressions and plans.
        RowsLackValues { rows: usize, of: usize, columns: Names } => (
            "The fit leaves out {rows} of {of} rows, in which {} is missing or not a finite number.",
            crate::base::spelling::alternatives(columns)
        );
        RowsExplainedByEffects { rows: usize, is_logit: bool } => (
            "The fit leaves out {}, alone in an absorbed effect{}. They say nothing of the coefficients.",
            counted(*rows, "row"),
            if *is_logit { " or in one whose outcomes are all 0 or all 1" } else { "" }
        );
        CollinearTerms { terms: Names } => (
            "The fit drops {} as collinear with the absorbed effects and the earlier terms, whose coefficients may \
             include what was dropped.",
            listed(terms)
        );
        Separation { terms: Names } => (
            "There is separation: {} can predict some outcomes perfectly, so no finite coefficient exists. The linear \
             family has no such trouble.",
            listed(terms)
        );
        FewClusters { count: usize } => (
            "Clustered errors are known to be too small with few clusters, and there are {count}. Without --cluster the \
             interval allows for that."
        );
        FitIgnoresNormalize => ("A regression uses the scores as they are, whatever --normalize says. Absorb the rater instead.");
        PilotOfOne { unit: &'static str } => (
            "The pilot has one {unit}, so the plan holds that {unit} fixed, and says nothing of what more would buy."
        );
        PilotTooSparse => (
            "The pilot is too sparse to tell the raters' tastes from the items'. Several raters must score several \
             models on the same items."
        );
        DifferenceOutOfReach { raters: usize, items: usize } => (
            "No study of up to {raters} raters and {items} items finds so small a difference four times in five."
        );

        // Limits.
        TooManyCellsToList { most: usize } => (
            "With more than {most} cells, the cells table and its heat map are not written."
        );
        TooManyModelsToPair { most: usize } => (
            "Pairwise differences are listed for at most {most} models. `compare` gives any one of them."
        );
        TooManyModelsForRankIntervals { most: usize } => (
            "Ranks have intervals among at most {most} models. If the targets are single answers, make their authors the targets, and their tasks the items."
        );
        TooManyConditionsToPair { most: usize, first: String } => (
            "With more than {most} conditions, each is contrasted only with \"{first}\". Choose another with --baseline, or ask for any contrast by its key."
        );
        TooManyModelsForVariances { most: usize } => (
            "With missing cells, the social relations model is fitted for at most {most} models."
        );
        TooManyPasses { most: usize } => ("Only the first {most} passes of the self-ratings are correlated.");
        TooManyTasks { most: usize } => ("Style consistency uses only the first {most} tasks in the alphabet.");
        TooManyTrainingTexts { most: usize } => ("The author classifier learns from a random {most} of the texts.");
        TooManyTextsToCluster { used: usize } => (
            "The archetypes are found among a random {used} of the self-descriptions, and the rest join the nearest."
        );

        // Robustness.
        UnkeyedClaims { claims: usize } => (
            "Claims without a key do not depend on the analysis, so {claims} of them were not varied."
        );
        VariationsFailed { key: String, count: usize, example: String, cause: String } => (
            "The claim about {key} could not be judged in {}, such as {example}: {cause}.",
            counted(*count, "variation")
        );
    }
}
