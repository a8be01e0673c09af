/** For everyone: who they are, and their API tokens. */
export function AccountSections() {
  return null;
}

/** For admins: who may sign in, and the repositories that are shared with them. */
export function PeopleSections() {
  return null;
}

/** For admins. */
export function BudgetSections() {
  return null;
}

/** For admins. */
export function AuditSection() {
  return null;
}
