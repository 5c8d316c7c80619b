# The planner's order and checks rely on these. Locally they hold the server to them; on a workspace they
# show whether Databricks agrees. "." stands for an error whose class is not known.

- name: keys need exact case, NOT NULL columns, equal types and a name that is free in the schema
  steps:
    - sql:
        - CREATE TABLE $S.p (Id INT NOT NULL, loose INT) USING delta
        - CREATE TABLE $S.c (id INT, wide BIGINT) USING delta
    - sql:
        - ALTER TABLE $S.p ADD CONSTRAINT k PRIMARY KEY (id)
        - ALTER TABLE $S.p ADD CONSTRAINT k PRIMARY KEY (loose)
        - ALTER TABLE $S.c ADD CONSTRAINT f FOREIGN KEY (id) REFERENCES $S.p (Id)
      fails: .
    - sql: ALTER TABLE $S.p ADD CONSTRAINT k PRIMARY KEY (Id)
    - sql:
        - ALTER TABLE $S.c ADD CONSTRAINT f FOREIGN KEY (id) REFERENCES $S.p (id)
        - ALTER TABLE $S.c ADD CONSTRAINT f FOREIGN KEY (wide) REFERENCES $S.p (Id)
        - ALTER TABLE $S.c ADD CONSTRAINT K FOREIGN KEY (id) REFERENCES $S.p (Id)
        - ALTER TABLE $S.p ALTER COLUMN Id DROP NOT NULL
        - CREATE TABLE $S.inline (a INT, CONSTRAINT positive CHECK (a > 0)) USING delta
      fails: .
    - sql: ALTER TABLE $S.c ADD CONSTRAINT f FOREIGN KEY (id) REFERENCES $S.p (Id)

- name: a key outlives a drop in the wrong case, and silently goes with a renamed column
  steps:
    - sql:
        - >-
          CREATE TABLE $S.p (id INT, CONSTRAINT K PRIMARY KEY (id)) USING delta
          TBLPROPERTIES ('delta.columnMapping.mode' = 'name')
        - CREATE TABLE $S.c (id INT, CONSTRAINT F FOREIGN KEY (id) REFERENCES $S.p) USING delta
        - ALTER TABLE $S.c DROP CONSTRAINT IF EXISTS F
    - sql: &keys >-
        SELECT constraint_name FROM system.information_schema.table_constraints
        WHERE concat(table_catalog, '.', table_schema) = '$S' ORDER BY 1
      gives: [[f], [k]]
    - { sql: INSERT INTO $S.p VALUES (NULL), fails: NOT_NULL }
    - sql: ALTER TABLE $S.p RENAME COLUMN id TO code
    - { sql: *keys, gives: [] }

- name: tags are refused for their text, and for a second column
  steps:
    - sql: CREATE TABLE $S.t (a INT, b INT) USING delta
    - sql:
        - ALTER TABLE $S.t SET TAGS ('a.b' = 'c')
        - ALTER TABLE $S.t SET TAGS ('a' = ' padded')
        - ALTER TABLE $S.t ALTER COLUMN a SET TAGS ('x' = 'y'), b SET TAGS ('x' = 'y')
      fails: .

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
