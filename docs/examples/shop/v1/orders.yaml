catalog: shop
schema: sales
name: orders
comment: One row for each product in a checkout
columns:
  - { name: id, type: bigint, nullable: false }
  - { name: customer_id, type: bigint, nullable: false }
  - { name: sku, type: string, nullable: false }
  - { name: total, type: "decimal(10,2)" }
  - { name: placed_at, type: timestamp }
primary_key: [id]
foreign_keys:
  - { columns: [customer_id], references: shop.sales.customers }
  - { columns: [sku], references: shop.sales.products }
clustered_by: [placed_at]
tags: { domain: sales }
