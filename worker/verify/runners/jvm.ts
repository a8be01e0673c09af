import { readJunit } from "./junit.ts";
import { faultsIn, type Runner } from "./runner.ts";

/** Maven and Gradle write JUnit files unasked, into their build folders. */
export const JVM_REPORTS = [
  "*/surefire-reports/TEST-*.xml",
  "*/failsafe-reports/TEST-*.xml",
  "*/test-results/*/TEST-*.xml",
];

const UNFINISHED =
  /^.*(COMPILATION ERROR|Compilation failed|The forked VM terminated|Gradle Test Executor.*non-zero exit value|\.{3} SKIPPED$).*/m;

export const jvm: Runner = {
  format: "jvm",
  switchOn: 'export MAVEN_ARGS="$MAVEN_ARGS --fail-at-end" GRADLE_OPTS="$GRADLE_OPTS -Dorg.gradle.continue=true"',
  read(xml, context) {
    const { tests, faults } = readJunit(xml, context);
    return { tests, faults: [...faults, ...faultsIn(context.log, UNFINISHED)] };
  },
};
