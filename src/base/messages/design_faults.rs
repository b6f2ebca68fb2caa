//! Why a study cannot be simulated, or its questionnaire written, or its texts encoded.

use super::messages;

messages! {
    pub enum DesignFault {
        TooFewSimulatedModels => ("--models must be at least 2");
        TooFewSimulatedItems => ("--items must be at least 1");
        SimulatedAxesOutOfRange => ("--axes must be from 1 to 3");
        MissingShareOutOfRange => ("--missing must be at least 0 and below 1");
        TooManySimulatedRatings => ("that would be more than 100 million ratings");
        SimulatedRepliesWithItems => ("--replies writes one ballot per model, so it takes no --items");

        TooFewModelsToSurvey => ("a survey needs at least two models");
        FirstRoundHasNoRatings => ("round 1's store has no ratings"),
            help("import round 1's folder together with its results first");
        NoTextsToShow => ("the store has no item with texts by two of the models"),
            help("import a texts table with author, item and text, or ballots with self-descriptions");
        NoPromptTemplates => ("the folder holds none of the templates"),
            help("they are called ballot.j2, self_rating.j2, lineup.j2, quiz.j2, quiz_questions.j2, attribution.j2 and named_text.j2");
        PromptNotFilled { cause: String, known: Vec<String> } => ("the template cannot be filled: {cause}"),
            help("it can use {}", known.join(", "));
        NotAQuizQuestion { line: String } => ("\"{line}\" is not a question"),
            help("write: id | right answer | question");

        BuiltWithoutEmbeddings => ("this build has no sentence embeddings"),
            help("install it with the default features, or use --embeddings tfidf");
        NoEncoderCache => ("there is no folder to keep the sentence model in"), help("set MIRRORTEST_CACHE");
        EncoderNotDownloaded { file: &'static str, model: &'static str, cause: String } => (
            "cannot download {file} of {model}: {cause}"
        ), help("without a network, give --embeddings a folder that holds the model, or use tfidf");
        EncoderFileMissing { file: &'static str, needed: &'static [&'static str] } => (
            "--embeddings: there is no {file} here"
        ), help("give tfidf, minilm, or a folder with {}", needed.join(", "));
        EncoderNotLoaded { cause: String } => ("cannot load the sentence model: {cause}"),
            help("it must be a BERT model with mean pooling, such as all-MiniLM-L6-v2");
        EncoderFailed { cause: String } => ("the sentence model failed: {cause}");
        ScriptUnknownToEncoder => (
            "the sentence model does not know the script of these texts, and would find them all alike"
        ), help(
            "use --embeddings tfidf, or a folder with a multilingual model such as paraphrase-multilingual-MiniLM-L12-v2"
        );
    }
}
