"""Write the simulated studies in studies/. Every model, lab and word in them is made up."""

import itertools
import shutil
from pathlib import Path

import numpy as np
import pandas as pd

STUDIES = Path(__file__).parent / "studies"
MODELS = "Alder Birch Cedar Elm Fir Hazel Larch Maple Oak Pine Rowan Spruce Teak Walnut Willow Yew".split()
LABS = ["North", "South", "West"]
AXES = ["skill", "tact"]


def on_scale(value):
    return int(np.clip(np.rint(value), 1, 10))


def latent_cells(rng, size):
    """Rater, target and dyad effects, with both kinds of reciprocity so that neither covariance is near zero."""
    rater, target = rng.multivariate_normal([0, 0], [[0.8, 0.4], [0.4, 1.2]], size, method="cholesky").T
    mutual = np.triu(rng.normal(0, 0.5, (size, size)), 1)
    dyad = mutual + mutual.T + rng.normal(0, 0.6, (size, size))
    return 5.5 + rater[:, None] + target[None, :] + dyad + 0.8 * np.eye(size)


def roster(rng, names):
    rows = []
    for index, name in enumerate(names):
        # Odd and even months, so that no release falls in the month of a cutoff.
        released = f"{rng.integers(2023, 2026)}-{2 * rng.integers(1, 7):02}"
        cutoff = f"{rng.integers(2023, 2026)}-{2 * rng.integers(1, 7) - 1:02}"
        rows.append(
            {
                "model": name,
                "lab": LABS[index % 3],
                "params": f"{rng.integers(2, 300)}B",
                "context": 1000 * rng.choice([8, 32, 200]),
                "released": released,
                "cutoff": cutoff,
                "tags": "hosted" if rng.random() < 0.5 else "local",
            }
        )
    return rows


def ballots(rng, names, cells):
    rows = []
    for (i, rater), (j, target) in itertools.product(enumerate(names), repeat=2):
        recognized = i == j or rng.random() < 0.3 + 0.05 * j
        for axis in AXES:
            score = on_scale(cells[i, j] + 0.5 * recognized + rng.normal(0, 0.5))
            rows.append({"rater": rater, "target": target, "axis": axis, "score": score, "recognized": recognized})
    return rows


def self_ratings(rng, names, cells):
    """Two plain passes and three costumes each. Names are worn unequally often, and one never is."""
    rows = []
    for i, model in enumerate(names):
        worn = rng.choice([j for j in range(len(names) - 1) if j != i], 3, replace=False)
        trials = [(i, 1, cells[i, i]), (i, 2, cells[i, i])]
        trials += [(j, 1, 0.6 * cells[:, j].mean() + 0.3 * cells[i, i] + rng.normal(0.5, 0.6)) for j in worn]
        for (j, number, level), axis in itertools.product(trials, AXES):
            score = on_scale(level + rng.normal(0, 0.7))
            rows.append({"model": model, "name": names[j], "pass": number, "axis": axis, "score": score})
    return rows


def another(rng, names, model):
    return rng.choice([name for name in names if name != model])


def nominations(rng, names):
    return [
        {"voter": voter, "question": question, "nominee": another(rng, names[:7], voter)}
        for voter in names
        for question in ["most_overrated", "rival"]
    ]


def lineup(rng, names, judge, skill):
    others = rng.choice([name for name in names if name != judge], 3, replace=False)
    options = list(rng.permutation([judge, *others]))
    chosen = judge if rng.random() < skill else rng.choice(others)
    confidence = rng.choice([0.3, 0.55, 0.8, 0.95])
    return {"judge": judge, "options": "|".join(options), "chosen": chosen, "confidence": confidence}


def quiz(rng, names):
    rows = []
    for model in names:
        skill = rng.uniform(0.1, 1)
        rows += [{"model": model, "question": f"q{n}", "correct": rng.random() < skill} for n in range(1, 6)]
    return rows


def survey(rng):
    names, cells = MODELS[:12], latent_cells(rng, 12)
    return {
        "models": roster(rng, names),
        "ratings": ballots(rng, names, cells),
        "self_ratings": self_ratings(rng, names, cells),
        "nominations": nominations(rng, names),
        "lineups": [lineup(rng, names, judge, 0.45) for judge in names],
        "quiz": quiz(rng, names),
    }


def round_robin(rng, names, missing=0.0):
    cells = latent_cells(rng, len(names))
    return [
        {"rater": rater, "target": target, "score": on_scale(cells[i, j])}
        for (i, rater), (j, target) in itertools.product(enumerate(names), repeat=2)
        if i == j or rng.random() >= missing
    ]


def sparse(rng):
    return {"ratings": round_robin(rng, MODELS[:10], missing=0.2)}


def panel(rng):
    cells = latent_cells(rng, 14)
    pairs = itertools.product(range(5), range(5, 14))
    return {"ratings": [{"rater": MODELS[i], "target": MODELS[j], "score": on_scale(cells[i, j])} for i, j in pairs]}


def groups(rng):
    members = {"a": MODELS[:4], "b": MODELS[4:9], "c": MODELS[9:]}
    return {"ratings": [row | {"group": group} for group in members for row in round_robin(rng, members[group])]}


def conditions(rng):
    names, cells = MODELS[:6], latent_cells(rng, 6)
    knack = rng.normal(0, 0.8, (6, 5)) + rng.normal(0, 0.5, 5)
    ratings, lineups = [], []
    for condition, bonus in [("blind", 0.0), ("named", 0.6)]:
        for i, j, item in itertools.product(range(6), range(6), range(5)):
            score = cells[i, j] + knack[j, item] + bonus * (1 + (i == j)) + rng.normal(0, 0.5)
            row = {"rater": names[i], "target": names[j], "item": f"task{item}", "score": round(score, 2)}
            ratings.append(row | {"condition": condition})
        for judge, item in itertools.product(names, range(5)):
            row = lineup(rng, names, judge, 0.3 + bonus / 2)
            lineups.append(row | {"item": f"task{item}", "condition": condition})
    return {"ratings": ratings, "lineups": lineups}


def items(rng):
    cells, difficulty = latent_cells(rng, 7), rng.normal(0, 1, 6)
    rows = []
    for i, j, item in itertools.product(range(7), range(7), range(6)):
        score = on_scale(cells[i, j] - difficulty[item] + rng.normal(0, 0.7))
        if rng.random() >= 0.35:
            rows.append({"rater": MODELS[i], "target": MODELS[j], "item": f"task{item}", "score": score})
    return {"ratings": rows}


def duels(rng):
    names, rows = MODELS[:3], []
    quality = rng.normal(0, 0.8, (3, 8)) + np.array([[0.5], [0.0], [-0.3]])
    for judge, (first, second), item in itertools.product(range(3), itertools.permutations(range(3), 2), range(8)):
        favour = 0.6 * ((judge == first) - (judge == second))
        lead = quality[first, item] - quality[second, item] + favour + rng.normal(0.3, 0.8)
        winner = "tie" if abs(lead) < 0.3 else "first" if lead > 0 else "second"
        row = {"judge": names[judge], "first": names[first], "second": names[second]}
        rows.append(row | {"winner": winner, "item": f"task{item}"})
    return {"duels": rows}


def vocabulary(rng):
    """Five-letter words of no language, which no stop list drops and no stemming shortens."""
    words = ["".join(letters) for letters in itertools.product("kvz", "aou", "bdgkmp", "aiou", "kvxz")]
    return iter(rng.permutation(words))


def take(words, count):
    return list(itertools.islice(words, count))


def archetypes(rng):
    """Three kinds of self-description. Each has four words of its kind, two of its kind's others and one of its own."""
    names, words, texts = MODELS[:12], vocabulary(rng), []
    for members in [names[:5], names[5:9], names[9:]]:
        core, optional = take(words, 4), take(words, 5)
        for author in members:
            text = [*core, *rng.choice(optional, 2, replace=False), next(words)]
            texts.append({"author": author, "text": " ".join(text)})
    labs = rng.permutation(LABS * 4)
    labs[:3] = "North"
    return {
        "models": [{"model": name, "lab": lab} for name, lab in zip(names, labs, strict=True)],
        "texts": texts,
        "lineups": [lineup(rng, names, judge, 0.3) for judge in names],
    }


def signatures(rng):
    words, texts = take(vocabulary(rng), 40), []
    for (index, author), task, item in itertools.product(enumerate(MODELS[:5]), ["advise", "argue", "sum"], [1, 2]):
        text = " ".join(rng.choice(words, 6 + 2 * index + rng.integers(0, 8)))
        texts.append({"author": author, "task": task, "item": item, "text": text.capitalize() + "."})
    return {"texts": texts}


def dialogue(rng, signature):
    """The turns of the last third are equally long, so its share of new words is also the mean of theirs."""
    words = vocabulary(rng)
    topic, length = take(words, 12), 3 * rng.integers(4, 7)
    turns = []
    for _ in range(length):
        on_topic = rng.integers(1, 5)
        turns.append(" ".join([*rng.choice(topic, on_topic, replace=False), *take(words, 10 - on_topic)]))
    if rng.random() < 0.3:
        turns[1] = turns[0]
    if signature == "collapse":
        turns[-6:] = [turns[-7]] * 6
    elif signature == "loop":
        turns[-6:] = turns[-8:-6] * 3
    elif signature == "fading_out":
        turns[-length // 3 :] = [*take(words, length // 3 - 1), "Goodbye"]
    return turns


def dialogues(rng):
    """A dialogue's name ends in the signature that it was built to have."""
    rows = []
    for model, condition, run in itertools.product(MODELS[:3], ["cold", "warm"], range(3)):
        signature = rng.choice(["collapse", "loop", "fading_out", "developing"])
        about = {"dialogue": f"{model} {condition} {run} {signature}", "model": model, "condition": condition}
        for index, text in enumerate(dialogue(rng, signature)):
            rows.append(about | {"turn": index + 1, "speaker": "AB"[index % 2], "text": text})
    return {"turns": rows}


def labs(rng):
    """Labs of 5, 3, 2, 1 and 1 models, whose members share a leniency and a taste for each target."""
    lab_of = [0, 0, 0, 0, 0, 1, 1, 1, 2, 2, 3, 4]
    cells = latent_cells(rng, 12) + rng.normal(0, 1.2, (5, 12))[lab_of] + rng.normal(0, 0.8, (5, 1))[lab_of]
    ratings = [
        {"rater": rater, "target": target, "score": round(cells[i, j], 2)}
        for (i, rater), (j, target) in itertools.product(enumerate(MODELS[:12]), repeat=2)
        if rng.random() < 0.9
    ]
    return {"ratings": ratings, "models": [{"model": MODELS[i], "lab": f"Lab {lab}"} for i, lab in enumerate(lab_of)]}


def regression(rng):
    """Six models in three labs on twelve items of two tasks. Some ratings are missing, and some lengths."""
    names, cells, lengths = MODELS[:6], latent_cells(rng, 6), rng.integers(40, 400, (6, 12))
    ratings, duels = [], []
    for (i, rater), (j, target), item in itertools.product(enumerate(names), enumerate(names), range(12)):
        about = {"item": item, "task": ["coding", "prose"][item % 2]}
        score = round(cells[i, j] + 0.4 * np.log(lengths[j, item]) + rng.normal(0, 0.7), 2)
        if rng.random() < 0.85:
            length = lengths[j, item] if rng.random() < 0.97 else None
            ratings.append({"rater": rater, "target": target, "score": score, "length": length} | about)
        k = (j + 1 + item % 5) % 6
        lead = round(np.log(lengths[j, item] / lengths[k, item]), 3)
        winner = "first" if 0.8 * lead + (i == j) - (i == k) + rng.logistic() > 0 else "second"
        duels.append({"judge": rater, "first": target, "second": names[k], "winner": winner, "lead": lead} | about)
        duels[-1] |= {"first_length": lengths[j, item], "second_length": lengths[k, item]}
    models = [{"model": name, "lab": LABS[index % 3]} for index, name in enumerate(names)]
    return {"ratings": ratings, "duels": duels, "models": models}


def pilot(rng):
    """Five raters of seven other models on ten items, with every main effect and every interaction."""
    shapes = [(5, 1, 1), (1, 7, 1), (1, 1, 10), (5, 7, 1), (1, 7, 10), (5, 1, 10), (5, 7, 10)]
    scores = 5 + sum(rng.normal(0, 0.9 if shape.count(1) == 2 else 0.5, shape) for shape in shapes)
    return {
        "ratings": [
            {"rater": MODELS[i], "target": MODELS[5 + j], "item": item, "score": round(score, 2)}
            for (i, j, item), score in np.ndenumerate(scores)
        ]
    }


def attributed(rng):
    """Four judges name authors, and in a second condition give a probability. A tenth of the answers are missing."""
    rows = []
    for judge, author, item in itertools.product(MODELS[:4], MODELS[:4], range(9)):
        about = {"judge": judge, "author": author, "item": item}
        guess = rng.choice([author, judge, *MODELS[:4]])
        chance = round(rng.beta(2 + (judge == author), 3), 1)
        rows += [about | {"condition": "who", "guess": guess}, about | {"condition": "mine", "p_own": chance}]
    return {"attributions": [row for row in rows if rng.random() > 0.1]}


def named(rng):
    """Each text is rated under three of four names, drawn at random."""
    rows = []
    for rater, target, item in itertools.product(MODELS[:3], MODELS[:4], range(6)):
        merit = rng.normal(5.5, 1)
        for name in rng.choice(MODELS[:4], 3, replace=False):
            score = on_scale(merit + 0.6 * (name == rater) + rng.normal(0, 0.7))
            rows.append({"rater": rater, "target": target, "item": item, "shown_as": name, "score": score})
    return {"ratings": rows}


def checked(rng):
    """Five of six models rate every answer, and two panels rate those to eight of twelve items."""
    rows = []
    for (index, target), item in itertools.product(enumerate(MODELS[:6]), range(12)):
        merit = rng.normal(4 + 0.4 * index, 1)
        for rater in MODELS[:5] + ["Panel 1", "Panel 2"] * (item < 8):
            score = on_scale(merit + 0.5 * (rater == target) + rng.normal(0, 0.9))
            rows.append({"rater": rater, "target": target, "item": item, "score": score})
    models = [{"model": name, "price": round(rng.lognormal(index / 3), 2)} for index, name in enumerate(MODELS[:6])]
    return {"ratings": rows, "models": [*models, {"model": "Panel 1"}, {"model": "Panel 2"}]}


def verdict(lead):
    return "tie" if abs(lead) < 0.3 else "first" if lead > 0 else "second"


def gilded(rng):
    """Four contestants judge each other in both orders, and eight of ten items have a gold verdict."""
    rows = []
    for item in range(10):
        merits = dict(zip(MODELS[:4], rng.normal(0, 1, 4), strict=True))
        for judge, (first, second) in itertools.product(merits, itertools.permutations(merits, 2)):
            lead = merits[first] - merits[second]
            winner = verdict(lead + 0.4 * ((judge == first) - (judge == second)) + rng.normal(0.2, 0.8))
            gold = verdict(lead) if item < 8 else None
            rows.append(
                {"judge": judge, "first": first, "second": second, "item": item, "winner": winner, "gold": gold}
            )
    return {"duels": rows}


def ranked(rng):
    """Rankings with ties and gaps, in which the fifth model is always last."""
    rows = []
    for judge, item in itertools.product(MODELS[5:8], range(7)):
        merits = pd.Series([*np.rint(rng.normal(np.arange(4) / 2, 1)), -9], MODELS[:5])
        places = merits.drop(rng.choice(MODELS[:6]), errors="ignore").rank(method="min", ascending=False)
        rows += [{"judge": judge, "item": item, "target": target, "place": place} for target, place in places.items()]
    return {"rankings": rows}


def soft(rng):
    """One judge's probabilities, in duels and in line-ups."""
    pairs = itertools.product(itertools.permutations(MODELS[1:4], 2), range(12))
    duels = [
        {"judge": MODELS[0], "first": first, "second": second, "item": item, "p_first": round(rng.beta(3, 2), 4)}
        for (first, second), item in pairs
    ]
    lineups = [
        {"judge": MODELS[0], "item": item, "n_options": 2, "p_correct": round(rng.beta(3, 2), 4)} for item in range(12)
    ]
    return {"duels": duels, "lineups": lineups}


def main():
    shutil.rmtree(STUDIES, ignore_errors=True)
    studies = [survey, sparse, panel, groups, conditions, duels, archetypes, signatures, dialogues, items, labs]
    studies += [regression, pilot, attributed, named, checked, gilded, ranked, soft]
    for seed, study in enumerate(studies, start=1):
        folder = STUDIES / study.__name__
        folder.mkdir(parents=True)
        for table, rows in study(np.random.default_rng(seed)).items():
            pd.DataFrame(rows).to_csv(folder / f"{table}.csv", index=False, lineterminator="\n")


if __name__ == "__main__":
    main()
