a table's former name that names nothing is warned of:
  desired: [{ renamed_from: dev.silver.ordrs }]
  sql:
    - CREATE TABLE `orders` (`id` INT) USING delta TBLPROPERTIES (<had table>)
  mentions: ["dev.silver.ordrs does not exist, so renamed_from renames nothing"]

so is a column's:
  observed: [&plain { properties: &mapping { delta.columnMapping.mode: name } }]
  desired:
    [
      {
        properties: *mapping,
        columns: [&id { name: id, type: int }, &total { name: total, type: int, renamed_from: amount }],
      },
    ]
  sql:
    - ALTER TABLE `orders` SET TBLPROPERTIES (<had rename total>)
    - ALTER TABLE `orders` ADD COLUMN `total` INT
  mentions: ["'total' is added empty"]

hints that have done their work are listed as spent:
  observed: [&totals { properties: *mapping, columns: [*id, { name: total, type: int }] }]
  desired:
    - {
        renamed_from: dev.silver.old,
        properties: *mapping,
        columns: [*id, *total],
        accept: { breaks-readers: [total] },
      }
  mentions:
    - '"spent_hints":["renamed_from: dev.silver.old","renamed_from on total","accept: breaks-readers for total"]'

a reverted table rename is refused, with the line that renames it back:
  options: &renamed { base: [{ name: sales, renamed_from: dev.silver.orders }] }
  observed: [{ name: sales }]
  desired: [{}]
  failures: [RenameReverted dev.silver.sales]
  mentions: ["renamed_from: dev.silver.sales"]

with that line it is renamed back:
  options: *renamed
  observed: [{ name: sales }]
  desired: [{ renamed_from: dev.silver.sales }]
  sql:
    - ALTER TABLE `sales` SET TBLPROPERTIES (<begun table>)
    - ALTER TABLE `sales` RENAME TO `orders`
    - ALTER TABLE `orders` SET TBLPROPERTIES (<had table>)
  hazards: [breaks-readers]

an environment that never had the rename has nothing to take back:
  options: *renamed
  observed: [{}]
  desired: [{}]

a new table may take the old name while the renamed one is still declared:
  options: *renamed
  observed: [{ name: sales }]
  desired: [{}, { name: sales }]
  sql: ["CREATE TABLE `orders` (`id` INT) USING delta"]

a blocked hazard gives the line that accepts it:
  options: &blocking { block: [breaks-readers, tag-removed] }
  observed: [*totals]
  desired: [{ properties: *mapping, dropped_columns: [total], accept: { breaks-readers: [other] } }]
  failures: [HazardNotAccepted total]
  mentions: ["accept: { breaks-readers: [total] }"]

a table accepts hazards for a named column, data loss included:
  options: *blocking
  observed: [*totals]
  desired: [{ properties: *mapping, accept: { breaks-readers: [TOTAL], data-loss: [total] } }]
  sql:
    - ALTER TABLE `orders` SET TBLPROPERTIES (<begun drop total>)
    - ALTER TABLE `orders` DROP COLUMN `total`
    - ALTER TABLE `orders` SET TBLPROPERTIES (<had drop total>)
    - ALTER TABLE `orders` SET TBLPROPERTIES (<had accept TOTAL>)
  hazards: [data-loss, breaks-readers]

a renamed column is accepted by either name:
  options: *blocking
  observed: [{ properties: *mapping, columns: [*id, { name: amount, type: int }] }]
  desired: [{ properties: *mapping, columns: [*id, *total], accept: { breaks-readers: [total] } }]
  sql:
    - ALTER TABLE `orders` SET TBLPROPERTIES (<begun rename total>)
    - ALTER TABLE `orders` RENAME COLUMN `amount` TO `total`
    - ALTER TABLE `orders` SET TBLPROPERTIES (<had rename total>)
    - ALTER TABLE `orders` SET TBLPROPERTIES (<had accept total>)
  hazards: [breaks-readers]

an unknown hazard cannot be accepted:
  desired: [{ accept: { breaks-reader: [id] } }]
  invalid: [0.accept.breaks-reader]

a tag's new value blocks as its removal does:
  options: *blocking
  observed: [&tagged { tags: { tier: gold }, columns: [{ name: id, type: int, tags: { pii: ssn } }] }]
  desired: [{ tags: { tier: open, new: x }, columns: [{ name: id, type: int, tags: { pii: none } }] }]
  failures: [HazardNotAccepted column id.pii, HazardNotAccepted tier]

what a scope cannot do raises no hazard:
  observed: [*totals]
  desired: [{ scope: tags }]
  failures: [UnmanagedAspectDrift column structure]
  mentions: ['"highest_hazard":null']

an acceptance that names nothing is not called spent:
  observed: [*totals]
  desired: [{ properties: *mapping, columns: [*id, *total], accept: { breaks-readers: [totl, amount] } }]
  mentions:
    [
      "for totl names nothing in the declared or live table",
      '"spent_hints":["renamed_from on total","accept: breaks-readers for amount"]',
    ]

an acceptance that nearly matches a refused change gives the right line:
  options: *blocking
  observed: [{ columns: [{ name: email, type: string, tags: { pii: email } }] }]
  desired: [{ columns: [{ name: email, type: string }], accept: { tag-removed: [emial.pii] } }]
  failures: [HazardNotAccepted column email.pii]
  mentions: ["for emial.pii matches no change. Did you mean accept: { tag-removed: [email.pii] }?"]

a column rename that an environment is two behind is refused:
  observed: [{ properties: *mapping, columns: [*id, { name: price, type: int }] }]
  desired: [{ properties: *mapping, columns: [*id, *total] }]
  failures: [DataLossNotAccepted price]
  mentions: ["renames nothing", "renamed_from: price"]

a recorded backfill reads a key of a map that its entry drops, and NULL for a field that never came:
  observed:
    [{ properties: *mapping, columns: [*id, { name: s, type: "struct<a: int, m: map<string,string>>" }] }]
  desired:
    - properties: *mapping
      columns: [*id, { name: s, type: "struct<a: int>" }, { name: v, type: string }]
      history:
        - {
            columns: [{ name: v, type: string, backfill: "concat_ws('', s.m.k, s.b)" }],
            dropped_columns: [s.m, s.b],
          }
  sql:
    - ALTER TABLE `orders` SET TBLPROPERTIES (<adding backfill v>, <begun drop s.m>)
    - ALTER TABLE `orders` ADD COLUMN `v` STRING
    - ALTER TABLE `orders` RENAME COLUMN `s` TO `_delta_engine_old_s`
    - UPDATE `orders` SET `v` = coalesce(CAST((concat_ws('', `_delta_engine_old_s`.`m`.`k`, NULL)) AS STRING), CASE WHEN `_delta_engine_old_s`.`m`.`k` IS NOT NULL THEN raise_error('v would be NULL where a dropped column has a value') END) WHERE `v` IS NULL
    - ALTER TABLE `orders` DROP COLUMN `_delta_engine_old_s`.`m`
    - ALTER TABLE `orders` RENAME COLUMN `_delta_engine_old_s` TO `s`
    - ALTER TABLE `orders` SET TBLPROPERTIES (<had backfill v>, <had drop s.b>, <had drop s.m>)
  hazards: [data-loss, breaks-readers, rewrites-rows]
