catalog: shop
schema: sales
name: orders
comment: One row for each product in a checkout
columns:
  - { name: id, type: bigint, nullable: false }
  - { name: customer_id, type: bigint, nullable: false }
  - { name: sku, type: string, nullable: false }
  - { name: total, type: "decimal(14,2)", comment: "In euros, with tax" }
  - { name: placed_at, type: timestamp }
  - { name: coupon, type: string, comment: The code that the customer typed }
primary_key: [id]
foreign_keys:
  - { columns: [customer_id], references: shop.sales.customers }
  - { columns: [sku], references: shop.sales.products }
checks:
  total_not_negative: total >= 0
clustered_by: [placed_at]
properties:
  delta.enableTypeWidening: true # lets total grow in place
tags: { domain: sales }
