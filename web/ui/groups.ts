import { CircleAlert, CircleCheck, CircleDashed, CirclePlay, Eye, type LucideIcon } from "lucide-react";
import type { Group } from "../../protocol/groups.ts";
import type { Tone } from "./Callout.tsx";

export const GROUP_LOOKS: Record<Group, { label: string; tone: Tone; icon: LucideIcon }> = {
  needs_you: { label: "Needs you", tone: "warning", icon: CircleAlert },
  review: { label: "Ready for review", tone: "success", icon: Eye },
  working: { label: "Working", tone: "accent", icon: CirclePlay },
  queued: { label: "Queued", tone: "neutral", icon: CircleDashed },
  done: { label: "Done", tone: "neutral", icon: CircleCheck },
};
