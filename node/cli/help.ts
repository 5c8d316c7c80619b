// What `--help` prints under each command's options.

const DECLARATIONS = `
Declarations are files, folders or globs of .yaml, .yml, .json, .ts, .mts, .js
and .mjs, or MODULE:EXPORT. With none, the config file names them.`;

export const HELP = {
  main: `
Examples:
  delta-engine init                      start a project on a local catalog
  delta-engine import --schema dev.silver --out tables
  delta-engine plan tables               see what would change
  delta-engine apply tables              make it so

Databricks is reached through DATABRICKS_HOST, DATABRICKS_SQL_WAREHOUSE_ID and
the standard credentials, such as DATABRICKS_TOKEN.

Exit codes: 0 done; 1 a table failed or an input is wrong; 2 wrong usage;
3 there are changes, under plan --detailed-exitcode.`,

  plan: `${DECLARATIONS}

Examples:
  delta-engine plan
  delta-engine plan tables --snapshot snapshot.json
  delta-engine plan --base origin/main --offline --no-code --format markdown
  delta-engine plan --target prod --base origin/main --changed
  delta-engine plan --target prod --out plan.json --html review.html
  delta-engine plan --plan plan.json --format sql`,

  apply: `${DECLARATIONS}
On a terminal, apply shows the plan and asks first. Elsewhere it does not ask.

Examples:
  delta-engine apply
  delta-engine apply tables --local catalog.json --allow data-loss
  delta-engine apply --target prod --plan plan.json --yes`,

  record: `${DECLARATIONS}
It edits YAML and JSON files in place, and reads no catalog.

Examples:
  delta-engine record --dry-run
  delta-engine record --select orders --column price`,

  stamp: `${DECLARATIONS}
It changes no row. It asks first, so without a terminal it needs --yes.

Example:
  delta-engine stamp orders --target dev`,

  pull: `${DECLARATIONS}
It edits YAML and JSON files in place, and never changes the catalog.

Examples:
  delta-engine pull --target prod --dry-run
  delta-engine pull --target prod --base origin/main --select orders`,

  revert: `${DECLARATIONS}
It edits YAML and JSON files in place, and reads no catalog.

Example:
  delta-engine revert --plan plan.json && delta-engine plan`,

  snapshot: `${DECLARATIONS}

Examples:
  delta-engine snapshot tables --out snapshot.json
  delta-engine snapshot --schema dev.silver --schema dev.gold --out dev.json`,

  import: `
Examples:
  delta-engine import --schema dev.silver --out tables
  delta-engine import --table dev.silver.orders --out tables --force
  delta-engine import --snapshot snapshot.json --format ts --out tables
  delta-engine import --from ddl/*.sql --out tables`,

  lint: `${DECLARATIONS}
The config file's lint section sets each rule to error, warning or off.

Examples:
  delta-engine lint
  delta-engine lint tables --format github --fail-on-warnings`,

  doctor: `
Examples:
  delta-engine doctor --target prod
  delta-engine doctor --profile staging --catalog dev`,

  verify: `
It creates one schema with a random name, works only there, and drops it. It
asks first, so without a terminal it needs --yes.

Examples:
  delta-engine verify --catalog dev
  delta-engine verify --target prod --catalog scratch --yes --out answers.json
  delta-engine verify --spark sc://localhost:15002 --catalog spark_catalog`,

  history: `
Examples:
  delta-engine history --target prod
  delta-engine history orders --target prod --format json`,

  unlock: `
An apply that is still alive starts nothing more once its lock is freed.

Example:
  delta-engine unlock --target prod`,

  init: `
Example:
  delta-engine init && delta-engine plan`,

  comment: `
It runs in GitHub Actions and reads GITHUB_TOKEN. With a read-only token, or
outside a pull request, it writes only the job summary.

Example:
  delta-engine comment --plan plan.json --page-url "$ARTIFACT_URL"`,

  viewer: `
Example:
  delta-engine viewer --out viewer.html`,
};
