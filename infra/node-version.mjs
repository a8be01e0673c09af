/**
 * What is wrong with this version of Node, if anything. The build tools skip 21 and the early 22s.
 * @param {string} version
 * @returns {string | undefined}
 */
export function nodeProblem(version = process.versions.node) {
  const [major = 0, minor = 0] = version.split(".").map(Number);
  if (major > 22 || (major === 22 && minor >= 12) || (major === 20 && minor >= 19)) return undefined;
  return `Drydock needs Node 20.19+ or 22.12+, and this is ${version}. Install a current one from https://nodejs.org.`;
}
