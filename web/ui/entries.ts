/** `Object.entries` for a table whose keys are all known, such as the labels of an enum. */
export function entriesOf<Key extends string, Value>(table: Record<Key, Value>): [Key, Value][] {
  return Object.entries(table) as [Key, Value][];
}
