import { useQuery } from "@tanstack/react-query";
import { lazy } from "react";
import { Route, Switch } from "wouter";
import { APP_RETURN_PATH } from "../../protocol/github.ts";
import { connectionsQuery, isSignedOut } from "../api/client.ts";
import { EnvironmentsPage } from "../environments/EnvironmentsPage.tsx";
import { HomePage } from "../home/HomePage.tsx";
import { GitHubReturn } from "../settings/github/GitHubReturn.tsx";
import { SettingsPage } from "../settings/SettingsPage.tsx";
import { Problem } from "../ui/Callout.tsx";
import { NotFound } from "./NotFound.tsx";
import { Shell } from "./Shell.tsx";
import { SignIn } from "./SignIn.tsx";
import { useSignIn } from "./session.ts";

const TaskPage = lazy(() => import("../task/TaskPage.tsx"));

export function App() {
  const signIn = useSignIn();
  const { data: connections, error, refetch } = useQuery({ ...connectionsQuery, enabled: !signIn.followingLink });

  if (signIn.followingLink && !connections) return null;
  if (isSignedOut(error)) return <SignIn signIn={signIn} />;
  if (!connections) {
    return <main className="page">{error && <Problem error={error} retry={() => void refetch()} />}</main>;
  }
  return (
    <Shell>
      <Switch>
        <Route path="/">
          <HomePage connections={connections} />
        </Route>
        <Route path="/settings">
          <SettingsPage connections={connections} />
        </Route>
        <Route path={APP_RETURN_PATH}>
          <GitHubReturn app={connections.githubApp} />
        </Route>
        <Route path="/environments">
          <EnvironmentsPage />
        </Route>
        <Route path="/tasks/:id/:tab?">{({ id, tab }) => <TaskPage key={id} id={id} tab={tab} />}</Route>
        <Route>
          <NotFound>There is no page at this address.</NotFound>
        </Route>
      </Switch>
    </Shell>
  );
}
