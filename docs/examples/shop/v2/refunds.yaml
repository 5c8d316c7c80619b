catalog: shop
schema: sales
name: refunds
comment: Money paid back on an order
columns:
  - { name: id, type: bigint, nullable: false, identity: { always: true } }
  - { name: order_id, type: bigint, nullable: false }
  - { name: amount, type: "decimal(14,2)", nullable: false }
  - { name: state, type: string, default: "'requested'" }
primary_key: [id]
foreign_keys:
  - { columns: [order_id], references: shop.sales.orders }
tags: { domain: sales }
