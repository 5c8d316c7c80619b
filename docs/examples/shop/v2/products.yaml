catalog: shop
schema: sales
name: products
comment: Everything that is or was for sale
columns:
  - { name: sku, type: string, nullable: false }
  - { name: title, type: string }
  - { name: price, type: "decimal(10,2)", comment: "In euros, with tax" }
primary_key: [sku]
tags: { domain: catalogue }
