import { CallForm, type CallFormProps } from "./CallForm.tsx";
import { Dialog, type DialogProps } from "./Dialog.tsx";

type Props = Pick<DialogProps, "title" | "about" | "wide" | "onClose"> &
  Omit<CallFormProps, "label" | "layout" | "primary">;

export function FormDialog({ title, about, wide, onClose, ...form }: Props) {
  return (
    <Dialog {...{ title, about, wide, onClose }}>
      <CallForm {...form} label={title} layout="dialog" primary />
    </Dialog>
  );
}
