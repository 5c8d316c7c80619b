import { useEffect, useState } from "preact/hooks";
import { App, type AppProps } from "./app.js";
import { Choice } from "./parts.js";

const THEMES = ["Auto", "Light", "Dark"] as const;

/** The view with what only a page of its own has: a title, a theme switch and a word on the keys. */
export function Page(props: AppProps) {
  const [theme, setTheme] = useState<(typeof THEMES)[number]>("Auto");
  const title = props.report?.dry_run === false ? "Apply outcome" : "Plan review";
  const target = props.plan?.target?.name;
  useEffect(() => {
    document.documentElement.dataset.theme = theme.toLowerCase();
    document.title = [title, target, "delta-engine"].filter(Boolean).join(" · ");
  }, [theme, title, target]);

  return (
    <>
      <div class="masthead">
        <svg viewBox="0 0 20 20" aria-hidden="true">
          <path d="M10 3l7.5 14h-15z" />
        </svg>
        <h1>
          {title} <span class="aside">delta-engine</span>
        </h1>
        <Choice label="Theme" options={THEMES} chosen={theme} onChoose={setTheme} />
      </div>
      <App {...props} />
      {props.plan && (
        <p class="colophon">
          <kbd>/</kbd> searches, <kbd>↑</kbd> <kbd>↓</kbd> move in the list, <kbd>Enter</kbd> opens a table.
          Planned by delta-engine {props.plan.engine_version} at {props.plan.created_at}.
        </p>
      )}
    </>
  );
}
