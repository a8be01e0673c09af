import type { Image } from "../../protocol/task.ts";
import type { Row, Transaction } from "../database/client.ts";
import { Failure } from "../failure.ts";

const TYPES = ["png", "jpeg", "gif", "webp"];
const MAX_SIDE = 8000;

/** Returns their ids. A provider refuses every request that holds a mislabelled image, so the bytes give the type. */
export async function storeImages(tx: Transaction, taskId: string, images: Image[]): Promise<number[]> {
  if (!images.length) return [];
  const { imageDimensionsFromData } = await import("image-dimensions");
  const data = images.map((image, index) => {
    const bytes = Buffer.from(image.data, "base64");
    const found = imageDimensionsFromData(bytes);
    if (!found || !TYPES.includes(found.type))
      throw new Failure("bad_request", `Image ${index + 1} is damaged, or is no PNG, JPEG, GIF or WebP.`);
    if (Math.max(found.width, found.height) > MAX_SIDE)
      throw new Failure("bad_request", `Image ${index + 1} is larger than ${MAX_SIDE} pixels, which models refuse.`);
    return { taskId, mediaType: `image/${found.type}`, bytes };
  });
  return (await tx.image.createManyAndReturn({ data, select: { id: true } })).map(({ id }) => id);
}

export async function readImage(db: Transaction, taskId: string, id: number): Promise<Row.Image> {
  const image = await db.image.findUnique({ where: { id, taskId } });
  if (!image) throw new Failure("not_found", `The task has no image ${id}.`);
  return image;
}
