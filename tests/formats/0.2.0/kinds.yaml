catalog: dev
schema: sales
catalogs:
  - { name: dev, comment: Development, grants: { analysts: [USE CATALOG] } }
schemas:
  - { name: sales }
volumes:
  - { name: landing, comment: Files, tags: { zone: raw }, grants: { loaders: [WRITE VOLUME] } }
materialized_views:
  - { name: daily, comment: By day }
views:
  - { name: mart, scope: access, grants: { analysts: [SELECT] } }
  - { name: old_ids, retired: 2026-03-02T09:30:00Z }
tables:
  - { name: model, scope: annotations, extra_columns: ignore, columns: [{ name: id, comment: Key }] }
  - { name: old, retired: 2026-03-02T09:30:00Z, accept: { data-loss: [old] } }
