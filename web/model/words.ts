/** `1 table`, `1,200 tables` */
export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

// Controls other than tab and line feed, and characters that are invisible or reorder their neighbours.
const HIDDEN = /[^\P{Cc}\t\n]|[\u061C\u200B\u200E\u200F\u202A-\u202E\u2060-\u2069\uFEFF]/gu;

/** Spells out the characters that could make a name or a statement read as something that it is not. */
export function visible(text: string): string {
  return text.replace(HIDDEN, (hidden) => {
    return `‹U+${hidden.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}›`;
  });
}

const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

/** `3 hours ago`. A time that is unreadable, or well ahead of this clock, is given as it stands. */
export function ago(time: string): string {
  const elapsed = Date.now() - Date.parse(time);
  if (!(elapsed > -300_000)) return time;
  const unit = UNITS.find(([, length]) => elapsed >= length);
  return unit ? `${count(Math.floor(elapsed / unit[1]), unit[0])} ago` : "just now";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
