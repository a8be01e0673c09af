import type { ReactNode } from "react";
import { lazily } from "./lazily.tsx";

export interface DialogProps {
  title: string;
  about?: ReactNode;
  wide?: boolean;
  /** No heading and no padding. The title is still read out. */
  bare?: boolean;
  /** A stray click beside it does not close it. That also holds once a form in it has been edited. */
  precious?: boolean;
  onClose: () => void;
  /** Buttons go last, in a `.dialog-actions`. */
  children: ReactNode;
}

/** Open for as long as it is rendered. */
export const Dialog = lazily<DialogProps>(() => import("./overlays/OpenDialog.tsx"));
