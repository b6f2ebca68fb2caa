"""Write expected_python.csv: what each study should give under the flags beside it."""

import csv
from functools import partial

import choices
import costume
import defaults
import mirrors
import ratings
import regression
import social_relations
import texts
from common import HERE, Random

EXACT = "--ci t --resamples 100"
ROUND_ROBIN = [
    ratings.leaderboard,
    ratings.fitted_effects,
    ratings.ego_correlations,
    ratings.rater_agreement,
    ratings.alphas,
]
RUNS = [
    (
        "survey",
        EXACT,
        [
            *ROUND_ROBIN,
            partial(ratings.alphas, axis="skill"),
            ratings.repeated_self_ratings,
            ratings.recognition,
            ratings.predictors,
            ratings.profiles,
            social_relations.complete,
            costume.t_intervals,
            choices.nominations,
            choices.single_lineups,
            choices.quiz,
        ],
    ),
    ("survey", f"--only costume --ci percentile --resamples {costume.DRAWS}", [costume.percentile_intervals]),
    ("survey", "--only costume --resamples 100", [costume.default_intervals, defaults.shift_over_labs]),
    ("labs", "--resamples 100", [defaults.scores_over_labs]),
    ("survey", f"--only effects --resamples {ratings.SHUFFLES}", [ratings.shuffled_egos, defaults.dyadic_recognition]),
    ("sparse", EXACT, [*ROUND_ROBIN, ratings.differences, social_relations.incomplete]),
    ("panel", EXACT, [ratings.alphas, ratings.rater_agreement]),
    ("groups", EXACT, [social_relations.pooled]),
    ("conditions", EXACT, [ratings.conditions, choices.repeated_lineups]),
    ("items", EXACT, [ratings.uneven_items]),
    ("duels", EXACT, [choices.duels]),
    ("archetypes", f"--resamples {texts.SHUFFLES}", [texts.archetypes]),
    ("signatures", EXACT, [texts.style]),
    ("dialogues", EXACT, [texts.dialogues]),
    ("attributed", EXACT, [mirrors.attributions]),
    ("named", EXACT, [mirrors.shown_names]),
    ("checked", f"{EXACT} --reference panel1 --reference panel2", [mirrors.checked_ratings]),
    ("gilded", EXACT, [mirrors.checked_duels]),
    ("ranked", EXACT, [mirrors.rankings]),
    ("soft", EXACT, [mirrors.probabilities]),
    *[("regression", flags, [oracle]) for flags, oracle in regression.RUNS],
]


def rows(study, oracle):
    for key, columns in oracle(study):
        for column, value in columns.items():
            if isinstance(value, Random):
                yield key, column, f"{value.value:.6g}", f"{value.error:.3g}"
            else:
                # Twelve digits, so that another machine's last bits seldom change the file.
                yield key, column, f"{round(value, 14) + 0:.12g}", ""


def main():
    with open(HERE / "expected_python.csv", "w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["study", "flags", "key", "column", "value", "monte_carlo_error"])
        for study, flags, oracles in RUNS:
            for oracle in oracles:
                writer.writerows([study, flags, *row] for row in rows(study, oracle))


if __name__ == "__main__":
    main()
