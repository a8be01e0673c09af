import { useQuery } from "@tanstack/react-query";
import { Route, Switch } from "wouter";
import { connectionsQuery, isSignedOut, queries } from "../api/client.ts";
import { preloadTask } from "../task/panels.ts";
import { Problem } from "../ui/Callout.tsx";
import { lazily } from "../ui/lazily.tsx";
import { NotFound } from "./NotFound.tsx";
import { Shell } from "./Shell.tsx";
import { SignIn } from "./SignIn.tsx";
import { isSignInLink, meQuery, useSignIn } from "./session.ts";
import { useTheme } from "./theme.ts";

const HomePage = lazily(() => import("../home/HomePage.tsx"));
const TaskPage = lazily(() => import("../task/TaskPage.tsx"));
const TimelinePage = lazily(() => import("../timeline/TimelinePage.tsx"));
const AutomationsPage = lazily(() => import("../automations/AutomationsPage.tsx"));
const BatchPage = lazily(() => import("../automations/BatchPage.tsx"));
const UsagePage = lazily(() => import("../usage/UsagePage.tsx"));
const SettingsPage = lazily(() => import("../settings/SettingsPage.tsx"));

// The session is checked before anything is drawn, and what the address needs comes meanwhile.
const [, page, taskId, tab] = location.pathname.split("/");
if (!isSignInLink()) {
  void queries.prefetchQuery(connectionsQuery);
  void queries.prefetchQuery(meQuery);
  if (page === "tasks" && taskId) preloadTask(taskId, tab);
}
if (page === "") HomePage.preload();
if (page === "tasks") TaskPage.preload();

export function App() {
  useTheme();
  const signIn = useSignIn();
  const connections = useQuery({ ...connectionsQuery, enabled: !signIn.followingLink });
  // Asked for here, so that no page has to wait for it.
  const me = useQuery({ ...meQuery, enabled: !signIn.followingLink });

  if (signIn.followingLink && !connections.data) return null;
  if (isSignedOut(connections.error)) return <SignIn signIn={signIn} />;
  const missing = [connections, me].find(({ data }) => !data);
  if (missing) {
    return (
      <main className="page">
        <Problem error={missing.error} retry={() => void missing.refetch()} />
      </main>
    );
  }
  return (
    <Shell>
      <Switch>
        <Route path="/">
          <HomePage />
        </Route>
        <Route path="/tasks/:id/:tab?">{({ id, tab }) => <TaskPage key={id} id={id} tab={tab} />}</Route>
        <Route path="/timeline">
          <TimelinePage />
        </Route>
        <Route path="/automations/:id?">{({ id }) => <AutomationsPage id={id} />}</Route>
        <Route path="/batches/:id">{({ id }) => <BatchPage id={id} />}</Route>
        <Route path="/usage">
          <UsagePage />
        </Route>
        <Route path="/settings/:section?">{({ section }) => <SettingsPage section={section} />}</Route>
        <Route>
          <NotFound>There is no page at this address.</NotFound>
        </Route>
      </Switch>
    </Shell>
  );
}
