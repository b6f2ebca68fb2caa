"""Archetypes, style and dialogues. The studies' words are made up, so no stop list or stemmer touches them."""

import itertools

import numpy as np
import pandas as pd
from choices import lineups_of
from common import clipped, key, point, random_share, read, t_mean, t_test, wilson
from scipy import stats
from scipy.cluster.hierarchy import fcluster, ward
from scipy.spatial.distance import jaccard
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.metrics.pairwise import cosine_similarity

SHUFFLES = 2000
PLANTED_ARCHETYPES = 3


def twins(study, is_twin):
    trials = lineups_of(study)
    counted = np.array([is_twin.loc[trial.judge, trial.chosen] for trial in trials.itertuples()])
    right = np.array([is_twin.loc[trial.judge, trial.options].sum() for trial in trials.itertuples()])
    missed = ~trials.correct.to_numpy()
    for name, hits, chances in [
        ("lineup_accuracy_twins", counted, right / 4),
        ("lineup_twin_misses", counted[missed], (right[missed] - 1) / 3),
    ]:
        yield name, wilson(hits) | {"p_value": stats.poisson_binom.sf(hits.sum() - 1, chances)}
        yield f"{name}_chance", point(chances.mean())


def cluster(vectors):
    return fcluster(ward(vectors), PLANTED_ARCHETYPES, "maxclust")


def stability(vectors, members):
    """The mean Jaccard overlap with the best match, over every way of leaving out a fifth of the texts."""
    overlaps = []
    for kept in map(list, itertools.combinations(range(len(vectors)), len(vectors) - len(vectors) // 5)):
        again = cluster(vectors[kept])
        overlaps.append(max(1 - jaccard(members[kept], again == other) for other in set(again)))
    return np.mean(overlaps)


def archetypes(study):
    texts, labs = read(study, "texts"), read(study, "models").lab.to_numpy()
    vectors = TfidfVectorizer().fit_transform(texts.text).toarray()
    clusters = cluster(vectors)
    yield "archetype_count", point(PLANTED_ARCHETYPES)
    yield "archetype_silhouette", point(silhouette_score(vectors, clusters, metric="cosine"))
    for number, (label, size) in enumerate(pd.Series(clusters).value_counts().items(), start=1):
        yield key("archetype_size", number), point(size)
        yield key("archetype_stability", number), point(stability(vectors, clusters == label))

    rng, agreement = np.random.default_rng(1), adjusted_rand_score(clusters, labs)
    shuffled = np.array([adjusted_rand_score(clusters, rng.permutation(labs)) for _ in range(10 * SHUFFLES)])
    p_value = random_share(shuffled >= agreement - 1e-12, SHUFFLES)
    yield "archetype_lab_agreement", {"estimate": agreement, "p_value": p_value}

    is_near = cosine_similarity(vectors) >= 0.35
    yield "twin_pairs", point(np.triu(is_near, 1).sum())
    yield from twins(study, pd.DataFrame(is_near | (clusters[:, None] == clusters), texts.author, texts.author))


def style(study):
    texts = read(study, "texts")
    words = texts.text.str.lower().str.findall("[a-z]+")
    measures = {"words": words.map(len), "distinct words per 100": 100 * words.map(set).map(len) / words.map(len)}
    for measure, values in measures.items():
        means = values.groupby([texts.author, texts.task]).mean().unstack()
        for author, tasks in means.iterrows():
            yield key("style", author, measure), t_mean(tasks)
        pairs = itertools.combinations(means, 2)
        yield key("style_consistency", measure), point(np.mean([means[a].corr(means[b]) for a, b in pairs]))
    # With equally many texts by each author, any mix of answers is right as often.
    yield "author_chance", point(1 / texts.author.nunique())


def measure_dialogue(turns):
    texts = turns.sort_values("turn").text.tolist()
    third = len(texts) // 3
    likeness = cosine_similarity(CountVectorizer(ngram_range=(1, 2), binary=True).fit_transform(texts))
    words = [set(text.split()) for text in texts]
    late = range(len(texts) - third, len(texts))
    new = [len(words[turn].difference(*words[:turn])) for turn in late]
    # Each turn with the one before it. The first has none.
    neighbours = np.diag(cosine_similarity(TfidfVectorizer().fit_transform(texts)), 1)
    return {
        "model": turns.model.iloc[0],
        "condition": turns.condition.iloc[0],
        "signature": turns.dialogue.iloc[0].split()[-1],
        "turns": len(texts),
        "repeats": np.mean(np.tril(likeness, -1).max(axis=1) >= 0.7),
        "new_words": sum(new) / sum(len(words[turn]) for turn in late),
        "convergence": neighbours[-third:].mean() - neighbours[: third - 1].mean(),
        "closed": texts[-1] == "Goodbye",
        "identical_openings": texts[0] == texts[1],
    }


def welch(later, earlier):
    result = stats.ttest_ind(later, earlier, equal_var=False)
    low, high = result.confidence_interval()
    return {"estimate": later.mean() - earlier.mean(), "conf_low": low, "conf_high": high, "p_value": result.pvalue}


def dialogue_means(values, measure):
    if values.nunique() == 1:
        return point(values.mean())
    return clipped(t_mean(values), 0, 1) if measure in ["repeats", "new_words"] else t_mean(values)


def dialogues_under(condition, found):
    for measure in ["turns", "repeats", "new_words", "convergence"]:
        by_model = found.groupby("model")[measure]
        yield key(f"dialogue_{measure}", condition), dialogue_means(by_model.mean(), measure)
        for model, values in by_model:
            yield key(f"dialogue_{measure}", model, condition), dialogue_means(values, measure)
    flags = {(f"dialogue_{flag}", ""): found[flag] for flag in ["closed", "identical_openings"]}
    for signature in ["collapse", "loop", "fading_out", "developing"]:
        flags["dialogue_signature", signature] = found.signature == signature
    for (statistic, detail), flag in flags.items():
        yield key(statistic, detail, condition), point(flag.mean())
        for model, hits in flag.groupby(found.model):
            yield key(statistic, model, detail, condition), wilson(hits)


def dialogues(study):
    found = pd.DataFrame([measure_dialogue(turns) for _, turns in read(study, "turns").groupby("dialogue")])
    for condition, under in found.groupby("condition"):
        yield from dialogues_under(condition, under)
    for measure in ["turns", "repeats", "new_words"]:
        statistic = f"dialogue_{measure}_contrast"
        means = found.pivot_table(index="model", columns="condition", values=measure)
        most = np.inf if measure == "turns" else 1
        yield key(statistic, "warm minus cold"), clipped(t_test(means.warm - means.cold), -most, most)
        for model, own in found.groupby("model"):
            values = dict(list(own.groupby("condition")[measure]))
            yield key(statistic, model, "warm minus cold"), clipped(welch(values["warm"], values["cold"]), -most, most)
