import type { LucideIcon } from "lucide-react";
import { type RefObject, useEffect, useRef } from "react";
import { tinykeys } from "tinykeys";

export interface Command {
  label: string;
  icon?: LucideIcon;
  /** "e", "Shift+m", "$mod+k", or the sequence "g s". Only those with `$mod` work while typing. */
  keys?: string;
  /** Left out of the palette, where "move down" and its like make no sense. */
  keysOnly?: boolean;
  run: () => void;
}

interface Offer {
  section: string;
  commands: Command[];
}

const TYPING = "textarea, select, [contenteditable], input:not([type=checkbox], [type=radio])";
const OVERLAY = "[role=dialog], [role=menu]";

const offers = new Set<RefObject<Offer>>();

/** Puts commands in the palette and in the list of shortcuts, and binds their keys, while the component is shown. */
export function useCommands(section: string, given: (Command | false | null | undefined)[]): void {
  const commands = given.filter((command) => !!command);
  const offer = useRef({ section, commands });
  useEffect(() => {
    offer.current = { section, commands };
  });

  useEffect(() => {
    offers.add(offer);
    return () => void offers.delete(offer);
  }, []);

  const bound = commands.flatMap(({ keys }) => keys ?? []).join("\n");
  useEffect(() => {
    const unbinders = bound
      .split("\n")
      .filter(Boolean)
      .map((keys) => bind(keys, () => offer.current.commands.find((command) => command.keys === keys)?.run()));
    return () => {
      for (const unbind of unbinders) unbind();
    };
  }, [bound]);
}

function bind(keys: string, run: () => void): () => void {
  function press(event: KeyboardEvent): void {
    const within = (selector: string) => event.target instanceof Element && event.target.closest(selector);
    if (event.defaultPrevented || within(OVERLAY) || (within(TYPING) && !keys.includes("$mod"))) return;
    event.preventDefault();
    run();
  }
  // Which signs need Shift depends on the keyboard's layout.
  const spellings = /^\W$/.test(keys) ? [keys, `Shift+${keys}`] : [keys];
  // A sequence listens first, so that its last key does not also act alone.
  return tinykeys(window, Object.fromEntries(spellings.map((one) => [one, press])), { capture: keys.includes(" ") });
}

/** What is on offer now, by section. */
export function offeredCommands(): [section: string, commands: Command[]][] {
  const sections = new Map<string, Command[]>();
  for (const { current } of offers) {
    sections.set(current.section, [...(sections.get(current.section) ?? []), ...current.commands]);
  }
  return [...sections];
}
