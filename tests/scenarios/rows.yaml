a required column is added, filled and made NOT NULL:
  observed: [{}]
  desired:
    - columns:
        [
          &id { name: id, type: int },
          &channel { name: channel, type: string, nullable: false, backfill: "'web'" },
        ]
  sql:
    - ALTER TABLE `orders` SET TBLPROPERTIES (<adding backfill channel>)
    - ALTER TABLE `orders` ADD COLUMN `channel` STRING
    - UPDATE `orders` SET `channel` = CAST(('web') AS STRING) WHERE `channel` IS NULL
    - ALTER TABLE `orders` ALTER COLUMN `channel` SET NOT NULL
    - ALTER TABLE `orders` SET TBLPROPERTIES (<had backfill channel>)
  hazards: [rewrites-rows]

tighten fills nothing:
  observed: [{}]
  desired: [{ columns: [{ <<: *id, nullable: false, tighten: true }] }]
  sql:
    - ALTER TABLE `orders` ALTER COLUMN `id` SET NOT NULL
    - ALTER TABLE `orders` SET TBLPROPERTIES (<had tighten id>)
  hazards: [full-scan]

on a new table the keys do nothing:
  desired: [{ columns: [{ <<: *id, convert: id, tighten: true }, *channel] }]
  sql:
    - CREATE TABLE `orders` (`id` INT, `channel` STRING NOT NULL) USING delta TBLPROPERTIES (<had backfill channel>, <had cast id>, <had tighten id>)

nor does a backfill on a column that is there and stays nullable:
  observed: [{}]
  desired: [{ columns: [{ <<: *id, backfill: "1" }] }]

without the keys, each refusal gives the line to add:
  observed: [{ columns: [*id, { name: n, type: int }], partitioned_by: [id] }]
  desired:
    - columns:
        [{ <<: *id, nullable: false }, { name: n, type: string }, { name: c, type: int, nullable: false }]
      clustered_by: [id]
  failures:
    - NonNullableColumnAdd c
    - NullabilityTighteningOnExistingColumn id
    - NonWideningColumnTypeChange n
    - PartitioningChangeNotSupported
  mentions: ["backfill: ", "tighten: true", "convert: n", "replace_partitioning: true"]

a conversion goes through a work column, and the old values go last:
  observed:
    [
      &text {
        properties: &mapping { delta.columnMapping.mode: name },
        columns: [{ name: at, type: string }, *id],
      },
    ]
  desired: [&converted { properties: *mapping, columns: [&at { name: at, type: date, convert: at }, *id] }]
  sql:
    - ALTER TABLE `orders` ADD COLUMN `_delta_engine_new_HASH_at` DATE AFTER `at`
    - UPDATE `orders` SET `_delta_engine_new_HASH_at` = coalesce(CASE WHEN ((at) IS NULL OR (at) NOT RLIKE '[0-9][ T].*[^0:.+Z ]') THEN TRY_CAST((at) AS DATE) END, CASE WHEN `at` IS NOT NULL THEN raise_error('at has a value that does not convert') END) WHERE `_delta_engine_new_HASH_at` IS NULL OR NOT (`_delta_engine_new_HASH_at` <=> CASE WHEN ((at) IS NULL OR (at) NOT RLIKE '[0-9][ T].*[^0:.+Z ]') THEN TRY_CAST((at) AS DATE) END)
    - ALTER TABLE `orders` RENAME COLUMN `at` TO `_delta_engine_was_HASH_at`
    - UPDATE `orders` SET `_delta_engine_new_HASH_at` = coalesce(CASE WHEN ((`_delta_engine_was_HASH_at`) IS NULL OR (`_delta_engine_was_HASH_at`) NOT RLIKE '[0-9][ T].*[^0:.+Z ]') THEN TRY_CAST((`_delta_engine_was_HASH_at`) AS DATE) END, CASE WHEN `_delta_engine_was_HASH_at` IS NOT NULL THEN raise_error('at has a value that does not convert') END) WHERE `_delta_engine_new_HASH_at` IS NULL OR NOT (`_delta_engine_new_HASH_at` <=> CASE WHEN ((`_delta_engine_was_HASH_at`) IS NULL OR (`_delta_engine_was_HASH_at`) NOT RLIKE '[0-9][ T].*[^0:.+Z ]') THEN TRY_CAST((`_delta_engine_was_HASH_at`) AS DATE) END)
    - ALTER TABLE `orders` SET TBLPROPERTIES (<begun cast at>)
    - ALTER TABLE `orders` DROP COLUMN `_delta_engine_was_HASH_at`
    - ALTER TABLE `orders` RENAME COLUMN `_delta_engine_new_HASH_at` TO `at`
    - ALTER TABLE `orders` SET TBLPROPERTIES (<had cast at>)
  hazards: [breaks-readers, rewrites-rows]
  after: [{ columns: [{ name: at, type: DATE }, { name: id }] }]

a cast that Delta can make in place rewrites nothing:
  observed: [{ columns: [{ name: code, type: varchar(3) }] }]
  desired: [{ columns: [{ name: code, type: string, convert: code }] }]
  sql:
    - ALTER TABLE `orders` ALTER COLUMN `code` TYPE STRING
    - ALTER TABLE `orders` SET TBLPROPERTIES (<had cast code>)
  hazards: [breaks-readers]

a check makes way for that cast too:
  observed: [{ columns: [{ name: code, type: varchar(3) }], checks: &coded { coded: "code <> ''" } }]
  desired: [{ columns: [{ name: code, type: string, convert: code }], checks: *coded }]
  sql:
    - ALTER TABLE `orders` DROP CONSTRAINT IF EXISTS `coded`
    - ALTER TABLE `orders` ALTER COLUMN `code` TYPE STRING
    - ALTER TABLE `orders` SET TBLPROPERTIES (<had cast code>)
    - ALTER TABLE `orders` ADD CONSTRAINT `coded` CHECK (code <> '')
  hazards: [breaks-readers, key-gap, full-scan]

a random fill is a MERGE, as Delta refuses it in an UPDATE:
  observed: [{}]
  desired: [{ columns: [*id, { name: key, type: string, backfill: UUID() }] }]
  sql:
    - ALTER TABLE `orders` SET TBLPROPERTIES (<adding backfill key>)
    - ALTER TABLE `orders` ADD COLUMN `key` STRING
    - MERGE INTO `orders` USING (SELECT 1 AS _delta_engine_one) ON `key` IS NULL WHEN MATCHED THEN UPDATE SET `key` = CAST((UUID()) AS STRING)
    - ALTER TABLE `orders` SET TBLPROPERTIES (<had backfill key>)
  hazards: [rewrites-rows]

a conversion needs column mapping:
  observed: [{ columns: [{ name: at, type: string }, *id] }]
  desired: [{ columns: [*at, *id] }]
  failures: [ColumnMappingRequiredForDrop at]

a cast never goes through a struct whose fields differ:
  observed: [{ properties: *mapping, columns: [{ name: s, type: "struct<a: int, b: int>" }] }]
  desired: [{ properties: *mapping, columns: [{ name: s, type: "struct<b: int, a: int>", convert: s }] }]
  failures: [NonWideningColumnTypeChange s]
  mentions: [named_struct]

rows are not rewritten behind a mask, a filter or append-only:
  observed:
    - { name: a, columns: [{ <<: *id, mask: { function: dev.silver.f } }] }
    - { name: b, row_filter: { function: dev.silver.f, columns: [id] } }
    - { name: c, properties: { delta.appendOnly: "true" } }
  desired:
    - { name: a, columns: [*id, { <<: *channel, backfill: id }] }
    - { name: b, columns: &with [*id, *channel] }
    - { name: c, columns: *with }
  failures: [RowsCannotBeRewritten channel, RowsCannotBeRewritten channel, RowsCannotBeRewritten channel]
  mentions: [masked values could be stored, row filter, append-only]

nor in a partition, identity or generated column:
  observed:
    - { <<: *text, name: a, partitioned_by: [at] }
    - { name: b, properties: *mapping, columns: [{ name: at, type: bigint, identity: {} }, *id] }
    - { name: c, properties: *mapping, columns: [{ name: at, type: int, generated: id + 1 }, *id] }
  desired:
    [
      { <<: *converted, name: a, partitioned_by: [at] },
      { <<: *converted, name: b },
      { <<: *converted, name: c },
    ]
  failures: [RowsCannotBeRewritten at, RowsCannotBeRewritten at, RowsCannotBeRewritten at]

nor in a column that a generated one reads:
  observed:
    [{ properties: *mapping, columns: [{ name: at, type: string }, { <<: *id, generated: length(at) }] }]
  desired: [*converted]
  failures: [ColumnInUse at]

text without its quotes is named as the cause:
  observed: [{}]
  desired: [{ columns: [*id, { <<: *channel, backfill: web }] }]
  failures: [RowsCannotBeRewritten channel]
  mentions: [YAML removes the outer quotes]

a backfill that is left in the file cannot read what has been dropped since:
  observed: [{}]
  desired: [{ columns: [{ <<: *id, nullable: false, backfill: old + 1 }], dropped_columns: [old] }]
  failures: [RowsCannotBeRewritten id]
  mentions: [no longer has]

an expression reads only its own row:
  observed: [*text]
  desired:
    - properties: *mapping
      columns:
        [{ <<: *at, convert: (SELECT max(at) FROM days) }, *id, { <<: *channel, backfill: (select 'web') }]
  failures: [RowsCannotBeRewritten channel, RowsCannotBeRewritten at]
  mentions: [has a subquery]

an expression cannot carry another clause:
  desired: [{ columns: [{ <<: *id, backfill: "1) WHERE (true", convert: "id; DROP TABLE t" }] }]
  invalid: [0.columns.0.backfill, 0.columns.0.convert]

partitioning becomes clustering when that is asked for:
  observed: [&partitioned { columns: &two [*id, { name: day, type: date }], partitioned_by: [day] }]
  desired: [&clustered { columns: *two, clustered_by: [day, id], replace_partitioning: true }]
  sql: ["ALTER TABLE `orders` REPLACE PARTITIONED BY WITH CLUSTER BY (`day`, `id`)"]
  hazards: [breaks-readers, protocol-upgrade, reclustering]

other changes of partitioning stay refused:
  observed: [*partitioned, { <<: *partitioned, name: other }]
  desired:
    - { columns: *two, partitioned_by: [id], replace_partitioning: true }
    - { name: other, columns: *two, replace_partitioning: true }
  failures: [PartitioningChangeNotSupported, PartitioningChangeNotSupported]

a backend that lacks a statement refuses the whole change:
  snapshot: { cannot: [set-not-null, replace-partitioning] }
  observed: [*partitioned, { name: other }]
  desired: [*clustered, { name: other, columns: [*id, *channel] }]
  failures: [NotSupportedByBackend replace-partitioning, NotSupportedByBackend set-not-null]

a snapshot says that nothing was probed:
  options: { probe: true }
  observed: [{}]
  desired: [{}]
  mentions: ['"probed":[]']

a key that has no name yet is called by its columns:
  observed: [{ columns: [{ <<: *id, nullable: false }, { name: n, type: int }] }]
  desired: [{ columns: [{ <<: *id, nullable: false }, { name: n, type: string }], primary_key: [id] }]
  failures: [NonWideningColumnTypeChange n]
  mentions: ['"subject":"primary key (id)","detail":"(id)"']
