import type { Role } from "../../../protocol/people.ts";

export const ROLES: Record<Role, { name: string; about: string }> = {
  admin: { name: "Admin", about: "An admin sees and changes everything, whatever GitHub lets them do." },
  member: {
    name: "Member",
    about: "A member sees the repositories that they can read on GitHub, and starts tasks where they can write.",
  },
  viewer: {
    name: "Viewer",
    about: "A viewer sees the repositories that they can read on GitHub, and changes nothing.",
  },
};
