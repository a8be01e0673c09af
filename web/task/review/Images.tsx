import { useState } from "react";
import type { ReviewFile } from "../../../protocol/review.ts";
import { blobPath } from "../../api/contents.ts";
import { useReview } from "./context.ts";

/** An SVG is shown as an image too, where it can neither run nor load anything. */
export function Images({ file: { path, oldBlob, newBlob }, type }: { file: ReviewFile; type: string }) {
  const { id } = useReview();
  return (
    <div className="images">
      {oldBlob && oldBlob !== newBlob && <Picture label="Before" path={path} source={blobPath(id, oldBlob, type)} />}
      {newBlob && <Picture label="After" path={path} source={blobPath(id, newBlob, type)} />}
    </div>
  );
}

function Picture({ label, path, source }: { label: "Before" | "After"; path: string; source: string }) {
  const [size, setSize] = useState<string | null>();
  return (
    <figure data-tone={label === "Before" ? "danger" : "success"}>
      <figcaption>
        <strong>{label}</strong> <span className="muted">{size}</span>
      </figcaption>
      {size === null ? (
        <p className="muted">It is too large to show, or no image that this browser reads.</p>
      ) : (
        <img
          src={source}
          alt={`${path}, ${label.toLowerCase()}`}
          onLoad={({ currentTarget: image }) => setSize(`${image.naturalWidth} × ${image.naturalHeight}`)}
          onError={() => setSize(null)}
        />
      )}
    </figure>
  );
}
