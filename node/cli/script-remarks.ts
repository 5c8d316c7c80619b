// What scripts say that is in no declaration. A set may repeat one thing hundreds of times, so each is told once.
import { groupBy } from "../../wasm/boundary/groups.js";
import type { Commands } from "../../wasm/boundary/protocol.js";

type Remark = Commands["import_scripts"]["result"]["remarks"][number];

const MOST_PLACES = { "passed over": 10, note: 10, error: 30 };

/** Notes are alike whatever they quote. An error's words are what to look for. */
function kindOf({ level, message, object = "" }: Remark): string {
  const general = object ? message.replaceAll(object, "") : message;
  return level === "note" ? general.replace(/'[^']*'/g, "") : general;
}

function places(remarks: Remark[], most: number): string {
  const files = [...groupBy(remarks.slice(0, most), ({ file }) => file)].map(([file, own]) => {
    const lines = own.map(({ line, level, object }) =>
      object && level !== "passed over" ? `${line} (${object})` : line,
    );
    return `${file}, ${lines.length > 1 ? "lines" : "line"} ${lines.join(", ")}`;
  });
  return files.join("; ") + (remarks.length > most ? ` and ${remarks.length - most} more` : "");
}

/** A line for each kind of remark of that level. */
export function remarkLines(remarks: Remark[], level: Remark["level"]): string[] {
  const own = remarks.filter((remark) => remark.level === level);
  return [...groupBy(own, kindOf).values()].flatMap((alike) => {
    const [first, ...others] = alike;
    if (!first) return [];
    if (level === "passed over")
      return `Passed over ${first.message} in ${places(alike, MOST_PLACES[level])}`;
    const more =
      others.length > 0 ? ` ${alike.length} like this: also ${places(others, MOST_PLACES[level])}` : "";
    return `${first.file}:${first.line}: ${level}: ${first.message}${more}`;
  });
}
