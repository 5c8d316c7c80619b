catalog: shop
schema: sales
name: customers
comment: One row for each person who has an account
columns:
  - { name: id, type: bigint, nullable: false, comment: Surrogate key }
  - { name: email, type: string, nullable: false, tags: { pii: email } }
  # Without the hint this would be a drop and an add, and the names would be lost.
  - { name: full_name, type: string, renamed_from: name, tags: { pii: name } }
  - { name: address, type: "struct<street: string, city: string, country: string>" }
# Taking a column out is refused until it is listed here.
dropped_columns: [fax]
primary_key: [id]
properties:
  delta.columnMapping.mode: name
tags: { domain: sales }
