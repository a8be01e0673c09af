import "./environments.css";
import { useQuery } from "@tanstack/react-query";
import { ChevronRight, FolderGit2 } from "lucide-react";
import { useState } from "react";
import { Link, useLocation, useSearchParams } from "wouter";
import { environmentPath, repositoriesQuery } from "../api/repositories.ts";
import { Problem } from "../ui/Callout.tsx";
import { Field } from "../ui/Field.tsx";
import { Form } from "../ui/Form.tsx";
import { useTitle } from "../ui/title.ts";
import { Environment } from "./Environment.tsx";

export function EnvironmentsPage() {
  const [search] = useSearchParams();
  const repo = search.get("repo");
  return repo ? <Environment key={repo} repo={repo} /> : <Repositories />;
}

function Repositories() {
  const { data: repositories = [], error } = useQuery(repositoriesQuery);
  const [name, setName] = useState("");
  const [, navigate] = useLocation();
  useTitle("Environments");

  return (
    <main className="page">
      <div>
        <h1>Environments</h1>
        <p className="muted">How each repository is set up and tested. Most need no settings at all.</p>
      </div>
      <div className="stack">
        <Form label="Open an environment" className="field-row" onSubmit={() => navigate(environmentPath(name.trim()))}>
          <Field
            label="Repository"
            placeholder="owner/name, a git URL or a local path"
            required
            value={name}
            onChange={setName}
          />
          <button type="submit" className="button">
            Open
          </button>
        </Form>
        <Problem error={error} />
        {repositories.length > 0 && (
          <ul className="card rows repositories">
            {repositories.map((repo) => (
              <li key={repo}>
                <Link href={environmentPath(repo)}>
                  <FolderGit2 />
                  <span>{repo}</span>
                  <ChevronRight />
                </Link>
              </li>
            ))}
          </ul>
        )}
      </div>
    </main>
  );
}
