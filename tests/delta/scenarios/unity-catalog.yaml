# What `verify` leaves out, as it takes a governed tag or a pipeline. "." stands for an error whose class is not known.

- name: a column with a governed tag cannot be dropped
  local_only: governed tags need an account's permission
  steps:
    - sql:
        - CREATE TABLE $S.t (a INT, b INT) USING delta TBLPROPERTIES ('delta.columnMapping.mode' = 'name')
        - ALTER TABLE $S.t ALTER COLUMN b SET TAGS ('class.name')
    - { sql: ALTER TABLE $S.t DROP COLUMN b, fails: CANNOT_DROP_TAGGED_COLUMN }

- name: a streaming table takes few statements, and one column in each
  steps:
    - sql:
        - CREATE TABLE $S.source (a INT, b INT) USING delta
        - CREATE STREAMING TABLE $S.t (a INT, b INT) AS SELECT * FROM STREAM $S.source
    - sql:
        - ALTER TABLE $S.t ALTER COLUMN a COMMENT 'x'
        - ALTER STREAMING TABLE $S.t ADD COLUMN c INT
        - ALTER STREAMING TABLE $S.t ALTER COLUMN a COMMENT 'x', b COMMENT 'y'
        - ALTER STREAMING TABLE $S.source SET TAGS ('a' = 'b')
      fails: .
