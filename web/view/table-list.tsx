import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { SavedPlan } from "../../wasm/boundary/documents.js";
import { groupBy } from "../../wasm/boundary/groups.js";
import { nounOf, type RunReport, type TableReport } from "../../wasm/boundary/report-document.js";
import { changesOf } from "../model/findings.js";
import { leadingBadge } from "../model/labels.js";
import { searcher } from "../model/search.js";
import { FILTERS, type Filter, groupOf, sortTables } from "../model/table-groups.js";
import { count } from "../model/words.js";
import { Icon, TableName, useLinks } from "./parts.js";

interface Props {
  plan: SavedPlan;
  report: RunReport;
  chosen: string | undefined;
  /** Chooses a table and leaves the focus in the list. */
  onSelect(name: string): void;
  onOpen(name: string): void;
}

export function TableList({ plan, report, chosen, onSelect, onOpen }: Props) {
  const [search, setSearch] = useState("");
  const [filter, setFilter] = useState<Filter>();
  const [unfolded, setUnfolded] = useState(false);
  const box = useRef<HTMLDivElement>(null);
  const sorted = useMemo(() => sortTables(report), [report]);
  const finder = useMemo(() => searcher(plan), [plan]);
  const groups = useMemo(() => {
    const found = sorted.filter(finder(search));
    return [...groupBy(filter ? found.filter(FILTERS[filter]) : found, groupOf)];
  }, [sorted, finder, search, filter]);
  const linkTo = useLinks();

  const toggle = () => setUnfolded(!unfolded);
  const searching = search.trim() !== "";
  const isOpen = (group: string) => group !== "Unchanged" || unfolded || searching;
  const listed = groups.flatMap(([group, members]) => (isOpen(group) ? members : []));
  // The list is one tab stop, however long it is; the arrow keys move within it.
  const stop = listed.find((table) => table.name === chosen) ?? listed[0];

  useEffect(() => {
    if (chosen) keepInView(box.current);
  }, [chosen]);

  const moveTo = (place: number) => {
    const table = listed[place];
    if (!table) return;
    onSelect(table.name);
    box.current?.querySelectorAll("a")[place]?.focus();
  };
  const onRowKey = (event: KeyboardEvent, name: string) => {
    linkTo(name).onKeyDown(event);
    const here = stop ? listed.indexOf(stop) : 0;
    const place = { ArrowDown: here + 1, ArrowUp: here - 1, Home: 0, End: listed.length - 1 }[event.key];
    if (place === undefined) return;
    event.preventDefault();
    moveTo(place);
  };
  const onSearchKey = (event: KeyboardEvent) => {
    if (event.isComposing || (event.key !== "ArrowDown" && event.key !== "Enter")) return;
    event.preventDefault();
    if (event.key === "ArrowDown") moveTo(0);
    else if (listed[0]) onOpen(listed[0].name);
  };

  return (
    <div class="table-list card">
      <div class="list-head">
        <h3>{counted(report.objects ? "Objects" : "Tables", sorted)}</h3>
        <input
          type="search"
          aria-label="Search tables"
          placeholder="Table, column, status, rule or hazard"
          value={search}
          onInput={(event) => setSearch(event.currentTarget.value)}
          onKeyDown={onSearchKey}
        />
        <Filters tables={sorted} chosen={filter} onChoose={setFilter} />
        <p class="found muted" role="status">
          {(searching || filter) && `${count(listed.length, nounOf(report))} found`}
        </p>
      </div>
      <div class="list-body" ref={box}>
        {groups.map(([group, members]) => (
          <div key={group}>
            <h4>
              {group === "Unchanged" && !searching ? (
                <button type="button" class="fold" aria-expanded={unfolded} onClick={toggle}>
                  {counted(group, members)}
                </button>
              ) : (
                counted(group, members)
              )}
            </h4>
            {isOpen(group) && (
              <ul>
                {members.map((table) => (
                  <li key={table.name}>
                    <a
                      {...linkTo(table.name)}
                      href={linkTo(table.name).href}
                      aria-current={table.name === chosen ? "true" : undefined}
                      tabindex={table === stop ? 0 : -1}
                      onKeyDown={(event) => onRowKey(event, table.name)}
                    >
                      <RowText table={table} />
                    </a>
                  </li>
                ))}
              </ul>
            )}
          </div>
        ))}
      </div>
    </div>
  );
}

const counted = (title: string, tables: unknown[]) => (
  <>
    {title} <span class="amount">{tables.length.toLocaleString("en")}</span>
  </>
);

function RowText({ table }: { table: TableReport }) {
  const { tone, label } = leadingBadge(table);
  return (
    <>
      <Icon tone={tone} />
      <TableName name={table.name} />
      {table.kind && <span class="tag">{table.kind}</span>}
      <span class={`row-status ${tone}`}>
        {tone === "changed" ? count(changesOf(table).length, "change") : label}
      </span>
    </>
  );
}

interface FiltersProps {
  tables: readonly TableReport[];
  chosen: Filter | undefined;
  onChoose(filter: Filter | undefined): void;
}

function Filters({ tables, chosen, onChoose }: FiltersProps) {
  const offered = useMemo(
    () =>
      (Object.keys(FILTERS) as Filter[])
        .map((name) => ({ name, amount: tables.filter(FILTERS[name]).length }))
        .filter(({ amount }) => amount > 0),
    [tables],
  );
  return (
    <fieldset class="filters wrap" aria-label="Filter tables">
      {offered.map(({ name, amount }) => (
        <button
          type="button"
          key={name}
          aria-pressed={name === chosen}
          onClick={() => onChoose(name === chosen ? undefined : name)}
        >
          {name} <b>{amount.toLocaleString("en")}</b>
        </button>
      ))}
    </fieldset>
  );
}

/** Scrolls the list alone; `scrollIntoView` would move the page too. */
function keepInView(box: HTMLElement | null): void {
  const row = box?.querySelector<HTMLElement>("[aria-current]");
  if (!box || !row) return;
  const offset = row.offsetTop - box.scrollTop;
  if (offset < 0 || offset + row.offsetHeight > box.clientHeight)
    box.scrollTop += offset - box.clientHeight / 2;
}
