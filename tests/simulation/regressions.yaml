# Scripts that once broke an invariant, or that known-failures.txt still excuses. docs/testing.md says how to add one.

- name: a saved plan changes a table whose parent declares grants
  has: [keys, grants]
  steps:
    - { edit: add a column, table: trips, name: note }
    - { deploy: dev, route: saved }
    - { deploy: staging, route: confirmed }

- name: one table's rows fail the probe under --html
  has: []
  steps:
    - { edit: require a value, table: trips, column: kg, by: tighten }
    - { edit: add a column, table: hubs, name: note }
    - { deploy: dev, route: html }

- name: a mask's function gets a new body, and had been replaced by hand
  has: [mask]
  steps:
    - { hand: replace a function, object: hide, body: 1, target: prod }
    - { edit: change a function, object: hide, body: 2, consent: false }
    - { deploy: prod, route: base }

- name: a pull request only adds tighten
  has: []
  steps:
    - { edit: require a value, table: trips, column: fare, by: nothing }
    - { edit: require a value, table: trips, column: fare, by: tighten }
    - { deploy: prod, route: base }

- name: a function has the name of a parent table
  has: [keys]
  steps:
    - { edit: name a function after a table, table: hubs }

- name: a saved plan grants on a schema, and its table moves
  has: []
  steps:
    - { edit: grant, object: silver, to: crm }
    - { edit: add a column, table: hubs, name: note }
    - { deploy: dev, route: saved, hand: add a column, object: hubs, name: scratch }

- name: a schema's grant is held back by a refused table
  has: []
  steps:
    - { edit: grant, object: silver, to: crm }
    - { edit: drop a column, table: hubs, column: fax, consent: false }
    - { deploy: dev, route: apply }

- name: a view's grant is held back while an unrelated table fails too
  has: []
  steps:
    - { edit: grant, object: contacts, to: crm }
    - { edit: drop a column, table: hubs, column: fax, consent: false }
    - { edit: mask, table: people, column: ssn }
    - { deploy: dev, route: apply, fault: fails, at: access, nth: 0 }

- name: two applies convert one column to different types
  has: []
  steps:
    - { edit: cast, table: trips, column: code, type: bigint, branch: a }
    - { edit: cast, table: trips, column: code, type: int }
    - { deploy: dev, route: library, fault: meets a second apply, rival: a, at: drop, nth: 0, turns: [0, 1] }

- name: a replacement is killed, and its backfill is corrected
  has: []
  steps:
    - { edit: merge two columns, table: trips, by: concat_ws, lossy: false }
    - { deploy: dev, route: library, fault: is the last before a kill, at: fill, nth: 0 }
    - { edit: correct a backfill, table: trips }
    - { catch_up: dev }

- name: a writer comes between the fill from a field and its drop
  has: []
  steps:
    - { edit: drop a field, table: trips, keep: true }
    - { deploy: dev, route: library, fault: follows a writer, at: drop, nth: 0 }

- name: an old branch with a consent meets a new column of that name
  has: []
  steps:
    - { edit: drop a column, table: hubs, column: fax, consent: true }
    - { catch_up: dev }
    - { edit: add a column, table: hubs, name: fax }
    - { catch_up: dev }
    - { writer: hubs, target: dev }
    - { deploy: dev, route: apply, from: 1 }

- name: a consent stays on a function
  has: [mask, grants]
  steps:
    - { edit: change a function, object: hide, body: 1, consent: true }
    - { catch_up: dev }
    - { edit: change a function, object: hide, body: 2, consent: false }
    - { catch_up: dev }

- name: a mask is reverted
  has: [grants]
  steps:
    - { edit: mask, table: people, column: ssn }
    - { edit: publish a view, table: people, column: ssn, through: its name, to: guests }
    - { deploy: dev, route: saved }
    - { command: revert, target: dev }
    - { catch_up: dev }

- name: a mask's line is deleted
  has: [mask, grants]
  steps:
    - { edit: unmask, table: people, column: phone, by: deleting the line }
    - { deploy: dev, route: base }
    - { catch_up: dev }

- name: the answer is lost just before the note that spends a consent
  has: [mask]
  steps:
    - { edit: unmask, table: people, column: phone, by: consent }
    - { deploy: dev, route: library, fault: loses its answer, at: access, nth: 0 }

- name: a target misses a plain cast that changes what the next convert gives
  has: []
  steps:
    - { edit: cast, table: trips, column: fare, type: double }
    - { catch_up: dev }
    - { edit: scale, table: trips, column: fare, type: bigint, by: "* 100" }

- name: a target misses two recorded conversions and a rewrite
  has: []
  steps:
    - { edit: scale, table: trips, column: fare, type: int, by: "* 100" }
    - { catch_up: dev }
    - { command: record, target: prod }
    - { edit: cast, table: trips, column: fare, type: double }
    - { catch_up: dev }
    - { command: record, target: prod }
    - { edit: rewrite, table: trips, column: fare, by: "* 2" }

- name: a conversion is overwritten, and put back
  has: []
  steps:
    - { edit: rename and scale, table: hubs, column: docks, type: bigint }
    - { catch_up: dev }
    - { edit: scale, table: hubs, column: docks, type: "decimal(12,2)", by: / 100 }

- name: a target misses two renames of a column, whose name is declared again
  has: []
  steps:
    - { edit: rename a column, table: hubs, column: title, to: label }
    - { catch_up: dev }
    - { command: record, target: prod }
    - { edit: rename a column, table: hubs, column: title, to: tag }
    - { catch_up: dev }
    - { command: record, target: prod }
    - { edit: add a column, table: hubs, name: title }

- name: a target misses two renames of a table, and the first was overwritten
  has: [keys]
  steps:
    - { edit: rename a table, table: hubs, to: depots }
    - { catch_up: staging }
    - { edit: rename a table, table: hubs, to: sites }

- name: two targets take two branches in different orders
  has: []
  steps:
    - { edit: add a computed column, table: trips, column: fare, branch: a }
    - { edit: rewrite, table: trips, column: fare, by: "* 10", branch: b }
    - { deploy: dev, route: apply, from: a }
    - { deploy: prod, route: apply, from: b }
    - { merge: a }
    - { merge: b }

- name: a renamed column's former name is taken by hand
  has: []
  steps:
    - { edit: rename a column, table: hubs, column: fax, to: tag }
    - { catch_up: dev }
    - { hand: add a column, object: hubs, name: fax, target: dev }

- name: a converted table is imported
  has: []
  steps:
    - { edit: scale, table: trips, column: fare, type: int, by: "* 100" }
    - { catch_up: prod }
    - { command: import, target: prod }

- name: a target that has not had a conversion is pulled
  has: []
  steps:
    - { edit: scale, table: trips, column: kg, type: bigint, by: "* 100" }
    - { command: pull, target: prod }

- name: a target misses a widening, and then a rewrite
  has: []
  steps:
    - { edit: widen, table: trips, column: kg }
    - { catch_up: dev }
    - { edit: rewrite, table: trips, column: kg, by: "* 10" }

- name: a target misses a widening, and then a conversion back to its own type
  has: []
  steps:
    - { edit: widen, table: trips, column: kg }
    - { catch_up: dev }
    - { edit: scale, table: trips, column: kg, type: int, by: "* 100" }

- name: a column is renamed and rewritten at once
  has: []
  steps:
    - { edit: rename and scale, table: trips, column: kg, type: int }

- name: a masked table gets a required column, and a filtered one gets it by hand
  has: [mask, grants, policies]
  steps:
    - { edit: add a required column, table: people }
    - { catch_up: prod }
    - { edit: toggle a governed tag, table: people, column: region }

- name: a column is copied and masked in one change
  has: [grants]
  steps:
    - { edit: copy a column, table: people, column: ssn }
    - { edit: mask, table: people, column: ssn }

- name: a column that a policy masks is copied, and loses its tag
  has: [grants, policies]
  steps:
    - { edit: copy a column, table: people, column: ssn }
    - { catch_up: dev }
    - { catch_up: prod }
    - { edit: toggle a governed tag, table: people, column: ssn }

- name: columns that a policy masks are converted and dropped
  has: [grants, policies]
  steps:
    - { edit: toggle a governed tag, table: trips, column: code }
    - { catch_up: dev }
    - { catch_up: prod }
    - { edit: cast, table: trips, column: code, type: int }
    - { edit: drop a column, table: people, column: ssn, consent: true }

- name: a view, a function and a table change while a group that the deployer is not in owns them
  has: [mask, grants]
  steps:
    - { edit: change the owner, object: contacts, to: crm }
    - { catch_up: dev }
    - { edit: change the owner, object: hide, to: crm }
    - { edit: change the owner, object: trips, to: crm }
    - { catch_up: staging }
    - { edit: toggle a view's WHERE, object: contacts }
    - { edit: change a function, object: hide, body: 1, consent: true }
    - { edit: cast, table: trips, column: code, type: int }

- name: a column is converted in a table that was handed to another group
  has: []
  steps:
    - { edit: change the owner, object: trips, to: crm }
    - { catch_up: prod }
    - { edit: cast, table: trips, column: code, type: int }

- name: a decimal column is renamed and rewritten in one change
  has: []
  steps:
    - { edit: rename a column, table: trips, column: fare, to: tag }
    - { edit: rewrite, table: trips, column: fare, by: "* 2" }

- name: a backfill is put back into the history under the name that a later rename gives its source
  has: [keys]
  steps:
    - { edit: copy a column, table: hubs, column: title }
    - { catch_up: dev }
    - { edit: rename a column, table: hubs, column: title, to: tag }
    - { catch_up: dev }
    - { edit: rename a table, table: hubs, to: sites }
    - { catch_up: dev }
    - { edit: rename a table, table: hubs, to: bases }

- name: a table's rename is taken back by git revert
  has: []
  steps:
    - { edit: rename a table, table: hubs, to: depots }
    - { catch_up: dev }
    - { git_revert: 0 }

- name: a table is renamed on a branch, and to another name on main
  has: []
  steps:
    - { edit: rename a table, table: hubs, to: bases, branch: a }
    - { deploy: staging, from: a, route: library }
    - { edit: rename a table, table: hubs, to: sites }

- name: a table's move to another schema is taken back, and only that table is selected
  has: []
  steps:
    - { edit: move a table, table: trips }
    - { catch_up: dev }
    - { git_revert: 0 }
    - { deploy: dev, route: select, select: trips }

- name: a deleted rename is put back after a conversion that uses its name
  has: []
  steps:
    - { edit: rename a column, table: trips, column: fare, to: title }
    - { catch_up: dev }
    - { edit: delete the hints, table: trips }
    - { edit: scale, table: trips, column: fare, type: "decimal(12,2)", by: / 100 }
    - { catch_up: dev }
    - { command: record, target: dev }
    - { edit: cast, table: trips, column: fare, type: bigint }

- name: a column that was filled to be NOT NULL is nullable again before every target has been filled
  has: []
  steps:
    - { edit: require a value, table: trips, column: kg, by: backfill }
    - { catch_up: staging }
    - { edit: allow nulls, table: trips, column: kg }

- name: an apply that has fallen behind takes back a conversion that another has finished
  has: []
  steps:
    - { edit: add a computed column, table: hubs, column: docks, branch: a }
    - { edit: scale, table: hubs, column: docks, type: "decimal(12,2)", by: "* 100" }
    - { deploy: dev, route: library, fault: meets a second apply, rival: a, at: drop, nth: 0, turns: [0, 3] }

- name: a fill stops after a later entry's conversion has run ahead of it
  has: []
  steps:
    - { edit: drop a field, table: trips, keep: true }
    - { command: record, target: dev }
    - { edit: cast, table: trips, column: code, type: int }
    - { command: record, target: dev }
    - { edit: cast, table: trips, column: code, type: string }
    - { deploy: staging, route: library, fault: fails, at: fill, nth: 3 }
    - { catch_up: staging }

- name: two branches add one column with different backfills
  has: []
  steps:
    - { edit: copy a column, table: hubs, column: title, branch: a }
    - { deploy: prod, route: library, from: a }
    - { edit: add a required column, table: hubs }
    - { command: record, target: dev }
    - { catch_up: dev }

- name: a drop is put back ahead of a rename that a target has made of the older column
  has: []
  steps:
    - { edit: drop a column, table: hubs, column: fax, consent: true }
    - { catch_up: staging }
    - { edit: add a column, table: hubs, name: fax }
    - { edit: rename a column, table: hubs, column: fax, to: tag }

- name: a column is renamed, renamed back and renamed again, and its first name is declared anew
  has: []
  steps:
    - { edit: rename a column, table: hubs, column: fax, to: tag }
    - { deploy: dev, route: saved }
    - { command: revert, target: dev }
    - { command: record, target: dev }
    - { edit: rename a column, table: hubs, column: fax, to: tag }
    - { catch_up: dev }
    - { edit: add a column, table: hubs, name: fax }

- name: a field is dropped, comes back, and is copied out before it is dropped again
  has: []
  steps:
    - { edit: drop a field, table: trips, keep: false }
    - { deploy: dev, route: saved }
    - { command: revert, target: dev }
    - { catch_up: dev }
    - { edit: drop a field, table: trips, keep: true }

- name: a cast that loses nothing is put back ahead of one to text
  has: []
  steps:
    - { edit: cast, table: trips, column: kg, type: double }
    - { catch_up: staging }
    - { edit: cast, table: trips, column: kg, type: string }

- name: a backfill is quoted under the name that its column had then
  has: []
  steps:
    - { edit: copy a column, table: hubs, column: fax }
    - { catch_up: dev }
    - { edit: rename a column, table: hubs, column: title, to: tag }
    - { catch_up: dev }
    - { edit: rename a column, table: hubs, column: note, to: title }

- name: a table that awaits its rename, and shares its name with a function, is stamped
  has: []
  steps:
    - { edit: copy a column, table: hubs, column: title, branch: a }
    - { deploy: prod, route: library, from: a }
    - { edit: add a required column, table: hubs }
    - { catch_up: dev }
    - { edit: rename a table, table: hubs, to: sites }
    - { edit: name a function after a table, table: hubs }
    - { catch_up: prod }

- name: the answer to a cast in place is lost
  has: []
  steps:
    - { edit: cast, table: hubs, column: docks, type: bigint }
    - { deploy: dev, route: library, fault: loses its answer, at: change, nth: 0 }

- name: pull meets a column that a branch has filled
  has: []
  steps:
    - { edit: copy a column, table: hubs, column: title, branch: a }
    - { deploy: prod, route: library, from: a }
    - { command: pull, target: prod }

- name: a helper of a policy's function changes, and nothing else is selected
  has: [grants, policies]
  steps:
    - { edit: change a function, object: is_staff, body: 1, consent: false }
    - { deploy: dev, route: changed }

- name: a helper changes that only the live body of a policy's function calls
  has: [grants, policies]
  steps:
    - { edit: change a function, object: hide, body: 1, consent: false }
    - { edit: change a function, object: is_staff, body: 1, consent: false }
    - { deploy: prod, route: changed }

- name: a masked column is copied by the change that adds a row filter
  has: [grants, policies]
  steps:
    - { edit: toggle the row filter, table: people, column: region }
    - { edit: copy a column, table: people, column: ssn }

- name: a policy's function changes while a column that it masks is dropped
  has: [grants, policies]
  steps:
    - { edit: drop a column, table: people, column: ssn, consent: true }
    - { edit: change a function, object: hide, body: 1, consent: true }

- name: a policy's function is replaced by hand after a grant was reviewed
  has: [grants, policies]
  steps:
    - { edit: grant, object: people, to: crm }
    - { deploy: staging, route: saved, hand: replace a function, object: hide, body: 2 }

- name: pull meets a column that awaits its backfill
  has: []
  steps:
    - { edit: drop a field, table: trips, keep: false }
    - { catch_up: dev }
    - { edit: require a value, table: trips, column: family, by: backfill }
    - { command: pull, target: dev }

- name: one branch renames a column that another merges into a new one
  has: []
  steps:
    - { edit: rename a column, table: trips, column: given, to: tag, branch: a }
    - { edit: merge two columns, table: trips, by: concat_ws, lossy: false, branch: b }
    - { deploy: dev, from: a, route: select }
    - { merge: b }

- name: a cast is listed again after a rename back, and has nothing to do there
  has: []
  steps:
    - { edit: cast, table: trips, column: fare, type: bigint }
    - { edit: rename a column, table: trips, column: fare, to: title }
    - { catch_up: dev }
    - { catch_up: prod }
    - { edit: rename a column, table: trips, column: fare, to: tag }
    - { deploy: dev, route: saved }
    - { command: revert, target: dev }

- name: a function's drop waits for a row filter whose removal is put off
  has: [filter]
  steps:
    - { edit: toggle the row filter, table: people, column: region }
    - { edit: retire, object: in_north }
    - { hand: open a view, object: contacts, target: prod }
