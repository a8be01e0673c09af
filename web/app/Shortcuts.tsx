import { offeredCommands } from "../ui/commands.ts";
import { Keys } from "../ui/Keys.tsx";
import OpenDialog from "../ui/overlays/OpenDialog.tsx";

export default function Shortcuts({ onClose }: { onClose: () => void }) {
  const sections = offeredCommands().filter(([, commands]) => commands.some(({ keys }) => keys));
  return (
    <OpenDialog title="Keyboard shortcuts" about="Those that work on this page, as it is now." wide onClose={onClose}>
      <div className="shortcuts">
        {sections.map(([section, commands]) => (
          <section key={section}>
            <h3>{section}</h3>
            {commands.map(
              ({ label, keys }) =>
                keys && (
                  <p key={label} className="cluster spread">
                    {label}
                    <span className="for-readers">{keys.replace("$mod", "Control or Command")}</span>
                    <Keys keys={keys} />
                  </p>
                ),
            )}
          </section>
        ))}
      </div>
    </OpenDialog>
  );
}
