import { createContext, use } from "react";
import type { ViewType } from "react-diff-view";
import type { Source } from "./files.ts";

/** What all files of a review share. */
export interface ReviewContext extends Source {
  view: ViewType;
  scroller: Element | null;
  mayComment: boolean;
}

export const ReviewContext = createContext<ReviewContext | null>(null);

export function useReview(): ReviewContext {
  return use(ReviewContext) as ReviewContext;
}
