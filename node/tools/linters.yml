# What `npm run lint` needs beyond the toolchain and npm's packages.
name: delta-engine-linters
channels:
  - conda-forge
  - nodefaults
dependencies:
  - actionlint=1.7
  - mypy=2.3
  - ruff=0.16
  - shellcheck=0.11
