catalog: shop
schema: sales
name: customers
comment: One row for each person who has an account
columns:
  - { name: id, type: bigint, nullable: false, comment: Surrogate key }
  - { name: email, type: string, nullable: false, tags: { pii: email } }
  - { name: name, type: string, tags: { pii: name } }
  - { name: fax, type: string }
  - { name: address, type: "struct<street: string, city: string>" }
primary_key: [id]
properties:
  delta.columnMapping.mode: name
tags: { domain: sales }
