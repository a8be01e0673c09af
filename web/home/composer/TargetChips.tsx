import { useQuery } from "@tanstack/react-query";
import { Bot, Copy, Cpu, Eye, FolderGit2, GitBranch } from "lucide-react";
import { useState } from "react";
import type { Repository } from "../../../protocol/api/repositories.ts";
import { MAX_ATTEMPTS } from "../../../protocol/task-rules.ts";
import { client, explain } from "../../api/client.ts";
import { repositoryDetailsQuery } from "../../api/repositories.ts";
import { useMe } from "../../app/session.ts";
import { AGENTS } from "../../ui/agents.ts";
import { Chip } from "../../ui/Chip.tsx";
import { entriesOf } from "../../ui/entries.ts";
import { count, repositoryName } from "../../ui/format.ts";
import { Menu } from "../../ui/Menu.tsx";
import { MODES, modeItems } from "../../ui/modes.ts";
import { Picker } from "../../ui/Picker.tsx";
import { Tooltip } from "../../ui/Tooltip.tsx";
import type { Target } from "../draft.ts";

const ATTEMPTS = Array.from({ length: MAX_ATTEMPTS }, (_, index) => index + 1);

interface Props {
  target: Target;
  /** Set if Drydock knows it already. */
  repository: Repository | undefined;
  /** The install's own. */
  model: string;
  onChange: (change: Partial<Target>) => void;
}

export function TargetChips(props: Props) {
  const { target, repository, onChange } = props;
  const { mode, agent, attempts, holdForReview } = target;
  const alwaysHeld = repository?.holdForReview ?? false;
  return (
    <div className="cluster composer-chips">
      <RepositoryChip {...props} />
      <BranchChip key={target.repo} {...props} />
      <Menu items={modeItems(mode, (to) => onChange({ mode: to }))}>
        <Chip icon={MODES[mode].icon} of="Mode">
          {MODES[mode].label}
        </Chip>
      </Menu>
      <Menu
        items={entriesOf(AGENTS).map(([to, label]) => ({
          label,
          checked: to === agent,
          run: () => onChange({ agent: to }),
        }))}
      >
        <Chip icon={Bot} of="Agent">
          {AGENTS[agent]}
        </Chip>
      </Menu>
      <ModelChip {...props} />
      <Menu
        items={ATTEMPTS.map((to) => ({
          label: count(to, "attempt"),
          checked: to === attempts,
          run: () => onChange({ attempts: to, models: target.models.slice(0, to) }),
        }))}
      >
        <Chip icon={Copy} of="Attempts">
          {count(attempts, "attempt")}
        </Chip>
      </Menu>
      {mode !== "ask" && (
        <Tooltip
          text={alwaysHeld ? "This repository holds every result" : "Publish nothing until you have reviewed it"}
        >
          <Chip
            icon={Eye}
            aria-pressed={holdForReview || alwaysHeld}
            aria-disabled={alwaysHeld}
            onClick={() => alwaysHeld || onChange({ holdForReview: !holdForReview })}
          >
            Hold for review
          </Chip>
        </Tooltip>
      )}
    </div>
  );
}

function RepositoryChip({ target, onChange }: Props) {
  const { isAdmin } = useMe();
  const { data: repositories = [], error } = useQuery(repositoryDetailsQuery);
  return (
    <Picker
      label="Repository"
      placeholder={isAdmin ? "owner/name, a git URL or a local path" : "Search repositories"}
      options={repositories.map(({ name }) => ({ value: name }))}
      chosen={[target.repo]}
      takesAny={isAdmin}
      note={error ? explain(error) : undefined}
      onPick={(repo) => repo !== target.repo && onChange({ repo, base: "" })}
    >
      <Chip icon={FolderGit2} of="Repository" title={target.repo} data-set={!target.repo}>
        {repositoryName(target.repo) || "Choose a repository"}
      </Chip>
    </Picker>
  );
}

function BranchChip({ target: { repo, base }, repository, onChange }: Props) {
  const [wanted, setWanted] = useState(false);
  const { data, error } = useQuery({
    queryKey: ["repositories", "branches", repo],
    queryFn: ({ signal }) => client.call("listBranches", { query: { repo }, signal }),
    enabled: wanted && repository !== undefined,
  });
  return (
    <Picker
      label="Branch"
      placeholder="A branch, tag or commit"
      options={[{ value: "", label: "Default branch" }, ...(data?.items ?? []).map((value) => ({ value }))]}
      chosen={[base]}
      takesAny
      note={error ? explain(error) : undefined}
      onOpen={() => setWanted(true)}
      onPick={(to) => onChange({ base: to })}
    >
      <Chip icon={GitBranch} of="Branch">
        {base || "Default branch"}
      </Chip>
    </Picker>
  );
}

function ModelChip({ target: { models, attempts }, model, onChange }: Props) {
  const { data } = useQuery({ queryKey: ["models"], queryFn: ({ signal }) => client.call("listModels", { signal }) });
  const listed = data?.items.map((item) => item.model) ?? [];
  const chosen = models.length > 0 ? models : [model];

  function pick(name: string): void {
    const others = attempts > 1 ? models.filter((other) => other !== name) : [];
    const isDropped = attempts > 1 ? models.includes(name) : name === model;
    onChange({ models: isDropped ? others : [...others, name].slice(-attempts) });
  }

  return (
    <Picker
      label="Model"
      placeholder="provider/model"
      options={[...new Set([model, ...listed, ...models])].map((value) => ({
        value,
        hint: value === model ? "Default" : undefined,
      }))}
      chosen={chosen}
      takesAny
      note={attempts > 1 ? "Choose several, and the attempts take them in turn." : undefined}
      onPick={pick}
    >
      <Chip icon={Cpu} of="Model" title={chosen.join(", ")}>
        {chosen.map((name) => name.slice(name.indexOf("/") + 1)).join(", ")}
      </Chip>
    </Picker>
  );
}
