schema: silver
tables:
  - name: customers
    renamed_from: ${catalog}.silver.clients
    columns:
      - { name: id, type: bigint, nullable: false, identity: { always: true, start: 1, step: 1 } }
    primary_key: [id]
    primary_key_name: customers_pk
    primary_key_rely: true
    clustered_by: auto
    tags: { domain: sales }
  - name: orders
    scope: full
    comment: Customer orders
    columns:
      - { name: customer_id, type: bigint, comment: who ordered }
      - { name: total, type: "decimal(12,2)", renamed_from: amount }
      - {
          name: ship_to,
          type: "struct<city: string, `post code`: string>",
          renamed_fields: { city: town },
          tags: { pii: "true" },
        }
      - { name: state, type: varchar(12), default: "'new'" }
    dropped_columns: [fax, ship_to.telex]
    properties:
      delta.columnMapping.mode: name
      delta.logRetentionDuration: null
    tags: { domain: sales }
    ignore_tags: [finops_*]
    checks: { total_positive: total > 0 }
    foreign_keys:
      - columns: [customer_id]
        references: ${catalog}.silver.customers
        referenced_columns: [id]
        name: orders_customer_fk
        rely: true
    clustered_by: [customer_id]
  - name: events
    location: s3://${bucket}/events
    columns:
      - { name: at, type: timestamp }
      - { name: day, type: date, generated: CAST(at AS DATE) }
    partitioned_by: [day]
