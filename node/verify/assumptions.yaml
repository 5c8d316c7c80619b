# All that delta-engine assumes of Databricks and has not seen there. `verify` tries it, and so do the tests.
# assumptions.ts says what the keys mean, and compare.ts how an answer is compared.
#
# $S is the schema as SQL writes it, and $NAME its name. $ME is the caller as SQL writes it, and $WHO its name.
# Change nothing outside $S, and name no principal but the caller.

rounds:
  # Creating, and reading back.
  - - name: Every kind of type reads back as declared
      id: kinds
      steps:
        - declare:
            tables:
              - name: kinds
                partitioned_by: [day]
                properties: &mapping { delta.columnMapping.mode: name }
                columns:
                  - &day { name: day, type: date }
                  - &numbers { name: Numbers, type: "map<tinyint, array<decimal(12,2)>>" }
                  - &at { name: at, type: timestamp, nullable: false }
                  - &local { name: local, type: timestamp_ntz }
                  - &code { name: code, type: varchar(8) }
                  - &loose { name: loose, type: variant }
                  - { name: place, type: "struct<town: string comment 'Its name', `zip code`: bigint>" }
      otherwise: A table with such a type fails, or never plans empty.

    - name: Quotes, backslashes and ${x} in text are stored as written
      id: texts
      steps:
        - sql: CREATE TABLE $S.texts (id INT, day DATE) USING delta PARTITIONED BY (day) COMMENT 'it\'s \\ $\{x} :y "é"'
      shows: { $NAME.texts: { comment: 'it''s \ ${x} :y "é"' } }
      otherwise: Other text is stored than was declared.
      avoid: quotes, backslashes and ${ in text

    - name: Identity, generated and default columns, checks and clustering read back as declared
      id: computed
      steps:
        - declare:
            tables:
              - name: computed
                columns:
                  - { name: id, type: bigint, identity: { always: false, start: 5, step: 2 } }
                  - { name: n, type: int, default: "1" }
                  - { name: twice, type: int, generated: n * 2 }
                checks: { small: n BETWEEN 0 AND 9 }
                clustered_by: [n]
      shows: { $NAME.computed: { columns: { twice: { generated: "*" } } } }
      otherwise: Such a table fails, or ends as NOT_IN_SYNC until you declare what import writes.

    - name: Primary and foreign keys read back as declared, from both ends
      id: keys
      needs: Unity Catalog
      steps:
        - declare:
            tables:
              - &parent
                name: parent
                properties: *mapping
                columns:
                  [{ name: Id, type: int, nullable: false }, { name: part, type: int, nullable: false }]
                primary_key: [Id, part]
                primary_key_name: parent_key
              - &child
                name: child
                columns:
                  [
                    { name: a, type: int },
                    { name: b, type: int },
                    { name: wide, type: bigint },
                    { name: label, type: string },
                    *at,
                  ]
                foreign_keys:
                  - { name: link, columns: [b, a], references: $NAME.parent, referenced_columns: [part, Id] }
      shows: { $NAME.parent: { referenced_by: [{ name: link }] } }
      otherwise: A rename or a conversion can drop a key without putting it back.
      avoid: changing tables that have keys

    - name: Tags on tables and columns read back, with and without a value
      id: tags
      needs: Unity Catalog
      steps:
        - sql: >-
            CREATE TABLE $S.tagged (id INT, old STRING COMMENT 'Kept') USING delta
            TBLPROPERTIES ('delta.columnMapping.mode' = 'name')
        - sql:
            - ALTER TABLE $S.tagged SET TAGS ('delta_engine_a' = 'table', 'delta_engine_b' = 'gone', 'delta_engine_c' = '')
            - ALTER TABLE $S.tagged ALTER COLUMN old SET TAGS ('delta_engine_a' = 'column')
      shows:
        $NAME.tagged:
          tags: { delta_engine_a: table, delta_engine_c: "" }
          columns: { old: { tags: { delta_engine_a: column } } }
      otherwise: A plan does not see the tags that a policy hangs on.
      avoid: changing tables that have tags

    - name: A schema's comment and tags read back as declared
      needs: Unity Catalog
      steps:
        - declare:
            {
              schemas:
                [
                  {
                    comment: Made by delta-engine verify. It can be dropped.,
                    tags: { delta_engine_s: schema },
                  },
                ],
            }
      otherwise: A schema with a comment or tags fails, or never plans empty.

    - name: A volume reads back as declared, with its owner and grants
      needs: Unity Catalog
      steps:
        - declare: { volumes: [{ name: files, comment: Scans, tags: { delta_engine_v: volume } }] }
        - sql: GRANT READ VOLUME ON VOLUME $S.files TO $ME
      shows: { $NAME.files/: { access_control: { owner: $WHO, grants: { $WHO: [READ VOLUME] } } } }
      otherwise: A declared volume fails, or never plans empty.

    - name: A dropped table is listed, and UNDROP brings it back with its rows
      needs: Unity Catalog
      steps:
        - given: [CREATE TABLE $S.gone (id INT) USING delta, INSERT INTO $S.gone (id) VALUES (7)]
        - sql: DROP TABLE $S.gone
        - { query: SHOW TABLES DROPPED IN $S, gives: [{ tableName: gone }] }
        - sql: UNDROP TABLE $S.gone
        - { query: SELECT id FROM $S.gone, gives: [{ id: 7 }] }
      otherwise: A plan may promise that a drop can be undone when it cannot.
      avoid: retiring tables

    - name: A SQL function reads back as declared
      id: function
      steps:
        - declare:
            functions:
              - name: scaled
                comment: Times ten
                parameters:
                  [{ name: amount, type: "decimal(8,2)", comment: Any }, { name: unit, type: string }]
                returns: string
                body: concat(amount * 10, unit)
      otherwise: A declared function fails, or never plans empty.

    - name: A view reads back as declared
      id: view
      steps:
        - declare:
            tables:
              - name: source
                properties: { <<: *mapping, delta.enableTypeWidening: "true" }
                columns: [{ name: id, type: int }, { name: old, type: string }, { name: note, type: string }]
            views:
              - &view { name: shown, query: "SELECT id, note FROM $S.source" }
              - { name: starred, query: SELECT * FROM $S.source }
      otherwise: A declared view fails, or never plans empty.

    - name: Masks and row filters read back with their arguments
      id: masks
      needs: Unity Catalog
      steps:
        - sql:
            - CREATE FUNCTION $S.hide(secret STRING, id INT) RETURNS STRING RETURN '***'
            - CREATE FUNCTION $S.is_first(id INT) RETURNS BOOLEAN RETURN id = 1
            - >-
              CREATE TABLE $S.masked (id INT, secret STRING MASK $S.hide USING COLUMNS (id), seen STRING, a STRING, b STRING)
              USING delta TBLPROPERTIES ('delta.columnMapping.mode' = 'name')
        - given: INSERT INTO $S.masked (id, secret) VALUES (1, 'one'), (2, 'two')
        - sql: ALTER TABLE $S.masked SET ROW FILTER $S.is_first ON (id)
      shows:
        $NAME.masked:
          row_filter: { function: $NAME.is_first, columns: [id] }
          columns: { secret: { mask: { function: $NAME.hide, using_columns: [id] } } }
        $NAME.hide(): { used_by: [$NAME.masked] }
        $NAME.is_first(): { used_by: [$NAME.masked] }
      otherwise: A fill can store masked values, and a change can unmask data without consent.
      avoid: changing tables that have masks or row filters, and their functions

    - name: Grants read back on the object that has them, and not on those that inherit them
      id: grants
      after: [tags, function, view]
      needs: Unity Catalog
      steps:
        - sql:
            - GRANT APPLY TAG ON SCHEMA $S TO $ME
            - GRANT SELECT, MODIFY ON TABLE $S.tagged TO $ME
            - GRANT SELECT ON TABLE $S.shown TO $ME
            - GRANT EXECUTE ON FUNCTION $S.scaled TO $ME
      shows:
        $NAME: { access_control: { grants: { $WHO: [APPLY TAG] } } }
        $NAME.tagged: { access_control: { grants: { $WHO: [MODIFY, SELECT] } } }
        $NAME.shown: &selects { access_control: { grants: { $WHO: [SELECT] } } }
        $NAME.scaled(): { access_control: { grants: { $WHO: [EXECUTE] } } }
      otherwise: A plan can leave a grant in place that it should revoke.
      avoid: declaring grants

    - name: Whoever creates an object owns it, under the name that current_user() gives
      after: [function, view]
      needs: Unity Catalog
      shows:
        {
          $NAME: &mine { access_control: { owner: $WHO } },
          $NAME.source: *mine,
          $NAME.shown: *mine,
          $NAME.scaled(): *mine,
        }
      otherwise: Plans are refused as CallerCannotFinish.

    - name: Everyone is a member of account users
      needs: Unity Catalog
      steps:
        - { query: "SELECT is_account_group_member('account users') AS member", gives: [{ member: true }] }
      otherwise: A plan can misjudge whom a policy binds.
      avoid: fills and conversions under policies by tag

    - name: A statement may carry query tags
      needs: a SQL warehouse
      steps:
        - { query: SELECT 1 AS one, options: { commit: verify }, gives: "*" }
      otherwise: An apply from a git checkout fails.

  # Changing what is there.
  - - name: Several comments are set in one statement, and a struct's field is renamed
      after: [kinds]
      steps:
        - declare:
            tables:
              - name: kinds
                partitioned_by: [day]
                properties: *mapping
                columns:
                  - { <<: *day, comment: One }
                  - *numbers
                  - { <<: *at, comment: Two }
                  - *local
                  - *code
                  - *loose
                  - name: place
                    type: "struct<city: string comment 'Three', `zip code`: bigint>"
                    renamed_fields: { city: town }
      otherwise: Such a change ends as NOT_IN_SYNC.

    - name: The table listing shows a change at once
      after: [texts]
      needs: a SQL warehouse
      steps:
        - sql: COMMENT ON TABLE $S.texts IS 'New'
        - plan:
            {
              tables:
                [
                  {
                    name: texts,
                    comment: New,
                    columns: [{ name: id, type: int }, *day],
                    partitioned_by: [day],
                  },
                ],
            }
          options: { quick: true }
          gives: { quick: true, has_changes: false }
      otherwise: plan --quick is no faster, or misses recent drift.

    - name: The tables API shows RELY and TIMESERIES
      after: [keys]
      needs: a SQL warehouse
      steps:
        - declare:
            tables:
              - *parent
              - { <<: *child, primary_key: [at], primary_key_rely: true, primary_key_timeseries: [at] }
      otherwise: A key that is rebuilt can lose these options, and one that declares them never plans empty.

    - name: A renamed column keeps its tags and its comment
      id: retagged
      after: [tags]
      needs: Unity Catalog
      steps:
        - sql: ALTER TABLE $S.tagged RENAME COLUMN old TO new
      shows: { $NAME.tagged: { columns: { new: { comment: Kept, tags: { delta_engine_a: column } } } } }
      otherwise: A rename takes a column out of the policies that hang on its tags.
      avoid: renaming columns that have tags

    - name: A tag is unset and a privilege revoked, and the others stay
      id: revoked
      after: [grants]
      needs: Unity Catalog
      steps:
        - sql:
            - ALTER TABLE $S.tagged UNSET TAGS ('delta_engine_b')
            - REVOKE MODIFY ON TABLE $S.tagged FROM $ME
      shows: { $NAME.tagged: { <<: *selects, tags: { delta_engine_a: table, delta_engine_b: null } } }
      otherwise: Such an apply ends as NOT_IN_SYNC.

    - name: Replacing a function drops its grants
      after: [grants]
      needs: Unity Catalog
      steps:
        - sql: CREATE OR REPLACE FUNCTION $S.scaled(amount DECIMAL(8,2), unit STRING) RETURNS STRING RETURN unit
      shows: { $NAME.scaled(): { body: unit, access_control: { grants: null } } }
      otherwise: A plan grants them again either way, so nothing is lost.

    - name: COMMENT ON TABLE sets the comment of a view
      id: view comment
      after: [view]
      needs: Unity Catalog
      steps:
        - declare: { views: [{ <<: *view, comment: Kept }] }
      otherwise: Changing a view's comment ends as NOT_IN_SYNC.

    - name: A view takes tags, properties, and comments and tags on its columns
      id: view facts
      after: [view]
      needs: Unity Catalog
      steps:
        - declare:
            views:
              - <<: *view
                tags: { delta_engine_a: view }
                columns: [{ name: id, comment: Wiped, tags: { delta_engine_a: column } }]
        - sql: ALTER VIEW $S.shown SET TBLPROPERTIES ('delta-engine.verify' = 'kept')
      shows: { $NAME.shown: { properties: { delta-engine.verify: kept } } }
      otherwise: Such a change of a view fails.

    - name: An owner can be set on a schema, a table, a view and a function
      after: [function, view]
      needs: Unity Catalog
      steps:
        - sql:
            - ALTER SCHEMA $S OWNER TO $ME
            - ALTER TABLE $S.source OWNER TO $ME
            - ALTER VIEW $S.shown OWNER TO $ME
            - ALTER FUNCTION $S.scaled OWNER TO $ME
      otherwise: Changing that kind of object's owner fails.

    - name: An UPDATE sees only the rows that a filter shows, and masked values
      after: [masks]
      needs: Unity Catalog
      steps:
        - sql:
            - UPDATE $S.masked SET seen = secret
            - ALTER TABLE $S.masked DROP ROW FILTER
        - { query: "SELECT id, seen FROM $S.masked", gives: [{ seen: "***" }, { seen: null }] }
      otherwise: Such fills are refused either way, so nothing is lost.

    - name: A table cannot have both a mask and a check
      after: [masks]
      needs: Unity Catalog
      steps:
        - refused: ALTER TABLE $S.masked ADD CONSTRAINT positive CHECK (id > 0)
      otherwise: A plan refuses the two together all the same.

    - name: A function's parameters cannot change
      after: [masks]
      needs: Unity Catalog
      steps:
        - refused: CREATE OR REPLACE FUNCTION $S.is_first(id INT, other INT) RETURNS BOOLEAN RETURN id = 1
      otherwise: A plan refuses that change all the same.

    # The next one also shows what this did to the masked column.
    - name: A fill by MERGE runs on a table that has a mask
      after: [masks]
      needs: Unity Catalog
      steps:
        - sql: >-
            MERGE INTO $S.masked USING (SELECT 1 AS _delta_engine_one) ON b IS NULL
            WHEN MATCHED THEN UPDATE SET b = 'y'
      otherwise: A fill by a function such as uuid() fails in such a table.

    - name: A fill leaves the other, masked columns of a row as they were
      after: [masks]
      needs: Unity Catalog
      steps:
        - sql:
            - UPDATE $S.masked SET a = 'x' WHERE a IS NULL
            - ALTER TABLE $S.masked ALTER COLUMN secret DROP MASK
        - { query: "SELECT secret, a FROM $S.masked WHERE id = 1", gives: [{ secret: one, a: x }] }
      otherwise: A fill overwrites masked values with their masks.
      avoid: fills and conversions in tables that have masks

    - name: An UPDATE that raises an error on one row changes none
      id: rows
      after: [view]
      steps:
        - given: INSERT INTO $S.source (id, old) VALUES (1, 'one'), (2, 'two')
        - refused: UPDATE $S.source SET note = CASE WHEN id = 2 THEN raise_error('Stop') ELSE 'x' END
        - { query: "SELECT id, note FROM $S.source", gives: [{ note: null }, { note: null }] }
      otherwise: A conversion goes on past a value that it would lose.
      avoid: fills and conversions

    - name: SET NOT NULL is refused only if a row has no value
      after: [rows]
      needs: Unity Catalog
      steps:
        - refused: ALTER TABLE $S.source ALTER COLUMN note SET NOT NULL
        - sql: ALTER TABLE $S.source ALTER COLUMN id SET NOT NULL
      otherwise: A required column can hold the NULLs that a writer adds during a fill.
      avoid: making a column NOT NULL while others write to it

    - name: A new check is refused if a row makes it NULL
      after: [rows]
      steps:
        - refused: ALTER TABLE $S.source ADD CONSTRAINT noted CHECK (length(note) < 9)
      otherwise: A probe fails tables that would have taken the check.

    - name: A view with * does not gain its table's new column
      after: [rows]
      steps:
        - sql: ALTER TABLE $S.source ADD COLUMN extra STRING
        - refused: SELECT extra FROM $S.starred
      otherwise: The readers of such a view see a new column without consent.
      avoid: views that select *

    - name: A view keeps its column's type when the table's is widened
      after: [rows]
      steps:
        - sql: ALTER TABLE $S.source ALTER COLUMN id TYPE BIGINT
      shows: { $NAME.shown: { columns: { id: { type: int } } } }
      otherwise: Views follow their tables by themselves, so a plan has less to do.

    - name: A table's history gives its version
      after: [view]
      steps:
        - { query: DESCRIBE HISTORY $S.source LIMIT 1, gives: [{ version: "*" }] }
      otherwise: A report has no version_before, from which to recover lost values.

    - name: When a table was created, and what uses it, can be read
      after: [view]
      steps:
        - plan: { tables: [{ name: source, retired: "2020-01-01T00:00:00Z" }] }
          gives:
            has_changes: false
            has_failures: false
            snapshot: { tables: [{ before_drop: { used_by: [$NAME.shown, $NAME.starred] } }] }
      otherwise: A retired table is never dropped, or is dropped while a view reads it.
      avoid: retiring

    - name: DROP SCHEMA is refused for a schema that holds anything
      after: [view]
      steps:
        - refused: DROP SCHEMA $S
      otherwise: A retired schema could take along what you cannot see.
      avoid: retiring schemas

    - name: The views on a column are found, and its lineage can be asked for
      after: [view]
      needs: Unity Catalog
      steps:
        - plan:
            tables:
              - name: source
                extra_columns: ignore
                properties: { <<: *mapping, delta.enableTypeWidening: "true" }
                columns: [{ name: remark, type: string, renamed_from: note }]
          options: { impact: true }
          gives: { impact: [{ views: [$NAME.shown, $NAME.starred] }], passed_over: null }
      otherwise: plan --impact misses views or readers.

  # What changes cost, and what is refused.
  - - name: ALTER VIEW … AS keeps a view's grants, tags, comment and properties
      id: requeried
      after: [grants, view comment, view facts]
      needs: Unity Catalog
      steps:
        - sql: ALTER VIEW $S.shown AS SELECT id, note FROM $S.source WHERE id > 0
      shows:
        $NAME.shown:
          <<: *selects
          comment: Kept
          tags: { delta_engine_a: view }
          properties: { delta-engine.verify: kept }
      otherwise: A view that is changed, or that follows its table, loses them.
      avoid: declaring views

    - name: ALTER VIEW … AS wipes the comments of a view's columns
      after: [requeried]
      needs: Unity Catalog
      shows: { $NAME.shown: { columns: { id: { comment: null } } } }
      otherwise: A plan sets them again either way, so nothing is lost.

    - name: A write that names a renamed column fails
      id: renamed
      after: [rows]
      steps:
        - sql: ALTER TABLE $S.source RENAME COLUMN old TO former
        - refused: INSERT INTO $S.source (id, old) VALUES (3, 'three')
      otherwise: A conversion misses what is written while it runs.
      avoid: conversions while others write to the table

    - name: A column that is dropped and added again is empty
      after: [renamed]
      steps:
        - sql:
            - ALTER TABLE $S.source DROP COLUMN former
            - ALTER TABLE $S.source ADD COLUMN former STRING
        - { query: SELECT count(former) AS kept FROM $S.source, gives: [{ kept: 0 }] }
      otherwise: Dropped values come back.
      avoid: using a dropped column's name again

    - name: A renamed table keeps its tags and grants
      after: [retagged, revoked]
      needs: Unity Catalog
      steps:
        - sql: ALTER TABLE $S.tagged RENAME TO $S.moved
      shows:
        $NAME.moved:
          <<: *selects
          tags: { delta_engine_a: table }
          columns: { new: { tags: { delta_engine_a: column } } }
      otherwise: A rename takes a table out of the policies that hang on its tags.
      avoid: renaming tables

    - name: A tag is refused for a dot in its key, padding, or a second column
      after: [keys]
      needs: Unity Catalog
      steps:
        - refused:
            - ALTER TABLE $S.child SET TAGS ('delta_engine.a' = 'x')
            - ALTER TABLE $S.child SET TAGS ('delta_engine_a' = ' padded')
            - ALTER TABLE $S.child ALTER COLUMN a SET TAGS ('delta_engine_a' = 'x'), b SET TAGS ('delta_engine_a' = 'x')
      otherwise: A plan is stricter about tags than it need be.

    - name: A foreign key needs its parent's letter case and types, and a name that is free in the schema
      after: [keys]
      needs: Unity Catalog
      steps:
        - refused:
            - ALTER TABLE $S.child ADD CONSTRAINT by_case FOREIGN KEY (b, a) REFERENCES $S.parent (id, part)
            - ALTER TABLE $S.child ADD CONSTRAINT by_type FOREIGN KEY (wide, a) REFERENCES $S.parent (Id, part)
            - ALTER TABLE $S.child ADD CONSTRAINT PARENT_KEY FOREIGN KEY (b, a) REFERENCES $S.parent (Id, part)
      otherwise: A plan is stricter about keys than it need be.

    - name: A key is dropped by its name in lower case
      after: [kinds]
      needs: Unity Catalog
      steps:
        - sql:
            - ALTER TABLE $S.kinds ADD CONSTRAINT Spare PRIMARY KEY (`at`)
            - ALTER TABLE $S.kinds DROP CONSTRAINT IF EXISTS spare
      shows: { $NAME.kinds: { primary_key: null } }
      otherwise: Dropping a foreign key ends as NOT_IN_SYNC.

    - name: A primary key stays while a foreign key refers to it, and its columns stay NOT NULL
      id: referred
      after: [keys]
      needs: Unity Catalog
      steps:
        - refused:
            - ALTER TABLE $S.parent ALTER COLUMN Id DROP NOT NULL
            - ALTER TABLE $S.parent DROP PRIMARY KEY IF EXISTS
      otherwise: Changing a primary key can break a foreign key that the plan cannot see.

    - name: Renaming a column drops its keys, in other tables too
      after: [referred]
      needs: Unity Catalog
      steps:
        - sql: ALTER TABLE $S.parent RENAME COLUMN Id TO code
      shows: { $NAME.parent: { primary_key: null }, $NAME.child: { foreign_keys: null } }
      otherwise: A plan drops such keys first and adds them again, so nothing is lost.

    - name: A mask is set over another, and its column cannot be dropped
      after: [masks]
      needs: Unity Catalog
      steps:
        - sql:
            - ALTER TABLE $S.masked ALTER COLUMN a SET MASK $S.hide USING COLUMNS (id)
            - ALTER TABLE $S.masked ALTER COLUMN a SET MASK $S.hide USING COLUMNS (0)
        - refused: ALTER TABLE $S.masked DROP COLUMN a
      shows: { $NAME.masked: { columns: { a: { mask: { other_arguments: true } } } } }
      otherwise: A plan never drops a masked column, and a mask that does not change ends as NOT_IN_SYNC.

    - name: CLUSTER BY AUTO reads back
      after: [computed]
      needs: Unity Catalog
      steps:
        - sql: ALTER TABLE $S.computed CLUSTER BY AUTO
      shows: { $NAME.computed: { clustered_by: auto } }
      otherwise: "A table with clustered_by: auto never plans empty."

    - name: Partitioning becomes clustering in place
      after: [kinds]
      needs: Unity Catalog
      steps:
        - sql: ALTER TABLE $S.kinds REPLACE PARTITIONED BY WITH CLUSTER BY (day)
      shows: { $NAME.kinds: { partitioned_by: null, clustered_by: [day] } }
      otherwise: replace_partitioning ends as NOT_IN_SYNC.

    - name: A column's collation changes in place
      after: [keys]
      needs: Unity Catalog
      steps:
        - sql: ALTER TABLE $S.child ALTER COLUMN label TYPE STRING COLLATE UTF8_LCASE
      shows: { $NAME.child: { columns: { label: { type: string collate utf8_lcase } } } }
      otherwise: Changing a collation fails.

    - name: Of two applies that race for the ledger's lock, one gets it
      id: ledger
      steps:
        - { race: $NAME.ledger, gives: { winners: 1, taken_while_held: false, taken_once_free: true } }
      otherwise: Two applies can run at once.
      avoid: relying on a ledger to make applies take turns

    - name: The ledger gives back what it recorded
      after: [ledger]
      steps:
        - { record: $NAME.ledger, gives: [{ who: $WHO, error: verify }] }
      otherwise: An apply with a ledger fails before it runs anything, or history is wrong.

  # A policy binds the whole schema, so it comes last. It hides no row, and needs no governed tag.
  - - name: A policy on a schema is listed for its tables, with whom it binds
      after: [view]
      needs: a SQL warehouse
      steps:
        - given:
            - CREATE FUNCTION $S.every_row() RETURNS BOOLEAN RETURN true
            - CREATE POLICY every_row ON SCHEMA $S ROW FILTER $S.every_row TO $ME FOR TABLES
        - plan:
            tables:
              - name: source
                extra_columns: ignore
                properties: { <<: *mapping, delta.enableTypeWidening: "true" }
                columns: [{ name: filled, type: int, backfill: "1" }]
          gives:
            snapshot:
              tables:
                {
                  source:
                    { tag_policies: { policies: { every_row: { function: $NAME.every_row, to: [$WHO] } } } },
                }
      undo: DROP POLICY every_row ON SCHEMA $S
      otherwise: A fill can miss hidden rows or store masked values, and a tag's change can unmask data.
      avoid: fills, conversions and changes of tags under policies by tag

    - name: A column with a governed tag cannot be dropped, and a policy masks the columns that have its tag
      beyond: a governed tag, which belongs to the account
      otherwise: A plan asks for consents that it does not need.

    - name: Others than its owner see all of an object's grants with MANAGE, and may not see its SQL
      beyond: a second identity
      otherwise: A plan by another identity is refused, or reports a definition as unchecked.

    - name: Only its owner renames a column or sets a view's query, and hands a view only to a group of its own
      beyond: a second identity
      otherwise: CallerCannotFinish refuses plans that would have run.

    - name: A table moves to another schema, and an external table shows its location
      beyond: a second schema and an external location
      otherwise: Such a change fails.

    - name: A catalog takes a comment, tags, grants and an owner, and they read back
      beyond: a catalog of its own
      otherwise: A declared catalog fails, or never plans empty.

    - name: A streaming table and a materialized view take comments, tags, masks and an owner through their own ALTER
      beyond: a pipeline
      otherwise: Such a change fails.

    - name: A shallow clone reads and changes like any table
      beyond: a clone, which could keep the schema from being dropped
      otherwise: A declared clone fails.

# A table's life, through the planner. Each apply also reads the table again, and fails unless it is in sync.
story:
  - name: An apply creates a table
    id: created
    steps:
      - apply:
          tables:
            - &orders
              name: orders
              properties: *mapping
              columns:
                [
                  &id { name: id, type: bigint },
                  &qty { name: qty, type: string },
                  &email { name: email, type: string },
                ]
        gives: &applied { tables: [{ state: applied }] }
      - given: INSERT INTO $S.orders (id, qty, email) VALUES (1, '10', 'ada'), (2, NULL, 'bo')
    otherwise: The first thing that delta-engine does fails.
    avoid: apply

  - name: An apply adds a column and fills it
    id: filled
    after: [created]
    steps:
      - apply:
          tables:
            - {
                <<: *orders,
                columns: [*id, *qty, *email, &label { name: label, type: string, backfill: upper(email) }],
              }
      - { query: "SELECT id, label FROM $S.orders", gives: [{ label: ADA }, { label: BO }] }
    otherwise: Rows can be left without their values.
    avoid: fills and conversions

  - name: A saved plan converts one column and renames another, and keeps their values
    id: saved
    after: [filled]
    steps:
      - apply: &final
          tables:
            - <<: *orders
              columns:
                - &number { name: number, type: bigint, renamed_from: id }
                - &converted { name: qty, type: int, convert: qty }
                - *email
                - *label
        saved: true
        gives: *applied
      - query: SELECT number, qty, email FROM $S.orders
        gives: [{ number: 1, qty: 10, email: ada }, { number: 2, qty: null, email: bo }]
    otherwise: A reviewed plan is refused, stops half-way, or loses values.
    avoid: saved plans, conversions and renames

  - name: An apply masks a column
    after: [saved]
    needs: Unity Catalog
    steps:
      - apply:
          functions:
            [{ name: stars, parameters: [{ name: text, type: string }], returns: string, body: "'***'" }]
          tables:
            - {
                <<: *orders,
                columns: [*number, *converted, { <<: *email, mask: { function: $NAME.stars } }, *label],
              }
      - { query: "SELECT number, email FROM $S.orders", gives: [{ email: "***" }, { email: "***" }] }
    otherwise: A declared mask may hide nothing.
    avoid: declaring masks

  - name: The next plan is empty
    after: [saved]
    steps:
      - { plan: *final, gives: { has_changes: false, has_failures: false } }
    otherwise: A hint could run twice.
    avoid: fills and conversions
