import base from "./base.css";
import detail from "./detail.css";
import list from "./list.css";
import summary from "./summary.css";
import whatIf from "./what-if.css";

/** A constructed sheet needs no exception in a content security policy, as a `<style>` would. */
export function styleSheet(extra = ""): CSSStyleSheet {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync([base, summary, list, detail, whatIf, extra].join("\n"));
  return sheet;
}
