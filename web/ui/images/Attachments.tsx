import "./images.css";
import { ImagePlus, X } from "lucide-react";
import { type ClipboardEvent, type DragEvent, useRef } from "react";
import type { Image } from "../../../protocol/task.ts";
import { Tooltip } from "../Tooltip.tsx";
import { toastError } from "../toast.ts";
import { addImages, IMAGE_TYPES } from "./read.ts";

interface Props {
  images: Image[];
  onChange: (images: Image[]) => void;
}

function attach({ images, onChange }: Props, files: FileList | null): void {
  if (files?.length) addImages(images, [...files]).then(onChange, toastError);
}

/** Spread these on a text area, and it takes images that are pasted or dropped. */
export function takesImages(props: Props) {
  return {
    onPaste(event: ClipboardEvent): void {
      const { files, types } = event.clipboardData;
      // Cells copied from a spreadsheet come as text and as a picture of that text.
      if (files.length === 0 || (types.includes("text/plain") && types.includes("text/html"))) return;
      event.preventDefault();
      attach(props, files);
    },
    onDrop(event: DragEvent): void {
      if (event.dataTransfer.files.length > 0) event.preventDefault();
      attach(props, event.dataTransfer.files);
    },
  };
}

export function AttachButton(props: Props) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Tooltip text="Attach an image, or paste one">
        <button
          type="button"
          className="button quiet icon"
          aria-label="Attach an image"
          onClick={() => input.current?.click()}
        >
          <ImagePlus />
        </button>
      </Tooltip>
      <input
        ref={input}
        type="file"
        accept={IMAGE_TYPES.join()}
        multiple
        hidden
        onChange={({ target }) => {
          attach(props, target.files);
          target.value = "";
        }}
      />
    </>
  );
}

export function Attachments({ images, onChange }: Props) {
  if (images.length === 0) return null;
  return (
    <ul className="attachments">
      {images.map(({ mediaType, data }, index) => (
        <li key={index}>
          <img src={`data:${mediaType};base64,${data}`} alt={`Attachment ${index + 1}`} />
          <button
            type="button"
            aria-label={`Remove image ${index + 1}`}
            onClick={() => onChange(images.toSpliced(index, 1))}
          >
            <X />
          </button>
        </li>
      ))}
    </ul>
  );
}
