import { type Facts, factsOf } from "../../core/models/catalog.ts";
import { dialectOf } from "../../core/models/dialects.ts";
import type { ContextOverflow, PartRefused } from "../../core/models/errors.ts";
import { imageSuspects } from "../../core/models/images.ts";
import type { Prompt } from "../../core/models/request.ts";
import { estimateTokens } from "../../core/models/tokens.ts";
import type { RequestShape } from "../../protocol/events.ts";
import type { ModelConnection } from "../../protocol/models.ts";

const MIN_WINDOW = 1024;
/** When a provider does not say what would fit, this much of the refused request is taken to. */
const FITS_OF_REFUSED = 0.9;

/** What is known of a model: from the list at first, and then from what it refuses. */
export class KnownModel {
  contextWindow: number;
  private readonly learnt: RequestShape = {};
  /** While it is being found out which of a request's images are refused. */
  private search: { messages: Prompt["messages"]; before: string[] | undefined; suspects: string[][] } | undefined;

  private constructor(
    readonly connection: ModelConnection,
    readonly facts: Facts,
  ) {
    this.contextWindow = facts.contextTokens;
  }

  static async of(connection: ModelConnection): Promise<KnownModel> {
    return new KnownModel(connection, await factsOf(connection));
  }

  get maxOutputTokens(): number {
    return Math.min(dialectOf(this.connection).outputTokens, Math.floor(this.contextWindow / 4));
  }

  /** Nothing, for the usual request. */
  shape(maxOutputTokens?: number): RequestShape | undefined {
    const shape = { ...this.learnt };
    if (maxOutputTokens) shape.maxOutputTokens = Math.ceil(Math.min(maxOutputTokens, this.maxOutputTokens));
    return Object.values(shape).some(Boolean) ? shape : undefined;
  }

  learnWindow({ window }: ContextOverflow, { messages, tools }: Prompt): void {
    const fits = window ?? Math.floor(estimateTokens([messages, tools]) * FITS_OF_REFUSED);
    this.contextWindow = Math.max(MIN_WINDOW, Math.min(this.contextWindow, fits));
  }

  /** Leaves a refused part out from now on. Returns false if that would change nothing. */
  leaveOut(part: PartRefused["part"], { messages }: Prompt, askedAt: number): boolean {
    if (part === "image" || part === "older images") return this.leaveOutImages(messages, part === "older images");
    if (part === "cache markers") {
      if (this.learnt.withoutCacheMarkers || !dialectOf(this.connection).cache) return false;
      this.learnt.withoutCacheMarkers = true;
    } else {
      if ((this.learnt.reasoningSince ?? 0) >= askedAt) return false;
      this.learnt.reasoningSince = Date.now();
    }
    return true;
  }

  /** If no set of images is to blame, they are all shown again. */
  private leaveOutImages(messages: Prompt["messages"], areTooMany: boolean): boolean {
    const before = this.learnt.withoutImages;
    if (this.search?.messages !== messages)
      this.search = { messages, before, suspects: imageSuspects(messages, before ?? [], areTooMany) };
    const next = this.search.suspects.shift();
    this.learnt.withoutImages = next ?? this.search.before;
    return next !== undefined;
  }
}
