// Go, Rust and Java. Their test commands compile what has changed, so they need no refresh.
// Set-up also compiles once, to fill the caches, but lets that fail: mending it may be the task.
import { type Ecosystem, nearVersions, type Project, type Toolchain } from "./project.ts";

const JDKS = [17, 21, 25];

export const go: Ecosystem = {
  markers: /^go\.mod$/,
  plan(project) {
    // Before 1.21 the go line named a language version, and no toolchain.
    const [asked] = [/^toolchain go(\S+)/m, /^go (1\.(?:2[1-9]|[3-9]\d)\S*)/m].flatMap(
      (line) => line.exec(project.text("go.mod"))?.[1] ?? [],
    );
    return {
      name: "Go",
      toolchains: [{ name: "go", command: "go", versions: [...nearVersions(asked, 2), "latest"] }],
      // conda-forge's Go would look for conda-forge's compilers.
      tools: ["[[ $CC ]] || export CC=gcc CXX=g++", 'export PATH="$PATH:$HOME/go/bin"'],
      setup: [
        ...(project.has("vendor/modules.txt") ? [] : ["go mod download"]),
        "go test -exec=true ./... > /dev/null || true",
      ],
      test: "go test ./...",
      locked: true,
    };
  },
};

export const rust: Ecosystem = {
  markers: /^Cargo\.toml$/,
  plan(project) {
    const file = project.text("rust-toolchain") || project.text("rust-toolchain.toml");
    const asked = /^[ \t]*(?:channel\s*=\s*["'])?(1\.[\d.]+)/m.exec(file)?.[1] ?? project.askedVersion([], "rust");
    return {
      name: "Cargo",
      toolchains: [{ name: "rust", command: "cargo", versions: [...nearVersions(asked, 2), "latest"] }],
      setup: ["cargo fetch", "cargo test --workspace --no-run || true"],
      test: "cargo test --workspace --no-fail-fast",
      locked: project.has("Cargo.lock"),
    };
  },
};

/** Maven and Gradle fetch their test runners only when tests run, so set-up runs them once and then cleans up. */
export const java: Ecosystem = {
  markers: /^(pom\.xml|(build|settings)\.gradle(\.kts)?)$/,
  plan(project) {
    const tools = ['export JAVA_HOME="$(dirname "$(dirname "$(readlink -f "$(command -v java)")")")"'];
    if (project.has("pom.xml")) {
      const mvn = "mvn --batch-mode --no-transfer-progress";
      return {
        name: "Maven",
        toolchains: [jdk(project, project.text("pom.xml")), { name: "maven", command: "mvn", versions: ["3.9"] }],
        tools,
        setup: [`${mvn} --fail-never -Dmaven.test.failure.ignore test`, `${mvn} clean`],
        test: "mvn --batch-mode --offline test",
        locked: false,
      };
    }
    const wrapped = project.has("gradlew") && project.has("gradle/wrapper/gradle-wrapper.jar");
    const gradle = `${wrapped ? "bash ./gradlew" : "gradle"} --no-daemon`;
    const script = project.text("build.gradle") + project.text("build.gradle.kts");
    return {
      name: "Gradle",
      toolchains: [jdk(project, script), ...(wrapped ? [] : [{ name: "gradle", command: "gradle", versions: ["8"] }])],
      tools,
      setup: [`${gradle} --continue test || true`, `${gradle} clean`],
      test: `${gradle} --offline --continue test`,
      locked: project.has("gradle.lockfile"),
    };
  },
};

/** The JDK that is asked for, or else the oldest current one that compiles the project's release. */
function jdk(project: Project, build: string): Toolchain {
  const asked =
    project.askedVersion([".java-version"], "java")?.replace(/^1\./, "") ??
    /(?:JavaLanguageVersion\.of|jvmToolchain)\((\d+)/.exec(build)?.[1];
  const releases = build.matchAll(
    /(?:[<.](?:release|source|target)>|java\.version>|VERSION_|Compatibility\s*=\s*["']?)(\d+)/g,
  );
  const release = Math.max(0, ...Array.from(releases, ([, number]) => Number(number)));
  const versions = [/\d+/.exec(asked ?? "")?.[0] ?? [], JDKS.find((jdk) => jdk >= release) ?? release].flat();
  return { name: "openjdk", command: "javac", versions: [...new Set(versions.map(String))] };
}
