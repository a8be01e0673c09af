import { execFileSync } from "node:child_process";
import { type Browser, chromium } from "playwright-core";

/** A second list replaces Playwright's own, so this one repeats what matters of that. */
const UNWANTED_FEATURES = [
  // Each new window would start three more processes, two for its address bar, which cost more than the page.
  ["WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "PreloadTopChromeWebUI", "SpareRendererForSitePerProcess"],
  // These call Google.
  ["AimEnabled", "NetworkTimeServiceQuerying", "OptimizationHints", "PreconnectToSearch", "MediaRouter", "Translate"],
  ["AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose", "HttpsUpgrades", "PaintHolding"],
];

const FLAGS = [
  `--disable-features=${UNWANTED_FEATURES.flat()}`,
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
  "--no-proxy-server",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-first-run",
];

/** The machine's own, with all that it would do on the network by itself switched off. */
export function launchChromium(): Promise<Browser> {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium || command -v chromium-browser"], {
    encoding: "utf8",
  }).trim();
  return chromium.launch({ executablePath, args: FLAGS });
}
