import "./overlays.css";
import { Command } from "cmdk";
import { Check, CornerDownLeft } from "lucide-react";
import { Popover } from "radix-ui";
import { useState } from "react";
import { includesWords } from "../format.ts";
import type { PickerProps } from "../Picker.tsx";

const MAX_SHOWN = 100;

export default function OpenedPicker({ children, onOpen, onPick, ...choices }: PickerProps) {
  const [open, setOpen] = useState(true);
  return (
    <Popover.Root
      open={open}
      onOpenChange={(opening) => {
        setOpen(opening);
        if (opening) onOpen?.();
      }}
    >
      <Popover.Trigger asChild>{children}</Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          className="picker floating"
          aria-label={choices.label}
          align="start"
          sideOffset={4}
          collisionPadding={8}
        >
          <Choices
            {...choices}
            onPick={(value) => {
              setOpen(false);
              onPick(value);
            }}
          />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

function Choices({ label, placeholder, options, chosen, takesAny, note, onPick }: Omit<PickerProps, "children">) {
  const [search, setSearch] = useState("");
  const typed = search.trim();
  const shown = options
    .filter((option) => includesWords(option.label ?? option.value, typed))
    .sort((a, b) => Number(b.value === typed) - Number(a.value === typed))
    .slice(0, MAX_SHOWN);
  const isNew = takesAny && typed !== "" && shown[0]?.value !== typed;

  return (
    <Command label={label} shouldFilter={false} loop>
      <Command.Input placeholder={placeholder} value={search} onValueChange={setSearch} />
      <Command.List>
        {shown.map(({ value, label: text = value, hint }) => (
          <Command.Item key={value} className="menu-item" value={`listed ${value}`} onSelect={() => onPick(value)}>
            <span className="truncate">{text}</span>
            {hint && <small>{hint}</small>}
            {chosen.includes(value) && <Check aria-label="Chosen" />}
          </Command.Item>
        ))}
        {isNew && (
          <Command.Item className="menu-item" value="typed" onSelect={() => onPick(typed)}>
            <span>Use “{typed}”</span>
            <CornerDownLeft />
          </Command.Item>
        )}
      </Command.List>
      {!takesAny && shown.length === 0 && <p>Nothing matches.</p>}
      {note && <p>{note}</p>}
    </Command>
  );
}
