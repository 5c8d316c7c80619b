// Finds and starts the machine's Firefox, over WebDriver BiDi. Set FIREFOX to its path if it is not on PATH.
// Playwright 1.65 and later send emulation.setMediaFeaturesOverride, which Firefox ESR 153 lacks, hence an older one.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { firefox } from "playwright-core-esr";
import { findProgram } from "./chromium.mjs";

const findFirefox = () =>
  process.env.FIREFOX ||
  findProgram(["firefox-esr", "firefox"], ["/Applications/Firefox.app/Contents/MacOS/firefox"]);

/** The profile is new each time. With no DNS, it reaches only the addresses that the tests give it. */
const QUIET = {
  "app.normandy.enabled": false,
  "app.update.disabledForTesting": true,
  "datareporting.healthreport.uploadEnabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "dom.push.connection.enabled": false,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "network.dns.disabled": true,
  "network.proxy.type": 0,
  "network.trr.mode": 5,
  "toolkit.telemetry.enabled": false,
};

let downloads;

/** Playwright gets no event for a blob's download from Firefox, so this waits for the file itself. */
export async function takeDownload() {
  for (let tries = 0; tries < 300; tries++) {
    const [name, ...others] = readdirSync(downloads);
    // Until it is whole, the file is empty or has a .part file beside it.
    const text =
      name && !name.endsWith(".part") && !others.length && readFileSync(join(downloads, name), "utf8");
    if (text) {
      rmSync(join(downloads, name));
      return { name, text };
    }
    await setTimeout(100);
  }
  throw new Error("Nothing was downloaded.");
}

/** Firefox's BiDi can neither emulate a colour scheme nor grant the clipboard, so both are preferences. */
export function launchFirefox(colorScheme) {
  if (!findFirefox()) throw new Error("No Firefox was found. Install it, or set FIREFOX to its path.");
  if (!downloads) {
    downloads = mkdtempSync(join(tmpdir(), "delta-engine-downloads-"));
    process.once("exit", () => rmSync(downloads, { recursive: true, force: true }));
  }
  return firefox.launch({
    downloadsPath: downloads,
    channel: "moz-firefox",
    executablePath: findFirefox(),
    firefoxUserPrefs: {
      ...QUIET,
      // As in headless Chromium, scrollbars take no room.
      "ui.useOverlayScrollbars": 1,
      "dom.events.testing.asyncClipboard": true,
      "layout.css.prefers-color-scheme.content-override": colorScheme === "dark" ? 0 : 1,
    },
  });
}
