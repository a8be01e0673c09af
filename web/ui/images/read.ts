import type { Image } from "../../../protocol/task.ts";
import { MAX_IMAGE_BYTES, MAX_IMAGES } from "../../../protocol/task-rules.ts";

export const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const MAX_FILE_BYTES = 40 << 20;
/** Models scale a larger image down themselves. */
const MAX_SIDE = 2000;

/** `held`, and after them the images in `files`. One that is too large for the API is made smaller. */
export async function addImages(held: Image[], files: File[]): Promise<Image[]> {
  if (held.length + files.length > MAX_IMAGES) throw new Error(`A message takes at most ${MAX_IMAGES} images.`);
  return [...held, ...(await Promise.all(files.map(readImage)))];
}

async function readImage(file: File): Promise<Image> {
  if (!IMAGE_TYPES.includes(file.type)) throw new Error(`${file.name} is not a PNG, JPEG, GIF or WebP image.`);
  if (file.size > MAX_FILE_BYTES) throw new Error(`${file.name} is larger than ${MAX_FILE_BYTES >> 20} MB.`);
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Error(`${file.name} could not be read as an image.`);
  });
  const blob = file.size > MAX_IMAGE_BYTES ? await shrink(bitmap) : file;
  bitmap.close();

  const reader = new FileReader();
  await new Promise((onload, onerror) => Object.assign(reader, { onload, onerror }).readAsDataURL(blob));
  return { mediaType: blob.type as Image["mediaType"], data: String(reader.result).replace(/^.*?,/, "") };
}

function shrink(bitmap: ImageBitmap): Promise<Blob> {
  const scale = Math.min(1, MAX_SIDE / Math.max(bitmap.width, bitmap.height));
  const canvas = new OffscreenCanvas(Math.ceil(bitmap.width * scale), Math.ceil(bitmap.height * scale));
  const context = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
  // JPEG would make what is transparent black.
  context.fillStyle = "white";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob({ type: "image/jpeg", quality: 0.85 });
}
