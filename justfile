# Other people's datasets, which are not part of this repository. data/README.md says how to get them.
datasets := env("MIRRORTEST_SHARED", "../shared") / "data"
debug := "cargo run --quiet --"
release := "cargo run --quiet --release --"

# List the recipes
default:
    @just --list

# Run the pipeline on the simulated example survey
demo:
    cargo run --quiet --no-default-features -- demo

# The Rust tests
test:
    cargo test

# The tests that download the sentence model
test-embeddings:
    cargo test --tests -- --ignored embeddings::

# The tests that read other people's data, from ../shared or $MIRRORTEST_SHARED
test-datasets:
    cargo test --test it -- --ignored --skip embeddings::

# Write the expected values in tests/oracles again (pip install -r tests/oracles/requirements.txt; R with psych and lme4)
oracles:
    python3 tests/oracles/simulate.py
    python3 tests/oracles/expected.py
    Rscript tests/oracles/expected.R

# Install the wheel, test the Python module, and open the outputs in a browser, pandas, polars, pdflatex and frictionless (pip install -r tests/outside/requirements.txt)
test-outside:
    maturin build --quiet --profile dev --out target/wheel
    pip install --quiet --force-reinstall --no-deps target/wheel/*.whl
    pytest -q -p no:cacheprovider tests/outside

# Formatting, lints and the library's documentation
lint:
    cargo fmt --check
    cargo clippy --all-targets --all-features -- -D warnings
    RUSTDOCFLAGS="-D warnings" cargo doc --no-deps
    ruff format --check --no-cache .
    ruff check --no-cache .
    mypy --strict --cache-dir target/mypy benches python

# Run the notebooks (the wheel, and R with knitr and arrow)
notebooks: notebook-python notebook-r

notebook-python: notebook-inputs
    jupyter nbconvert --to html --execute notebooks/*.ipynb --output-dir target/notebooks

notebook-r: notebook-inputs
    cd notebooks && Rscript -e 'knitr::knit("check.Rmd", "../target/notebooks/check.md", quiet = TRUE)'

[private]
notebook-inputs:
    {{ debug }} import data/example --out target/notebooks/store
    {{ debug }} analyze target/notebooks/store --ci t --no-report --out target/notebooks/results > /dev/null

# Write the generated reference pages
docs:
    {{ debug }} manual --markdown commands > docs/commands.md
    {{ debug }} manual --markdown tables > docs/tables.md
    {{ debug }} manual --markdown statistics > docs/statistics.md
    {{ debug }} manual --markdown codes > docs/codes.md
    sed -i '/^## Glossary/,$d' docs/survey.md
    {{ debug }} manual --markdown glossary >> docs/survey.md

# Write data/example again. It is the same study as `simulate` gives by default
example:
    {{ debug }} simulate --replies --out target/example
    cp target/example/* data/example/

# Write reports/. Only pages, figures and estimates are kept, and none holds a dataset's rows or text
reports:
    {{ release }} demo --with-replies --out target/reports/example > /dev/null
    {{ release }} robust data/multivac --data {{ datasets }}/multivac --without-rows --out target/reports/multivac > /dev/null
    {{ release }} analyze data/tier-lineup --data {{ datasets }}/tier-lineup --only lineup --without-rows --out target/reports/tier-lineup > /dev/null
    for study in example multivac tier-lineup; do \
        rm -rf reports/$study && mkdir -p reports/$study/figures && \
        cp target/reports/$study/report.* target/reports/$study/estimates.csv reports/$study && \
        cp target/reports/$study/figures/*.svg reports/$study/figures; \
    done
    for article in article.md article.docx; do \
        {{ release }} render reports/article/draft.md --results target/reports/example --out reports/article/$article; \
    done
    printf '# The published survey, checked on its own arithmetic\n\nThe claims are in [data/published-survey.toml](../data/published-survey.toml).\n\n' > reports/published-survey.md
    {{ release }} check data/published-survey.toml --format markdown >> reports/published-survey.md || [ $? -eq 1 ]

# Measure coverage, false findings and power into docs/calibration.*, and fail if a headline falls short
calibrate studies="1000" *experiments:
    {{ release }} calibrate {{ experiments }} --studies {{ studies }} --out docs

# Time mirrortest beside its peers (pip install polars numpy scipy pandas pyarrow pyfixest; R with boot and lme4)
bench *jobs:
    cargo build --release
    python3 benches/run.py {{ jobs }}

# Build the wheel and the crate into target/dist (pip install maturin)
dist:
    python3 python/licences.py > python/THIRD-PARTY-LICENSES.txt
    maturin build --release --locked --out target/dist
    cargo package --locked --no-verify
    cp target/package/*.crate target/dist/
