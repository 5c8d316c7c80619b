declarations: [declarations.yaml]
defaults: { catalog: "${catalog}" }
variables: { bucket: shop }
block: [tag-removed]
lint:
  rules: { required-tag: error, table-comment: "off", column-comment: "off", primary-key: "off" }
  required_tags: [domain]
  overrides:
    - { tables: [events], rules: { required-tag: "off" } }
default_target: dev
targets:
  dev:
    local: catalog.json
    variables: { catalog: dev }
  review:
    snapshot: snapshot.json
    variables: { catalog: dev }
  prod:
    host: https://example.cloud.databricks.com
    warehouse: 1234567890abcdef
    variables: { catalog: prod }
  staging:
    profile: staging
    variables: { catalog: staging }
