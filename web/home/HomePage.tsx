import { useQuery } from "@tanstack/react-query";
import { connectionsQuery } from "../api/client.ts";
import { repositoryDetailsQuery } from "../api/repositories.ts";
import { useMe } from "../app/session.ts";
import { Callout } from "../ui/Callout.tsx";
import { lazily } from "../ui/lazily.tsx";
import { Composer } from "./composer/Composer.tsx";
import { TaskList } from "./list/TaskList.tsx";

const Checklist = lazily(() => import("./Checklist.tsx"));

export default function HomePage() {
  const { isAdmin, canWrite } = useMe();
  const { data: connections } = useQuery(connectionsQuery);
  const { data: repositories } = useQuery(repositoryDetailsQuery);
  const model = connections?.model;
  const isNew = !model || !repositories?.some(({ hasTasks }) => hasTasks);

  return (
    <main className="page home">
      <h1 className="for-readers">Drydock</h1>
      {isAdmin && isNew && connections && repositories && (
        <Checklist connections={connections} repositories={repositories} />
      )}
      {canWrite && model && <Composer model={model.model} />}
      {canWrite && !model && !isAdmin && (
        <Callout tone="warning">Tasks can start once an admin has connected a model.</Callout>
      )}
      <TaskList />
    </main>
  );
}
